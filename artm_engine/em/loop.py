"""The pass loop. Offline and online EM differ only in when Φ is updated."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Block, make_blocks
from artm_engine.em.device import CardWorkers
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import Active, FitView, Memos, Regularization
from artm_engine.em.m_step import MStep
from artm_engine.em.pseudo_documents import PseudoBlock
from artm_engine.em.scratch import Scratch
from artm_engine.em.shard import Online, Plan, Seen, Shard
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.slots.choice import slots_pay
from artm_engine.em.state import State
from artm_engine.em.tally import Tally
from artm_engine.em.workers import Workers

# Convergence is judged on the mean change over this many passes.
WINDOW = 5
# Keeps a rare word in reach while its counts fade between the blocks that hold it.
ONLINE_FLOOR = 1e-12


class Pass(NamedTuple):
    """What one pass saw in the training documents, before its last update of Φ."""

    perplexity: dict[str, float]
    theta_sparsity: float
    wiped_documents: int


class Loop:
    """Advances a state over a corpus, a pass at a time. After `collect` the state can be saved.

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
        informed = plan.collapsed and bool(state.passes or plan.informed_start)
        plan = replace(plan, packs=informed and slots_pay(state, regularization, corpus))
        self.state, self._plan, self._regularization = state, plan, regularization
        self._stored, self._corpus, self._workers, self._memos = stored, corpus, workers, Memos()
        context = state, regularization, corpus, workers
        self._e_step = EStep(*context, training=True, collapsed=plan.collapsed, memos=self._memos).chosen()
        self._m_step = MStep(*context, ONLINE_FLOOR if plan.online else 0.0, self._memos)
        self._pseudo_blocks: dict[int, PseudoBlock | None] = {}
        self._tally = Tally(state.n_w, corpus.vocabulary)
        self._counts = zeros(len(state.n_wt), state.width) if plan.momentum else state.n_wt
        self._scratch = Scratch()
        self._blocks: list[Block] = []
        self._take_documents()

    def _take_documents(self) -> None:
        """With `_sweep`, this is all that differs when other machines run the E-step."""
        plan, keeps = self._plan, keeps_theta(self._plan, self._regularization)
        size = plan.online.size if plan.online else None
        blocks = make_blocks(self._corpus, self.state.weighting, self._scratch, size, plan.seed)
        self._shard = Shard(self._e_step, blocks, plan, keeps, self._scratch)
        self._blocks, self._tokens = [part.block for part in self._shard.parts], self._shard.tokens

    def collect(self) -> None:
        """Bring home whatever of the state is on other machines or on a GPU."""

    def collect_phi(self) -> None:
        """Bring home what scores and inference read."""

    def close(self) -> None:
        """Give back the machines or the GPU's memory. No pass can follow."""

    def _count_stored(self, stored: Floats) -> None:
        self._counts[:] = stored

    def _sweep(self) -> Seen:
        return self._shard.sweep(self._counts, self._tally, self._stored is not None)

    def _sweep_online(self, online: Online, n_tokens: float) -> Seen:
        state, seen, order = self.state, Seen(), np.arange(len(self._blocks))
        np.random.default_rng([self._plan.seed, state.passes]).shuffle(order)
        for i in order.tolist():
            part, (theta, own) = self._shard.parts[i], self._shard.fit(i)
            seen = seen.plus(own)
            if own.documents:
                # The block stands for the whole collection, so that τ means what it does offline.
                rho = (online.offset + state.updates) ** -online.decay
                scale = n_tokens / float(part.block.lengths.sum(dtype=np.float64))
                self._e_step.count(part, theta, self._tally, self._counts, 1 - rho, rho * scale)
                self._count_pseudo_documents(n_tokens, rho)
                self._m_step()
        return seen

    def _view(self, active: Active) -> FitView:
        own = active.topics, active.tau, self._stored is not None, self._workers, self._memos.of(active)
        return FitView(self.state, self._corpus, *own, self._blocks)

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
        n_tokens = sum(self._tokens.values())
        self._tally.likelihood[:] = 0
        if self._stored is not None:
            self._count_stored(self._stored)
        for active in self._regularization.active("learn", state.passes):
            active.call(self._view(active))
        seen = self._sweep_online(online, n_tokens) if online else self._sweep()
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
        sparsity = 1 - seen.topics_used / (seen.documents * state.n_topics)
        return Pass(self._tally.perplexities(self._tokens), sparsity, seen.wiped)

    def converged(self, tol: float) -> bool:
        """Whether the perplexity has settled: it changes by less than `tol` of itself a pass, and ever less.

        Where it may go up and down in turn, the change over two passes counts too.
        """
        if not tol or self.state.passes <= self._regularization.last_change + 2 * WINDOW:
            return False
        losses = self.state.losses
        return _settled(losses, 1, tol) or (self._regularization.may_alternate and _settled(losses, 2, tol))


def _settled(losses: list[float], lag: int, tol: float) -> bool:
    """The last condition tells the end from the start, where random topics also improve slowly."""
    if len(recent := losses[-lag - 2 * WINDOW :]) < lag + 2 * WINDOW:
        return False
    changes = [abs(new - old) / lag for old, new in zip(recent, recent[lag:], strict=False)]
    earlier, later = sum(changes[:WINDOW]) / WINDOW, sum(changes[WINDOW:]) / WINDOW
    return later < tol and later <= earlier


def loop_for(workers: Workers) -> type[Loop]:
    """The GPU's loop, if the workers have a GPU."""
    if not isinstance(workers, CardWorkers):
        return Loop
    from artm_engine.em.cuda.loop import CardLoop

    return CardLoop


def keeps_theta(plan: Plan, regularization: Regularization) -> bool:
    return plan.reuse_theta or bool(regularization.having("learn"))
