"""The M-step's arithmetic for each topic. It stays on the host when a GPU makes the sums over words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.simd import Floats
from artm_engine.jit import inlined, kernel

Doubles = NDArray[np.float64]

# A topic is dead once it holds this share of an average topic's tokens.
DEAD_SHARE = 1e-6
AS_GOOD_AS_ZERO = 1e-30


@inlined
def quotient(numerator: Any, denominator: Any) -> Any:
    return numerator / denominator if denominator > AS_GOOD_AS_ZERO else 0.0


@inlined
def sum_of(values: Doubles) -> float:
    """NumPy's own takes long to compile."""
    whole = 0.0
    for i in range(len(values)):
        whole += values[i]
    return whole


@inlined
def _strength(tau: float, relative: Any, n: Any, size: Any) -> Any:
    """A topic's τ, given its tokens and Σ_w |r_wt| at τ = 1."""
    return tau * quotient(n, size) if relative else tau


@kernel
def weigh_addends(sums: Doubles, taus: Doubles, v: Floats) -> None:
    """`sums` has n_t, where dead topics get zero, and then each addend's size without its row of `v`.

    That row is multiplied by the addend's strength. Its row of `taus` has τ, and 1 if that is relative.
    """
    n_t = sums[0]
    least = DEAD_SHARE * sum_of(n_t) / len(n_t)
    for t in range(len(n_t)):
        if not n_t[t] > least:
            n_t[t] = 0
        for k in range(len(taus)):
            v[k, t] *= _strength(taus[k, 0], taus[k, 1], n_t[t], sums[1 + k, t] * abs(v[k, t]))


@kernel
def add_dense(
    r: Floats, tau: float, relative: bool, topics: Floats, n_t: Doubles, n_wt: Floats, spare: Doubles
) -> None:
    """Replace an addend that is held in full with n_wt plus it. `spare` is a row of zeros."""
    for w in range(len(r) if relative else 0):
        for t in range(r.shape[1]):
            spare[t] += abs(r[w, t])
    for t in range(len(n_t)):
        spare[t] = topics[t] * _strength(tau, relative, n_t[t], spare[t])
    for w in range(len(r)):
        for t in range(r.shape[1]):
            r[w, t] = n_wt[w, t] + r[w, t] * np.float32(spare[t])


@kernel
def set_factors(n_t: Doubles, kept: Doubles, factors: Floats) -> None:
    """One over the counts that each topic has `kept`. A dead topic keeps none."""
    for t in range(len(n_t)):
        kept[t] *= n_t[t] > 0
        factors[0, t] = quotient(1, kept[t])
