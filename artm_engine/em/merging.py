"""Fewer topics from a trained state, by joining those that are alike."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.hooks import ratio
from artm_engine.em.pieces import pieces
from artm_engine.em.simd import Floats
from artm_engine.em.state import State

SORTED_AT_ONCE = 2**15
# Topics are compared in this many of the commonest words, or in this many for each topic if that is more.
COMPARED_WORDS, WORDS_A_TOPIC = 20_000, 10


def merged_counts(spare: State, lengths: Floats, n_topics: int) -> tuple[Floats, Floats]:
    """n_wt and n_dt of `n_topics` topics. `lengths` are those of the documents in `spare`'s Θ."""
    from scipy.sparse import csc_array

    width = spare.width
    n_wt, n_dt = spare.n_wt[:, :width], np.concatenate(spare.thetas)[:, :width] * lengths[:, None]
    common = np.argsort(-spare.n_w, kind="stable")[: max(COMPARED_WORDS, WORDS_A_TOPIC * width)]
    with one_thread():
        heirs = _heirs([n_wt[np.sort(common)], n_dt], n_wt.sum(axis=0, dtype=np.float64), n_topics)
    joins = csc_array((np.ones(width, np.float32), heirs, np.arange(width + 1)))
    return _joined(n_wt, joins), _joined(n_dt, joins)


def _joined(counts: Floats, joins: Any) -> Floats:
    result = np.empty((len(counts), joins.shape[0]), np.float32)
    for rows in pieces(counts):
        result[rows] = (joins @ counts[rows].T).T
    return result


def one_thread() -> Any:
    """A context that holds NumPy's BLAS to one thread, or results could depend on the machine's cores."""
    return _blas().limit(limits=1)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _heirs(matrices: list[Floats], sizes: NDArray[np.float64], n_topics: int) -> NDArray[np.intp]:
    """The topic that each column of n_wt and n_dt goes into. They are numbered from the largest.

    The pairs that are small, and alike in both their words and their documents, are joined until few remain.
    A pair costs n_s·n_t/(n_s + n_t), as in Ward's method, times its two squared Hellinger distances.
    """
    roots, totals = zip(*map(_roots, matrices), strict=True)
    distances = [1 - each @ each.T for each in roots]
    heirs, left = np.arange(len(sizes)), np.ones(len(sizes), np.bool_)
    while (excess := left.sum() - n_topics) > 0:
        first, second = np.nonzero(np.triu(np.outer(left, left), 1))
        ward = ratio(sizes[first] * sizes[second], sizes[first] + sizes[second])
        costs = (distances[0] * distances[1])[first, second] * ward
        # A third of the way at a time, in disjoint pairs, so that the distances come from matrix products.
        grown: list[int] = []
        free = left.copy()
        for s, t in _cheapest_first(costs, first, second, free):
            free[s] = free[t] = left[t] = False
            for root, total in zip(roots, totals, strict=True):
                share = np.float32(total[s] / (total[s] + total[t] or 1))
                root[s] = _without_tiny(np.sqrt(share * root[s] ** 2 + (1 - share) * root[t] ** 2))
            for each in (*totals, sizes):
                each[s] += each[t]
            heirs[heirs == t] = s
            grown.append(s)
            if len(grown) >= excess // 3:
                break
        for root, distance in zip(roots, distances, strict=True):
            distance[grown] = 1 - root[grown] @ root.T
            distance[:, grown] = distance[grown].T
    places = np.argsort(np.argsort(np.where(left, -sizes, np.inf), kind="stable"))
    return np.asarray(places[heirs])


def _cheapest_first(
    costs: Any, first: Any, second: Any, free: NDArray[np.bool_]
) -> Iterator[tuple[int, int]]:
    """The pairs that are still `free`. Of the millions among many topics, only a few need sorting."""
    while len(costs):
        place = min(SORTED_AT_ONCE, len(costs) - 1)
        later = costs > np.partition(costs, place)[place]
        pairs = np.flatnonzero(~later)[np.argsort(costs[~later], kind="stable")]
        for s, t in zip(first[pairs].tolist(), second[pairs].tolist(), strict=True):
            if free[s] and free[t]:
                yield s, t
        later &= free[first] & free[second]
        costs, first, second = costs[later], first[later], second[later]


def _roots(counts: Floats) -> tuple[Floats, NDArray[np.float64]]:
    """A row for each topic, with the square roots of its column's shares; and the columns' sums."""
    totals, roots = counts.sum(axis=0, dtype=np.float64), np.empty(counts.shape[::-1], np.float32)
    factors = ratio(1, totals).astype(np.float32)
    for rows in pieces(counts):
        roots[:, rows] = _without_tiny(np.sqrt(counts[rows] * factors)).T
    return roots, totals


def _without_tiny(roots: Floats) -> Floats:
    """Products of tiny roots would be denormal, which is very slow."""
    return np.asarray(roots * (roots > 1e-12))
