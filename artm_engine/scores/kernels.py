"""Compiled passes over Φ and over the documents, for the scores."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.simd import Floats
from artm_engine.jit import kernel

Ints = NDArray[np.int32]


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


@kernel
def count_pairs(
    indptr: NDArray[np.int64],
    tokens: Ints,
    window: int,
    first_place: NDArray[np.int64],
    places: NDArray[np.int64],
    covered: NDArray[np.int64],
    together: NDArray[np.int64],
    holding: NDArray[np.int64],
    documents: NDArray[np.int64],
    n_units: int,
) -> int:
    """Count the units of text that hold both of two words in one list, and return the new number of units.

    A unit is a sliding window, or a whole document if it is shorter or `window` is 0. Word w stands at
    `places[first_place[w] : first_place[w + 1]]`, each t·2³² + i. `covered[t, i]` is the end of the last
    run of units that held word i of list t. A pair is counted in the row of whichever word comes second.
    With no window, `documents[k]` have about 2^(k/2) words, and `holding[t, i, k]` of them hold that word.
    """
    n_top = covered.shape[1]
    for d in range(len(indptr) - 1):
        start, length = indptr[d], indptr[d + 1] - indptr[d]
        size = min(window, length) if window else length
        alike = min(int(2 * np.log2(max(1, length))), len(documents) - 1)
        documents[alike] += length > 0 and not window
        for position in range(length):
            w = tokens[start + position]
            for k in range(first_place[w], first_place[w + 1]):
                t, i = places[k] >> 32, places[k] & 0xFFFFFFFF
                low = max(n_units + max(0, position - size + 1), covered[t, i])
                covered[t, i] = n_units + min(position, length - size) + 1
                holding[t, i, alike] += 1
                for j in range(n_top):
                    together[t, i, j] += max(0, covered[t, j] - low)
        if length:
            n_units += length - size + 1
    return n_units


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
