"""The GPU's M-step, over the rows from `first` to `end`. A kernel that sums leaves a row for each task."""

from typing import Any

from artm_engine.em.cuda.e_kernels import first_task, is_first_lane, task_step
from artm_engine.em.cuda.warp import warp
from artm_engine.em.e_kernels import SMALLEST
from artm_engine.em.formulas import extrapolated, polynomial, smoothed
from artm_engine.em.m_kernels import Addends
from artm_engine.em.simd import above, maximum


def fill(first: int, end: int, matrix: Any, rows: Any, i: int) -> None:
    """Copy row i of `rows` into each."""
    row, w = warp.load(rows, i), first + first_task()
    while w < end:
        warp.store(matrix, w, row)
        w += task_step()


def sum_rows(first: int, end: int, matrix: Any, sums: Any) -> None:
    total, w = warp.zero(), first + first_task()
    while w < end:
        total = total + warp.load(matrix, w)
        w += task_step()
    warp.store(sums, first_task(), total)


def measure(first: int, end: int, phi: Any, addends: Addends, k: int, sums: Any) -> None:
    """Sum the size of addend k, without its v."""
    total, w = warp.zero(), first + first_task()
    while w < end:
        r = polynomial(addends.a[k, w - first], addends.b[k, w - first], addends.c[k], warp.load(phi, w))
        total = total + maximum(r, 0 - r)
        w += task_step()
    warp.store(sums, first_task(), total)


def regularize(
    first: int, end: int, phi: Any, n_wt: Any, addends: Addends, n_addends: int, beta: float, sums: Any
) -> None:
    """Replace φ_wt with n_wt plus the addends and β, or zero if the addends leave nothing; sum over words."""
    a, b, c, v = addends
    total, w = warp.zero(), first + first_task()
    while w < end:
        old, n = warp.load(phi, w), warp.load(n_wt, w)
        for k in range(n_addends):
            n = n + warp.load(v, k) * polynomial(a[k, w - first], b[k, w - first], c[k], old)
        n = smoothed(n, beta)
        warp.store(phi, w, n)
        total = total + n
        w += task_step()
    warp.store(sums, first_task(), total)


def extrapolate(first: int, end: int, fresh: Any, n_wt: Any, momentum: float) -> None:
    """Move the fresh counts into n_wt, and leave in their place where their change leads."""
    w = first + first_task()
    while w < end:
        new, old = warp.load(fresh, w), warp.load(n_wt, w)
        warp.store(n_wt, w, new)
        warp.store(fresh, w, extrapolated(new, old, momentum))
        w += task_step()


def scale(first: int, end: int, source: Any, factors: Any, phi: Any) -> None:
    """Set φ_wt to the source times its topic's factor."""
    row, w = warp.load(factors, 0), first + first_task()
    while w < end:
        warp.store(phi, w, above(warp.load(source, w) * row, SMALLEST))
        w += task_step()


def sum_topics(first: int, end: int, phi: Any, weights: Any, out: Any) -> None:
    """Σ_t φ_wt·weights_t for each word."""
    row, w = warp.load(weights, 0), first + first_task()
    while w < end:
        total = warp.number(warp.total(warp.load(phi, w) * row))
        if is_first_lane():
            out[w - first] = total
        w += task_step()
