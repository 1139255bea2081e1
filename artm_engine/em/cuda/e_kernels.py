"""The GPU's E-step: the two sums of `em.row_sums`, with a row for each warp or part of one.

`launching` compiles these plain functions. Loops are written with `while`: a `range` with a step would cost a
64-bit division.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import cuda

from artm_engine.em.cuda.tasks import END, PLACE, ROW, START, Tasks
from artm_engine.em.cuda.warp import warp
from artm_engine.em.e_kernels import SMALLEST
from artm_engine.em.formulas import (
    LARGEST_RATIO,
    fixed_addend,
    left_over,
    own_ratio,
    smoothed,
    token_ratio,
    varying_addend,
)
from artm_engine.em.simd import above, maximum, where_not_negative

# The rows of `Half.by_topic`: `Priors`, `Addend`, a token's share in each topic, and falling numbers.
ALPHA, FIRST, EMPTY, SUBJECT, A, E, B, C, SHARES, RANKS = range(10)
# A Python float would make the comparison one of float64.
LEAST_SUM, MOST_SUM = np.float32(1 / LARGEST_RATIO), np.float32(LARGEST_RATIO)
# Documents add to one of this many counters, so that few wait for each other.
COUNTERS = 64


class Half(NamedTuple):
    """One half of the E-step. x is Θ and y is Φ, or the reverse."""

    tasks: Tasks
    x: Any
    y: Any
    by_topic: Any
    lengths: Any
    word_shares: Any
    floors: Any
    piece_sums: Any
    piece_logs: Any
    collapsed: int
    pseudo_counts: float
    """The sum of a document's α."""


def first_task() -> Any:
    return cuda.grid(1) // warp.lanes


def task_step() -> Any:
    return cuda.gridsize(1) // warp.lanes


def is_first_lane() -> Any:
    return cuda.threadIdx.x % warp.lanes == 0


def sum_pieces(half: Half, x_is_phi: int) -> None:
    table, k = half.tasks.table, first_task()
    while k < half.tasks.end_of_pieces:
        x = warp.load(half.x, table[k, ROW])
        sums, logs = _sum(half, k, x, True) if x_is_phi else _sum(half, k, x, False)
        warp.store(half.piece_sums, table[k, PLACE], sums)
        if is_first_lane():
            half.piece_logs[table[k, PLACE]] = logs
        k += task_step()


def update_documents(half: Half, is_first: int, is_last: int, wiped: Any, seen: Any) -> None:
    """One of the document passes of the CPU's `update_documents`, once any pieces are summed.

    The last adds to `seen` the subject topics kept and the documents wiped out.
    """
    by_topic, k = half.by_topic, half.tasks.end_of_pieces + first_task()
    while k < half.tasks.end:
        d = half.tasks.table[k, ROW]
        old, n_d = warp.load(half.x, d), half.lengths[d]
        n_td = old * _whole_sum(half, k, old, False)[0]
        n = n_td + varying_addend(warp.load(by_topic, B), warp.load(by_topic, C), old, n_td)
        n = n + fixed_addend(warp.load(by_topic, A), warp.load(by_topic, E), n_d)
        n = smoothed(n, warp.load(by_topic, ALPHA))
        assigned, kept = warp.number(warp.total(n_td)), warp.number(warp.total(n))
        lost = (is_last != 0 and assigned == np.float32(0)) or not LEAST_SUM < kept < MOST_SUM
        theta = above(_rescued(n_td, by_topic) if lost else n * warp.inverse(kept), SMALLEST)
        warp.store(half.x, d, theta)
        used = warp.number(warp.total(above(warp.load(by_topic, SUBJECT), 1 - theta * LARGEST_RATIO)))
        if is_first_lane():
            filled = n_d > np.float32(0)
            wiped[d] = filled and (lost or (is_first == 0 and wiped[d] != 0))
            if is_last and filled:
                cuda.atomic.add(seen, d % COUNTERS, np.int64(used))
                if wiped[d]:
                    cuda.atomic.add(seen, COUNTERS + d % COUNTERS, np.int64(1))
        k += task_step()


