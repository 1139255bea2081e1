"""The M-step: φ_wt = norm_w(n_wt + φ_wt ∂R/∂φ_wt), within each modality."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em import m_kernels
from artm_engine.em.bookkeeping.for_m_step import Doubles, add_dense, set_factors, weigh_addends
from artm_engine.em.hooks import Active, Memos, PhiSupport, PhiTerms, PhiView, Regularization
from artm_engine.em.m_kernels import Addends
from artm_engine.em.m_rows import ModalityRows, even_cuts
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State
from artm_engine.em.workers import Workers

NO_ADDENDS = Addends(zeros(0, 1), zeros(0, 1), np.zeros(0, np.float32), zeros(0, 1))
NO_TAUS = np.zeros((0, 2))


@dataclass
class MStep:
    state: State
    regularization: Regularization
    corpus: Corpus
    workers: Workers
    floor: float = 0.0
    """Added to every φ_wt before regularization."""
    memos: Memos = field(default_factory=Memos)

    def __call__(self) -> None:
        """Update Φ, n_t and the masses in place, from n_wt."""
        self._from(self.state.n_wt)

    def with_momentum(self, fresh: Floats, momentum: float) -> None:
        """Take `fresh` as the new n_wt, and update Φ from that plus `momentum` times the change."""
        self.workers.run(m_kernels.extrapolate, even_cuts(*fresh.shape), fresh, self.state.n_wt, momentum)
        self._from(fresh)

    def _from(self, n_wt: Floats) -> None:
        state = self.state
        hooks = self.regularization.active("phi", state.passes)
        n_t = np.zeros(state.width)
        for m, modality in enumerate(self.corpus.vocabulary.modalities):
            acting = [each for each in hooks if modality in (each.regularizer.modalities or [modality])]
            counted, state.masses[m] = self._update(modality, n_wt, acting)
            n_t += counted
        state.n_t = n_t * state.masses.any(axis=0)
        state.updates += 1

    def _rows(self, words: slice, counts: Floats) -> ModalityRows:
        return ModalityRows(self.state.phi[words], counts[words], self.state.width, self.workers)

    def _update(self, modality: str, counts: Floats, hooks: list[Active]) -> tuple[Doubles, Doubles]:
        """Each topic's tokens before and after regularization."""
        rows = self._rows(self.corpus.vocabulary.modalities[modality], counts)
        phi, n_wt, width, beta = rows.phi, rows.n_wt, self.state.width, self.state.beta.get(modality, 0.0)
        compiled: list[tuple[Active, Any]] = []
        dense: list[tuple[Active, Any]] = []
        supports: list[tuple[Active, Any]] = []
        context = modality, self.corpus, rows.sum_topics, self.state, self.workers
        for active in hooks:
            view = PhiView(phi[:, :width], n_wt[:, :width], active.topics, *context, self.memos.of(active))
            answer = active.call(view)
            {PhiTerms: compiled, PhiSupport: supports}.get(type(answer), dense).append((active, answer))

        addends, taus = self._stack(compiled, len(phi))
        sums = rows.measure(addends)
        weigh_addends(sums, taus, addends.v)
        n_t = sums[0]
        if self.floor:
            addends.v[-1, :width] = self.floor * n_t
        for active, answer in dense:
            r, relative = zeros(len(phi), width), active.regularizer.relative
            r[:, :width] = active.checked(answer, len(phi), width)
            add_dense(r, float(active.tau), relative, active.topics, n_t, rows.n_wt, np.zeros(r.shape[1]))
            rows.n_wt = r

        supports = [(active, self._held(support, rows, active)) for active, support in supports]
        regularized = bool(beta or dense or supports or len(addends.c) or self._may_be_negative)
        kept = rows.regularize(addends, beta) if regularized else n_t.copy()
        if supports and len(phi):
            phi = rows.phi_on_host()
            for active, support in supports:
                topics = np.flatnonzero(active.topics)
                phi[:, topics] *= support.keep(np.maximum(phi[:, topics] - np.float32(beta), 0))
            rows.take_phi()
            kept = phi[:, :width].sum(axis=0, dtype=np.float64)
        set_factors(n_t, kept, factors := zeros(1, width))
        rows.scale(factors, regularized)
        return n_t, kept

    def _held(self, support: PhiSupport, rows: ModalityRows, active: Active) -> PhiSupport:
        if support.once in self.state.applied:
            held = rows.phi_on_host()[:, np.flatnonzero(active.topics)] > 0
            return PhiSupport(lambda _: held)
        if support.once:
            self.state.applied = [*self.state.applied, support.once]
        return support

    @property
    def _may_be_negative(self) -> bool:
        return bool(self.regularization.active("assignments", self.state.passes))

    def _stack(self, compiled: list[tuple[Active, PhiTerms]], n_words: int) -> tuple[Addends, Doubles]:
        """The hooks' terms at τ = 1, and a last constant one for the floor; and the hooks' τ."""
        width, n = self.state.width, len(compiled) + bool(self.floor)
        if not n:
            return NO_ADDENDS, NO_TAUS
        a, b = np.zeros((2, n, n_words), np.float32)
        c, v, taus = np.zeros(n, np.float32), zeros(n, width), np.empty((len(compiled), 2))
        for k, (active, terms) in enumerate(compiled):
            a[k], b[k] = active.checked(terms.constant, n_words), active.checked(terms.linear, n_words)
            c[k] = active.checked(terms.square)
            v[k, :width] = active.checked(terms.by_topic, width) * active.topics
            taus[k] = active.tau, active.regularizer.relative
        a[len(compiled) :] = 1
        return Addends(a, b, c, v), taus
