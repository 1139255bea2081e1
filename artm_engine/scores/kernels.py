"""Compiled passes over Φ and over the documents, for the scores."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.simd import Floats
from artm_engine.em.workers import claimed
from artm_engine.jit import inlined, kernel

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]


@kernel
def rank_words(phi: Floats, words: Ints, weights: Floats, least: Floats) -> None:
    """Fill each topic's row with its likeliest words, best first; ties go to the earlier word.

    `words` starts at −1, which stays where a topic has too few; `weights` and `least` start at zero.
    """
    n_topics, n_top = words.shape
    for w in range(len(phi)):
        enters = False
        for t in range(n_topics):
            enters |= phi[w, t] > least[t]
        for t in range(n_topics if enters else 0):
            if phi[w, t] > least[t]:
                i = n_top - 1
                while i and weights[t, i - 1] < phi[w, t]:
                    words[t, i], weights[t, i] = words[t, i - 1], weights[t, i - 1]
                    i -= 1
                words[t, i], weights[t, i] = w, phi[w, t]
                least[t] = weights[t, n_top - 1]


class Meetings(NamedTuple):
    """One thread's counts, for word i of list t."""

    together: Longs
    """[t, i, j]: the units that hold words i and j, in the row of whichever comes second."""
    holding: Longs
    """[t, i, k]: with no window, how many of `documents[k]` hold the word."""
    documents: Longs
    """[k]: with no window, those that have about 2^(k/2) words."""
    n_units: Longs
    covered: Longs
    """[t, i]: the end of the last run of units that held the word."""
    found: Longs
    """Room for the positions of the listed words in a stretch of text."""


@kernel
def count_pairs(
    counter: Longs,
    cuts: Longs,
    indptr: Longs,
    tokens: Ints,
    window: int,
    first_place: Ints,
    places: Longs,
    own: Meetings,
) -> None:
    """Count the units of text that hold both of two words in one list.

    A unit is a sliding window, or a whole document if it is shorter or `window` is 0. Word w stands at
    `places[first_place[w] : first_place[w + 1]]`, each t·2³² + i.
    """
    (together, holding, documents, _, covered, found), n_units = own, own.n_units[0]
    for chunk in claimed(counter, len(cuts) - 1):
        for d in range(cuts[chunk], cuts[chunk + 1]):
            text = tokens[indptr[d] : indptr[d + 1]]
            length = len(text)
            size = min(window, length) if window else length
            alike = min(_floor_log2(max(1.0, float(length) ** 2)), len(documents) - 1)
            documents[alike] += length > 0 and not window
            for first in range(0, length, len(found)):
                for position in found[: _find_listed(text, first, first_place, found)]:
                    w = np.uint32(text[np.uint64(position)])
                    for place in places[first_place[w] : first_place[w + 1]]:
                        t, i = np.uint64(place >> 32), np.uint32(place)
                        ends, pairs = covered[t], together[t, i]
                        low = max(n_units + max(0, position - size + 1), ends[i])
                        end = n_units + min(position, length - size) + 1
                        pairs[i] += max(0, end - low)
                        for j in range(len(ends)):
                            pairs[j] += max(0, ends[j] - low)
                        ends[i] = end
                        holding[t, i, np.uint64(alike)] += 1
            if length:
                n_units += length - size + 1
    own.n_units[0] = n_units


@inlined
def _find_listed(text: Ints, first: int, first_place: Ints, found: Longs) -> int:
    """With no branch, which would be mispredicted for most of them."""
    n = 0
    for position in range(first, min(first + len(found), len(text))):
        w = np.uint32(text[np.uint64(position)])
        found[np.uint64(n)] = position
        n += first_place[w] < first_place[w + np.uint32(1)]
    return n


@inlined
def _floor_log2(x: float) -> int:
    return int(np.float64(x).view(np.int64) >> 52) - 1023


@kernel
def measure_kernels(phi: Floats, shares: Floats, threshold: float, sums: NDArray[np.float64]) -> None:
    """For each topic, the rows of `sums` get its zeros, and its kernel's size, Σ φ_wt and Σ p(t|w)."""
    zeros, sizes, purities, contrasts = sums[0], sums[1], sums[2], sums[3]
    for w in range(len(phi)):
        p_w = np.float32(0)
        for t in range(len(shares)):
            p_w += phi[w, t] * shares[t]
        for t in range(len(shares)):
            zeros[t] += phi[w, t] == 0
        least, n_inside = np.float32(threshold) * p_w, 0
        for t in range(len(shares)):
            n_inside += phi[w, t] * shares[t] > least
        for t in range(len(shares) if n_inside else 0):
            if phi[w, t] * shares[t] > least:
                sizes[t] += 1
                purities[t] += phi[w, t]
                contrasts[t] += phi[w, t] * shares[t] / p_w
