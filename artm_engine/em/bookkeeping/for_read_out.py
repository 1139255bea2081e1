"""The sweeps that turn a modality's rows of Φ into those that users get."""

from typing import Any

from artm_engine.em.bookkeeping.for_m_step import quotient
from artm_engine.em.e_kernels import SMALLEST
from artm_engine.em.simd import Floats, above, load, maximum, row, store, total, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import inlined, kernel

# Words that share a row of `sums`, so few that float32 will do. Those rows start and end at zero.
SUMMED_TOGETHER = 128


@kernel
def lower(phi: Floats, by: Floats, sums: Floats) -> None:
    """Take the row `by` from each word, down to zero, and normalise. That row is overwritten."""
    for w in range(len(phi)):
        for t in range(0, phi.shape[1], LANES):
            _put(phi, sums, w, t, maximum(load(row(phi, w), t) - load(row(by, 0), t), 0))
    _normalise(phi, phi.shape[1], sums, row(by, 0))


@kernel
def distinguish(phi: Floats, n_subjects: int, tau: float, sums: Floats, spare: Floats) -> None:
    """One implicit step of decorrelation, φ_wt / (1 + τ_t Σ_{s≠t} φ_ws), which zeroes nothing.

    τ_t = τ / Σ_w Σ_s φ_wt φ_ws, with s = t included, so a topic that is distinct already changes little.
    Only the subject topics take part. `spare` has two rows of zeros.
    """
    subject, taus, width = row(spare, 0), row(spare, 1), phi.shape[1]
    for t in range(n_subjects):
        subject[t] = 1
    for w in range(len(phi)):
        n, out = _dot(row(phi, w), subject, width), row(sums, w // SUMMED_TOGETHER)
        for t in range(0, width, LANES):
            store(out, t, load(out, t) + load(row(phi, w), t) * n)
    for t in range(width):
        taus[t] = subject[t] * quotient(tau, _taken(sums, t))
    for w in range(len(phi)):
        n = _dot(row(phi, w), subject, width)
        for t in range(0, width, LANES):
            own = load(row(phi, w), t)
            _put(phi, sums, w, t, own / ((n - own) * load(taus, t) + 1))
    _normalise(phi, n_subjects, sums, taus)


@inlined
def _normalise(phi: Floats, n_topics: int, sums: Floats, factors: Any) -> None:
    """The first `n_topics` columns."""
    for t in range(phi.shape[1]):
        factor = quotient(1, _taken(sums, t))
        factors[t] = factor if t < n_topics else 1
    for w in range(len(phi)):
        for t in range(0, phi.shape[1], LANES):
            store(row(phi, w), t, above(load(row(phi, w), t) * load(factors, t), SMALLEST))


@inlined
def _put(phi: Floats, sums: Floats, w: int, t: int, values: Any) -> None:
    out = row(sums, w // SUMMED_TOGETHER)
    store(row(phi, w), t, values)
    store(out, t, load(out, t) + values)


@inlined
def _taken(sums: Floats, t: int) -> float:
    whole = 0.0
    for i in range(len(sums)):
        whole, sums[i, t] = whole + sums[i, t], 0
    return whole


@inlined
def _dot(x: Any, y: Any, width: int) -> Any:
    products = zero()
    for t in range(0, width, LANES):
        products += load(x, t) * load(y, t)
    return total(products)
