"""The best documents for some words and topics: inverted lists propose them, and they are scored exactly."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.glossary import Weighted
from artm_engine.explore.search.kernels import LEVELS, LINE, Floats, Places
from artm_engine.explore.search.segment_writing import LISTED_SHARE
from artm_engine.explore.search.selection import keep_largest, key_of, nearly_kth, place_of, put_in_order
from artm_engine.explore.search.shelf import NO_ROWS, Shelf
from artm_engine.jit import kernel

CANDIDATES = 400
# The most postings to read for one set of words, and for one of topics. They grow past a million documents.
WORD_POSTINGS, TOPIC_POSTINGS = 3_000_000, 1_000_000
# How far a list with the weight 1 can shift two documents against each other. Topics leave out small shares.
WORD_SLACK, TOPIC_SLACK = 2 / LEVELS, LISTED_SHARE**0.5 + 2 / LEVELS
BARRED, LEAST = np.float32(-1e30), np.float32(1e-30)
NO_WEIGHTS = np.zeros(0, np.float32)


class Candidates:
    """A query that grows, and every document's rough score for it.

    `exhaustive` makes every allowed document a candidate, to check the inverted lists against.
    """

    def __init__(self, shelf: Shelf, allowed: NDArray[np.bool_], exhaustive: bool) -> None:
        self._shelf, size, n_allowed = shelf, len(allowed), np.count_nonzero(allowed)
        self._words = self._topics = NO_WEIGHTS
        self._takes_all = bool(exhaustive or n_allowed <= CANDIDATES)
        self._rough, self._keys = np.zeros(size, np.float32), np.empty(size + 1, np.int64)
        if n_allowed < size:
            np.multiply(~allowed, BARRED, out=self._rough)
        # A segment's impacts go by its own mean length.
        self._slack = 0.0 if shelf.is_plain else np.inf
        """A document is worse than any whose rough score is higher by this much."""

    def add_words(self, words: Weighted) -> None:
        if len(words.terms):
            frequencies = self._shelf.glossary.frequencies
            if not len(self._words):
                self._words = np.zeros(len(frequencies), np.float32)
            self._words[words.terms] += words.weights
            self._read(words, frequencies, WORD_POSTINGS, topics=False)

    def set_topics(self, weights: NDArray[Any]) -> None:
        change = (weights - self._topics if len(self._topics) else weights).astype(np.float64)
        self._topics = weights.astype(np.float32)
        # With no words to propose documents, the topics get their postings too.
        budget = TOPIC_POSTINGS + WORD_POSTINGS * (not len(self._words))
        lists = Weighted(np.arange(len(change)), change)
        self._read(lists, self._shelf.topic_frequencies, budget, topics=True)

    def best(
        self, limit: int, complete: Places = NO_ROWS, pool: int = CANDIDATES
    ) -> tuple[Places, NDArray[np.float64]]:
        """The best rows by their exact scores, the `complete` ones first, from about `pool` candidates."""
        pool = len(self._rough) if self._takes_all else max(pool, 2 * limit)
        rows = np.empty(2 * pool + 1, np.int64)
        size = _propose(self._rough, complete, limit, pool, self._slack, self._takes_all, self._keys, rows)
        scores = self._shelf.scores(rows := rows[:size], self._words, self._topics)
        size = put_in_order(rows, scores, len(complete), limit, self._keys)
        return rows[:size], scores[:size]

    def _read(self, lists: Weighted, lengths: Places, budget: float, *, topics: bool) -> None:
        """The weightiest lists, as long as those before them have not used the budget up."""
        if self._takes_all:
            return
        size = len(self._rough)
        budget *= max(1, size / 1e6)
        if size * len(lists.terms) > budget:
            order = np.argsort(-np.abs(lists.weights), kind="stable")[: np.count_nonzero(lists.weights)]
            lengths = lengths[lists.terms[order]]
            if lengths.sum() > budget:
                lists, self._slack = lists.take(np.sort(order[lengths.cumsum() - lengths < budget])), np.inf
        weight = self._shelf.add_postings(lists, self._rough, topics=topics)
        self._slack += weight * (TOPIC_SLACK if topics else WORD_SLACK)


@kernel
def _propose(
    rough: Floats,
    complete: Places,
    limit: int,
    pool: int,
    slack: float,
    every: bool,
    keys: Places,
    rows: Places,
) -> int:
    """The complete rows; and if they are too few, the highest rough scores that may be among the best."""
    for j in range(len(complete)):
        keys[j] = key_of(max(rough[complete[j]], LEAST), complete[j])
    n_rows = keep_largest(keys[: len(complete)], pool)
    for j in range(n_rows):
        rows[j] = place_of(keys[j])
    if n_rows >= limit:
        return n_rows
    bits, floor, size = rough.view(np.int32), np.float32(0), 0
    if not every:
        reach = nearly_kth(bits, limit, keys) - slack if slack < np.inf else nearly_kth(bits, pool, keys)
        floor = max(np.float32(reach), LEAST)
    # Most blocks have no candidate.
    block = LINE * max(1, len(rough) // (8 * LINE * pool))
    for start in range(0, len(rough), block):
        span, top = range(np.uint64(start), np.uint64(min(start + block, len(rough)))), np.int32(0)
        for i in span:
            top = max(top, bits[i])
        if top >= np.float32(floor).view(np.int32):
            for i in span:
                keys[np.uint64(size)] = key_of(rough[i], i)
                size += rough[i] >= floor
    for key in keys[: size if size < 1.25 * pool else keep_largest(keys[:size], pool)]:
        rows[n_rows], is_new = place_of(key), True
        for j in range(len(complete)):
            is_new &= complete[j] != place_of(key)
        n_rows += is_new
    return n_rows
