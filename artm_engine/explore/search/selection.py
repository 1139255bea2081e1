"""Finding the largest of many scores, inside a kernel.

A score that is not negative and its place make one integer key, so that of equal scores the first leads.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.kernels import LINE, Places
from artm_engine.jit import inlined, kernel

LAST = (1 << 32) - 1
# The sign of a key, which puts it after all that lack it.
BEHIND = -(1 << 63)
# To find about the k-th largest score, all are dealt into this many times k heaps.
HEAPS = 4


@inlined
def key_of(score: Any, place: Any) -> Any:
    return np.int64(np.float32(score).view(np.int32)) << 32 | LAST - np.int64(place)


@inlined
def place_of(key: Any) -> Any:
    return LAST - (key & LAST)


@inlined
def score_of(key: Any) -> Any:
    return np.int32(key >> 32 & LAST >> 1).view(np.float32)


@kernel
def keep_largest(keys: Places, number: int) -> int:
    """Move that many to the front, the least of them last, and say how many there are."""
    low, high = 0, len(keys)
    while high - low > 1 and number <= len(keys):
        part, size = keys[low:high], np.uint64(0)
        pivot, part[len(part) // 2] = part[len(part) // 2], part[-1]
        # Quickselect with no branch to mispredict.
        for i in range(len(part) - 1):
            key = part[i]
            part[i], part[size] = part[size], key
            size += np.uint64(key > pivot)
        part[-1], part[size] = part[size], pivot
        middle = low + int(np.int64(size))
        low, high = (middle + 1, high) if middle < number - 1 else (low, middle * (middle >= number))
    return min(number, len(keys))


@kernel
def nearly_kth(bits: NDArray[np.int32], k: int, keys: Places) -> np.float32:
    """A little under the k-th largest score, or zero: the k-th largest of the heaps' tops.

    `bits` is a view of float32 scores. It has their order, and only integers are compared a vector at a time.
    """
    n_heaps = min(len(bits), -(-HEAPS * k // (4 * LINE)) * 4 * LINE)
    tops = keys.view(np.int32)[:n_heaps]
    for j in range(n_heaps):
        tops[j] = 0
    for start in range(0, len(bits), n_heaps):
        dealt = bits[start : start + n_heaps]
        for j in range(len(dealt)):
            tops[j] = max(tops[j], dealt[j])
    for j in range(n_heaps - 1, -1, -1):
        keys[j] = np.int64(tops[j]) << 32 | j
    return np.float32(score_of(keys[k - 1]) if keep_largest(keys[:n_heaps], k) == k else 0)


@kernel
def put_in_order(rows: Places, scores: NDArray[np.float64], n_first: int, limit: int, keys: Places) -> int:
    """Sort the best to the front, the first `n_first` before the others, and say how many there are.

    The others need a positive score.
    """
    size = 0
    for j in range(len(rows)):
        keys[size] = key_of(max(scores[j], 1e-9), rows[j]) | BEHIND * (j >= n_first)
        size += j < n_first or scores[j] > 0
    size = keep_largest(keys[:size], limit)
    for key in keys[:size]:
        place = 0
        for i in range(size):
            place += keys[i] > key
        rows[place], scores[place] = place_of(key), score_of(key)
    return size
