"""The density search of Cao and others (2009): move the number of topics until none has a neighbour."""

from collections.abc import Callable

import numpy as np

from artm_engine.em.hooks import ratio
from artm_engine.em.simd import Floats

# Neighbours are closer than this share of the mean cosine distance. With the whole of it, about half of all
# pairs would be neighbours in any model, and no topic would ever stand alone.
RADIUS = 0.75
# A step changes the number by at most this share: each of a pair of doubles counts, though one should stay.
MAX_STEP = 0.1
# A smaller rise of the mean cosine is noise, and does not turn the search around.
RISE = 0.05
MAX_STEPS = 25


def crowding(phi: Floats) -> tuple[float, int]:
    """The mean cosine between the columns of Φ, and how many of them have no neighbour."""
    directions = phi * ratio(1, np.linalg.norm(phi, axis=0))
    cosines = directions.T @ directions
    mean = float(cosines[np.triu_indices(len(cosines), 1)].mean())
    np.fill_diagonal(cosines, -1)
    return mean, int(np.count_nonzero(1 - cosines.max(axis=1) >= RADIUS * (1 - mean)))


def density_search(phi_of: Callable[[int], Floats], start: int, top: int) -> dict[str, list[float]]:
    """T ← T + f·(T − C), where C topics stand alone, until a number comes up again."""
    visited: dict[int, tuple[float, int]] = {}
    size, direction, lowest = start, -1, np.inf
    while size > 1 and size not in visited and len(visited) < MAX_STEPS:
        mean, alone = visited[size] = crowding(phi_of(size))
        if mean > (1 + RISE) * lowest:
            direction, lowest = -direction, mean
        lowest = min(lowest, mean)
        step = min(size - alone, max(1, round(MAX_STEP * size)))
        size = min(max(size + direction * step, 2), top)
    return {
        "topics": list(visited),
        "mean_cosine": [mean for mean, _ in visited.values()],
        "alone": [alone for _, alone in visited.values()],
    }


def least_crowded(steps: dict[str, list[float]]) -> int | None:
    """The number with the lowest mean cosine, unless it is the largest that was tried."""
    sizes = steps["topics"]
    best = sizes[int(np.argmin(steps["mean_cosine"]))] if sizes else 0
    return int(best) if best < max(sizes, default=0) else None
