"""The M-step's kernels. Each works on one modality's rows of Φ, and leaves a row of sums for each chunk."""

from typing import NamedTuple

from artm_engine.em.e_kernels import SMALLEST, Cuts
from artm_engine.em.formulas import extrapolated, polynomial, smoothed
from artm_engine.em.simd import Floats, above, load, maximum, row, store, total, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import kernel


class Addends(NamedTuple):
    """Addend k is v[k, t]·(a[k, w] + b[k, w]·φ_wt + c[k]·φ_wt²)."""

    a: Floats
    b: Floats
    c: Floats
    v: Floats


@kernel
def measure(counter: Cuts, cuts: Cuts, phi: Floats, n_wt: Floats, addends: Addends, sums: Floats) -> None:
    """Sum over words: in each chunk's rows of `sums`, first n_wt, then each addend's size without v."""
    a, b, c, _ = addends
    for chunk in claimed(counter, len(cuts) - 1):
        first = chunk * (len(c) + 1)
        for w in range(cuts[chunk], cuts[chunk + 1]):
            out = row(sums, first)
            for t in range(0, phi.shape[1], LANES):
                store(out, t, load(out, t) + load(row(n_wt, w), t))
            for k in range(len(c)):
                out, a_w, b_w, c_k = row(sums, first + 1 + k), a[k, w], b[k, w], c[k]
                for t in range(0, phi.shape[1], LANES):
                    r = polynomial(a_w, b_w, c_k, load(row(phi, w), t))
                    store(out, t, load(out, t) + maximum(r, 0 - r))


@kernel
def regularize(
    counter: Cuts, cuts: Cuts, phi: Floats, n_wt: Floats, addends: Addends, beta: float, sums: Floats
) -> None:
    """Replace φ_wt with n_wt plus the addends and β, or zero if the addends leave nothing; sum over words."""
    a, b, c, v = addends
    for chunk in claimed(counter, len(cuts) - 1):
        out = row(sums, chunk)
        for w in range(cuts[chunk], cuts[chunk + 1]):
            for t in range(0, phi.shape[1], LANES):
                old, n = load(row(phi, w), t), load(row(n_wt, w), t)
                for k in range(len(c)):
                    n += load(row(v, k), t) * polynomial(a[k, w], b[k, w], c[k], old)
                n = smoothed(n, beta)
                store(row(phi, w), t, n)
                store(out, t, load(out, t) + n)


@kernel
def extrapolate(counter: Cuts, cuts: Cuts, fresh: Floats, n_wt: Floats, momentum: float) -> None:
    """Move the fresh counts into n_wt, and leave in their place where their change leads."""
    for chunk in claimed(counter, len(cuts) - 1):
        for w in range(cuts[chunk], cuts[chunk + 1]):
            for t in range(0, n_wt.shape[1], LANES):
                new, old = load(row(fresh, w), t), load(row(n_wt, w), t)
                store(row(n_wt, w), t, new)
                store(row(fresh, w), t, extrapolated(new, old, momentum))


@kernel
def scale(counter: Cuts, cuts: Cuts, source: Floats, factors: Floats, phi: Floats) -> None:
    """Set φ_wt to the source times its topic's factor."""
    for chunk in claimed(counter, len(cuts) - 1):
        for w in range(cuts[chunk], cuts[chunk + 1]):
            for t in range(0, phi.shape[1], LANES):
                store(row(phi, w), t, above(load(row(source, w), t) * load(row(factors, 0), t), SMALLEST))


@kernel
def sum_topics(counter: Cuts, cuts: Cuts, phi: Floats, weights: Floats, out: Floats) -> None:
    """Σ_t φ_wt·weights_t for each word."""
    for chunk in claimed(counter, len(cuts) - 1):
        for w in range(cuts[chunk], cuts[chunk + 1]):
            products = zero()
            for t in range(0, phi.shape[1], LANES):
                products += load(row(phi, w), t) * load(row(weights, 0), t)
            out[w] = total(products)
