"""LDA by collapsed Gibbs sampling. A pass is a sweep over every token.

The chain lives in `State.assignments`. `State.n_wt` is a running average of its counts, and Φ is made from
that, so the rest of the library sees an ordinary state.
"""

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.gibbs.draws import Topics, topics_by_rank
from artm_engine.em.gibbs.inference import sample_block
from artm_engine.em.gibbs.kernels import Sample, blend, count_sample, sweep
from artm_engine.em.gibbs.tokens import Tokens, make_tokens
from artm_engine.em.hooks import Regularization
from artm_engine.em.inference import SETTLING_PASSES
from artm_engine.em.loop import Pass
from artm_engine.em.m_step import MStep
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import zeros
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.errors import StorageError

# Sweep k weighs about k^RECENCY in the average. Unlike a burn-in, this needs no end fixed in advance, so a
# fit that is resumed for longer equals one that was longer from the start.
RECENCY = 4


class Sampler:
    """Advances a state over a corpus, as `Loop` does for EM."""

    def __init__(
        self, state: State, corpus: Corpus, seed: int, informed_start: bool, workers: Workers
    ) -> None:
        self.state, self._seed = state, seed
        self._m_step = MStep(state, Regularization([], state.n_topics, 0), corpus, workers)
        self._modalities = corpus.vocabulary.modalities
        scratch = Scratch()
        blocks = make_tokens(corpus, state.weighting.modalities)
        self._blocks = [Tokens._make(scratch.keep(array) for array in tokens) for tokens in blocks]
        if not state.assignments:
            rng = None if informed_start or state.passes else np.random.default_rng(seed)
            state.assignments = [scratch.keep(self._first_topics(tokens, rng)) for tokens in self._blocks]
            state.losses = []
        if list(map(len, state.assignments)) != [len(tokens.words) for tokens in self._blocks]:
            raise StorageError("the model's sampled topics are not those of these documents; fit again")
        self._sample = self._counted()
        self._by_rank, self._buffer = topics_by_rank(state.width), zeros(2, state.width)

    def _first_topics(self, tokens: Tokens, rng: np.random.Generator | None) -> Topics:
        """At random, or else drawn to suit Φ."""
        if rng:
            return rng.integers(self.state.width, size=len(tokens.words), dtype=np.uint16)
        return sample_block(self.state, tokens, SETTLING_PASSES, self._seed)[0]

    def _counted(self) -> Sample:
        state, n = self.state, len(self._modalities)
        sizes = [words.stop - words.start for words in self._modalities.values()]
        beta = np.array([state.beta[name] for name in self._modalities])
        sample = Sample(
            n_wt=zeros(len(state.n_wt), state.width),
            n_t=np.zeros((n, state.width)),
            inverse=zeros(n, state.width),
            modality=np.repeat(np.arange(n, dtype=np.uint16), sizes),
            beta=beta.astype(np.float32),
            prior_mass=beta * sizes,
        )
        for tokens, topics in zip(self._blocks, state.assignments, strict=True):
            count_sample(tokens, topics, sample)
        # Rounded as the kernel rounds it, or a resumed chain would take another path.
        masses = (sample.n_t + sample.prior_mass[:, None]).astype(np.float32)
        np.divide(1, masses, out=sample.inverse[:, : state.width], where=masses > 0)
        return sample

    def advance(self) -> Pass:
        """The perplexity is that of each token given the topics of all the others."""
        state, sample = self.state, self._sample
        stream = np.random.default_rng([self._seed, state.passes]).integers(2**64, size=1, dtype=np.uint64)
        likelihood, n_tokens = np.zeros(len(self._modalities)), sample.n_t.sum(axis=1)
        alpha = np.float32(state.alpha)
        for tokens, topics in zip(self._blocks, state.assignments, strict=True):
            sweep(tokens, topics, sample, alpha, self._by_rank, stream, self._buffer, likelihood)
        state.passes += 1
        state.losses.append(float(-likelihood.sum() / n_tokens.sum()))
        blend(state.n_wt, sample.n_wt, np.float32((RECENCY + 1) / (RECENCY + len(state.losses))))
        self._m_step()
        each = zip(self._modalities, likelihood, n_tokens, strict=True)
        return Pass({name: float(np.exp(-total / n)) for name, total, n in each if n}, 0.0, 0)

    def converged(self, tol: float) -> bool:
        """A chain never stops moving, so it takes every pass."""
        return False
