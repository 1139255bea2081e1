"""The report on the number of topics as one picture."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

if TYPE_CHECKING:
    from artm_engine.models.counting.survey import TopicCount

# Each criterion's table, column and axis label.
PANELS = {
    "likelihood": ("by_topics", "merit", "Merit: gain / ⁴√topics"),
    "perplexity": ("by_topics", "heldout_perplexity", "Held-out perplexity"),
    "coherence": ("by_topics", "npmi", "Mean NPMI"),
    "stability": ("by_topics", "stability", "Similarity across folds"),
    "density": ("density", "mean_cosine", "Mean cosine, by step"),
}
OVERALL, OWN = "#f0b429", "#c0392b"


def draw(found: TopicCount) -> Figure:
    figure = Figure(figsize=(12, 6.8), layout="constrained")
    figure.suptitle(found.notes[0])
    answers = dict(found.criteria.select("criterion", "topics").iter_rows())
    for axes, name in zip(figure.subplots(2, 3).flat, [*PANELS, "selection"], strict=True):
        axes.set(title=f"{name.capitalize()}: {answers[name] or 'no answer'}", xscale="log")
        if name in PANELS:
            table, column, label = PANELS[name]
            axes.plot(*found.tables[table].select("topics", column).drop_nulls(), "o-", markersize=3)
            axes.set(xlabel="Topics", ylabel=label, xlim=(0.9, 1.15 * found.by_topics["topics"][-1]))
        else:
            axes.plot(*found.selection, "o-", markersize=3)
            axes.set(xlabel="τ", ylabel="Topics that survive", yscale="log")
            _plain_ticks(axes.yaxis)
        _plain_ticks(axes.xaxis)
        if name == "density":
            # Its steps are few and close together.
            axes.set(xscale="linear", autoscalex_on=True)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        _mark(axes, found, answers[name], upright=name in PANELS)
    marks = {
        label: mark
        for axes in figure.axes
        for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if marks:
        figure.legend(marks.values(), marks, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _mark(axes: Axes, found: TopicCount, own: int | None, upright: bool) -> None:
    span, line = (axes.axvspan, axes.axvline) if upright else (axes.axhspan, axes.axhline)
    if found.verdict != "none":
        span(
            found.low / 1.04,
            found.high * 1.04,
            color=OVERALL,
            alpha=0.3,
            lw=0,
            label="What the data supports",
        )
    if own:
        line(own, color=OWN, linestyle="--", linewidth=1, label="The criterion's own answer")


def _plain_ticks(axis: Axis) -> None:
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())
