"""Lloyd's iterations: each point goes to its nearest centre, and each centre to the mean of its points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.blocks import CHUNK_WORK
from artm_engine.em.e_kernels import Cuts
from artm_engine.em.simd import Floats, load, maximum, pad, row, store, where_not_negative, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import Workers, claimed
from artm_engine.jit import inlined, kernel

ITERATIONS = 30
# Centres whose products do not wait for each other.
SIDE_BY_SIDE = 4
FAR = 1e30

Labels = NDArray[np.int32]


def lloyd(points: Floats, first: Floats, workers: Workers) -> Labels:
    """Each point's cluster, from these `first` centres. A centre that has no points stays where it is."""
    # With −½|c|² as a last coordinate against a 1, the largest product is that of the nearest centre.
    points = np.column_stack([points, np.ones(len(points), np.float32)])
    centres = np.zeros((len(first) + -len(first) % SIDE_BY_SIDE, points.shape[1]), np.float32)
    centres[:, -1] = -FAR
    centres[: len(first)] = np.column_stack([first, np.square(first).sum(axis=1) / -2])
    axes, labels, sums = pad(points.T), np.full(len(points), -1, np.int32), np.zeros(centres.shape)
    ranks, step = np.empty_like(axes[:1]), LANES * max(1, CHUNK_WORK // centres.size)
    cuts = np.append(np.arange(0, axes.shape[1], step), axes.shape[1])
    for _ in range(ITERATIONS + 1):
        workers.run(_find_nearest, cuts, axes, centres, ranks)
        if not _move(points, ranks, labels, sums, centres):
            break
    return labels


@kernel
def _find_nearest(counter: Cuts, cuts: Cuts, axes: Floats, centres: Floats, ranks: Floats) -> None:
    """A vector holds several points. Centres are ranked from the last, so that the earliest wins a tie."""
    for chunk in claimed(counter, len(cuts) - 1):
        for i in range(cuts[chunk], cuts[chunk + 1], LANES):
            best = zero() - FAR, zero()
            for k in range(len(centres) - 1, 0, -SIDE_BY_SIDE):
                a = b = c = d = zero()
                for j in range(len(axes)):
                    x = load(row(axes, j), i)
                    a, b = a + x * row(centres, k)[j], b + x * row(centres, k - 1)[j]
                    c, d = c + x * row(centres, k - 2)[j], d + x * row(centres, k - 3)[j]
                rank = len(centres) - 1 - k
                best = _better(_better(best, a, rank), b, rank + 1)
                best = _better(_better(best, c, rank + 2), d, rank + 3)
            store(row(ranks, 0), i, best[1])


@inlined
def _better(best: Any, products: Any, rank: int) -> Any:
    """The largest products so far, and their ranks, which only rise."""
    return maximum(products, best[0]), maximum(where_not_negative(products - best[0], rank), best[1])


@kernel
def _move(points: Floats, ranks: Floats, labels: Labels, sums: NDArray[np.float64], centres: Floats) -> bool:
    """Move points between the clusters' `sums`, whose last column counts them, and tell if any did move."""
    moved, last = False, points.shape[1] - 1
    for i in range(len(points)):
        old, new = labels[i], len(centres) - 1 - int(ranks[0, i])
        if old != new:
            for j in range(last + 1):
                sums[new, j] += points[i, j]
                if old >= 0:
                    sums[old, j] -= points[i, j]
            labels[i], moved = new, True
    for k in range(len(centres)):
        if sums[k, last]:
            square = 0.0
            for j in range(last):
                centres[k, j] = sums[k, j] / sums[k, last]
                square += centres[k, j] ** 2
            centres[k, last] = -square / 2
    return moved
