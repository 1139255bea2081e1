"""The E-step under p(w|v,t) = (kept_vwt + spare_vt·φ_wt) / total_vt, where v is the word before w."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.e_kernels import SMALLEST, Cuts
from artm_engine.em.formulas import LEAST_LEFT
from artm_engine.em.simd import Floats, above, load, maximum, prefetch, row, store, total, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import inlined, kernel

# Tokens ahead whose pair is fetched: the table is far larger than the processor's cache.
AHEAD = 6


class Chain(NamedTuple):
    """Tokens in order, each with the word before it and the row of the two's pair. −1 is none."""

    indptr: NDArray[np.int64]
    words: NDArray[np.int32]
    before: NDArray[np.int32]
    pairs: NDArray[np.int32]
    weights: Floats
    """What a token weighs in each document."""


class Following(NamedTuple):
    kept: Floats
    spare: Floats
    totals: Floats
    phi: Floats
    topic_shares: Floats
    """As in `Half`; no rows unless the step is collapsed."""


@kernel
def count_documents(
    counter: Cuts,
    cuts: Cuts,
    chain: Chain,
    model: Following,
    theta: Floats,
    shares: Floats,
    n_updates: int,
    alpha: Floats,
    n_td: Floats,
    buffer: Floats,
) -> None:
    """Fill n_td, which is zero, after `n_updates` updates of Θ by those counts and the row `alpha` alone."""
    p, width = row(buffer, 1), theta.shape[1]
    for chunk in claimed(counter, len(cuts) - 1):
        for d in range(cuts[chunk], cuts[chunk + 1]):
            for updates_left in range(n_updates, -1, -1):
                for i in range(chain.indptr[d], chain.indptr[d + 1]):
                    if chain.words[i] >= 0:
                        scale = _assign(chain, model, i, row(theta, d), shares[d], chain.weights[d], buffer)[
                            1
                        ]
                        _add(row(n_td, d), p, scale, width)
                if updates_left:
                    _take_counts(row(theta, d), row(n_td, d), row(alpha, 0), width)


@inlined
def _take_counts(theta_d: Any, n_td: Any, alpha: Any, width: int) -> None:
    """Leaves n_td zero. A document with no counts keeps its θ."""
    assigned, prior = zero(), zero()
    for t in range(0, width, LANES):
        assigned += load(n_td, t)
        prior += load(alpha, t)
    for t in range(0, width, LANES):
        if total(assigned) > 1e-30:
            store(theta_d, t, above((load(n_td, t) + load(alpha, t)) / total(assigned + prior), SMALLEST))
        store(n_td, t, zero())


@kernel
def count_tokens(
    chain: Chain,
    model: Following,
    theta: Floats,
    shares: Floats,
    floors: Floats,
    n_wt: Floats,
    n_vt: Floats,
    n_vwt: Floats,
    buffer: Floats,
) -> float:
    """Add to the three counts, unless n_wt has no rows, and give the log-likelihood."""
    p, width, likelihood = row(buffer, 1), theta.shape[1], 0.0
    for d in range(len(chain.indptr) - 1):
        for i in range(chain.indptr[d], chain.indptr[d + 1]):
            w = chain.words[i]
            if w < 0:
                continue
            chance, scale = _assign(chain, model, i, row(theta, d), shares[d], chain.weights[d], buffer)
            likelihood += chain.weights[d] * np.log(max(chance, floors[w]))
            if len(n_wt):
                _fetch(chain, n_vwt, i)
                _add(row(n_wt, w), p, scale, width)
                if chain.before[i] >= 0:
                    _add(row(n_vt, chain.before[i]), p, scale, width)
                if chain.pairs[i] >= 0:
                    _add(row(n_vwt, chain.pairs[i]), p, scale, width)
    return likelihood


@inlined
def _assign(
    chain: Chain, model: Following, i: int, theta_d: Any, share: Any, weight: Any, buffer: Floats
) -> Any:
    """p(w|v,d), and the factor that makes the buffer's second row the token's weight times p(t|d,v,w)."""
    v, pair, width = chain.before[i], chain.pairs[i], model.phi.shape[1]
    phi_w, kept, p = row(model.phi, chain.words[i]), row(model.kept, pair), row(buffer, 1)
    spare, totals = row(model.spare, v), row(model.totals, v)
    _fetch(chain, model.kept, i)
    chance = evidence = own = np.float32(0)
    for again in range(1 + len(model.topic_shares)):
        sums = zero()
        for t in range(0, width, LANES):
            x, y = load(phi_w, t), load(theta_d, t)
            n = load(kept, t) if pair >= 0 else zero()
            if again:
                mine = load(p, t) * own
                x = maximum(x - mine * load(row(model.topic_shares, 0), t), x * LEAST_LEFT)
                y, n = maximum(y - mine * share, y * LEAST_LEFT), maximum(n - mine, n * LEAST_LEFT)
            if v >= 0:
                x = (n + load(spare, t) * x) / load(totals, t)
            store(p, t, x * y)
            sums += x * y
        evidence = total(sums)
        own = np.float32(weight / evidence if evidence > 1e-30 else 0)
        if not again:
            chance = evidence
    return chance, own


@inlined
def _fetch(chain: Chain, table: Floats, i: int) -> None:
    if i + AHEAD < len(chain.pairs) and chain.pairs[i + AHEAD] >= 0:
        for t in range(0, table.shape[1], LANES):
            prefetch(row(table, chain.pairs[i + AHEAD]), t, 1)


@inlined
def _add(sums: Any, p: Any, scale: Any, width: int) -> None:
    for t in range(0, width, LANES):
        store(sums, t, load(sums, t) + load(p, t) * scale)
