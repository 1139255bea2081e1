"""The E-step's kernels.

p_tdw is never formed. With r_dw = n_dw / (φ_w·θ_d),

    n_td = θ_td Σ_w r_dw φ_wt    and    n_wt = φ_wt Σ_d r_dw θ_td,

which is one computation with the roles of Φ and Θ exchanged. The first runs over documents and the second
over words, so each row of either result has one writer.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.formulas import LARGEST_RATIO, fixed_addend, smoothed, varying_addend
from artm_engine.em.groups import GROUP
from artm_engine.em.panels import Panel, plan_tile, sum_panel
from artm_engine.em.row_sums import Half, Rows, end_of_tile, sum_tile
from artm_engine.em.simd import Floats, above, count_up_to, load, row, store, total, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import inlined, kernel, pasted

# Smaller probabilities become zero, so that a product of two is never denormal, which is very slow.
SMALLEST = 1e-16
# Between passes θ_d is divided by n_d, or by this if n_d is less.
SHORTEST = np.float32(1e-9)

Cuts = NDArray[np.int64]


class Addend(NamedTuple):
    """a_td + e_td·n_d + b_td·θ_td + c_td·n_td. Each matrix has a row per document, or one for all.

    b has no rows if neither it nor c is in use.
    """

    a: Floats
    e: Floats
    b: Floats
    c: Floats


class Priors(NamedTuple):
    """Rows over topics: the pseudo-counts α, a first θ, an empty document's θ, and 1 for subject topics."""

    alpha: Floats
    start: Floats
    empty: Floats
    subject: Floats


@kernel
def update_documents(
    counter: Cuts,
    cuts: Cuts,
    half: Half,
    lengths: Floats,
    n_passes: int,
    restart: bool,
    addend: Addend,
    regularized: bool,
    priors: Priors,
    n_used: Floats,
    wiped: NDArray[np.bool_],
    own: tuple[Floats, Panel],
) -> None:
    """Update each θ_d `n_passes` times in place, from `priors.start` if `restart`.

    α goes only to the topics that the addend leaves. Every θ_d sums to 1: where regularization leaves
    nothing, it becomes the document's largest topic; where no token has a topic, that of an empty document.
    Both are marked in `wiped`, unless the document is empty.
    `n_used` gets the number of subject topics that each document keeps.
    """
    (buffer, panel), theta, width = own, half.x, half.x.shape[1]
    rules = lengths, addend, regularized, priors, wiped
    # Only b_td and the collapsed E-step depend on the sum of θ_d.
    needs_sum = len(addend.b) > 0 or len(half.x_shares) > 0
    for chunk in claimed(counter, len(cuts) - 1):
        first = cuts[chunk]
        while first < cuts[chunk + 1]:
            # One document's passes wait for each other, so short documents go through them side by side.
            tile = plan_tile(panel, half.counts.indptr, first, cuts[chunk + 1])
            last = tile.last if tile.last > first else end_of_tile(half, first, cuts[chunk + 1])
            for d in range(first, last if restart else first):
                for t in range(0, width, LANES):
                    store(row(theta, d), t, load(row(priors.start, 0), t))
            for done in range(n_passes):
                if tile.last > first:
                    sum_panel(half, tile, buffer, panel, done)
                else:
                    sum_tile(half, first, last, buffer)
                is_last = done == n_passes - 1
                if is_last or needs_sum:
                    _normalise(theta, first, last, buffer, rules, is_last)
                elif regularized:
                    _scale(theta, first, last, buffer, rules, np.bool_(True))
                else:
                    _scale(theta, first, last, buffer, rules, np.bool_(False))
            for d in range(first, last):
                used = zero()
                for t in range(0, width, LANES):
                    used += above(load(row(priors.subject, 0), t), 1 - load(row(theta, d), t) * LARGEST_RATIO)
                n_used[d] = total(used)
            first = last


