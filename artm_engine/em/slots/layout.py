"""A packed Θ: each document's largest topics, and its tokens in them.

A row holds `SLOTS` topics' numbers and then their n_td. A document has one or more rows in turn.
"""

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.simd import Floats, zeros

SLOTS = 16
COLUMNS = 2 * SLOTS

Places = NDArray[np.int64]


def is_packed(theta: Floats, width: int) -> bool:
    return bool(theta.shape[1] < width)


def first_rows(indptr: Places, width: int) -> Places:
    """Each document's first row, and the end of the last. m distinct words get m^¾ slots."""
    # Square roots, unlike powers, are rounded alike on every machine.
    roots = np.sqrt(np.diff(indptr))
    rows = np.ceil(roots * np.sqrt(roots) / SLOTS).astype(np.int64)
    return np.concatenate([[0], np.cumsum(rows.clip(1, max(1, width // SLOTS)))])


def fits(theta: Floats, starts: Places, width: int) -> bool:
    """Whether the kernels may trust it, as it may come from a file."""
    return theta.shape == (starts[-1], COLUMNS) and bool(
        theta.min(initial=0) >= 0 and theta[:, :SLOTS].max(initial=0) < width
    )


def unpacked(theta: Floats, starts: Places, alphas: NDArray[np.floating], step: int = 1) -> Floats:
    """Every `step`-th document × topics, padded. `alphas` are the topics' pseudo-counts."""
    numbers = np.arange(len(starts) - 1)
    dense, documents = zeros(len(numbers[::step]), len(alphas)), np.repeat(numbers, np.diff(starts))
    rows = np.flatnonzero(documents % step == 0)
    dense[documents[rows, None] // step, theta[rows, :SLOTS].astype(np.intp)] = theta[rows, SLOTS:]
    dense[:, : len(alphas)] += alphas.astype(np.float32)
    dense /= np.maximum(dense.sum(axis=1, keepdims=True), np.float32(1e-30))
    return dense
