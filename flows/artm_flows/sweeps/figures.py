"""The figures of a sweep's report."""

import base64
import io

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from artm_flows.sweeps.outcome import Outcome
from artm_flows.sweeps.trial import Trial

MOST_BARS = 8
STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def figures(outcome: Outcome) -> dict[str, str]:
    """Those that there is something to draw for, as addresses that hold the image."""
    with rc_context(STYLE):  # type: ignore[arg-type]
        drawn = {
            "front": _front(outcome),
            "importance": _importance(outcome) if any(outcome.importances.values()) else None,
            "trajectory": _trajectory(outcome),
        }
        return {name: _address(figure) for name, figure in drawn.items() if figure}


def _front(outcome: Outcome) -> Figure:
    """The first objective against each of the others, or against the trials' numbers if it is alone."""
    lead, *others = outcome.criteria.signs
    complete = [trial for trial in outcome.trials if trial.state == "complete"]
    defaults = list({each.n_topics: each.last.default for each in sorted(complete, key=_topics)}.values())
    figure = Figure((9, 3.8), layout="constrained")
    panels = figure.subplots(1, max(1, len(others)), sharey=True, squeeze=False)[0]
    for axes, other in zip(panels, others or ["trial"], strict=True):

        def points(trials: list[Trial], other: str = other) -> tuple[list[float], list[float]]:
            across = [each.last.scores.get(other, each.number) for each in trials]
            return across, [each.last.scores[lead] for each in trials]

        axes.scatter(*points(complete), s=14, color="0.78", label="other complete trials")
        if others:
            line = ([each[name] for each in defaults] for name in (other, lead))
            axes.plot(*line, "x--", color="0.35", linewidth=0.8, label="default fits")
        dots = axes.scatter(
            *points(outcome.front), c=list(map(_topics, outcome.front)), label="front", zorder=3
        )
        ring = {"s": 190, "facecolors": "none", "edgecolors": "#c2410c", "linewidths": 1.6, "zorder": 4}
        axes.scatter(*points([outcome.finalists[0].trial]), label="recommended", **ring)
        axes.set_xlabel(other)
    panels[0].set_ylabel(lead)
    if len(set(map(_topics, outcome.front))) > 1:
        figure.colorbar(dots, ax=panels, label="topics")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _importance(outcome: Outcome) -> Figure:
    figure = Figure((9, 2.6), layout="constrained")
    panels = figure.subplots(1, len(outcome.importances), squeeze=False)[0]
    for axes, (objective, shares) in zip(panels, outcome.importances.items(), strict=True):
        names = sorted(shares, key=shares.__getitem__)[-MOST_BARS:]
        axes.barh(names, [shares[name] for name in names], color="#3b6ea5")
        axes.set_title(objective)
    return figure


def _trajectory(outcome: Outcome) -> Figure:
    curve = outcome.finalists[0].trial.curve
    passes, figure = np.arange(1, len(curve) + 1), Figure((9, 2.8), layout="constrained")
    *panels, fit = figure.subplots(1, 2 if outcome.regularizers else 1, squeeze=False)[0]
    for strengths in panels:
        for each in outcome.regularizers:
            strengths.step(passes, [each.tau_at(n - 1) for n in passes], where="mid", label=each.name)
        strengths.legend()
        strengths.set(xlabel="pass", ylabel="τ")
    fit.plot(passes, [row.get("perplexity", np.nan) for row in curve], color="0.25")
    fit.set(xlabel="pass", ylabel="training perplexity", title="" if panels else "no regularizers")
    return figure


def _topics(trial: Trial) -> int:
    return int(trial.n_topics)


def _address(figure: Figure) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()
