"""The pass loop. Offline and online EM differ only in when Φ is updated."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Part, make_blocks, prepare
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import Active, FitView, Memos, Regularization
from artm_engine.em.inference import SETTLING_PASSES, infer_block, uniform_theta
from artm_engine.em.m_step import MStep
from artm_engine.em.pseudo_documents import PseudoBlock
from artm_engine.em.row_sums import Rows
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State
from artm_engine.em.tally import Tally
from artm_engine.em.workers import Workers

# Convergence is judged on the mean change over this many passes.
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
    document_passes: int = 1
    reuse_theta: bool = True
    collapsed: bool = False
    momentum: float = 0.0
    online: Online | None = None
    seed: int = 0
    informed_start: bool = False
    """Whether Φ means something before the first pass, so that Θ should be fitted to it."""


class Pass(NamedTuple):
    """What one pass saw in the training documents, before its last update of Φ."""

    perplexity: dict[str, float]
    theta_sparsity: float
    wiped_documents: int


class Loop:
    """Advances a state over a corpus, a pass at a time. Between passes the state can be saved.

    `stored` is the n_wt of other documents, to which an offline pass adds that of these.
    """

    def __init__(
        self,
        state: State,
        regularization: Regularization,
        corpus: Corpus,
        plan: Plan,
        workers: Workers,
        stored: Floats | None = None,
    ) -> None:
        self.state, self._plan, self._regularization = state, plan, regularization
        self._stored, self._corpus, self._workers, self._memos = stored, corpus, workers, Memos()
        context = state, regularization, corpus, workers
        self._e_step = EStep(*context, training=True, collapsed=plan.collapsed, memos=self._memos).chosen()
        self._m_step = MStep(*context, ONLINE_FLOOR if plan.online else 0.0, self._memos)
        self._pseudo_blocks: dict[int, PseudoBlock | None] = {}
        self._tally = Tally(state.n_w, corpus.vocabulary)
        self._counts = zeros(len(state.n_wt), state.width) if plan.momentum else state.n_wt
        self._scratch = scratch = Scratch()
        size = plan.online.size if plan.online else None
        blocks = make_blocks(corpus, state.weighting, scratch, size, plan.seed)
        self._parts = [prepare(block, state.phi.shape, scratch) for block in blocks]
        self._tokens = {
            name: sum(_tokens(part.by_word, words) for part in self._parts)
            for name, words in corpus.vocabulary.modalities.items()
        }
        if keeps_theta(plan, regularization):
            state.thetas = [
                scratch.keep(theta) for theta in state.thetas or map(self._first_theta, self._parts)
            ]
        else:
            state.thetas = []
            self._cold_theta = zeros(max(len(part.block) for part in self._parts), state.width)

    def _first_theta(self, part: Part) -> Floats:
        if self.state.passes or self._plan.informed_start:
            return infer_block(replace(self._e_step, collapsed=False), part.block, SETTLING_PASSES)[0]
        return uniform_theta(len(part.block), self.state.width)

    def _theta(self, i: int) -> Floats:
        return self.state.thetas[i] if self.state.thetas else self._cold_theta[: len(self._parts[i].block)]

    def _view(self, active: Active) -> FitView:
        own = active.topics, active.tau, self._stored is not None, self._workers, self._memos.of(active)
        return FitView(self.state, self._corpus, *own, [part.block for part in self._parts])

    def _count_pseudo_documents(self, n_tokens: float, weight: float) -> None:
        state = self.state
        for active in self._regularization.active("pseudo_documents", state.passes):
            if (key := id(active.regularizer)) not in self._pseudo_blocks:
                plain = EStep(state, Regularization([], state.width, 0), self._corpus, self._workers, True)
                documents = active.call(self._view(active))
                self._pseudo_blocks[key] = documents and PseudoBlock(documents, plain, self._scratch)
            if (block := self._pseudo_blocks[key]) and block.n_tokens:
                scale = n_tokens / block.n_tokens if active.regularizer.relative else 1
                block.count(self._counts, weight * active.tau * scale, self._plan.document_passes)

    def advance(self) -> Pass:
        state, plan, online = self.state, self._plan, self._plan.online
        n_tokens, n_used, n_wiped, n_filled = sum(self._tokens.values()), 0, 0, 0
        self._tally.likelihood[:] = 0
        if self._stored is not None:
            self._counts[:] = self._stored
        for active in self._regularization.active("learn", state.passes):
            active.call(self._view(active))
        order = np.arange(len(self._parts))
        if online:
            np.random.default_rng([plan.seed, state.passes]).shuffle(order)
        for position, i in enumerate(order.tolist()):
            part, theta = self._parts[i], self._theta(i)
            outcome = self._e_step.fit_theta(
                part.block, part.document_cuts, theta, plan.document_passes, restart=not plan.reuse_theta
            )
            filled = part.block.lengths > 0
            n_used += int(outcome.n_used.sum(where=filled, dtype=np.float64))
            n_wiped += int(np.count_nonzero(outcome.wiped & filled))
            n_filled += int(np.count_nonzero(filled))
            if not online:
                self._e_step.count(
                    part, theta, self._tally, self._counts, float(position > 0 or self._stored is not None)
                )
            elif filled.any():
                # The block stands for the whole collection, so that τ means what it does offline.
                rho = (online.offset + state.updates) ** -online.decay
                scale = n_tokens / float(part.block.lengths.sum(dtype=np.float64))
                self._e_step.count(part, theta, self._tally, self._counts, 1 - rho, rho * scale)
                self._count_pseudo_documents(n_tokens, rho)
                self._m_step()
        if not online:
            self._count_pseudo_documents(n_tokens, 1.0)
        self._e_step.end_pass()
        if plan.momentum:
            # The first counts from these documents have none of their own to be compared with.
            self._m_step.with_momentum(self._counts, plan.momentum if state.losses else 0.0)
        elif not online:
            self._m_step()
        state.passes += 1
        state.losses.append(float(-self._tally.likelihood.sum() / n_tokens))
        sparsity = 1 - n_used / (n_filled * state.n_topics)
        return Pass(self._tally.perplexities(self._tokens), sparsity, n_wiped)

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
        earlier, later = np.abs(np.diff(losses[-1 - 2 * WINDOW :])).reshape(2, WINDOW).mean(axis=1)
        return bool(later < tol and later <= earlier)


def keeps_theta(plan: Plan, regularization: Regularization) -> bool:
    return plan.reuse_theta or bool(regularization.having("learn"))


def _tokens(by_word: Rows, words: slice) -> float:
    return float(
        by_word.counts[by_word.indptr[words.start] : by_word.indptr[words.stop]].sum(dtype=np.float64)
    )
