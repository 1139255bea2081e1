"""The sum that both halves of the E-step are made of: for a row x of one matrix, Σ_j n_j·y_j / (x·y_j).

The y_j are the rows of the other matrix that the sparse counts n_j pick out.

The collapsed E-step first takes each token's own share p_tdw out of the counts behind φ_wt and θ_td, and
assigns it by what is left, so that a token cannot vote for itself. Nothing is stored per token.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.formulas import own_ratio, token_ratio
from artm_engine.em.groups import (
    GROUP,
    first_rows,
    group_add,
    group_discount,
    group_dots,
    group_gather,
    group_rows,
    group_values,
    group_zero,
)
from artm_engine.em.simd import Floats, log, maximum, row, total
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import inlined, kernel

# A tile is a few neighbouring rows x that are worked on together, within the first-level cache.
TILE_FLOATS, TILE_ROWS = 6144, 32
# A thread's buffer holds a discounted group, then a tile's sums.
BUFFER_ROWS = GROUP + TILE_ROWS


class Rows(NamedTuple):
    """Row i holds `counts[j]` in column `index[j]`, for j from `indptr[i]` to `indptr[i + 1]`."""

    indptr: NDArray[np.int64]
    index: NDArray[np.int32]  # type: ignore[assignment]
    counts: Floats


class Half(NamedTuple):
    """One half of the E-step."""

    counts: Rows
    x: Floats
    y: Floats
    x_shares: Floats
    """One token's share of the counts behind each row of x; empty in the plain E-step."""
    y_shares: Floats
    topic_shares: Floats
    """One row. The share of φ_wt is that of its word times that of its topic."""
    floors: Floats
    """Empty if x is Θ. If it is Φ, the least probability that each word's tokens count as."""
    likelihood: NDArray[np.float64]
    """If x is Φ, each word's log-likelihood is added to this."""


@kernel
def end_of_tile(half: Half, first: int, end: int) -> int:
    return min(end, first + max(1, min(TILE_ROWS, TILE_FLOATS // 2 // half.y.shape[1])))


@kernel
def sum_tile(half: Half, first: int, last: int, buffer: Floats) -> None:
    """Add row i's sum to row `GROUP + i - first` of the buffer. Whoever reads it there sets it to zero again.

    Each call below is compiled for its own constants: with few topics, loops cost more than their arithmetic.
    """
    width = half.y.shape[1]
    if width == LANES:
        _of_width(half, first, last, buffer, LANES)
    elif width == 2 * LANES:
        _of_width(half, first, last, buffer, 2 * LANES)
    elif width == 3 * LANES:
        _of_width(half, first, last, buffer, 3 * LANES)
    else:
        _of_width(half, first, last, buffer, width)


@inlined
def _of_width(half: Half, first: int, last: int, buffer: Floats, width: int) -> None:
    if len(half.x_shares):
        _sum_rows(half, first, last, buffer, width, np.bool_(True))
    else:
        _sum_rows(half, first, last, buffer, width, np.bool_(False))


@inlined
def _sum_rows(half: Half, first: int, last: int, buffer: Floats, width: int, collapsed: np.bool_) -> None:
    """Each stage of a group ends in a division, so the next groups' stages run while it waits."""
    (indptr, index, counts), x, y, x_shares, y_shares, topic_shares, floors, likelihood = half
    x_is_phi, by_topic, left = len(floors) > 0, row(topic_shares, 0), first_rows(buffer, width)
    # A group that waits for a stage: its row i, or −1 for none, its rows y, and their values.
    undiscounted = -1, left, group_zero(), group_zero(), group_zero()
    unadded = -1, left, group_zero()
    i, j, logs = first, indptr[first], group_zero()
    while j < indptr[last] or undiscounted[0] >= 0 or unadded[0] >= 0:
        fresh = j < indptr[last]
        rows, n, p, shares = left, group_zero(), group_zero(), group_zero()
        if fresh:
            while indptr[i + 1] <= j:
                i += 1
            end = indptr[i + 1]
            rows, coming = group_rows(y, index, j, width), group_rows(y, index, j + 2 * GROUP, width)
            n, p = group_values(counts, j, end), group_dots(rows, row(x, i), width, coming)
            if collapsed:
                shares = group_gather(y_shares, index, j)
            j = min(j + GROUP, end)
            if x_is_phi:
                logs += n * log(maximum(p, floors[i]))
                if j == end:
                    likelihood[i] += total(logs)
                    logs = group_zero()
        if unadded[0] >= 0:
            group_add(row(buffer, GROUP + unadded[0] - first), unadded[2], unadded[1], width)
        if not collapsed:
            unadded = i if fresh else -1, rows, token_ratio(n, p)
            continue
        (k, its_rows, its_n, of_x, of_y), own = undiscounted, own_ratio(n, p)
        undiscounted = i if fresh else -1, rows, n, own * x_shares[i], own * shares
        if k >= 0 and x_is_phi:
            p = group_discount(left, its_rows, row(x, k), width, (of_x, by_topic), (of_y, None))
        elif k >= 0:
            p = group_discount(left, its_rows, row(x, k), width, (of_x, None), (of_y, by_topic))
        unadded = k, left, token_ratio(its_n, p)
