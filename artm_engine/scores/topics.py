"""What Φ alone says about each topic. Φ is one modality's words × topics, padded or not."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.simd import Floats
from artm_engine.scores.kernels import Ints, measure_kernels, rank_words

KERNEL_THRESHOLD = 0.25


def top_words(phi: Floats, n_topics: int, n_words: int) -> Ints:
    """Topics × `n_words` rows of Φ, likeliest first, and −1 once a topic has no more words."""
    words = np.full((n_topics, max(1, min(n_words, len(phi)))), -1, np.int32)
    rank_words(phi, words, np.zeros(words.shape, np.float32), np.zeros(n_topics, np.float32))
    return words[:, :n_words]


def kernel_words(phi: Floats, shares: NDArray[np.float64], most: int) -> Ints:
    """As `top_words`, among the words with p(t|w) > 0.25. Φ has no padding."""
    joint = phi * shares.astype(np.float32)
    inside = joint > np.float32(KERNEL_THRESHOLD) * joint.sum(axis=1, keepdims=True)
    return top_words(phi * inside, len(shares), int(np.clip(inside.sum(axis=0).max(), 1, most)))


def shape_scores(phi: Floats, shares: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    """Each topic's share of zeros, and the size, purity and contrast of its kernel {w: p(t|w) > 0.25}."""
    sums = np.zeros((4, len(shares)))
    measure_kernels(phi, shares.astype(np.float32), KERNEL_THRESHOLD, sums)
    zeros, size, purity, contrast = sums
    return {
        "sparsity_phi": zeros / len(phi),
        "kernel_size": size,
        "kernel_purity": purity,
        "kernel_contrast": contrast / np.maximum(1, size),
    }
