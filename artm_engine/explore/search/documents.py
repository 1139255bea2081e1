"""The loops over stored documents. Each takes any rows of a shelf, and does those that are in its lot."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.kernels import LINE, Floats, Places, fetch, plus, saturated
from artm_engine.explore.search.profiles import make_profile, widen
from artm_engine.jit import inlined, kernel

Terms = NDArray[np.uint32]

# In a large index, waiting for a document takes longer than using it, so it is fetched this many ahead.
AHEAD = 2


class Stored(NamedTuple):
    """A `Lot` as kernels take it, with its part of the `Glossary` and the `Profiler`."""

    first: int
    live: Places
    indptr: Places
    terms: Terms
    counts: Floats
    relative_lengths: Floats
    shared: Terms
    idf: Floats
    theta: NDArray[np.uint16]
    lengths: Floats
    empty: NDArray[np.bool_]
    subjects: NDArray[np.bool_]
    alpha: float


@inlined
def _place(lot: Stored, rows: Places, j: int) -> Any:
    """Where the j-th row is in the segment; −1 if it is not there, or there is no such row."""
    own = rows[j] - lot.first if j < len(rows) else -1
    if not 0 <= own < len(lot.live):
        return -1
    return own if len(lot.live) == len(lot.empty) else lot.live[own]


@inlined
def _term(lot: Stored, i: Any) -> Any:
    return lot.terms[i] if len(lot.shared) == len(lot.idf) else lot.shared[lot.terms[i]]


@inlined
def _fetch_ahead(lot: Stored, rows: Places, j: int) -> None:
    fetch(lot.indptr, _place(lot, rows, j + 2 * AHEAD))
    coming = _place(lot, rows, j + AHEAD)
    fetch(lot.relative_lengths, coming)
    fetch(lot.lengths, coming)
    fetch(lot.empty, coming)
    for t in range(0, len(lot.subjects), LINE):
        fetch(lot.theta, coming * len(lot.subjects) + t)
    for i in range(lot.indptr[coming], lot.indptr[coming + 1], LINE):
        fetch(lot.terms, i)
        fetch(lot.counts, i)


@kernel
def score(
    lot: Stored, rows: Places, words: Floats, topics: Floats, shares: Floats, scores: NDArray[np.float64]
) -> None:
    for j in range(len(rows)):
        d = _place(lot, rows, j)
        if d < 0:
            continue
        _fetch_ahead(lot, rows, j)
        total, length = np.float32(0), lot.relative_lengths[d]
        if len(words):
            for i in range(np.uint64(lot.indptr[d]), np.uint64(lot.indptr[d + 1])):
                total = plus(total, words[_term(lot, i)] * saturated(lot.counts[i], length))
        if len(topics):
            widen(lot.theta[d], shares)
            make_profile(shares, lot.subjects, lot.alpha, lot.lengths[d], lot.empty[d])
            for t in range(len(topics)):
                total = plus(total, topics[t] * shares[t])
        scores[j] = total


@kernel
def profiles(lot: Stored, rows: Places, shares: Floats) -> None:
    for j in range(len(rows)):
        d = _place(lot, rows, j)
        if d >= 0:
            widen(lot.theta[d], shares[j])
            make_profile(shares[j], lot.subjects, lot.alpha, lot.lengths[d], lot.empty[d])


@kernel
def vectors(lot: Stored, rows: Places, ends: Places, terms: Terms, weights: Floats) -> None:
    for j in range(len(rows)):
        d = _place(lot, rows, j)
        if d < 0:
            continue
        _fetch_ahead(lot, rows, j)
        start, squares, length = np.uint64(lot.indptr[d]), np.float32(0), lot.relative_lengths[d]
        span = slice(ends[j] - lot.indptr[d + 1] + lot.indptr[d], ends[j])
        own_terms, own = terms[span], weights[span]
        for i in range(len(own)):
            term = _term(lot, start + np.uint64(i))
            weight = lot.idf[term] * saturated(lot.counts[start + np.uint64(i)], length)
            own_terms[i], own[i], squares = term, weight, plus(squares, weight * weight)
        scale = np.float32(1) / np.sqrt(max(squares, np.float32(1e-30)))
        for i in range(len(own)):
            own[i] *= scale
