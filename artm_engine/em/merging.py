"""Fewer topics from a trained state, by joining those that are alike."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.hooks import ratio
from artm_engine.em.simd import Floats
from artm_engine.em.state import State

SORTED_AT_ONCE = 2**15


def merged_counts(spare: State, lengths: Floats, n_topics: int) -> tuple[Floats, Floats]:
    """n_wt and n_dt of `n_topics` topics. `lengths` are those of the documents in `spare`'s Θ."""
    n_td = np.concatenate(spare.thetas)[:, : spare.width] * lengths[:, None]
    with one_thread():
        by_word, by_document = _merge(spare.n_wt[:, : spare.width].T, n_td.T, n_topics)
    return by_word.T, by_document.T


def one_thread() -> Any:
    """A context that holds BLAS and OpenMP to one thread, or results could depend on the machine's cores."""
    return _blas().limit(limits=1)


@cache
def _blas() -> Any:
    import sklearn.cluster  # noqa: F401 (loads the libraries to be limited)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _merge(n_tw: Floats, n_td: Floats, n_topics: int) -> list[Floats]:
    """Join the pairs that are small, and alike in both their words and their documents, until few are left.

    A pair costs n_s·n_t/(n_s + n_t), as in Ward's method, times its two squared Hellinger distances.
    """
    counts = [np.array(n_tw, order="C"), np.array(n_td, order="C")]
    roots = [_roots(each) for each in counts]
    distances = [1 - each @ each.T for each in roots]
    sizes, left = counts[0].sum(axis=1, dtype=np.float64), np.ones(len(n_tw), np.bool_)
    while (excess := left.sum() - n_topics) > 0:
        first, second = np.nonzero(np.triu(np.outer(left, left), 1))
        ward = ratio(sizes[first] * sizes[second], sizes[first] + sizes[second])
        costs = (distances[0] * distances[1])[first, second] * ward
        # A third of the way at a time, in disjoint pairs, so that the distances come from matrix products.
        grown: list[int] = []
        free = left.copy()
        for s, t in _cheapest_first(costs, first, second, free):
            free[s] = free[t] = left[t] = False
            for each in (*counts, sizes):
                each[s] += each[t]
            grown.append(s)
            if len(grown) >= excess // 3:
                break
        for each, root, distance in zip(counts, roots, distances, strict=True):
            root[grown] = _roots(each[grown])
            distance[grown] = 1 - root[grown] @ root.T
            distance[:, grown] = distance[grown].T
    return [each[left][np.argsort(-sizes[left], kind="stable")] for each in counts]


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


def _roots(counts: Floats) -> Floats:
    roots = np.sqrt(counts * ratio(1, counts.sum(axis=1, keepdims=True)).astype(np.float32))
    # Products of tiny roots would be denormal, which is very slow.
    return np.asarray(roots * (roots > 1e-12))
