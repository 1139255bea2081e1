"""The loops over postings, and what the other kernels of search share."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from artm_engine.em import vector_ir
from artm_engine.jit import inlined, kernel

Floats = NDArray[np.float32]
Places = NDArray[np.int64]

# BM25's usual constants: how fast repeats of a word stop counting, and how far length is held against them.
K1, B = np.float32(1.5), np.float32(0.75)
# A posting holds its weight, from 0 to 1, in one byte.
LEVELS = 255
# The scores of this many documents stay in the processor's cache while all the lists are added to them.
STRETCH = 1 << 16
# The four-byte items in a line of the cache.
LINE = 16


@intrinsic  # type: ignore[untyped-decorator]
def plus(_: Any, total: Any, term: Any) -> Any:
    """A float32 addition that may be regrouped, so that a loop can sum a vector at a time."""
    return vector_ir.emit(types.float32, [types.float32] * 2, lambda b, x, y: b.fadd(x, y, flags=["reassoc"]))


@intrinsic  # type: ignore[untyped-decorator]
def fetch(_: Any, array: Any, place: Any) -> Any:
    """Start to bring an item of a C-ordered array into the cache. It may lie past the end."""
    return vector_ir.emit(types.void, [array, types.int64], lambda b, x, i: vector_ir.fetch(b, x.data, i, 1))


@inlined
def saturated(count: Any, relative_length: Any) -> Any:
    return count / (count + K1 * (np.float32(1) - B + B * relative_length))


@kernel
def tally(
    indptr: Places,
    terms: NDArray[np.int32],
    counts: Floats,
    is_word: NDArray[np.bool_],
    sizes: Floats,
    frequencies: Places,
) -> None:
    """Count each document's words, and each word's documents."""
    for d in range(len(sizes)):
        size = 0.0
        for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
            term = np.uint32(terms[i])
            size += counts[i] * is_word[term]
            frequencies[term] += is_word[term]
        sizes[d] = size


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
        for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
            term = np.uint32(terms[i])
            if is_word[term]:
                place = np.uint64(cursors[term])
                documents[place], cursors[term] = d, cursors[term] + 1
                impacts[place] = max(1, np.rint(LEVELS * saturated(counts[i], relative_lengths[d])))


@kernel
def add_postings(
    indptr: Places,
    documents: NDArray[np.uint32],
    impacts: NDArray[np.uint8],
    lists: Places,
    weights: NDArray[np.float64],
    scores: Floats,
    cursors: Places,
) -> float:
    """Add each list, times its weight, to the scores, and give the weights' size. The list −1 is empty."""
    total = 0.0
    for j in range(len(lists)):
        cursors[j] = indptr[lists[j] + (weights[j] == 0) * (lists[j] >= 0)]
        total += abs(weights[j])
    for bound in range(STRETCH, len(scores) + STRETCH, STRETCH):
        for j in range(len(lists)):
            coming = cursors[min(j + 1, len(lists) - 1)]
            for line in range(4):
                fetch(documents, coming + line * LINE)
            fetch(impacts, coming)
            i, end, weight = cursors[j], indptr[lists[j] + 1], np.float32(weights[j] / LEVELS)
            while i + LINE <= end and documents[np.uint64(i + LINE - 1)] < bound:
                fetch(documents, i + 16 * LINE)
                fetch(impacts, i + 16 * LINE)
                for k in range(LINE):
                    scores[documents[np.uint64(i + k)]] += weight * np.float32(impacts[np.uint64(i + k)])
                i += LINE
            while i < end and documents[np.uint64(i)] < bound:
                scores[documents[np.uint64(i)]] += weight * np.float32(impacts[np.uint64(i)])
                i += 1
            cursors[j] = i
    return total


@kernel
def intersect(indptr: Places, documents: NDArray[np.uint32], lists: Places, common: Places) -> int:
    """Find the documents that are on every list, and give their number. The shortest list comes first."""
    shortest = documents[indptr[lists[0]] : indptr[lists[0] + 1]]
    size = len(shortest)
    for k in range(size):
        common[k] = shortest[k]
    for j in lists[1:]:
        i, end, kept = indptr[j], indptr[j + 1], 0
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
