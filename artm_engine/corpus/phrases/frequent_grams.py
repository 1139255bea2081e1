"""Exact counts of the frequent n-grams in a stream of batches, in bounded memory.

One pass adds every n-gram to a small array of hashed counters, which can only overestimate. The next counts
exactly those whose counter reached the support. Rare n-grams, which are nearly all, are never stored.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.kernels import add_counts
from artm_engine.corpus.phrases.gram_tree import SCRAMBLE, find_slot, make_slots
from artm_engine.jit import kernel
from artm_engine.text.scanning.joints import FIRST, SPACE

# A batch as running text: each word's symbol, and the joint before it.
Stream = tuple[NDArray[np.int32], NDArray[np.uint8]]

# The roles of symbols. An n-gram has n WORDs, and may have LINKs such as "of the" between them.
BARRIER, LINK, WORD = range(3)
MAX_LINKS = 2
# The support is at least one in this many words, which bounds the number of n-grams that can reach it.
# Anything rarer is far from any topic's top words.
WORDS_PER_OCCURRENCE = 250_000
COUNTERS_PER_GRAM = 16
SATURATED = 0xFFFF
PENDING = 4096
COUNT, DOCUMENTS, LAST_DOCUMENT = range(3)


@dataclass(frozen=True)
class FrequentGrams:
    """A gram tree of the n-grams seen at least `support` times, their prefixes, and a few rarer ones.

    `counts` is by node and `documents` by entry. `n_words` is the length of the collection in WORDs.
    """

    keys: NDArray[np.int64]
    slots: NDArray[np.int32]
    counts: NDArray[np.int64]
    documents: NDArray[np.int64]
    support: int
    n_words: int


def count_grams(
    streams: Iterable[Stream], roles: NDArray[np.uint8], max_words: int, support: int
) -> FrequentGrams:
    """Count n-grams of 2 to `max_words` words. `streams` is iterated three times."""
    singles = np.zeros(len(roles))
    for symbols, _ in streams:
        add_counts(symbols, np.ones(len(symbols), np.float32), singles)
    n_words = int(singles[roles == WORD].sum())
    support = max(support, 1 + n_words // WORDS_PER_OCCURRENCE)
    roles = np.where(singles >= support, roles, np.uint8(BARRIER))

    sketch = np.zeros(8 << (COUNTERS_PER_GRAM * n_words // support // 8).bit_length(), np.uint16)
    pending = np.zeros(PENDING, np.uint32)
    for stream in streams:
        _sketch(stream[0], _reaches(stream, roles, max_words), sketch, pending)
    # As bits, these fit in the processor's cache.
    promising = np.packbits(sketch >= min(support, SATURATED), bitorder="little")
    del sketch

    keys, tallies, size, first_document = np.zeros(0, np.int64), np.zeros((0, 3), np.int64), 0, 1
    slots = make_slots(keys, 0)
    for stream in streams:
        reaches, done = _reaches(stream, roles, max_words), 0
        documents = first_document + np.cumsum(stream[1] == FIRST)
        while True:
            done, size = _count(
                stream[0], reaches, documents, promising, len(roles), keys, slots, tallies, done, size
            )
            if done == len(reaches):
                break
            more = len(keys) + 4095
            keys, tallies = np.pad(keys, (0, more)), np.pad(tallies, ((0, more), (0, 0)))
            slots = make_slots(keys[:size], len(keys))
        first_document = int(documents.max(initial=first_document))
    counts = np.concatenate([singles.astype(np.int64), tallies[:size, COUNT]])
    return FrequentGrams(keys[:size], slots, counts, tallies[:size, DOCUMENTS], support, n_words)


def _reaches(stream: Stream, roles: NDArray[np.uint8], max_words: int) -> NDArray[np.uint8]:
    """How many symbols follow each one in the longest n-gram that starts with it."""
    reaches = np.zeros(len(stream[0]), np.uint8)
    _reach(roles.take(stream[0]), stream[1], max_words, reaches)
    return reaches


@kernel
def _reach(
    roles: NDArray[np.uint8], joints: NDArray[np.uint8], max_words: int, reaches: NDArray[np.uint8]
) -> None:
    for i in range(len(roles)):
        if roles[i] != WORD:
            continue
        last, words = i, 1
        for j in range(i + 1, len(roles)):
            if joints[j] < SPACE or roles[j] == BARRIER or j - last > MAX_LINKS + 1 or words == max_words:
                break
            if roles[j] == WORD:
                last, words = j, words + 1
        reaches[i] = last - i


@kernel
def _hash_on(code: int, symbol: int) -> int:
    return ((code ^ code >> 31) + symbol + 1) * SCRAMBLE


@kernel
def _sketch(
    symbols: NDArray[np.int32],
    reaches: NDArray[np.uint8],
    sketch: NDArray[np.uint16],
    pending: NDArray[np.uint32],
) -> None:
    """The counters are raised in bursts, in which their cache misses overlap."""
    size = 0
    for i in range(len(symbols)):
        code = _hash_on(0, symbols[i])
        for j in range(i + 1, i + 1 + reaches[i]):
            code = _hash_on(code, symbols[j])
            pending[size] = code >> 32 & (len(sketch) - 1)
            size += 1
        if size > PENDING // 2 or i == len(symbols) - 1:
            for k in range(size):
                sketch[pending[k]] += sketch[pending[k]] != SATURATED
            size = 0


@kernel
def _count(
    symbols: NDArray[np.int32],
    reaches: NDArray[np.uint8],
    documents: NDArray[np.int64],
    promising: NDArray[np.uint8],
    n_symbols: int,
    keys: NDArray[np.int64],
    slots: NDArray[np.int32],
    tallies: NDArray[np.int64],
    start: int,
    size: int,
) -> tuple[int, int]:
    """Go on from `start` until the table may overflow; return the place reached and the table's size."""
    for i in range(start, len(symbols)):
        if size + reaches[i] > len(keys):
            return i, size
        node, code = symbols[i] + 0, _hash_on(0, symbols[i])
        for j in range(i + 1, i + 1 + reaches[i]):
            code = _hash_on(code, symbols[j])
            counter = code >> 32 & (8 * len(promising) - 1)
            if not promising[counter >> 3] >> (counter & 7) & 1:
                break
            key = node << 32 | symbols[j]
            slot = find_slot(keys, slots, key)
            if not slots[slot]:
                keys[size] = key
                size += 1
                slots[slot] = size
            tally(tallies, slots[slot] - 1, documents[i])
            node = n_symbols + slots[slot] - 1
    return len(symbols), size


@kernel
def tally(tallies: NDArray[np.int64], entry: int, document: int) -> None:
    """Count an occurrence. Documents come in order, and are numbered from 1."""
    tallies[entry, COUNT] += 1
    tallies[entry, DOCUMENTS] += tallies[entry, LAST_DOCUMENT] != document
    tallies[entry, LAST_DOCUMENT] = document
