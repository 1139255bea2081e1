"""How topics stand to each other: their likeness, the spectrum, and their places on a plane."""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list, linkage

Matrix = NDArray[np.float64]

WORDS_AT_ONCE = 1 << 14
MOST_SWEEPS = 30
STEPS = 300


def likeness(phi: NDArray[np.float32], columns: NDArray[np.intp]) -> Matrix:
    """Σ_w √(φ_wt φ_ws) for each two of `columns`: 1 for equal topics, and 0 for those with no common word."""
    total = np.zeros((len(columns), len(columns)))
    for start in range(0, len(phi), WORDS_AT_ONCE):
        roots = np.sqrt(phi[start : start + WORDS_AT_ONCE].take(columns, axis=1))
        total += roots.T @ roots
    return total.clip(0, 1)


def contrast(alike: Matrix) -> Matrix:
    """The cosines of the topics' √φ once their mean is taken away.

    By likeness alone, a topic of everyday words is the nearest neighbour of half the others.
    """
    if not len(alike):
        return alike
    centred = alike - alike.mean(axis=0) - alike.mean(axis=1, keepdims=True) + alike.mean()
    lengths = np.sqrt(centred.diagonal().clip(1e-6))
    return np.asarray(centred / np.outer(lengths, lengths)).clip(-1, 1)


def spectrum(alike: Matrix) -> NDArray[np.intp]:
    """An order with a short path through the topics: that of their cluster tree, shortened by 2-opt."""
    n = len(alike)
    if n < 3:
        return np.arange(n)
    # One more stop, at no distance from any, makes the open path a round trip.
    distance = np.pad(np.sqrt(1 - alike), (0, 1))
    tour = np.array([n, *leaves_list(linkage(distance[np.triu_indices(n, 1)], "average")), n])
    for _ in range(MOST_SWEEPS):
        before = tour.copy()
        for i in range(1, n):
            a, b, c, d = tour[i - 1], tour[i], tour[i + 1 : -1], tour[i + 2 :]
            gain = distance[a, b] + distance[c, d] - distance[a, c] - distance[b, d]
            if gain.max() > 1e-9:
                stop = i + 2 + int(gain.argmax())
                tour[i:stop] = tour[i:stop][::-1]
        if np.array_equal(before, tour):
            break
    return tour[1:-1]


def plane(alike: Matrix) -> Matrix:
    """Points in the unit square that keep neighbours together: t-SNE, started from principal components.

    scikit-learn's takes longer to import than this takes to run on a few hundred topics.
    """
    n = len(alike)
    if n < 4:
        return np.stack([(np.arange(n) + 0.5) / max(n, 1), np.full(n, 0.5)], 1)
    points = np.linalg.eigh(alike)[1][:, :-3:-1].astype(np.float32)
    pull, speed = _neighbourhoods(alike).astype(np.float32), np.zeros_like(points)
    for step in range(STEPS):
        squares = (points**2).sum(axis=1)
        near = 1 / (1 + squares + squares[:, None] - 2 * points @ points.T)
        force = ((3 if step < STEPS // 5 else 1) * pull - near / (near.sum() - n)) * near
        speed = 0.8 * speed - n / 2 * (force.sum(axis=1, keepdims=True) * points - force @ points)
        points += speed
    points -= points.mean(axis=0)
    turned = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
    # Ranks are mixed in, so that one far topic does not crowd the others into a corner.
    ranks = turned.argsort(axis=0, kind="stable").argsort(axis=0) / (n - 1)
    spread = (turned - turned.min(axis=0)) / np.maximum(np.ptp(turned, axis=0), 1e-9)
    return np.asarray(0.6 * spread + 0.4 * ranks, np.float64)


def _neighbourhoods(alike: Matrix) -> Matrix:
    """Weights that fall with a neighbour's rank, which does not depend on how alike topics are in general."""
    n = len(alike)
    ranks = np.argsort(np.eye(n) * 3 - alike, axis=1, kind="stable").argsort(axis=1)
    weights = np.exp(-ranks / np.clip(n / 12, 1.5, 5)) * (1 - np.eye(n))
    return np.asarray((weights + weights.T) / (2 * weights.sum()))
