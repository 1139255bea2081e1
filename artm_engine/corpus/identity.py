"""Who a document is: a hash of the id that the user gave it, and one of its content.

The hashes are stored in models, so they must never change, and must not depend on a vocabulary.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.jit import inlined, kernel, read_only
from artm_engine.text.documents import Chunk
from artm_engine.text.scanning.points import Points

Hashes = NDArray[np.uint64]

FILE = "identities.npy"
# The columns of a table of identities. Zero means that there is none.
ID, CONTENT = 0, 1
# The last space is U+3000.
_IS_SPACE = np.strings.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))


def identify(chunk: Chunk, texts: Points | None = None) -> Hashes:
    """A row per document. The content of ready-made tokens is left for `hash_bags`.

    `texts` are the chunk's, if they are at hand in that form.
    """
    identities = np.zeros((chunk.size, 2), np.uint64)
    if chunk.ids is not None and any(chunk.ids):
        identities[:, ID] = hash_strings([name or "" for name in chunk.ids]) * ~np.array(chunk.numbered)
    if chunk.texts is not None:
        texts = texts or Points(chunk.texts)
        starts, ends = texts.bounds[:-1].copy(), texts.bounds[1:].copy()
        _strip(texts.values, _IS_SPACE, starts, ends)
        identities[:, CONTENT] = _hash_spans(texts.values, starts, ends)
    return identities


def hash_strings(strings: Sequence[str]) -> Hashes:
    """Zero for an empty string."""
    points = Points(strings, "")
    return _hash_spans(points.values, points.bounds[:-1], points.bounds[1:])


def _hash_spans(points: NDArray[np.uint32], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> Hashes:
    lengths, hashes = ends - starts, np.empty(len(starts), np.uint64)
    _hash_in_fours(points, starts, lengths, lengths.argsort(), hashes)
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
def _strip(
    points: NDArray[np.uint32],
    is_space: NDArray[np.bool_],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
) -> None:
    last = len(is_space) - 1
    for d in range(len(starts)):
        while starts[d] < ends[d] and is_space[min(points[ends[d] - 1], last)]:
            ends[d] -= 1
        while starts[d] < ends[d] and is_space[min(points[starts[d]], last)]:
            starts[d] += 1


@inlined
def _step(state: np.uint64, points: NDArray[np.uint32], first: int, n: int) -> np.uint64:
    """Take in up to three code points, which fit in 64 bits."""
    word = np.uint64(0)
    for i in range(n):
        word = word << np.uint64(21) | np.uint64(points[np.uint64(first + i)])
    return _mixed(state ^ word)


@kernel
def _hash_in_fours(
    points: NDArray[np.uint32],
    starts: NDArray[np.int64],
    lengths: NDArray[np.int64],
    by_length: NDArray[np.int64],
    hashes: Hashes,
) -> None:
    """Each step of a hash waits for the last, so four strings of about one length go side by side."""
    for d in range(len(hashes)):
        hashes[d] = _mixed(np.uint64(lengths[d]))
    for k in range(0, len(hashes), 4):
        group, done = by_length[k : k + 4], 0
        if len(group) == 4:
            a, b, c, d = group[0], group[1], group[2], group[3]
            w, x, y, z = hashes[a], hashes[b], hashes[c], hashes[d]
            done = min(lengths[a], lengths[b], lengths[c], lengths[d]) // 3 * 3
            for i in range(0, done, 3):
                w, x = _step(w, points, starts[a] + i, 3), _step(x, points, starts[b] + i, 3)
                y, z = _step(y, points, starts[c] + i, 3), _step(z, points, starts[d] + i, 3)
            hashes[a], hashes[b], hashes[c], hashes[d] = w, x, y, z
        for d in group:
            for i in range(done, lengths[d], 3):
                hashes[d] = _step(hashes[d], points, starts[d] + i, min(3, lengths[d] - i))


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
