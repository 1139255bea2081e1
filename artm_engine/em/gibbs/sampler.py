"""LDA by collapsed Gibbs sampling. A pass is a sweep over every token.

The chain lives in `State.assignments`. `State.n_wt` is a running average of its counts, and Φ is made from
that, so the rest of the library sees an ordinary state.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import weighted_counts
from artm_engine.em.gibbs.draws import Topics, topics_by_rank
from artm_engine.em.gibbs.grid import Band, make_bands
from artm_engine.em.gibbs.inference import sample_block
from artm_engine.em.gibbs.kernels import Sample, blend, count_band, make_buffer, sample_diagonal
from artm_engine.em.gibbs.tokens import Tokens, make_tokens
from artm_engine.em.hooks import Regularization
from artm_engine.em.inference import SETTLING_PASSES
from artm_engine.em.loop import Pass
from artm_engine.em.m_rows import even_cuts
from artm_engine.em.m_step import MStep
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import zeros
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.errors import StorageError

# Sweep k weighs about k^RECENCY in the average. Unlike a burn-in, this needs no end fixed in advance, so a
# fit that is resumed for longer equals one that was longer from the start.
RECENCY = 4
# Keeps the threads' copies of n_t off each other's cache lines.
MARGIN = 16


class Sampler:
    """Advances a state over a corpus, as `Loop` does for EM."""

    def __init__(
        self, state: State, corpus: Corpus, seed: int, informed_start: bool, workers: Workers
    ) -> None:
        self.state, self._seed, self._workers = state, seed, workers
        self._m_step = MStep(state, Regularization([], state.n_topics, 0), corpus, workers)
        self._modalities = corpus.vocabulary.modalities
        sizes = [words.stop - words.start for words in self._modalities.values()]
        self._bands = self._laid_out(corpus, sizes, informed_start)
        beta = np.array([state.beta[name] for name in self._modalities])
        self._sample = Sample(
            n_wt=zeros(len(state.n_wt), state.width),
            n_t=np.zeros((len(sizes), state.width)),
            n_td=zeros(max(len(band.parts) for band, _ in self._bands), state.width),
            alpha=np.float32(state.alpha),
            beta=beta.astype(np.float32),
            prior_mass=beta * sizes,
            by_rank=topics_by_rank(state.width),
        )
        self._log_masses = np.zeros(len(sizes))
        for band, topics in self._bands:
            count_band(band, topics, self._sample, self._log_masses)

    def _laid_out(
        self, corpus: Corpus, n_words: list[int], informed_start: bool
    ) -> list[tuple[Band, Topics]]:
        """Each band, with its batch's assignments. Those are drawn first if the state has none."""
        state, scratch, bands = self.state, Scratch(), []
        rng = None if informed_start or state.passes else np.random.default_rng(self._seed)
        in_all = weighted_counts(corpus, state.weighting.modalities).sum()
        assignments, sizes = list(state.assignments), []
        for batch, tokens in enumerate(make_tokens(corpus, state.weighting.modalities)):
            sizes.append(len(tokens.words))
            if not state.assignments:
                assignments.append(scratch.keep(self._first_topics(tokens, rng)))
            for band in make_bands(tokens, n_words, state.width, in_all):
                bands.append((Band._make(scratch.keep(array) for array in band), batch))
        if list(map(len, assignments)) != sizes:
            raise StorageError("the model's sampled topics are not those of these documents; fit again")
        if not state.assignments:
            state.assignments, state.losses = assignments, []
        return [(band, state.assignments[batch]) for band, batch in bands]

    def _first_topics(self, tokens: Tokens, rng: np.random.Generator | None) -> Topics:
        """At random, or else drawn to suit Φ."""
        if rng:
            return rng.integers(self.state.width, size=len(tokens.words), dtype=np.uint16)
        return sample_block(self.state, tokens, SETTLING_PASSES, self._seed)[0]

    def advance(self) -> Pass:
        """The perplexity is that of each token given the topics of all the others."""
        state, sample = self.state, self._sample
        rng = np.random.default_rng([self._seed, state.passes])
        seeds = rng.integers(2**64, size=len(self._bands), dtype=np.uint64)
        likelihood, n_tokens = -self._log_masses, sample.n_t.sum(axis=1)
        for (band, topics), seed in zip(self._bands, seeds, strict=True):
            likelihood += self._sweep(band, topics, seed)
        state.passes += 1
        state.losses.append(float(-likelihood.sum() / n_tokens.sum()))
        weight = np.float32((RECENCY + 1) / (RECENCY + len(state.losses)))
        self._workers.run(blend, even_cuts(*state.n_wt.shape), state.n_wt, sample.n_wt, weight)
        self._m_step()
        each = zip(self._modalities, likelihood, n_tokens, strict=True)
        return Pass({name: float(np.exp(-total / n)) for name, total, n in each if n}, 0.0, 0)

    def _sweep(self, band: Band, topics: Topics, seed: np.uint64) -> NDArray[np.float64]:
        """Gives each modality's sum of the logarithms of its tokens' summed weights."""
        sample, n_parts, width = self._sample, len(band.bounds), self.state.width
        n_t = np.empty((n_parts, len(sample.n_t), width + MARGIN))
        log_weights, tiles = np.zeros(n_t.shape[:2]), np.arange(n_parts**2)
        for stage in range(n_parts):
            arguments = stage, band, topics, sample, seed, n_t, log_weights
            self._workers.run(sample_diagonal, tiles, *arguments, own=partial(make_buffer, width))
            sample.n_t[:] += (n_t[:, :, :width] - sample.n_t).sum(axis=0)
        return np.asarray(log_weights.sum(axis=0))

    def converged(self, tol: float) -> bool:
        """A chain never stops moving, so it takes every pass."""
        return False
