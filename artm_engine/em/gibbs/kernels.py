"""A sweep of collapsed Gibbs sampling."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.e_kernels import Cuts
from artm_engine.em.gibbs.draws import ONE, STEP, Topics, clear, rank, uniform
from artm_engine.em.gibbs.grid import GROUP, Band
from artm_engine.em.simd import Floats, above, load, moved, prefetch, row, running_total, store, zero, zeros
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import inlined, kernel

# Weights are multiplied until they are this far from 1, which saves a logarithm for each token.
FAR = 1e50


class Sample(NamedTuple):
    """The current assignments' counts, and the priors. `n_t`, `beta` and `prior_mass` are by modality."""

    n_wt: Floats
    n_t: NDArray[np.float64]
    n_td: Floats
    """Of the band that is being sampled."""
    alpha: np.float32
    beta: Floats
    prior_mass: NDArray[np.float64]
    """Wβ."""
    by_rank: Topics


def make_buffer(n_topics: int) -> Floats:
    """A thread's rows: 1/(n_t + Wβ), then a group's running sums, then its thresholds."""
    return zeros(1 + 2 * GROUP, n_topics)


@kernel
def count_band(band: Band, topics: Topics, sample: Sample, log_masses: NDArray[np.float64]) -> None:
    """Copy a band's assignments, add them to n_wt and n_t, and add each ln(n_d − 1 + Tα) to `log_masses`."""
    prior_mass = sample.n_t.shape[1] * np.float64(sample.alpha)
    for part, word_part, m in np.ndindex(band.bounds.shape[:3]):
        logarithm, product = 0.0, 1.0
        for i in range(band.bounds[part, word_part, m, 0], band.bounds[part, word_part, m, 2]):
            t = band.topics[i] = topics[band.places[i]]
            sample.n_wt[band.words[i], t] += ONE
            sample.n_t[m, t] += 1
            product *= band.lengths[band.documents[i]] - 1 + prior_mass
            logarithm, product = _settled(logarithm, product)
        log_masses[m] += logarithm + np.log(product)


@kernel
def sample_diagonal(
    counter: Cuts,
    tiles: Cuts,
    stage: int,
    band: Band,
    topics: Topics,
    sample: Sample,
    seed: np.uint64,
    n_t: NDArray[np.float64],
    log_weights: NDArray[np.float64],
    buffer: Floats,
) -> None:
    """Sample a stage's tiles, which share no document and no word.

    Each part of the documents works on its own copy of the totals, in `n_t`, and adds the logarithms of its
    tokens' summed weights to its row of `log_weights`. `tiles` only tells `Workers` how much work there is.
    The last stage writes the band's topics to its batch's.
    """
    n_parts = len(band.bounds)
    for part in claimed(counter, n_parts):
        if stage == 0:
            _count_documents(band, part, sample.n_td)
        for m in range(len(sample.n_t)):
            for t in range(sample.n_t.shape[1]):
                n_t[part, m, t] = sample.n_t[m, t]
                buffer[0, t] = ONE / np.float32(sample.n_t[m, t] + sample.prior_mass[m])
            first, singles, end = band.bounds[part, (part + stage) % n_parts, m]
            tile = band, sample, m, n_t[part, m], row(buffer, 0)
            log_weights[part, m] += _redraw(tile, first, singles, GROUP, seed)
            log_weights[part, m] += _redraw(tile, singles, end, 1, seed)
        if stage == n_parts - 1:
            for i in _tokens_of(band, part):
                topics[band.places[i]] = band.topics[i]


@inlined
def _tokens_of(band: Band, part: int) -> range:
    return range(np.uint64(band.bounds[part, 0, 0, 0]), np.uint64(band.bounds[part, -1, -1, 2]))


@inlined
def _count_documents(band: Band, part: int, n_td: Floats) -> None:
    for d in range(len(band.parts)):
        if band.parts[d] == part:
            clear(row(n_td, d), n_td.shape[1])
    for i in _tokens_of(band, part):
        n_td[band.documents[i], band.topics[i]] += ONE


@inlined
def _redraw(tile: Any, start: int, end: int, size: int, seed: np.uint64) -> float:
    """Take `size` tokens at a time out of the counts, and draw each from (n_td + α)(n_wt + β)/(n_t + Wβ)."""
    band, sample, m, _, inverse = tile
    alpha, beta, width = sample.alpha, sample.beta[m], sample.n_wt.shape[1]
    sums, thresholds = moved(inverse, width), moved(inverse, (1 + GROUP) * width)
    logarithm, product = 0.0, 1.0
    for first in range(start, end, size):
        _count(tile, first, size, -ONE)
        coming = min(first + GROUP, len(band.words) - size)
        for g in range(size):
            i, j, lanes = np.uint64(first + g), np.uint64(coming + g), zero()
            n_wt, n_td = row(sample.n_wt, band.words[i]), row(sample.n_td, band.documents[i])
            next_word, next_document = row(sample.n_wt, band.words[j]), row(sample.n_td, band.documents[j])
            for t in range(0, width, LANES):
                prefetch(next_word, t, 1)
                prefetch(next_document, t, 1)
                lanes += (load(n_wt, t) + beta) * load(inverse, t) * (load(n_td, t) + alpha)
                store(sums, g * width + t, lanes)
            up_to, whole = running_total(lanes)
            store(thresholds, g * LANES, uniform(seed + STEP * i) * whole + lanes - up_to)
            product *= whole
        for g in range(size):
            drawn = rank(moved(sums, g * width), width, load(thresholds, g * LANES))
            band.topics[np.uint64(first + g)] = sample.by_rank[drawn]
        _count(tile, first, size, ONE)
        logarithm, product = _settled(logarithm, product)
    return logarithm + np.log(product)  # type: ignore[no-any-return]


@inlined
def _count(tile: Any, first: int, size: int, change: np.float32) -> None:
    band, sample, m, n_t, inverse = tile
    prior_mass = sample.prior_mass[m]
    for g in range(size):
        i = np.uint64(first + g)
        t = band.topics[i]
        sample.n_td[band.documents[i], t] += change
        sample.n_wt[band.words[i], t] += change
        n_t[t] += change
        inverse[t] = ONE / np.float32(n_t[t] + prior_mass)


@inlined
def _settled(logarithm: float, product: float) -> tuple[float, float]:
    """The same ln(product) + logarithm, with a product that is in no danger of leaving the range."""
    return (logarithm, product) if 1 / FAR < product < FAR else (logarithm + np.log(product), 1.0)


@kernel
def blend(counter: Cuts, cuts: Cuts, average: Floats, latest: Floats, weight: np.float32) -> None:
    """Move the average towards the latest counts. What has faded away is dropped: denormals are slow."""
    for chunk in claimed(counter, len(cuts) - 1):
        for w in range(cuts[chunk], cuts[chunk + 1]):
            to, fresh = row(average, w), row(latest, w)
            for t in range(0, average.shape[1], LANES):
                store(to, t, above(load(to, t) * (ONE - weight) + load(fresh, t) * weight, 1e-12))
