"""Θ for documents under a fixed Φ, by Gibbs sampling."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.gibbs.draws import ONE, STEP, Topics, clear, mix, one_hot, rank, topics_by_rank, uniform
from artm_engine.em.gibbs.tokens import Tokens, make_tokens
from artm_engine.em.inference import Inference
from artm_engine.em.simd import Floats, load, prefetch, row, running_total, store, zero, zeros
from artm_engine.em.state import State
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import kernel

# A draw is a long chain of steps that each wait for the last. So this many documents take turns, a token from
# each, and the processor works on several draws at once.
GROUP = 6


def sample_theta(state: State, corpus: Corpus, n_sweeps: int, seed: int) -> Inference:
    """The posterior mean of θ_d, which is norm(E n_td + α)."""
    n, first = len(corpus), 0
    result = Inference(np.empty((n, state.width), np.float32), np.empty(n, np.bool_), np.zeros(n, np.bool_))
    for tokens in make_tokens(corpus, state.weighting.modalities):
        # Sorted, so that θ does not depend on the order that the words came in.
        n_td, lengths = sample_block(state, tokens.sorted(), n_sweeps, seed)[1], tokens.lengths
        theta = n_td[:, : state.width]
        theta += np.float32(state.alpha) * (state.n_t > 0)
        theta[lengths == 0] = state.shares
        theta /= theta.sum(axis=1, keepdims=True)
        result.theta[first : first + len(theta)] = theta
        result.empty[first : first + len(theta)] = lengths == 0
        first += len(theta)
    return result


def sample_block(state: State, tokens: Tokens, n_sweeps: int, seed: int) -> tuple[Topics, Floats]:
    """The tokens' topics after the last sweep, and the documents' padded E n_td."""
    topics, n_td = np.empty(len(tokens.words), np.uint16), zeros(len(tokens.lengths), state.width)
    space = topics_by_rank(state.width), zeros(2 * GROUP + 2, state.width), np.zeros((3, GROUP), np.uint64)
    _sample(tokens, state.phi, np.float32(state.alpha), n_sweeps, np.uint64(seed), *space, topics, n_td)
    return topics, n_td


@kernel
def _sample(
    tokens: Tokens,
    phi: Floats,
    alpha: np.float32,
    n_sweeps: int,
    seed: np.uint64,
    by_rank: Topics,
    buffer: Floats,
    slots: NDArray[np.uint64],
    topics: Topics,
    expected: Floats,
) -> None:
    """Run a chain for each document under a fixed Φ, with random numbers that depend on its words alone.

    Leaves the last sample in `topics`. After a quarter of the sweeps, each draw's probabilities, which vary
    less than its outcome, are averaged into the document's row of `expected`: an estimate of E n_td.
    """
    words, starts, lengths, order = tokens
    width, burn_in, last = phi.shape[1], (n_sweeps + 3) // 4, np.uint64(len(words) - 1)
    counters, firsts, ranks = slots[0], slots[1], slots[2]
    sums, weights = row(buffer, 2 * GROUP), row(buffer, 2 * GROUP + 1)
    for first in range(0, len(order), GROUP):
        members = order[first : first + GROUP]
        for k, d in enumerate(members):
            counters[k], firsts[k] = seed, starts[d]
            for j in range(starts[d], starts[d] + lengths[d]):
                if j == starts[d] or words[j] != words[j - 1]:
                    counters[k] = mix(counters[k] + STEP * np.uint64(words[j] + 1))
            clear(row(buffer, k), width)
        # Sweep 0 places the tokens one after another.
        for sweep in range(n_sweeps + 1):
            size = len(members)
            for k in range(size):
                clear(row(buffer, GROUP + k), width)
            for step in range(np.uint64(lengths[members[0]])):
                while np.uint64(lengths[members[size - 1]]) <= step:
                    size -= 1
                for g in range(np.uint64(size)):
                    i, n_td, latest = firsts[g] + step, row(buffer, g), row(buffer, np.uint64(GROUP) + g)
                    phi_w, coming = row(phi, words[i]), row(phi, words[min(i + np.uint64(1), last)])
                    old, lanes = np.int32(topics[i]) if sweep else np.int32(-1), zero()
                    for t in range(0, width, LANES):
                        prefetch(coming, t, 1)
                        weight = load(phi_w, t) * (load(n_td, t) - one_hot(t, old) + alpha)
                        lanes += weight
                        store(weights, t, weight)
                        store(sums, t, lanes)
                    counters[g] += STEP
                    up_to, whole = running_total(lanes)
                    ranks[g] = rank(sums, width, uniform(counters[g]) * whole + lanes - up_to)
                    if sweep >= burn_in and whole > 0:
                        for t in range(0, width, LANES):
                            store(latest, t, load(latest, t) + load(weights, t) * (ONE / whole))
                for g in range(np.uint64(size)):
                    i, n_td = firsts[g] + step, row(buffer, g)
                    if sweep:
                        n_td[topics[i]] -= ONE
                    topics[i] = by_rank[ranks[g]]
                    n_td[topics[i]] += ONE
            for k, d in enumerate(members):
                mean, latest, share = (
                    row(expected, d),
                    row(buffer, GROUP + k),
                    ONE / np.float32(n_sweeps + 1 - burn_in),
                )
                for t in range(0, width, LANES):
                    store(mean, t, load(mean, t) + load(latest, t) * share)
