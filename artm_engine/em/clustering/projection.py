"""A sparse matrix's rows in its leading singular vectors, by randomized subspace iteration.

Nearly all the work is in products with the matrix, which SciPy would do on one thread.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.blocks import cut
from artm_engine.em.e_kernels import Cuts
from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats, load, pad, row, store, zeros
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import Workers, claimed
from artm_engine.jit import kernel, read_only

ROUNDS, SPARE_DIMENSIONS = 4, 10
# An eigenvalue under this share of the largest is float32's rounding.
NOISE = 1e-6


def project(matrix: Any, rank: int, seed: int, workers: Workers) -> Floats:
    """U·Σ of a CSR matrix, with `rank` columns. Those past its own rank are zero."""
    is_tall = matrix.shape[0] >= matrix.shape[1]
    shape = min(matrix.shape), rank + SPARE_DIMENSIONS
    sides = (matrix.T.tocsr(), matrix) if is_tall else (matrix, matrix.T.tocsr())
    short, long = (_multiplier(each, shape[1], workers) for each in sides)
    images = np.random.RandomState(seed).normal(size=shape).astype(np.float32)
    for _ in range(ROUNDS):
        basis = images @ _whitening(images, images)
        across = long(pad(basis))
        back = short(across)[:, : basis.shape[1]]
        # `across` times this is orthonormal, and nothing as long as it need be factored.
        whitening = _whitening(basis, back)
        images = back @ whitening
    squares, axes = (each[..., :rank] for each in _eigen(images, images))
    across = across[:, : basis.shape[1]]
    points = across @ (whitening @ axes * np.sqrt(squares)) if is_tall else images @ axes
    return np.pad(points, [(0, 0), (0, rank - len(squares))])


def _eigen(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of the symmetric xᵀy that are more than noise, largest first, and their vectors."""
    values, vectors = np.linalg.eigh((x.T @ y).astype(np.float64))
    kept: NDArray[np.intp] = np.flatnonzero(values > NOISE * values.max(initial=0))[::-1]
    return values[kept].astype(np.float32), vectors[:, kept].astype(np.float32)


def _whitening(x: Floats, y: Floats) -> Floats:
    values, vectors = _eigen(x, y)
    return np.asarray(vectors / np.sqrt(values))


def _multiplier(matrix: Any, width: int, workers: Workers) -> Callable[[Floats], Floats]:
    """Multiplies by the matrix, from one padded array to another."""
    index = matrix.indices.astype(np.int32, copy=False)
    rows = Rows(*read_only(matrix.indptr.astype(np.int64), index, matrix.data))
    cuts = cut(rows, width)

    def times(dense: Floats) -> Floats:
        workers.run(_multiply, cuts, rows, dense, out := zeros(matrix.shape[0], dense.shape[1]))
        return out

    return times


@kernel
def _multiply(counter: Cuts, cuts: Cuts, rows: Rows, dense: Floats, out: Floats) -> None:
    indptr, index, values = rows
    for chunk in claimed(counter, len(cuts) - 1):
        for i in range(cuts[chunk], cuts[chunk + 1]):
            sums = row(out, i)
            for j in range(indptr[i], indptr[i + 1]):
                source, value = row(dense, index[j]), values[j]
                for t in range(0, dense.shape[1], LANES):
                    store(sums, t, load(sums, t) + load(source, t) * value)
