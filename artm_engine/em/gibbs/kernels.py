"""A sweep of collapsed Gibbs sampling."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.gibbs.draws import ONE, STEP, Topics, clear, rank, uniform
from artm_engine.em.gibbs.tokens import Tokens
from artm_engine.em.simd import Floats, above, load, load_except, prefetch, row, running_total, store, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import kernel

# The rows of n_wt are fetched this many tokens before they are needed.
AHEAD = np.uint64(5)
# Probabilities are multiplied until they are this small, which saves a logarithm for each token.
SMALL_PRODUCT = 1e-200


class Sample(NamedTuple):
    """The current assignments' counts, and the prior on Φ. `n_t` and `inverse` have a row a modality."""

    n_wt: Floats
    n_t: NDArray[np.float64]
    inverse: Floats
    """1/(n_t + Wβ), and zero in the padding."""
    modality: NDArray[np.uint16]
    """Each word's."""
    beta: Floats
    prior_mass: NDArray[np.float64]
    """Wβ."""


@kernel
def count_sample(tokens: Tokens, topics: Topics, sample: Sample) -> None:
    """Add a block's assignments to n_wt and n_t."""
    for i, w in enumerate(tokens.words):
        sample.n_wt[w, topics[i]] += ONE
        sample.n_t[sample.modality[w], topics[i]] += 1


@kernel
def sweep(
    tokens: Tokens,
    topics: Topics,
    sample: Sample,
    alpha: np.float32,
    by_rank: Topics,
    stream: NDArray[np.uint64],
    buffer: Floats,
    likelihood: NDArray[np.float64],
) -> None:
    """Redraw each token's topic from (n_td + α)(n_wt + β)/(n_t + Wβ), with the token left out of the counts.

    Adds ln p(w | the other tokens' topics) to each modality's `likelihood`.
    """
    n_topics, width = sample.n_t.shape[1], buffer.shape[1]
    n_td, sums = row(buffer, 0), row(buffer, 1)
    words, starts, lengths, _ = tokens
    counter, last, product, current = stream[0], np.uint64(len(words) - 1), 1.0, 0
    for d in range(len(lengths)):
        first, end = np.uint64(starts[d]), np.uint64(starts[d] + lengths[d])
        clear(n_td, width)
        for i in range(first, end):
            n_td[topics[i]] += ONE
        per_token = 1 / (max(lengths[d] - 1, 0) + n_topics * np.float64(alpha))
        for i in range(first, end):
            m, coming = sample.modality[words[i]], row(sample.n_wt, words[min(i + AHEAD, last)])
            n_wt, inverse = row(sample.n_wt, words[i]), row(sample.inverse, m)
            beta, prior_mass = sample.beta[m], sample.prior_mass[m]
            old = topics[i]
            inverse_without = ONE / np.float32(sample.n_t[m, old] - 1 + prior_mass)
            staying = (n_wt[old] - ONE + beta) * inverse_without * (n_td[old] - ONE + alpha)
            lanes = zero()
            for t in range(0, width, LANES):
                prefetch(coming, t, 1)
                lanes += (load(n_wt, t) + beta) * load_except(inverse, t, old) * (load(n_td, t) + alpha)
                store(sums, t, lanes)
            up_to, moving = running_total(lanes)
            counter += STEP
            threshold = uniform(counter) * (staying + moving)
            # Most tokens keep their topic. Then nothing is written, and the next need not wait for them.
            if threshold < moving:
                new = by_rank[rank(sums, width, threshold + lanes - up_to)]
                n_td[old] -= ONE
                n_wt[old] -= ONE
                sample.n_t[m, old] -= 1
                inverse[old] = inverse_without
                topics[i] = new
                n_td[new] += ONE
                n_wt[new] += ONE
                sample.n_t[m, new] += 1
                inverse[new] = ONE / np.float32(sample.n_t[m, new] + prior_mass)
            if m != current or product < SMALL_PRODUCT:
                likelihood[current] += np.log(product)
                product, current = 1.0, m
            product *= (staying + moving) * per_token
    likelihood[current] += np.log(product)
    stream[0] = counter


@kernel
def blend(average: Floats, latest: Floats, weight: np.float32) -> None:
    """Move the average towards the latest counts. What has faded away is dropped: denormals are slow."""
    for w in range(len(average)):
        to, fresh = row(average, w), row(latest, w)
        for t in range(0, average.shape[1], LANES):
            store(to, t, above(load(to, t) * (ONE - weight) + load(fresh, t) * weight, 1e-12))
