"""Single passes over sparse rows that NumPy would need a sort for."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import kernel

Column = NDArray[np.int32]
Rows = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]


def merge_repeats(
    indptr: NDArray[np.int64], words: NDArray[np.int32], counts: NDArray[np.float32], n_words: int
) -> Rows:
    """Add up each row's repeated words, and drop negative words and zero counts."""
    # Arrays are made out here because numba takes longer to compile an allocation than the loop.
    merged = np.zeros(len(indptr), np.int64), np.empty(len(words), np.int32), np.empty(len(words), np.float32)
    size = _merge(indptr, words, counts, np.zeros(n_words, np.int64), *merged)
    indptr, words, counts = merged[0], merged[1][:size], merged[2][:size]
    # A view keeps the whole array alive, which matters only if much of it is unused.
    return (indptr, words, counts) if 2 * size > len(merged[1]) else (indptr, words.copy(), counts.copy())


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
        for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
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


def look_up(table: NDArray[np.int32], places: NDArray[np.int32]) -> NDArray[np.int32]:
    """`table[places]`, without NumPy's 64-bit copy of the places."""
    found = np.empty(len(places), np.int32)
    _look_up(table, places, found)
    return found


@kernel
def _look_up(table: NDArray[np.int32], places: NDArray[np.int32], found: NDArray[np.int32]) -> None:
    for i in range(len(places)):
        found[i] = table[places[i]]


def keep_entries(
    indptr: NDArray[np.int64], mask: NDArray[np.bool_], columns: list[NDArray[np.int32]]
) -> tuple[NDArray[np.int64], list[NDArray[np.int32]]]:
    """The row pointers and the columns of the marked entries alone."""
    size = np.count_nonzero(mask)
    new_indptr, kept = np.zeros_like(indptr), [np.empty(size + 1, np.int32) for _ in columns]
    for column, new_column in zip(columns, kept, strict=True):
        _keep(indptr, mask, column, new_indptr, new_column)
    return new_indptr, [column[:size] for column in kept]


@kernel
def _keep(
    indptr: NDArray[np.int64],
    mask: NDArray[np.bool_],
    column: NDArray[np.int32],
    new_indptr: NDArray[np.int64],
    new_column: NDArray[np.int32],
) -> None:
    """Writes every entry and steps past the marked ones only, so `new_column` needs one place to spare."""
    size = np.uint64(0)
    for d in range(len(indptr) - 1):
        for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
            new_column[size] = column[i]
            size += np.uint64(mask[i])
        new_indptr[d + 1] = size


def renumber_entries(
    indptr: NDArray[np.int64], new_ids: NDArray[np.int32], columns: list[NDArray[np.int32]]
) -> tuple[NDArray[np.int64], list[NDArray[np.int32]]]:
    """Look up the first of one or four columns in `new_ids`, and keep the entries that are not negative."""
    new_indptr = np.zeros(len(indptr), np.int64)
    _count_kept(indptr, new_ids, columns[0], new_indptr)
    size = new_indptr[-1]
    kept = [np.empty(size + 1, np.int32) for _ in columns]
    # A lone column stands in for the others, which are written first.
    _renumber(indptr[-1], new_ids, *(columns * 4)[:4], *(kept * 4)[:4])
    return new_indptr, [column[:size] for column in kept]


@kernel
def _count_kept(
    indptr: NDArray[np.int64], new_ids: NDArray[np.int32], words: Column, new_indptr: NDArray[np.int64]
) -> None:
    size = 0
    for d in range(len(indptr) - 1):
        for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
            size += new_ids[np.uint32(words[i])] >= 0
        new_indptr[d + 1] = size


@kernel
def _renumber(
    n_entries: int, new_ids: Column, words: Column, a: Column, b: Column, c: Column,
    new_words: Column, new_a: Column, new_b: Column, new_c: Column,
) -> None:  # fmt: skip
    size = np.uint64(0)
    for i in range(n_entries):
        word = new_ids[np.uint32(words[i])]
        new_a[size], new_b[size], new_c[size] = a[i], b[i], c[i]
        new_words[size] = word
        size += np.uint64(word >= 0)


@kernel
def sift_runs(
    indptr: NDArray[np.int64],
    codes: NDArray[np.int32],
    length: int,
    cells: NDArray[np.uint8],
    least: int,
    places: NDArray[np.int64],
    hashes: NDArray[np.int64],
) -> int:
    """Hash every `length` consecutive codes of a row, none of them negative, to one of 2^k `cells`.

    With `least` at 0, count the runs there, up to 255. Otherwise give the start and the hash of those
    whose cell holds that many.
    """
    size = 0
    for d in range(len(indptr) - 1):
        usable = 0
        for i in range(indptr[d], indptr[d + 1]):
            usable = (usable + 1) * (codes[np.uint64(i)] >= 0)
            if usable >= length:
                mixed = 1
                for j in range(length):
                    mixed = (mixed + codes[np.uint64(i - j)]) * 0x2545F4914F6CDD1D
                cell = np.uint64((mixed >> 36) & (len(cells) - 1))
                if not least:
                    cells[cell] += cells[cell] < 255
                elif cells[cell] >= least:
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