def count_words(half: Half, counting: int, n_wt: Any, likelihood: Any) -> None:
    """Add to each word's log-likelihood and, if `counting`, to n_wt, once any pieces are summed."""
    k = half.tasks.end_of_pieces + first_task()
    while k < half.tasks.end:
        w = half.tasks.table[k, ROW]
        phi = warp.load(half.x, w)
        sums, logs = _whole_sum(half, k, phi, True)
        if counting:
            warp.store(n_wt, w, above(sums * phi + warp.load(n_wt, w), SMALLEST))
        if is_first_lane():
            likelihood[w] += logs
        k += task_step()


def _rescued(n_td: Any, by_topic: Any) -> Any:
    """All in the first of the largest topics, or an empty document's θ if no token has a topic."""
    most = warp.peak(n_td)
    if not warp.number(most) > np.float32(0):
        return warp.load(by_topic, EMPTY)
    tied = where_not_negative(n_td - most, warp.load(by_topic, RANKS))
    return where_not_negative(tied - warp.peak(tied), np.float32(1))


def _share(half: Half, n_d: Any) -> Any:
    """One token's, of the counts behind a document's θ."""
    return warp.inverse(n_d + half.pseudo_counts)


def _whole_sum(half: Half, k: int, x: Any, x_is_phi: bool) -> tuple[Any, Any]:
    if k >= half.tasks.end_of_long:
        return _sum(half, k, x, x_is_phi)
    sums, logs = warp.zero(), np.float32(0)
    for place in range(half.tasks.table[k, START], half.tasks.table[k, END]):
        sums = sums + warp.load(half.piece_sums, place)
        logs += half.piece_logs[place]
    return sums, logs


def _sum(half: Half, k: int, x: Any, x_is_phi: bool) -> tuple[Any, Any]:
    """Each call is compiled for its own constants."""
    if half.collapsed:
        return _sum_rows(half, k, x, x_is_phi, True)
    return _sum_rows(half, k, x, x_is_phi, False)


def _sum_rows(half: Half, k: int, x: Any, x_is_phi: bool, collapsed: bool) -> tuple[Any, Any]:
    """Σ_j n_j·y_j / (x·y_j) over the task's non-zeros and, if x is Φ, Σ_j n_j ln x·y_j."""
    index, counts, table = half.tasks.columns, half.tasks.counts, half.tasks.table
    i, j, end = table[k, ROW], table[k, START], table[k, END]
    last, by_topic = max(end - 1, 0), warp.load(half.by_topic, SHARES)
    # A token's share of the counts behind φ_wt goes by θ_td, and that of those behind θ_td by φ_wt.
    if x_is_phi:
        floor, by_y, by_x = half.floors[i], by_topic * half.word_shares[i], x
    else:
        floor, by_y, by_x = np.float32(0), warp.zero() + _share(half, half.lengths[i]), by_topic * x
    sums, logs, upcoming = warp.zero(), warp.zero_values(), warp.pick(index, j, last)
    while j < end:
        # The next group's places are asked for now, so that its rows need not wait for them.
        picks, upcoming = upcoming, warp.pick(index, j + warp.group, last)
        y, n = warp.gather(half.y, picks), warp.take(counts, j, last)
        if x_is_phi:
            shares = _share(half, warp.gather_values(half.lengths, picks))
        else:
            shares = warp.gather_values(half.word_shares, picks)
        p = warp.total(y * x)
        if x_is_phi:
            logs = logs + n * warp.log(maximum(p, floor))
        if collapsed:
            own = own_ratio(n, p)
            y = y * left_over(own * by_y, y) * left_over(own * shares, by_x)
            p = warp.total(y * x)
        sums = sums + warp.added(token_ratio(n, p) * y)
        j += warp.group
    return sums, warp.number(warp.added(logs))
