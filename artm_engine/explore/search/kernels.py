"""The loops over postings and over documents' terms."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import inlined, kernel

Floats = NDArray[np.float32]
Places = NDArray[np.int64]

# BM25's usual constants: how fast repeats of a word stop counting, and how far length is held against them.
K1, B = 1.5, 0.75
# A posting holds its weight, from 0 to 1, in one byte.
LEVELS = 255
# The scores of this many documents stay in the processor's cache while all the lists are added to them.
STRETCH = 1 << 16


@inlined
def saturated(count: Any, relative_length: Any) -> Any:
    return count / (count + K1 * (1 - B + B * relative_length))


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
    weights: Floats,
    scores: Floats,
) -> None:
    """Add each list, times its weight, to the scores. `starts` is used up."""
    for first in range(0, len(scores), STRETCH):
        for j in range(len(weights)):
            low, high = starts[j], ends[j]
            while low < high:
                middle = (low + high) // 2
                if documents[middle] < first + STRETCH:
                    low = middle + 1
                else:
                    high = middle
            weight = weights[j] / np.float32(LEVELS)
            for i in range(np.uint64(starts[j]), np.uint64(low)):
                scores[documents[i]] += weight * np.float32(impacts[i])
            starts[j] = low


@kernel
def sum_terms(
    indptr: Places,
    terms: NDArray[np.int32],
    counts: Floats,
    places: Places,
    relative_lengths: Floats,
    weights: Floats,
    sums: Floats,
) -> None:
    """BM25 of the documents at `places`, given a weight for every term."""
    for j in range(len(places)):
        total = 0.0
        for i in range(indptr[places[j]], indptr[places[j] + 1]):
            if weights[terms[i]] != 0:
                total += weights[terms[i]] * saturated(counts[i], relative_lengths[j])
        sums[j] = total


@kernel
def largest(scores: Floats, heap: Floats, places: Places) -> None:
    """Fill a heap of zeros with the largest positive scores and their places. Of equals, the first stay."""
    size = len(heap)
    for place in range(len(scores)):
        score = scores[place]
        if score > heap[0]:
            parent = 0
            while 2 * parent + 1 < size:
                child = 2 * parent + 1
                if child + 1 < size and (
                    heap[child + 1] < heap[child]
                    or (heap[child + 1] == heap[child] and places[child + 1] > places[child])
                ):
                    child += 1
                if heap[child] >= score:
                    break
                heap[parent], places[parent], parent = heap[child], places[child], child
            heap[parent], places[parent] = score, place
