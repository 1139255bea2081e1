"""One topic for a whole sentence. Its words' probabilities are multiplied as logarithms.

With background topics, a word has the probability (1 − λ)·φ_wt + Σ_b θ_b φ_wb, where λ = Σ_b θ_b.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.e_kernels import SMALLEST, Cuts
from artm_engine.em.formulas import LARGEST_RATIO, LEAST_LEFT
from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats, below, load, log, maximum, row, store, total, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import inlined, kernel

NEGLIGIBLE = float(np.log(SMALLEST))


class Drawing(NamedTuple):
    """Sentence s has the words of row s, and draws its topic from row `sources[s]` of `priors`."""

    words: Rows
    weights: Floats
    sources: NDArray[np.int64]
    priors: Floats
    phi: Floats
    n_topics: int
    n_background: int


@kernel
def assign(
    counter: Cuts,
    cuts: Cuts,
    drawing: Drawing,
    floors: Floats,
    topic_shares: Floats,
    prior_shares: Floats,
    p: Floats,
    common: Floats,
    likelihood: NDArray[np.float64],
    buffer: Floats,
) -> None:
    """p_tds, each sentence's tokens in each background topic, and its log-likelihood.

    With `topic_shares` the step is collapsed: a sentence is assigned again without its own counts.
    """
    (indptr, words, counts), weights, sources, priors, phi, n_topics, n_background = drawing
    logs, width = row(buffer, 0), phi.shape[1]
    for chunk in claimed(counter, len(cuts) - 1):
        for s in range(cuts[chunk], cuts[chunk + 1]):
            prior, p_s = row(priors, sources[s]), row(p, s)
            rest = _subject_share(prior, n_topics, n_background)
            for again in range(1 + len(topic_shares)):
                for t in range(0, width, LANES):
                    store(logs, t, zero())
                for j in range(indptr[s], indptr[s + 1]):
                    phi_w, n, floor = row(phi, words[j]), counts[j], floors[words[j]]
                    b = _background(phi_w, prior, n_topics, n_background)
                    for t in range(0, width, LANES):
                        x = load(phi_w, t) * rest
                        if again:
                            own = load(p_s, t) * load(row(topic_shares, 0), t) * (n * weights[s] * rest)
                            x = maximum(x - own * below(x / (x + b), 2), x * LEAST_LEFT)
                        store(logs, t, load(logs, t) + log(maximum(x + b, floor)) * n)
                own_share = prior_shares[sources[s]] * weights[s] * rest * again
                evidence = _normalise(logs, prior, own_share, p_s, n_topics)
                if not again:
                    likelihood[s] = weights[s] * (evidence - np.log(max(rest, SMALLEST)))
            for k in range(n_background):
                common[s, k] = 0
            for j in range(indptr[s], indptr[s + 1] if n_background else 0):
                phi_w = row(phi, words[j])
                b = _background(phi_w, prior, n_topics, n_background)
                share = counts[j] * _to_background(phi_w, p_s, rest, b, width)
                for k in range(n_background):
                    common[s, k] += share * prior[n_topics + k] * phi_w[n_topics + k]


@kernel
def count(drawing: Drawing, p: Floats, n_wt: Floats, scale: float) -> None:
    """Add `scale` times the sentences' counts to n_wt. A zero in Φ gets none, as in the plain E-step."""
    (indptr, words, counts), weights, sources, priors, phi, n_topics, n_background = drawing
    for s in range(len(sources)):
        prior, p_s = row(priors, sources[s]), row(p, s)
        rest = _subject_share(prior, n_topics, n_background)
        for j in range(indptr[s], indptr[s + 1]):
            phi_w, n_w, n = row(phi, words[j]), row(n_wt, words[j]), counts[j] * weights[s] * scale
            b = _background(phi_w, prior, n_topics, n_background)
            for t in range(0, phi.shape[1], LANES):
                x = load(phi_w, t) * rest
                store(n_w, t, load(n_w, t) + load(p_s, t) * below(x / (x + b), 2) * n)
            if n_background:
                share = np.float32(n * _to_background(phi_w, p_s, rest, b, phi.shape[1]))
                for t in range(n_topics, n_topics + n_background):
                    n_w[t] += share * prior[t] * phi_w[t]


@inlined
def _subject_share(prior: Any, n_topics: int, n_background: int) -> Any:
    rest = np.float32(1)
    for t in range(n_topics, n_topics + n_background):
        rest -= prior[t]
    return max(rest, np.float32(0))


@inlined
def _background(phi_w: Any, prior: Any, n_topics: int, n_background: int) -> Any:
    b = np.float32(0)
    for t in range(n_topics, n_topics + n_background):
        b += prior[t] * phi_w[t]
    return b


@inlined
def _to_background(phi_w: Any, p_s: Any, rest: Any, b: Any, width: int) -> Any:
    sums = zero()
    for t in range(0, width, LANES):
        sums += below(load(p_s, t) / (load(phi_w, t) * rest + b), LARGEST_RATIO)
    return total(sums)


@kernel
def _normalise(logs: Any, prior: Any, own_share: Any, p_s: Any, n_topics: int) -> float:
    """Set p_s to norm(prior·exp(logs)), and give the logarithm of what it was divided by."""
    top, evidence = -np.inf, 0.0
    for t in range(n_topics):
        if prior[t] > 0 and logs[t] > top:
            top = logs[t]
    for t in range(n_topics):
        left = max(prior[t] - own_share * p_s[t], LEAST_LEFT * prior[t])
        gap = np.float32(logs[t] - top)
        p_s[t] = left * np.exp(gap) if left > 0 and gap > NEGLIGIBLE else 0
        evidence += p_s[t]
    if not evidence:
        return NEGLIGIBLE
    for t in range(n_topics):
        p_s[t] = p_s[t] / evidence if p_s[t] > SMALLEST * evidence else 0
    return float(top + np.log(evidence))
