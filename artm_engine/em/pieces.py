"""Work on a large matrix a few rows at a time, so that NumPy's temporary arrays stay in the cache."""

from collections.abc import Iterator

from artm_engine.em.simd import Floats

CELLS = 2**16


def pieces(matrix: Floats) -> Iterator[slice]:
    step = max(1, CELLS // max(1, matrix.shape[1]))
    return (slice(first, first + step) for first in range(0, len(matrix), step))
