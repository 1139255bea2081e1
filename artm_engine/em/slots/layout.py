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


def blank(starts: Places) -> Floats:
    """No tokens, in the first topics."""
    theta = zeros(int(starts[-1]), COLUMNS)
    within = np.arange(len(theta)) - np.repeat(starts[:-1], np.diff(starts))
    theta[:, :SLOTS] = SLOTS * within[:, None] + np.arange(SLOTS)
    return theta


def fits(theta: Floats, starts: Places, width: int) -> bool:
    """Whether the kernels may trust it, as it may come from a file."""
    return theta.shape == (starts[-1], COLUMNS) and bool(
        theta.min(initial=0) >= 0 and theta[:, :SLOTS].max(initial=0) < width
    )


def unpacked(theta: Floats, starts: Places, alphas: NDArray[np.floating]) -> Floats:
    """Documents × topics, padded. `alphas` are the topics' pseudo-counts."""
    dense = zeros(len(starts) - 1, len(alphas))
    documents = np.repeat(np.arange(len(dense)), np.diff(starts))
    dense[documents[:, None], theta[:, :SLOTS].astype(np.intp)] = theta[:, SLOTS:]
    dense[:, : len(alphas)] += alphas.astype(np.float32)
    dense /= np.maximum(dense.sum(axis=1, keepdims=True), np.float32(1e-30))
    return dense
