"""The explorer's main views as matplotlib figures, for notebooks and papers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from artm_engine.errors import SettingsError
from artm_engine.explore.views.atlas import Atlas, View
from artm_engine.explore.views.columns import clipped
from artm_engine.explore.views.training import training_view
from artm_engine.explore.views.words import LISTED
from artm_engine.text.documents import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from artm_engine.explore.canvas import Canvas

GREY, PALE = "#667085", "#e4e7ec"
PIXELS_AN_INCH = 100


class Plots:
    """Each method returns a new `Figure` that pyplot does not know of. Topics are given by id."""

    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas

    def map(self) -> Figure:
        """Similar topics are close, and a disc's area is its topic's share of the tokens."""
        from matplotlib.patches import Circle

        view = self._atlas.map(1200 if len(self._atlas.mapped) > 40 else 780)
        marks, width, height = view["marks"], view["width"], view["height"]
        canvas = _canvas(width / PIXELS_AN_INCH, height / PIXELS_AN_INCH, fitted=False)
        axes = canvas.add_axes((0, 0, 1, 1), xlim=(-8, width + 8), ylim=(height + 8, -8), aspect="equal")
        axes.set_axis_off()
        for pair in view["links"]:
            axes.plot(*([marks[i][key] for i in pair] for key in "xy"), color=PALE, linewidth=1, zorder=0)
        for topic, mark in zip(self._atlas.mapped, marks, strict=True):
            axes.add_patch(Circle((mark["x"], mark["y"]), mark["r"], color=colour(topic), linewidth=0))
            label = "\n".join(mark["lines"])
            axes.text(mark["x"], mark["y"] + mark["r"] + 3, label, ha="center", va="top", fontsize=8)
        return canvas.finished()

    def spectrum(self) -> Figure:
        """The topics' sizes, in an order in which neighbours are similar."""
        topics = self._atlas.topics
        canvas = _canvas(8, 0.9 + 0.24 * len(topics))
        names = [_name(t) + ("" if t["status"] == "ok" else f" [{t['status']}]") for t in topics]
        axes = canvas.rows(names, "Share of the tokens")
        axes.barh(range(len(topics)), [t["share"] for t in topics], 0.7, color=list(map(colour, topics)))
        return canvas.finished()

    def words(self, topic: int, relevance: float = 0.6, modality: str | None = None) -> Figure:
        """A topic's tokens. `relevance` is λ: 1 ranks by p(w|t), and 0 by p(w|t) / p(w)."""
        if not 0 <= relevance <= 1:
            raise SettingsError(f"relevance={relevance}: give a number from 0 to 1")
        chosen, lexes = self._topic(topic), {lexis.name: lexis for lexis in self._atlas.lexes}
        lexis = _choose(lexes, next(iter(lexes)) if modality is None else modality, "modality")
        column = self._atlas.shown.columns[chosen["place"]]
        [rows] = lexis.ranked(np.array([column]), [relevance])
        rows, total = rows[rows >= 0][:LISTED], lexis.counts.sum()
        canvas = _canvas(6.5, 1.3 + 0.24 * len(rows))
        axes = canvas.rows([clipped(lexis.labels[lexis.first + w], 40) for w in rows], "Uses", percent=False)
        everywhere, own = lexis.phi[rows] @ lexis.shares, lexis.phi[rows, column] * lexis.shares[column]
        axes.barh(range(len(rows)), total * everywhere, 0.7, color=PALE, label="in all topics")
        axes.barh(range(len(rows)), total * own, 0.7, color=colour(chosen), label="in this topic")
        axes.set_title(_name(chosen), loc="left")
        canvas.legend(loc="outside lower right", frameon=False, ncols=2)
        return canvas.finished()

    def over_time(self, topics: int | Iterable[int] | None = None, column: str | None = None) -> Figure:
        """Mean shares with 95% intervals, a panel a topic. By default, the 12 largest and the first dates."""
        dated = {each["name"]: each for each in self._atlas.breakdowns if each["kind"] == "time"}
        if not dated:
            raise SettingsError("the documents have no column of dates or years")
        view = _choose(dated, next(iter(dated)) if column is None else column, "column of dates")
        ids = [topics] if isinstance(topics, int | np.integer) else topics
        chosen = self._atlas.mapped[:12] if ids is None else [self._topic(each) for each in ids]
        canvas = _canvas(1, 1)
        for axes, topic in zip(canvas.panels(len(chosen)), chosen, strict=True):
            groups, mean, low, high = _intervals(view, topic)
            at = np.array(view["at"])[groups]
            axes.fill_between(at, low, high, color=colour(topic), alpha=0.25, linewidth=0)
            axes.plot(at, mean, color=colour(topic))
            axes.set_title(_name(topic, 36), loc="left", fontsize=10)
            canvas.shares_by_date(axes)
        return canvas.finished()

    def by(self, topic: int, column: str, most: int = 20) -> Figure:
        """A topic's mean share by a column, with 95% intervals. Of many values, the `most` that stand out."""
        view = _choose({each["name"]: each for each in self._atlas.breakdowns}, column, "usable column")
        if view["kind"] == "time":
            return self.over_time(topic, column)
        chosen = self._topic(topic)
        groups, mean, low, high = _intervals(view, chosen)
        order = (
            np.argsort(-mean[:most], kind="stable") if view["kind"] == "category" else np.arange(len(mean))
        )
        canvas = _canvas(6.5, 1.2 + 0.26 * len(order))
        labels = [f"{clipped(view['labels'][g], 40)} ({view['counts'][g]:,})" for g in groups[order]]
        axes = canvas.rows(labels, f"Mean share of a document, by {column}")
        axes.axvline(self._atlas.relations[chosen["id"]]["mean"], color=GREY, linewidth=0.8, linestyle=":")
        axes.hlines(range(len(order)), low[order], high[order], color=colour(chosen), alpha=0.5, linewidth=3)
        axes.plot(mean[order], range(len(order)), "o", color=colour(chosen))
        axes.set_xlim(left=0)
        axes.set_title(_name(chosen), loc="left")
        return canvas.finished()

    def training(self) -> Figure:
        """The scores by pass, then each regularizer's τ."""
        view = training_view(self._atlas.model)
        series, canvas = [*view["scores"], *view["trajectory"]], _canvas(1, 1)
        for axes, each in zip(canvas.panels(len(series)), series, strict=True):
            shade = colour({"hue": 265 if each in view["scores"] else 55})
            axes.plot(
                each["passes"], each["values"], color=shade, marker="." if len(each["passes"]) < 3 else ""
            )
            axes.set_title(each["title"], loc="left", fontsize=10)
        canvas.supxlabel("Pass", fontsize=10)
        return canvas.finished()

    def _topic(self, topic: int) -> View:
        found = next((each for each in self._atlas.topics if each["id"] == topic), None)
        if found is None:
            raise SettingsError(f"there is no topic {topic!r}, or it is hidden")
        return found


