"""The M-step: φ_wt = norm_w(n_wt + φ_wt ∂R/∂φ_wt), within each modality."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em import m_kernels
from artm_engine.em.e_kernels import Cuts
from artm_engine.em.hooks import Active, Memos, PhiSupport, PhiTerms, PhiView, Regularization, ratio
from artm_engine.em.m_kernels import Addends
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.state import State
from artm_engine.em.workers import Workers

CHUNK_FLOATS = 2**16
# A topic is dead once it holds this share of an average topic's tokens.
DEAD_SHARE = 1e-6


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
        self.workers.run(m_kernels.extrapolate, _cut(fresh), fresh, self.state.n_wt, momentum)
        self._from(fresh)

    def _from(self, n_wt: Floats) -> None:
        state = self.state
        hooks = list(self.regularization.active("phi", state.passes))
        n_t = np.zeros(state.width)
        for m, modality in enumerate(self.corpus.vocabulary.modalities):
            acting = [each for each in hooks if modality in (each.regularizer.modalities or [modality])]
            counted, state.masses[m] = self._update(modality, n_wt, acting)
            n_t += counted
        state.n_t = n_t * state.masses.any(axis=0)
        state.updates += 1

    def _update(
        self, modality: str, counts: Floats, hooks: list[Active]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each topic's tokens before and after regularization."""
        width, words = self.state.width, self.corpus.vocabulary.modalities[modality]
        phi, n_wt = self.state.phi[words], counts[words]
        cuts, beta = _cut(phi), self.state.beta.get(modality, 0.0)
        sum_topics = partial(self._sum_topics, cuts, phi)
        compiled: list[tuple[Active, Any]] = []
        dense: list[tuple[Active, Any]] = []
        supports: list[tuple[Active, Any]] = []
        context = modality, self.corpus, sum_topics, self.state, self.workers
        for active in hooks:
            view = PhiView(phi[:, :width], n_wt[:, :width], active.topics, *context, self.memos.of(active))
            answer = active.call(view)
            {PhiTerms: compiled, PhiSupport: supports}.get(type(answer), dense).append((active, answer))

        addends = self._stack(compiled, len(phi))
        n_t, *sizes = self._summed(m_kernels.measure, cuts, 1 + len(addends.c), phi, n_wt, addends)
        n_t = np.where(n_t > DEAD_SHARE * n_t.mean(), n_t, 0)
        for (active, _), v, size in zip(compiled, addends.v[:, :width], sizes, strict=False):
            v *= _strength(active, n_t, size * np.abs(v))
        if self.floor:
            addends.v[-1, :width] = self.floor * n_t
        if dense:
            n_wt = pad(n_wt[:, :width])
            for active, answer in dense:
                r = np.broadcast_to(active.checked(answer, len(phi), width), (len(phi), width))
                size = np.abs(r).sum(axis=0, dtype=np.float64) if active.regularizer.relative else 1
                n_wt[:, :width] += r * (active.topics * _strength(active, n_t, size)).astype(np.float32)

        supports = [(active, self._held(support, phi, active)) for active, support in supports]
        source, kept = n_wt, n_t
        if beta or dense or supports or len(addends.c) or self._may_be_negative:
            source, (kept,) = phi, self._summed(m_kernels.regularize, cuts, 1, phi, n_wt, addends, beta)
        for active, support in supports if len(phi) else ():
            topics = np.flatnonzero(active.topics)
            phi[:, topics] *= support.keep(np.maximum(phi[:, topics] - np.float32(beta), 0))
            kept = phi[:, :width].sum(axis=0, dtype=np.float64)
        self.workers.run(m_kernels.scale, cuts, source, pad(ratio(n_t > 0, kept)[None]), phi)
        return n_t, kept * (n_t > 0)

    def _held(self, support: PhiSupport, phi: Floats, active: Active) -> PhiSupport:
        if support.once in self.state.applied:
            held = phi[:, np.flatnonzero(active.topics)] > 0
            return PhiSupport(lambda _: held)
        if support.once:
            self.state.applied = [*self.state.applied, support.once]
        return support

    @property
    def _may_be_negative(self) -> bool:
        return any(self.regularization.active("assignments", self.state.passes))

    def _stack(self, compiled: list[tuple[Active, PhiTerms]], n_words: int) -> Addends:
        """The hooks' terms at τ = 1, and a last constant one for the floor."""
        width, n = self.state.width, len(compiled) + bool(self.floor)
        shape = n, n_words
        addends = Addends(
            np.ones(shape, np.float32), np.zeros(shape, np.float32), np.zeros(n, np.float32), zeros(n, width)
        )
        for k, (active, terms) in enumerate(compiled):
            addends.a[k] = active.checked(terms.constant, n_words)
            addends.b[k] = active.checked(terms.linear, n_words)
            addends.c[k] = active.checked(terms.square)
            addends.v[k, :width] = active.checked(terms.by_topic, width) * active.topics
        return addends

    def _summed(
        self, kernel: Callable[..., None], cuts: Cuts, n_sums: int, *arguments: Any
    ) -> NDArray[np.float64]:
        n_chunks, width = len(cuts) - 1, self.state.width
        sums = zeros(n_chunks * n_sums, width)
        self.workers.run(kernel, cuts, *arguments, sums)
        return np.asarray(sums[:, :width].reshape(n_chunks, n_sums, width).sum(axis=0, dtype=np.float64))

    def _sum_topics(self, cuts: Cuts, phi: Floats, weights: ArrayLike) -> Floats:
        padded_weights, sums = zeros(1, self.state.width), np.empty(len(phi), np.float32)
        padded_weights[0, : self.state.width] = weights
        self.workers.run(m_kernels.sum_topics, cuts, phi, padded_weights, sums)
        return sums


def _cut(matrix: Floats) -> Cuts:
    return np.append(np.arange(0, len(matrix), max(1, CHUNK_FLOATS // matrix.shape[1])), len(matrix))


def _strength(active: Active, n_t: NDArray[np.float64], size: ArrayLike) -> NDArray[np.float64] | float:
    """Each topic's τ, given Σ_w |r_wt| at τ = 1."""
    return active.tau * ratio(n_t, size) if active.regularizer.relative else active.tau
