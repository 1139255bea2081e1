"""Who a document is: a hash of the id that the user gave it, and one of its content.

The hashes are stored in models, so they must never change, and must not depend on a vocabulary.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.jit import inlined, kernel, read_only
from artm_engine.text.documents import Chunk

Hashes = NDArray[np.uint64]

FILE = "identities.npy"
# The columns of a table of identities. Zero means that there is none.
ID, CONTENT = 0, 1


def identify(chunk: Chunk) -> Hashes:
    """A row per document. The content of ready-made tokens is left for `hash_bags`."""
    identities = np.zeros((chunk.size, 2), np.uint64)
    if chunk.ids is not None and any(chunk.ids):
        identities[:, ID] = hash_strings([name or "" for name in chunk.ids]) * ~np.array(chunk.numbered)
    if chunk.texts is not None:
        identities[:, CONTENT] = hash_strings(list(map(str.strip, chunk.texts)))
    return identities


def hash_strings(strings: Sequence[str]) -> Hashes:
    """Zero for an empty string."""
    ends = np.fromiter(map(len, strings), np.int64, len(strings)).cumsum()
    points = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.uint32)
    hashes = np.empty(len(strings), np.uint64)
    _hash_strings(points, ends, hashes)
    return hashes


def hash_bags(batch: Batch, terms: Hashes) -> Hashes:
    """Each row's words and counts, in any order, given a hash of each word. Zero for an empty row."""
    hashes = np.empty(batch.n_documents, np.uint64)
    indptr, words, bits = read_only(batch.indptr, batch.words, batch.counts.view(np.uint32))
    _hash_bags(indptr, words, bits, terms, hashes)
    return hashes


@inlined
def _mixed(x: np.uint64) -> np.uint64:
    x *= np.uint64(0x9E3779B97F4A7C15)
    x ^= x >> np.uint64(32)
    x *= np.uint64(0xBF58476D1CE4E5B9)
    return x ^ (x >> np.uint64(29))


@kernel
def _hash_strings(points: NDArray[np.uint32], ends: NDArray[np.int64], hashes: Hashes) -> None:
    start = 0
    for d in range(len(ends)):
        state = _mixed(np.uint64(ends[d] - start))
        # Three code points fit in 64 bits.
        for first in range(start, ends[d], 3):
            word = np.uint64(0)
            for i in range(first, min(first + 3, ends[d])):
                word = word << np.uint64(21) | np.uint64(points[np.uint64(i)])
            state = _mixed(state ^ word)
        hashes[d], start = state, ends[d]


@kernel
def _hash_bags(
    indptr: NDArray[np.int64],
    words: NDArray[np.int32],
    bits: NDArray[np.uint32],
    terms: Hashes,
    hashes: Hashes,
) -> None:
    for d in range(len(hashes)):
        total = np.uint64(0)
        for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
            total += _mixed(terms[np.uint32(words[i])] + np.uint64(bits[i]))
        hashes[d] = total
