"""The report on the number of topics: what auto would choose, beside four other criteria."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from artm_engine.em.merging import one_thread
from artm_engine.em.simd import Floats
from artm_engine.em.workers import Workers
from artm_engine.errors import InputError
from artm_engine.models.counting.choice import bounded, bounds, search
from artm_engine.models.counting.density import density_search, least_crowded
from artm_engine.models.counting.folds import make_folds
from artm_engine.models.counting.ladder import Ladder, rungs
from artm_engine.models.counting.rule import Reading, Verdict
from artm_engine.models.counting.selection_path import plateau, selection_path
from artm_engine.models.inputs import as_corpus
from artm_engine.models.judging.matching import pair_up
from artm_engine.models.settings import ModelSettings
from artm_engine.schema import validate
from artm_engine.scores.summary import topic_scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RULE = (
    "The number is where held-out likelihood has a corner. Without one, it comes from the range in which "
    "twice the topics stop adding 19% to the gain over word counts. The other criteria are second opinions."
)
# Stability counts as undiminished within this much of its best.
STABLE = 0.03
# The density search starts this many times above the range.
HEAD_START = 1.5


@dataclass(frozen=True)
class TopicCount:
    number: int
    """What `n_topics="auto"` chooses from these documents with this seed."""
    low: int
    high: int
    verdict: Verdict
    criteria: pl.DataFrame
    """`criterion`, its own answer in `topics` (null if it has none), and the `rule` that it follows."""
    by_topics: pl.DataFrame
    """`topics`, `heldout_perplexity`, `gain`, `merit`, `npmi` and `stability`."""
    selection: pl.DataFrame
    """`tau`, and the `topics` that survive it."""
    density: pl.DataFrame
    """A row per step: `topics`, their `mean_cosine`, and how many stand `alone`."""
    notes: list[str]

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return {name: value for name, value in vars(self).items() if isinstance(value, pl.DataFrame)}

    def figure(self) -> Figure:
        from artm_engine.models.counting.figure import draw

        return draw(self)


def count_topics(
    X: Any,
    *,
    min_topics: int | None = None,
    max_topics: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> TopicCount:
    """How many topics the documents support. `X` and the options are those of `ARTM`."""
    options = {"min_topics": min_topics, "max_topics": max_topics, "random_state": random_state}
    given = validate(ModelSettings, options | {"n_jobs": n_jobs})
    lowest, highest = bounds(given)
    seed = int(np.random.default_rng().integers(2**32)) if given.random_state is None else given.random_state
    corpus = as_corpus(X, None)
    folds = make_folds(corpus, seed) if corpus.word_counts.any() else []
    if len(folds) < 2:
        raise InputError("too few different documents share words to tell how many topics they have")
    with Workers(given.n_jobs) as workers, one_thread():
        reading, ladders = search(folds, highest, workers)
        first, top = ladders[0], ladders[0].top
        # Stability needs a second ladder, with another seed and partly other documents.
        by_topics = _by_topics(reading, ladders if ladders[1:] else [first, Ladder(folds[1], top, workers)])
        path = selection_path(first, workers)
        start = min(top, round(HEAD_START * reading.high) + 2)
        steps = density_search(lambda size: _phi(first, size), start, top)
    choice = bounded(reading, lowest, highest)
    criteria = _criteria(reading, by_topics, plateau(path["topics"], top), least_crowded(steps))
    density = pl.DataFrame(steps, {"topics": pl.Int64, "mean_cosine": pl.Float64, "alone": pl.Int64})
    tables = criteria, by_topics, pl.DataFrame(path), density
    return TopicCount(choice.number, choice.low, choice.high, choice.verdict, *tables, [choice.note, RULE])


def _by_topics(reading: Reading, ladders: list[Ladder]) -> pl.DataFrame:
    """Coherence and stability are measured on the sizes that every ladder has, and on the best."""
    sizes = sorted({*rungs(ladders[0].top), reading.best})
    npmi = [
        np.mean([topic_scores(each.delivered(size), each.fold.training)["npmi"] for each in ladders])
        for size in sizes
    ]
    others = {"topics": sizes, "npmi": npmi, "stability": [_stability(ladders, size) for size in sizes]}
    return pl.DataFrame(reading.curve).join(pl.DataFrame(others), "topics", "left", maintain_order="left")


def _stability(ladders: list[Ladder], size: int) -> float:
    roots = [np.sqrt(_phi(ladder, size), dtype=np.float64) for ladder in ladders]
    return float(np.mean([pair_up(one.T @ other)[1].mean() for one, other in combinations(roots, 2)]))


def _phi(ladder: Ladder, size: int) -> Floats:
    return ladder.delivered(size, keep=False).phi[:, :size]


def _criteria(
    reading: Reading, by_topics: pl.DataFrame, selected: int | None, apart: int | None
) -> pl.DataFrame:
    top, several = by_topics["topics"][-1], by_topics.filter(pl.col("topics") > 1).drop_nulls()
    stability = pl.col("stability")

    def answer(table: pl.DataFrame, condition: pl.Expr) -> int | None:
        """The largest such number. At the end of the table, the best may lie further on."""
        found = table.filter(condition)["topics"].to_list()
        return int(found[-1]) if found and found[-1] < top else None

    def at_best(table: pl.DataFrame, score: str) -> int | None:
        return answer(table, pl.col(score) == pl.col(score).max())

    rows = [
        ("likelihood", None if reading.verdict == "none" else reading.number, "its corner, or its range"),
        ("perplexity", at_best(by_topics, "gain"), "lowest on held-out documents"),
        ("coherence", at_best(several, "npmi"), "highest mean NPMI"),
        ("stability", answer(several, stability >= stability.max() - STABLE), "most topics near its best"),
        ("selection", selected, "longest plateau of survivors along τ"),
        ("density", apart, "lowest mean cosine that the search met"),
    ]
    return pl.DataFrame(rows, {"criterion": pl.String, "topics": pl.Int64, "rule": pl.String}, orient="row")
