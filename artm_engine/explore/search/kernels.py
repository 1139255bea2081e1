"""The loops over postings and over documents' terms."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.intrinsics import fetch, plus
from artm_engine.jit import inlined, kernel

Floats = NDArray[np.float32]
Places = NDArray[np.int64]

# BM25's usual constants: how fast repeats of a word stop counting, and how far length is held against them.
K1, B = np.float32(1.5), np.float32(0.75)
# A posting holds its weight, from 0 to 1, in one byte.
LEVELS = 255
# The scores of this many documents stay in the processor's cache while all the lists are added to them.
STRETCH = 1 << 16
# The four-byte items in a line of the cache, and how many documents ahead their terms are fetched.
LINE, AHEAD = 16, 2


@inlined
def saturated(count: Any, relative_length: Any) -> Any:
    return count / (count + K1 * (np.float32(1) - B + B * relative_length))


@kernel
def invert(
    indptr: Places,
    terms: NDArray[np.int32],
    counts: Floats,
    relative_lengths: Floats,
    is_word: NDArray[np.bool_],
    cursors: Places,
    documents: NDArray[np.uint32],
    impacts: NDArray[np.uint8],
) -> None:
    """Put each document on its words' lists, which start at `cursors`."""
    for d in range(len(indptr) - 1):
        for i in range(indptr[d], indptr[d + 1]):
            term = terms[i]
            if is_word[term]:
                documents[cursors[term]] = d
                impacts[cursors[term]] = max(1, round(LEVELS * saturated(counts[i], relative_lengths[d])))
                cursors[term] += 1


@kernel
def add_postings(
    documents: NDArray[np.uint32],
    impacts: NDArray[np.uint8],
    starts: Places,
    ends: Places,
    weights: NDArray[np.float64],
    scores: Floats,
) -> None:
    """Add each list, times its weight, to the scores. `starts` is used up."""
    for bound in range(STRETCH, len(scores) + STRETCH, STRETCH):
        for j in range(len(weights)):
            coming = starts[min(j + 1, len(weights) - 1)]
            for line in range(4):
                fetch(documents, coming + line * LINE)
            fetch(impacts, coming)
            i, end, weight = starts[j], ends[j], np.float32(weights[j] / LEVELS)
            while i + LINE <= end and documents[np.uint64(i + LINE - 1)] < bound:
                fetch(documents, i + 16 * LINE)
                fetch(impacts, i + 16 * LINE)
                for k in range(LINE):
                    scores[documents[np.uint64(i + k)]] += weight * np.float32(impacts[np.uint64(i + k)])
                i += LINE
            while i < end and documents[np.uint64(i)] < bound:
                scores[documents[np.uint64(i)]] += weight * np.float32(impacts[np.uint64(i)])
                i += 1
            starts[j] = i


@kernel
def intersect(documents: NDArray[np.uint32], starts: Places, ends: Places, common: Places) -> int:
    """Move those of `common` that are on every list to its front, and give their number."""
    size = len(common)
    for j in range(len(starts)):
        i, end, kept = starts[j], ends[j], 0
        for k in range(size):
            wanted, step = common[k], 1
            while i + step < end and documents[np.uint64(i + step)] <= wanted:
                step *= 2
            while step > 1:
                step //= 2
                i += step * (documents[np.uint64(min(i + step, end - 1))] <= wanted and i + step < end)
            common[kept] = wanted
            kept += i < end and documents[np.uint64(i)] == wanted
        size = kept
    return size


@inlined
def fetch_ahead(indptr: Places, terms: NDArray[np.int32], counts: Floats, places: Places, j: int) -> None:
    """In a large index, waiting for a document's terms takes longer than using them."""
    last = len(places) - 1
    fetch(indptr, places[min(j + 2 * AHEAD, last)])
    coming = places[min(j + AHEAD, last)]
    for i in range(indptr[coming], indptr[coming + 1], LINE):
        fetch(terms, i)
        fetch(counts, i)


@kernel
def sum_terms(
    indptr: Places,
    terms: NDArray[np.int32],
    counts: Floats,
    places: Places,
    relative_lengths: Floats,
    weights: Floats,
    sums: NDArray[np.float64],
) -> None:
    """BM25 of the documents at `places`, given a weight for every term."""
    for j in range(len(places)):
        fetch_ahead(indptr, terms, counts, places, j)
        total = np.float32(0)
        for i in range(np.uint64(indptr[places[j]]), np.uint64(indptr[places[j] + 1])):
            total = plus(total, weights[np.uint32(terms[i])] * saturated(counts[i], relative_lengths[j]))
        sums[j] = total
