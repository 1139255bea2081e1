"""The kernels of collapsed Gibbs sampling.

A topic's weight is added to a running sum in its own lane of a vector. That orders the topics lane by lane,
and the draw is the number of sums that a uniform threshold reaches.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import (
    Floats,
    above,
    count_up_to,
    load,
    load_except,
    padded,
    prefetch,
    row,
    running_total,
    store,
    zero,
)
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import kernel

Topics = NDArray[np.uint16]

# The rows of n_wt are fetched this many words before they are needed.
AHEAD = 3
# Probabilities are multiplied until they are this small, which saves a logarithm for each token.
SMALL_PRODUCT = 1e-200
STEP = np.uint64(0x9E3779B97F4A7C15)
ONE = np.float32(1)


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


def topics_by_rank(n_topics: int) -> Topics:
    """The topic for each result of `_rank`. Padding, which rounding can land on, stands for a neighbour."""
    slots = np.append(np.arange(padded(n_topics)).reshape(-1, LANES).T, n_topics)
    real = np.maximum.accumulate(np.where(slots < n_topics, np.arange(len(slots)), 0))
    return np.asarray(slots[real], np.uint16)


@kernel
def _mix(x: np.uint64) -> np.uint64:
    """SplitMix64's output function: applied to a counter that goes up by `STEP`, it gives random bits."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@kernel
def _uniform(counter: np.uint64) -> np.float32:
    return np.float32(np.int32(_mix(counter) >> np.uint64(40))) * np.float32(2.0**-24)


@kernel
def _rank(sums: Any, width: int, thresholds: Any) -> np.uint64:
    """How many running sums are reached, given what is left of the threshold at the start of each lane."""
    rank = 0
    for t in range(0, width, LANES):
        rank += count_up_to(load(sums, t), thresholds)
    return np.uint64(rank)


@kernel
def count_sample(rows: Rows, topics: Topics, sample: Sample) -> None:
    """Add a block's assignments to n_wt and n_t."""
    i = 0
    for entry in range(rows.indptr[0], rows.indptr[-1]):
        w = rows.index[entry]
        for _ in range(int(rows.counts[entry])):
            sample.n_wt[w, topics[i]] += ONE
            sample.n_t[sample.modality[w], topics[i]] += 1
            i += 1


@kernel
def sweep(
    rows: Rows,
    lengths: NDArray[np.int64],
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
    counter, last_entry = stream[0], len(rows.index) - 1
    i, product, current = np.uint64(0), 1.0, 0
    for d in range(len(lengths)):
        for t in range(0, width, LANES):
            store(n_td, t, zero())
        for j in range(i, i + np.uint64(lengths[d])):
            n_td[topics[j]] += ONE
        per_token = 1 / (max(lengths[d] - 1, 0) + n_topics * np.float64(alpha))
        for entry in range(rows.indptr[d], rows.indptr[d + 1]):
            w = np.uint32(rows.index[np.uint64(entry)])
            m = sample.modality[w]
            n_wt, inverse = row(sample.n_wt, w), row(sample.inverse, m)
            coming = row(sample.n_wt, rows.index[np.uint64(min(entry + AHEAD, last_entry))])
            beta, prior_mass = sample.beta[m], sample.prior_mass[m]
            for _ in range(int(rows.counts[np.uint64(entry)])):
                old = topics[i]
                inverse_without = ONE / np.float32(sample.n_t[m, old] - 1 + prior_mass)
                staying = (n_wt[old] - ONE + beta) * inverse_without * (n_td[old] - ONE + alpha)
                lanes = zero()
                for t in range(0, width, LANES):
                    prefetch(coming, t)
                    lanes += (load(n_wt, t) + beta) * load_except(inverse, t, old) * (load(n_td, t) + alpha)
                    store(sums, t, lanes)
                up_to, moving = running_total(lanes)
                counter += STEP
                threshold = _uniform(counter) * (staying + moving)
                # Most tokens keep their topic. Then nothing is written, and the next need not wait for them.
                if threshold < moving:
                    new = by_rank[_rank(sums, width, threshold + lanes - up_to)]
                    n_td[old] -= ONE
                    n_wt[old] -= ONE
                    sample.n_t[m, old] -= 1
                    inverse[old] = inverse_without
                    topics[i] = new
                    n_td[new] += ONE
                    n_wt[new] += ONE
                    sample.n_t[m, new] += 1
                    inverse[new] = ONE / np.float32(sample.n_t[m, new] + prior_mass)
                i += np.uint64(1)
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


@kernel
def sample_documents(
    rows: Rows,
    phi: Floats,
    alpha: np.float32,
    n_sweeps: int,
    by_rank: Topics,
    seed: np.uint64,
    buffer: Floats,
    topics: Topics,
    expected: Floats,
) -> None:
    """Run a chain for each document under a fixed Φ, with random numbers that depend on its words alone.

    Leaves the last sample in `topics`. After a quarter of the sweeps, each draw's probabilities, which vary
    less than its outcome, are averaged into the document's row of `expected`: an estimate of E n_td.
    """
    width, burn_in = phi.shape[1], (n_sweeps + 3) // 4
    n_td, sums, latest = row(buffer, 0), row(buffer, 1), row(buffer, 2)
    first = i = 0
    for d in range(len(rows.indptr) - 1):
        counter, mean = seed, row(expected, d)
        for entry in range(rows.indptr[d], rows.indptr[d + 1]):
            counter = _mix(counter + STEP * np.uint64(rows.index[entry] + 1))
        for t in range(0, width, LANES):
            store(n_td, t, zero())
        # Sweep 0 places the tokens one after another.
        for k in range(n_sweeps + 1):
            i = first
            for t in range(0, width, LANES):
                store(latest, t, zero())
            for entry in range(rows.indptr[d], rows.indptr[d + 1]):
                phi_w = row(phi, rows.index[entry])
                for _ in range(int(rows.counts[entry])):
                    if k:
                        n_td[topics[i]] -= ONE
                    lanes = zero()
                    for t in range(0, width, LANES):
                        lanes += load(phi_w, t) * (load(n_td, t) + alpha)
                        store(sums, t, lanes)
                    counter += STEP
                    up_to, whole = running_total(lanes)
                    topics[i] = by_rank[_rank(sums, width, _uniform(counter) * whole + lanes - up_to)]
                    if k >= burn_in and whole > 0:
                        scale = ONE / whole
                        for t in range(0, width, LANES):
                            share = load(phi_w, t) * (load(n_td, t) + alpha) * scale
                            store(latest, t, load(latest, t) + share)
                    n_td[topics[i]] += ONE
                    i += 1
            for t in range(0, width, LANES):
                store(mean, t, load(mean, t) + load(latest, t) * (ONE / np.float32(n_sweeps + 1 - burn_in)))
        first = i
