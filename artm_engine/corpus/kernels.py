"""Single passes over sparse rows that NumPy would need a sort for."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import kernel

Rows = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]


def merge_repeats(
    indptr: NDArray[np.int64], words: NDArray[np.int32], counts: NDArray[np.float32], n_words: int
) -> Rows:
    """Add up each row's repeated words, and drop negative words and zero counts."""
    # Arrays are made out here because numba takes longer to compile an allocation than the loop.
    merged = np.zeros_like(indptr), np.empty_like(words), np.empty_like(counts)
    size = _merge(indptr, words, counts, np.zeros(n_words, np.int64), *merged)
    return merged[0], merged[1][:size].copy(), merged[2][:size].copy()


@kernel
def _merge(
    indptr: NDArray[np.int64],
    words: NDArray[np.int32],
    counts: NDArray[np.float32],
    place_after: NDArray[np.int64],
    new_indptr: NDArray[np.int64],
    new_words: NDArray[np.int32],
    new_counts: NDArray[np.float32],
) -> int:
    size = 0
    for d in range(len(indptr) - 1):
        row_start = size
        for i in range(indptr[d], indptr[d + 1]):
            w = words[i]
            if w < 0 or counts[i] == 0:
                continue
            if place_after[w] > row_start:
                new_counts[place_after[w] - 1] += counts[i]
            else:
                new_words[size] = w
                new_counts[size] = counts[i]
                size += 1
                place_after[w] = size
        new_indptr[d + 1] = size
    return size


@kernel
def is_clean(
    indptr: NDArray[np.int64],
    words: NDArray[np.int32],
    counts: NDArray[np.float32],
    last_row: NDArray[np.int32],
) -> bool:
    """Whether every count is positive and finite, and every word is in range and once in its row.

    `last_row` is scratch space: zeros, one for each word of the vocabulary.
    """
    for d in range(len(indptr) - 1):
        if not 0 <= indptr[d] <= indptr[d + 1] <= len(words):
            return False
        for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
            w = np.uint32(words[i])
            if w >= len(last_row) or last_row[w] == d + 1 or not 0 < counts[i] < np.inf:
                return False
            last_row[w] = d + 1
    return True


@kernel
def add_counts(words: NDArray[np.int32], counts: NDArray[np.float32], total: NDArray[np.float64]) -> None:
    """`np.bincount`, without its 16 bytes of temporary memory an entry."""
    for i in range(len(words)):
        total[words[i]] += counts[i]


@kernel
def hash_runs(
    indptr: NDArray[np.int64],
    codes: NDArray[np.int32],
    length: int,
    places: NDArray[np.int64],
    hashes: NDArray[np.int64],
) -> int:
    """The start and the hash of every `length` consecutive codes of a row, none of them negative."""
    size = 0
    for d in range(len(indptr) - 1):
        usable = 0
        for i in range(indptr[d], indptr[d + 1]):
            usable = usable + 1 if codes[i] >= 0 else 0
            if usable >= length:
                mixed = 1
                for j in range(i + 1 - length, i + 1):
                    mixed = (mixed + codes[j]) * 0x2545F4914F6CDD1D
                places[size], hashes[size] = i + 1 - length, mixed
                size += 1
    return size


@kernel
def subtract_tokens(
    indptr: NDArray[np.int64],
    words: NDArray[np.int32],
    counts: NDArray[np.float32],
    token_indptr: NDArray[np.int64],
    tokens: NDArray[np.int32],
    gone: NDArray[np.bool_],
    owed: NDArray[np.float32],
) -> None:
    """Take the tokens that are `gone` off their rows' counts. `owed` is scratch space: a zero a word."""
    for d in range(len(indptr) - 1):
        touched = False
        for i in range(token_indptr[d], token_indptr[d + 1]):
            if gone[i]:
                owed[tokens[i]] += 1
                touched = True
        if touched:
            for i in range(indptr[d], indptr[d + 1]):
                counts[i] -= owed[words[i]]
                owed[words[i]] = 0