@inlined
def _scale(theta: Floats, first: int, last: int, buffer: Floats, rules: Any, regularized: np.bool_) -> None:
    """As `_normalise`, between passes that do not depend on the sum of θ_d, for which n_d then stands."""
    lengths, (a, e, _, _), _, priors, wiped = rules
    alpha, n_td, width = row(priors.alpha, 0), row(buffer, 0), theta.shape[1]
    for d in range(first, last):
        theta_d, sums, n_d = row(theta, d), row(buffer, GROUP + d - first), lengths[np.uint64(d)]
        a_d, e_d, kept, scale = _row_for(a, d), _row_for(e, d), zero(), np.float32(1) / max(n_d, SHORTEST)
        for t in range(0, width, LANES):
            n = load(theta_d, t) * load(sums, t)
            if regularized:
                store(n_td, t, n)
                n = smoothed(n + fixed_addend(load(a_d, t), load(e_d, t), n_d), load(alpha, t))
                kept += n
            store(theta_d, t, above(n * scale, SMALLEST))
            store(sums, t, zero())
        if regularized and count_up_to(kept, zero()) == LANES:
            wiped[d] = n_d > 0
            _rescue(theta_d, n_td, row(priors.empty, 0), width)


@pasted
def _normalise(theta: Floats, first: int, last: int, buffer: Floats, rules: Any, is_last: bool) -> None:
    """Θ's M-step for a tile, from its sums."""
    lengths, (a, e, b, c), regularized, priors, wiped = rules
    alpha, width = row(priors.alpha, 0), theta.shape[1]
    for d in range(first, last):
        theta_d, n_td = row(theta, d), row(buffer, GROUP + d - first)
        a_d, e_d, assigned, kept = _row_for(a, d), _row_for(e, d), zero(), zero()
        for t in range(0, width, LANES):
            old = load(theta_d, t)
            n = load(n_td, t) * old
            store(n_td, t, n)
            if regularized:
                assigned += n
                if len(b):
                    n += varying_addend(load(_row_for(b, d), t), load(_row_for(c, d), t), old, n)
                n += fixed_addend(load(a_d, t), load(e_d, t), lengths[d])
                n = smoothed(n, load(alpha, t))
            store(theta_d, t, n)
            kept += n
        n_kept = total(kept)
        only_addend = regularized and is_last and total(assigned) == 0
        if only_addend or not 1 / LARGEST_RATIO < n_kept < LARGEST_RATIO:
            wiped[d] = lengths[d] > 0
            n_kept = _rescue(theta_d, n_td, row(priors.empty, 0), width)
        scale = np.float32(1) / n_kept
        for t in range(0, width, LANES):
            store(theta_d, t, above(load(theta_d, t) * scale, SMALLEST))
            store(n_td, t, zero())


@inlined
def _row_for(matrix: Floats, d: int) -> Any:
    return row(matrix, d if len(matrix) > 1 else 0)


@kernel
def _rescue(theta_d: Any, n_td: Any, prior: Any, width: int) -> Any:
    largest = 0
    for t in range(width):
        if n_td[t] > n_td[largest]:
            largest = t
    for t in range(width):
        theta_d[t] = np.float32(t == largest) if n_td[largest] > 0 else prior[t]
    return np.float32(1)


@kernel
def count_words(
    counter: Cuts,
    cuts: Cuts,
    half: Half,
    n_wt: Floats,
    earlier: float,
    later: float,
    buffer: Floats,
) -> None:
    """Set n_wt to `earlier` times itself plus `later` times these documents' counts.

    An `n_wt` with no rows asks for the likelihood alone.
    """
    for chunk in claimed(counter, len(cuts) - 1):
        first = cuts[chunk]
        while first < cuts[chunk + 1]:
            last = end_of_tile(half, first, cuts[chunk + 1])
            sum_tile(half, first, last, buffer)
            for w in range(first, last):
                sums = row(buffer, GROUP + w - first)
                for t in range(0, half.x.shape[1], LANES):
                    if len(n_wt):
                        n = load(sums, t) * load(row(half.x, w), t) * later
                        if earlier:
                            n = above(n + load(row(n_wt, w), t) * earlier, SMALLEST)
                        store(row(n_wt, w), t, n)
                    store(sums, t, zero())
            first = last


@kernel
def transpose(source: Rows, indptr: NDArray[np.int64], index: NDArray[np.int32], counts: Floats) -> None:
    """Write the same counts by column. `indptr` holds two zeros more than there are columns."""
    for column in source.index:
        indptr[column + 2] += 1
    for i in range(2, len(indptr)):
        indptr[i] += indptr[i - 1]
    for i in range(len(source.indptr) - 1):
        for j in range(source.indptr[i], source.indptr[i + 1]):
            at = indptr[source.index[j] + 1]
            indptr[source.index[j] + 1] = at + 1
            index[at], counts[at] = i, source.counts[j]
