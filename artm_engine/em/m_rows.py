"""The M-step's sweeps over one modality's rows of Φ and n_wt, on the CPU."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from artm_engine.em import m_kernels
from artm_engine.em.e_kernels import Cuts
from artm_engine.em.m_kernels import Addends
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.workers import Workers

CHUNK_FLOATS = 2**16


class ModalityRows:
    """`phi` and `n_wt` are padded. Sums over words have a column for each topic."""

    def __init__(self, phi: Floats, n_wt: Floats, width: int, workers: Workers) -> None:
        self.phi, self.n_wt = phi, n_wt
        self._width, self._workers, self._cuts = width, workers, even_cuts(*phi.shape)

    def sum_topics(self, weights: ArrayLike) -> Floats:
        padded_weights, sums = zeros(1, self._width), np.empty(len(self.phi), np.float32)
        padded_weights[0, : self._width] = weights
        self._workers.run(m_kernels.sum_topics, self._cuts, self.phi, padded_weights, sums)
        return sums

    def measure(self, addends: Addends) -> NDArray[np.float64]:
        """A row for the sums of n_wt, then one for each addend's size without its v."""
        return self._summed(m_kernels.measure, 1 + len(addends.c), addends)

    def regularize(self, addends: Addends, beta: float) -> NDArray[np.float64]:
        """Put the regularized counts in Φ's place, and give their sums."""
        return np.asarray(self._summed(m_kernels.regularize, 1, addends, beta)[0])

    def scale(self, factors: Floats, regularized: bool) -> None:
        """Make Φ from the regularized counts, or else from n_wt. `factors` is a padded row."""
        source = self.phi if regularized else self.n_wt
        self._workers.run(m_kernels.scale, self._cuts, source, factors, self.phi)

    def phi_on_host(self) -> Floats:
        """For a rule that must see all of Φ. A change to it counts once `take_phi` is called."""
        return self.phi

    def take_phi(self) -> None:
        """Here there is only the host's."""

    def _summed(self, kernel: Callable[..., None], n_sums: int, *arguments: Any) -> NDArray[np.float64]:
        n_chunks, width = len(self._cuts) - 1, self._width
        sums = zeros(n_chunks * n_sums, width)
        self._workers.run(kernel, self._cuts, self.phi, self.n_wt, *arguments, sums)
        by_chunk = sums[:, :width].astype(np.float64)
        return by_chunk if n_chunks == 1 else np.add.reduce(by_chunk.reshape(n_chunks, n_sums, width))


@lru_cache(64)
def even_cuts(n_rows: int, row_length: int) -> Cuts:
    return np.append(np.arange(0, n_rows, max(1, CHUNK_FLOATS // row_length)), n_rows)
