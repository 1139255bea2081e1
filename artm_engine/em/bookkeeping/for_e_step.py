"""What the E-step's kernels need of a state, and the sums of what they report."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.bookkeeping.for_m_step import Doubles, quotient, sum_of
from artm_engine.em.simd import Floats
from artm_engine.jit import kernel


@kernel
def fill_priors(n_t: Doubles, alpha: float, n_subjects: int, rows: Floats) -> None:
    """The four rows of `Priors`, which start at zero."""
    n, width = sum_of(n_t), len(n_t)
    for t in range(width):
        rows[0, t], rows[1, t] = alpha * (n_t[t] > 0), 1 / width
        rows[2, t], rows[3, t] = n_t[t] / n if n else 1 / width, t < n_subjects


@kernel
def fill_shares(masses: Doubles, by_modality: Floats, by_topic: Floats) -> None:
    """One over each modality's mass, and in one row, all the mass over each topic's."""
    whole = 0.0
    for m in range(len(masses)):
        mass = sum_of(masses[m])
        by_modality[m] = quotient(1, mass)
        whole += mass
    for t in range(masses.shape[1]):
        by_topic[0, t] = quotient(whole, sum_of(masses[:, t]))


@kernel
def count_seen(lengths: Floats, n_used: Floats, wiped: NDArray[np.bool_]) -> tuple[int, int, int]:
    """Over the documents that are not empty: their topics, those that were wiped out, and their number."""
    topics = n_wiped = n_filled = 0
    for d in range(len(lengths)):
        filled = lengths[d] > 0
        topics += np.int32(n_used[d]) * filled
        n_wiped += wiped[d] & filled
        n_filled += filled
    return topics, n_wiped, n_filled
