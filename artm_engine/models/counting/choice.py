"""The search behind `n_topics="auto"`: which models to measure, and the choice within the user's bounds."""

from dataclasses import dataclass

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError
from artm_engine.models.counting.folds import Fold, make_folds
from artm_engine.models.counting.ladder import Ladder, rungs
from artm_engine.models.counting.rule import SPAN, Reading, Verdict, read_curve
from artm_engine.models.extensions import fewest_topics
from artm_engine.models.settings import ModelSettings

LOWEST, HIGHEST = 2, 200
# Merging compares every pair of topics, and a ladder's memory grows with its top.
LIMIT = 1000
FIRST_TOP = 128
# Merging needs this many times the topics that it is to find.
SPARE = 1.6
# Sizes closer than this share of themselves are not told apart.
RESOLUTION = 0.015
# A corner needs no second look if this many held-out documents show it, at a gain of at least this.
ENOUGH_DOCUMENTS, STRONG_GAIN = 64, 0.1
# A second look takes as many folds as fit in this many entries, and this many times the passes.
SECOND_LOOK_ENTRIES, PATIENCE = 600_000, 3


@dataclass(frozen=True)
class Choice:
    number: int
    """Within the bounds. The other fields tell what the data supports, whatever the bounds."""
    low: int
    high: int
    verdict: Verdict
    note: str
    curve: dict[str, list[float]]


def bounds(given: ModelSettings) -> tuple[int, int]:
    """The fewest and the most topics to choose. A topic that a regularizer names has to exist."""
    lists = [each.topics for each in given.regularizers or () if not isinstance(each.topics, str)]
    named = max((max(topics) + 1 for topics in lists), default=1)
    named = max(named, fewest_topics(given))
    lowest = given.min_topics or min(LOWEST, given.max_topics or LOWEST)
    if given.max_topics and lowest > given.max_topics:
        raise SettingsError(f"min_topics={lowest} is above max_topics={given.max_topics}")
    if max(lowest, given.max_topics or 0) > LIMIT:
        raise SettingsError(f"auto chooses at most {LIMIT:,} topics: lower its bounds, or give a number")
    highest = given.max_topics or min(LIMIT, max(HIGHEST, 2 * lowest))
    return min(highest, max(lowest, named)), highest


def choose(corpus: Corpus, lowest: int, highest: int, seed: int, workers: Workers) -> Choice:
    return bounded(search(make_folds(corpus, seed), highest, workers)[0], lowest, highest)


def search(folds: list[Fold], highest: int, workers: Workers) -> tuple[Reading, list[Ladder]]:
    """The reading, and the ladders that it rests on."""
    if not folds:
        return read_curve([], [], 0), []
    first = folds[0]
    ceiling = min(max(2 * highest, FIRST_TOP), len(first.training), first.matrix.shape[1])
    reading, ladders = _look([first], min(FIRST_TOP, ceiling), ceiling, workers, 1)
    faint, n_folds = max(reading.curve["gain"]) < STRONG_GAIN, SECOND_LOOK_ENTRIES // first.matrix.nnz
    settled = reading.verdict == "clear" and len(first.held) >= ENOUGH_DOCUMENTS
    # Faint topics take more passes to form, however large the sample.
    if faint or (n_folds > 1 and not settled):
        return _look(folds[: max(1, n_folds)], ladders[0].top, ceiling, workers, PATIENCE)
    return reading, ladders


def _look(
    folds: list[Fold], top: int, ceiling: int, workers: Workers, patience: int
) -> tuple[Reading, list[Ladder]]:
    """Double the top until it is well above the answer."""
    while True:
        ladders = [Ladder(fold, top, workers, patience) for fold in folds]
        reading = _read(ladders, rungs(top))
        if top == ceiling or SPARE * reading.best <= top:
            return _refine(ladders), ladders
        top = min(2 * top, ceiling)


def _refine(ladders: list[Ladder]) -> Reading:
    sizes = set(rungs(ladders[0].top))
    reading = _close_in(ladders, sizes)
    # A long step may have joined two real topics, and so made the sizes just under a corner look worse.
    under = {size for size in sizes if reading.best / SPAN < size < reading.best}
    if reading.verdict == "clear" and under.intersection(rungs(ladders[0].top)):
        for ladder in ladders:
            ladder.forget(under)
        return _close_in(ladders, sizes - under)
    return reading


def _close_in(ladders: list[Ladder], sizes: set[int]) -> Reading:
    """Add sizes that halve the gaps on both sides of the best, until they close."""
    while True:
        reading = _read(ladders, list(sizes))
        best = reading.best
        below = max((size for size in sizes if size < best), default=best)
        above = min((size for size in sizes if size > best), default=best)
        middles = {(best + size) // 2 for size in (below, above) if abs(size - best) > RESOLUTION * best}
        if middles <= sizes:
            return reading
        sizes |= middles


def _read(ladders: list[Ladder], sizes: list[int]) -> Reading:
    falling, tokens = sorted(sizes, reverse=True), [ladder.fold.n_scored for ladder in ladders]
    losses = np.average([[ladder.loss(size) for size in falling] for ladder in ladders], 0, tokens)
    return read_curve(falling[::-1], losses[::-1], sum(tokens))


def bounded(reading: Reading, lowest: int, highest: int) -> Choice:
    number = min(max(reading.number, lowest), highest)
    if reading.verdict == "clear":
        reason = f"held-out likelihood points clearly to {reading.number}"
    elif reading.verdict == "range":
        end = f"{reading.high}{' or more' * (reading.high == reading.curve['topics'][-1])}"
        reason = f"the data supports a range, about {reading.low} to {end}, rather than one number"
    elif reading.curve["topics"]:
        reason = "the data has no clear number, as topics predict new documents no better than word counts do"
    else:
        reason = "the data has no clear number, as too few documents share words to test any"
    if reading.verdict != "none" and max(reading.curve["gain"]) < STRONG_GAIN:
        reason += "; the signal is faint, so more documents may show more topics"
    if number != reading.number:
        reason += f"; the settings allow no {'fewer' if number > reading.number else 'more'} than {number}"
    note = f"Chose {number} topic{'s' * (number != 1)}: {reason}."
    return Choice(number, reading.low, reading.high, reading.verdict, note, reading.curve)
