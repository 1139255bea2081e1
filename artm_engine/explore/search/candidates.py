"""The best documents for some words and topics: inverted lists propose them, and they are scored exactly."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.glossary import NO_WORDS, Weighted, among
from artm_engine.explore.search.kernels import LEVELS, Floats, Places
from artm_engine.explore.search.lot import ROWS_AT_ONCE
from artm_engine.explore.search.shelf import NO_ROWS, Shelf
from artm_engine.jit import kernel

CANDIDATES = 400
# The most postings to read for one set of words, and for one of topics. They grow past a million documents.
WORD_POSTINGS, TOPIC_POSTINGS = 3_000_000, 1_000_000
# The rough scores are looked through in about this many blocks.
BLOCKS = 4096
BARRED, LEAST = np.float32(-1e30), np.float32(1e-30)


class Candidates:
    """A query that grows, and every document's rough score for it. No list is read twice.

    `exhaustive` makes every allowed document a candidate, to check the inverted lists against.
    """

    def __init__(self, shelf: Shelf, allowed: NDArray[np.bool_], exhaustive: bool) -> None:
        self.words, self.topics = NO_WORDS, np.zeros(len(shelf.profiler.subjects), np.float32)
        self._shelf, size, n_allowed = shelf, len(allowed), np.count_nonzero(allowed)
        self._all = allowed.nonzero()[0] if exhaustive or n_allowed <= CANDIDATES else None
        self._rough = np.zeros(size, np.float32)
        if n_allowed < size:
            np.multiply(~allowed, BARRED, out=self._rough)
        self._unit = 1.0
        """The rough score of an exact score of 1."""
        self._error = 0.0
        """The most by which a rough score can be off."""

    def add_words(self, words: Weighted) -> None:
        self.words = self.words.plus(words)
        self._read(words, self._shelf.glossary.frequencies, WORD_POSTINGS, topics=False)

    def add_topics(self, weights: NDArray[Any]) -> None:
        self.topics = (self.topics + weights).astype(np.float32)
        columns = weights.nonzero()[0]
        lists = Weighted(columns, weights[columns].astype(np.float64))
        # With no words to propose documents, the topics get their postings too.
        budget = TOPIC_POSTINGS + WORD_POSTINGS * (not len(self.words.terms))
        self._read(lists, self._shelf.topic_frequencies, budget, topics=True)

    def divide(self, divisor: float) -> None:
        """Scale the query as it stands."""
        self.words = Weighted(self.words.terms, self.words.weights / divisor)
        self.topics /= divisor
        self._unit *= divisor

    def best(
        self, limit: int, complete: Places = NO_ROWS, pool: int = CANDIDATES
    ) -> tuple[Places, NDArray[np.float64]]:
        """The best rows by their exact scores, the `complete` ones first, from about `pool` candidates."""
        rows, pool = complete, max(pool, 2 * limit)
        if len(rows) > pool and self._all is None:
            rows = Weighted(rows, self._rough[rows]).heaviest(pool).terms
        if len(rows) < limit:
            others = self._proposed(limit, pool) if self._all is None else self._all
            rows = np.concatenate([rows, others[~among(others, rows)]]) if len(rows) else others
        scores, n_complete = self._shelf.bm25(rows, self.words), min(len(complete), len(rows))
        for start in range(0, len(rows) * bool(np.count_nonzero(self.topics)), ROWS_AT_ONCE):
            piece = slice(start, start + ROWS_AT_ONCE)
            scores[piece] += np.vecdot(self._shelf.profiles(rows[piece]), self.topics)
        if n_complete:
            scores[:n_complete] = np.maximum(scores[:n_complete], 1e-9)
            order = np.lexsort((-scores, np.arange(len(rows)) >= n_complete))[:limit]
        else:
            order = (-scores).argsort(kind="stable")[:limit]
        order = order[scores[order] > 0]
        return rows[order], scores[order]

    def _read(self, lists: Weighted, lengths: Places, budget: float, *, topics: bool) -> None:
        """The weightiest lists, as long as those before them have not used the budget up."""
        if self._all is not None:
            return
        lengths, budget = lengths[lists.terms], budget * max(1, len(self._shelf) / 1e6)
        if is_cut := lengths.sum() > budget:
            order = np.argsort(-np.abs(lists.weights), kind="stable")
            lists = lists.take(np.sort(order[lengths[order].cumsum() - lengths[order] < budget]))
        weights = lists.weights * self._unit
        self._shelf.add_postings(Weighted(lists.terms, weights), self._rough, topics=topics)
        # A topic's list leaves out small shares, and a segment's impacts go by its own mean length.
        is_close = not (is_cut or topics) and self._shelf.is_plain
        self._error += float(weights.sum()) / LEVELS if is_close else np.inf

    def _proposed(self, limit: int, pool: int) -> Places:
        """Those with the highest rough scores, less any that cannot be among the best `limit`."""
        rough = self._rough
        block = -(-len(rough) // BLOCKS)
        tops = np.empty(-(-len(rough) // block), np.float32)
        _tops(rough.view(np.int32), block, tops.view(np.int32))
        # The k-th largest of the blocks' tops is a little under the k-th largest score.
        ordered = np.sort(tops)
        floor = max(ordered[-pool], ordered[-limit] - 2 * self._error, LEAST) if pool < len(tops) else LEAST
        blocks = (tops >= floor).nonzero()[0]
        rows = np.empty(len(blocks) * block, np.int64)
        rows = rows[: _reaching(rough, block, blocks, floor, rows)]
        return rows if len(rows) < 1.25 * pool else Weighted(rows, rough[rows]).heaviest(pool).terms


@kernel
def _tops(bits: NDArray[np.int32], block: int, tops: NDArray[np.int32]) -> None:
    """Each block's largest score, or zero. As integers, scores are compared a vector at a time."""
    for j in range(len(tops)):
        top = np.int32(0)
        for i in range(np.uint64(j * block), np.uint64(min(len(bits), (j + 1) * block))):
            top = max(top, bits[i])
        tops[j] = top


@kernel
def _reaching(scores: Floats, block: int, blocks: Places, floor: np.float32, rows: Places) -> int:
    size = 0
    for j in blocks:
        for i in range(np.uint64(j * block), np.uint64(min(len(scores), (j + 1) * block))):
            if scores[i] >= floor:
                rows[size] = i
                size += 1
    return size
