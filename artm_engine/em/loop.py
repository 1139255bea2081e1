"""The pass loop. Offline and online EM differ only in when Φ is updated."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Block, cut, make_blocks
from artm_engine.em.e_kernels import Cuts, Rows
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import Regularization
from artm_engine.em.inference import infer_block, perplexities, probability_floors, uniform_theta
from artm_engine.em.m_step import MStep
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State
from artm_engine.em.workers import Workers

# Convergence is judged on the mean gain over this many passes.
WINDOW = 5
# Keeps a rare word in reach while its counts fade between the blocks that hold it.
ONLINE_FLOOR = 1e-12


@dataclass(frozen=True)
class Online:
    """Update Φ after each block of `size` documents; update k has the weight (offset + k)^−decay."""

    size: int
    offset: float
    decay: float


@dataclass(frozen=True)
class Plan:
    document_passes: int
    inference_passes: int
    reuse_theta: bool
    online: Online | None
    seed: int


class Pass(NamedTuple):
    """What one pass saw in the training documents, before its last update of Φ."""

    perplexity: dict[str, float]
    theta_sparsity: float
    wiped_documents: int


class _Part(NamedTuple):
    block: Block
    document_cuts: Cuts
    by_word: Rows
    word_cuts: Cuts
    tokens: float


class Loop:
    """Advances a state over a corpus, a pass at a time. Between passes the state can be saved."""

    def __init__(
        self, state: State, regularization: Regularization, corpus: Corpus, plan: Plan, workers: Workers
    ) -> None:
        self.state, self._corpus, self._plan, self._regularization = state, corpus, plan, regularization
        self._e_step = EStep(state, regularization, corpus, workers, training=True)
        self._m_step = MStep(state, regularization, corpus, workers, ONLINE_FLOOR if plan.online else 0.0)
        self._floors = probability_floors(state, corpus)
        scratch = Scratch()
        size = plan.online.size if plan.online else None
        self._parts = [
            self._prepare(block, scratch)
            for block in make_blocks(corpus, state.weighting, scratch, size, plan.seed)
        ]
        self._tokens = {
            name: sum(_tokens(part.by_word, words) for part in self._parts)
            for name, words in corpus.vocabulary.modalities.items()
        }
        if plan.reuse_theta:
            state.thetas = [
                scratch.keep(theta) for theta in state.thetas or map(self._first_theta, self._parts)
            ]
        else:
            state.thetas = []
            self._cold_theta = zeros(max(len(part.block) for part in self._parts), state.width)

    def _prepare(self, block: Block, scratch: Scratch) -> _Part:
        n_words, width = self.state.phi.shape
        by_word = block.by_word(n_words, scratch)
        tokens = float(block.lengths.sum(dtype=np.float64))
        return _Part(block, cut(block.by_document, width), by_word, cut(by_word, width), tokens)

    def _first_theta(self, part: _Part) -> Floats:
        if self.state.passes:
            return infer_block(self._e_step, part.block, self._plan.inference_passes)[0]
        return uniform_theta(len(part.block), self.state.width)

    def _theta(self, i: int) -> Floats:
        if self._plan.reuse_theta:
            return self.state.thetas[i]
        theta = self._cold_theta[: len(self._parts[i].block)]
        theta[:, : self.state.width] = 1 / self.state.width
        return theta

    def advance(self) -> Pass:
        state, online = self.state, self._plan.online
        likelihood, n_tokens = np.zeros(len(state.phi)), sum(self._tokens.values())
        n_used = n_wiped = n_filled = 0
        order = np.arange(len(self._parts))
        if online:
            np.random.default_rng([self._plan.seed, state.passes]).shuffle(order)
        for position, i in enumerate(order.tolist()):
            part, theta = self._parts[i], self._theta(i)
            outcome = self._e_step.fit_theta(
                part.block, part.document_cuts, theta, self._plan.document_passes
            )
            blend = float(position > 0), 1.0
            if online:
                if not part.tokens:
                    continue
                # The block stands for the whole collection, so that τ means what it does offline.
                rho = (online.offset + state.updates) ** -online.decay
                blend = 1 - rho, rho * n_tokens / part.tokens
            self._e_step.count(part.by_word, part.word_cuts, theta, self._floors, likelihood, blend)
            self._e_step.count_reassigned(part.block, theta, blend[1])
            if online:
                self._m_step()
            filled = part.block.lengths > 0
            n_used += int(outcome.n_used.sum(where=filled, dtype=np.float64))
            n_wiped += int(np.count_nonzero(outcome.wiped & filled))
            n_filled += int(np.count_nonzero(filled))
        if not online:
            self._m_step()
        state.passes += 1
        state.losses.append(float(-likelihood.sum() / n_tokens))
        sparsity = 1 - n_used / (n_filled * state.n_topics)
        return Pass(perplexities(self._corpus, likelihood, self._tokens), sparsity, n_wiped)

    def converged(self, tol: float) -> bool:
        """Whether the perplexity has settled: it changes by less than `tol` of itself a pass, and ever less.

        The second condition tells the end from the start, where random topics also improve slowly.
        """
        losses = self.state.losses
        if (
            not tol
            or len(losses) <= 2 * WINDOW
            or self.state.passes <= self._regularization.last_change + 2 * WINDOW
        ):
            return False
        earlier, later = np.abs(np.diff(losses[-1 - 2 * WINDOW :: WINDOW])) / WINDOW
        return bool(later < tol and later <= earlier)


def _tokens(by_word: Rows, words: slice) -> float:
    return float(
        by_word.counts[by_word.indptr[words.start] : by_word.indptr[words.stop]].sum(dtype=np.float64)
    )
