"""Documents as vectors of BM25's weights, at unit length."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.documents import Terms
from artm_engine.explore.search.glossary import Weighted
from artm_engine.explore.search.kernels import LINE, Floats, Places
from artm_engine.explore.search.selection import keep_largest, key_of, place_of, score_of
from artm_engine.jit import kernel

LEADERS, NEIGHBOURS, NEIGHBOURS_PULL = 100, 5, 0.7
# A score falls less readily than it rises, so that the source of a quoted passage stays on top.
FALL = 0.5
WIDTH, AT_ONCE = -(-LEADERS // LINE) * LINE, 4


class Vectors(NamedTuple):
    """Document j's entries stop at `ends[j]`. A term that is not a word has no weight."""

    ends: Places
    terms: Terms
    weights: Floats

    def heaviest(self, parts: NDArray[np.float64], number: int, without: Places, n_terms: int) -> Weighted:
        """The weightiest words of the documents' sum, each times its part."""
        terms, weights = np.empty(len(self.terms) + 1, np.int64), np.empty(len(self.terms))
        size = _heaviest(*self, parts, number, without, np.zeros(n_terms, np.float32), terms, weights)
        return Weighted(terms[:size], weights[:size])

    def smooth(self, scores: NDArray[np.float64], n_terms: int) -> None:
        """Documents that are alike tend to be relevant together: each score takes in its nearest others'.

        There are at most `LEADERS` documents, and theirs are the first scores.
        """
        numbers, shared = np.zeros(n_terms, np.uint32), np.empty(len(self.terms) + AT_ONCE, np.uint32)
        matrix = np.zeros((_number_shared(self.terms, numbers) + 1, WIDTH), np.float32)
        room = shared, np.empty(WIDTH, np.float32), np.empty(WIDTH, np.int64)
        _smooth(*self, numbers, matrix, *room, scores.copy(), scores)


@kernel
def _heaviest(
    ends: Places,
    terms: Terms,
    weights: Floats,
    parts: NDArray[np.float64],
    number: int,
    without: Places,
    sums: Floats,
    found: Places,
    found_weights: NDArray[np.float64],
) -> int:
    start, size = 0, 0
    for j in range(len(ends)):
        for i in range(np.uint64(start), np.uint64(ends[j])):
            sums[terms[i]] += parts[j] * weights[i]
        start = ends[j]
    for term in without:
        sums[term] = 0
    for term in terms:
        found[size] = key_of(sums[term], term)
        size += sums[term] > 0
        sums[term] = 0
    size = keep_largest(found[:size], number)
    for i in range(size):
        found[i], found_weights[i] = place_of(found[i]), score_of(found[i])
    return size


@kernel
def _number_shared(terms: Terms, numbers: Terms) -> int:
    """Number from 2 the terms that come more than once. The others get 1."""
    last = 1
    for term in terms:
        known = numbers[term]
        last += known == 1
        numbers[term] = last if known == 1 else max(known, 1)
    return last


@kernel
def _smooth(
    ends: Places,
    terms: Terms,
    weights: Floats,
    numbers: Terms,
    matrix: Floats,
    shared: Terms,
    products: Floats,
    keys: Places,
    before: NDArray[np.float64],
    scores: NDArray[np.float64],
) -> None:
    """`matrix` gets a row for each shared word, with a column for each document. Its row 0 stays zero."""
    start = 0
    for d in range(len(ends)):
        for i in range(np.uint64(start), np.uint64(ends[d])):
            matrix[numbers[terms[i]], d] = weights[i]
        start = ends[d]
    start = 0
    for d in range(len(ends)):
        size = np.uint64(0)
        for i in range(np.uint64(start), np.uint64(ends[d])):
            shared[size] = numbers[terms[i]]
            size += np.uint64(numbers[terms[i]] > 1)
        start = ends[d]
        for k in range(AT_ONCE):
            shared[size + np.uint64(k)] = 0
        for other in range(WIDTH):
            products[other] = 0
        for k in range(0, size, AT_ONCE):
            a, b = matrix[shared[k]], matrix[shared[k + 1]]
            c, e = matrix[shared[k + 2]], matrix[shared[k + 3]]
            own = a[d], b[d], c[d], e[d]
            for i in range(len(products)):
                products[i] += (own[0] * a[i] + own[1] * b[i]) + (own[2] * c[i] + own[3] * e[i])
        products[d] = 0
        for other in range(len(keys)):
            keys[other] = key_of(products[other], other)
        pulls, change, previous = 1.0, 0.0, np.iinfo(np.int64).max
        for _ in range(min(NEIGHBOURS, len(ends))):
            nearest = 0
            for other in range(len(keys)):
                nearest = max(nearest, keys[other] if keys[other] < previous else 0)
            pull, previous = NEIGHBOURS_PULL * score_of(nearest), nearest
            pulls, change = pulls + pull, change + pull * (before[place_of(nearest)] - before[d])
        scores[d] += change / pulls * (FALL if change < 0 else 1)
