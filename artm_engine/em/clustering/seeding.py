"""The first centres, by greedy k-means++ (Arthur and Vassilvitskii, 2007).

Each is the best of a few points, drawn by their squared distance from the centres so far.
"""

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.simd import Floats, load, maximum, minimum, pad, row, store, total, zero, zeros
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import inlined, kernel


def first_centres(points: Floats, n_clusters: int, seed: int) -> Floats:
    n_points, rng = len(points), np.random.RandomState(seed)
    chosen = np.full(n_clusters, int(rng.random_sample() * n_points))
    draws = rng.random_sample((n_clusters - 1, 2 + int(np.log(n_clusters))))
    # A vector holds several points. The padding is at distance 0, so it is never drawn.
    squares, distances = pad(np.einsum("ij,ij->i", points, points)[None]), zeros(3, n_points)
    distances[0, :n_points] = np.inf
    _choose(pad(points.T), squares, draws, distances, np.empty(n_points), chosen)
    return points.take(chosen, axis=0)


@kernel
def _choose(
    axes: Floats,
    squares: Floats,
    draws: NDArray[np.float64],
    distances: Floats,
    running: NDArray[np.float64],
    chosen: NDArray[np.int64],
) -> None:
    """Fill `chosen` from its second place on. `distances` has the present ones, and two rows to spare."""
    now, best, tried = 0, 1, 2
    _with_centre(axes, squares, chosen[0], distances, now, now)
    for k in range(len(draws)):
        mass, least = 0.0, np.inf
        for i in range(len(running)):
            mass += distances[now, i]
            running[i] = mass
        for draw in draws[k]:
            centre = 0
            for i in range(len(running) - 1):
                centre += running[i] < draw * mass
            cost = _with_centre(axes, squares, centre, distances, now, tried)
            if cost < least:
                least, chosen[k + 1], best, tried = cost, centre, tried, best
        now, best = best, now


@inlined
def _with_centre(axes: Floats, squares: Floats, centre: int, distances: Floats, old: int, new: int) -> float:
    """Write each point's squared distance once it has this centre too, and give their sum."""
    cost = zero()
    for i in range(0, axes.shape[1], LANES):
        products = zero()
        for j in range(len(axes)):
            products += load(row(axes, j), i) * row(axes, j)[centre]
        own = maximum(load(row(squares, 0), i) + squares[0, centre] - products * 2, 0)
        nearest = minimum(own, load(row(distances, old), i))
        store(row(distances, new), i, nearest)
        cost += nearest
    return float(total(cost))