def colour(topic: View) -> tuple[float, float, float]:
    """The page's colour for a topic, from OKLCH to sRGB. A topic outside the spectrum is grey."""
    angle, chroma = np.radians(topic.get("hue", 0)), 0.125 * ("hue" in topic)
    to_cones = np.array([[1, 0.39634, 0.2158], [1, -0.10556, -0.06385], [1, -0.08948, -1.29149]])
    to_rgb = np.array(
        [[4.07674, -3.30771, 0.23097], [-1.26844, 2.60976, -0.34132], [-0.0042, -0.70342, 1.70761]]
    )
    linear = to_rgb @ (to_cones @ [0.7, chroma * np.cos(angle), chroma * np.sin(angle)]) ** 3
    red, green, blue = (linear.clip(0, 1) ** (1 / 2.2)).tolist()
    return red, green, blue


def _canvas(width: float, height: float, fitted: bool = True) -> Canvas:
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    from artm_engine.explore.canvas import Canvas

    layout = ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.1) if fitted else None
    return Canvas(figsize=(width, height), layout=layout)


def _name(topic: View, most: int = 50) -> str:
    return f"{topic['id']}  {clipped(topic['name'], most)}"


def _choose(choices: dict[str, Any], name: str, kind: str) -> Any:
    if name not in choices:
        raise SettingsError(f"there is no {kind} {name!r}; there are: {listing(choices) or 'none'}")
    return choices[name]


def _intervals(view: View, topic: View) -> tuple[Any, Any, Any, Any]:
    own = view["topics"][topic["id"]]
    mean, margin = np.array(own["mean"], float), np.array(own["margin"], float)
    return np.array(own["groups"]), mean, (mean - margin).clip(0), (mean + margin).clip(max=1)
