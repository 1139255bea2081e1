"""The three-matrix E-step.

p_tcdw is never formed either. With m_td = Σ_c ψ_tc π_cd, the plain kernel gives n_td, and each topic's tokens
go to the authors in the ratio ψ_tc π_cd / m_td. By the chain rule, so does θ_td ∂R/∂θ_td.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.authors.bylines import Shares, even_shares, living_psi, normalised, share_counts
from artm_engine.em.authors.hooks import next_pi
from artm_engine.em.authors.training import Authorship
from artm_engine.em.blocks import Block
from artm_engine.em.e_kernels import SMALLEST, Cuts
from artm_engine.em.e_step import EStep, Outcome
from artm_engine.em.hooks import Regularization, ratio
from artm_engine.em.simd import Floats
from artm_engine.em.theta_addend import Parts

Mask = NDArray[np.bool_]


@dataclass(kw_only=True)
class AuthorStep(EStep):
    modality: str
    strength: float
    """The tokens that the authors' mixture counts for in a θ that is not tied to it."""
    exact: bool
    """Whether θ is that mixture in training."""
    memo: dict[str, Any] = field(default_factory=dict)
    """Has the `authorship` once training has begun."""

    def fit_theta(self, block: Block, cuts: Cuts, theta: Floats, n_passes: int, restart: bool) -> Outcome:
        return self.fit_shares(block, cuts, theta, n_passes, restart)[0]

    def fit_shares(
        self, block: Block, cuts: Cuts, theta: Floats, n_passes: int, restart: bool
    ) -> tuple[Outcome, Shares]:
        """Update the block's Θ in place, and its Π. A document with no known author has a free θ."""
        state, authorship = self.state, self._authorship
        psi, pi = (authorship.psi, authorship.pi) if authorship else self._known
        own, pi = theta[:, : state.width], pi[block.rows]
        signed = np.diff(pi.indptr) > 0
        tied, shared = signed & (self.exact and authorship is not None), pi.nnz > np.count_nonzero(signed)
        if restart:
            own[:] = 1 / state.width
        hooks = chain(self._active("theta"), self._active("assignments"))
        if not (self.training or shared or any(hooks)):
            return self._infer_beside(pi @ psi, block, cuts, theta, n_passes), pi
        plain = _Plain(replace(state, alpha=0.0), _NONE, self.corpus, self.workers, self.training)
        plain.shares, mixture = self._shares(block), pi @ psi
        for passes_left in range(n_passes, 0, -1):
            if tied.any():
                np.copyto(own, mixture, where=tied[:, None])
            n_td, counts, lost = self._counts(plain, block, cuts, theta)
            learning = authorship if passes_left == 1 else None
            if shared or learning:
                scale: Floats = np.reciprocal(np.maximum(mixture, np.float32(SMALLEST)))
                if learning:
                    learning.count(pi, n_td * scale, None if counts is n_td else (counts - n_td) * scale)
                if shared:
                    n_cd = share_counts(pi, psi, counts * scale)
                    pi.data[:] = next_pi(pi, n_cd, block.rows, self._active("pi"))
                if learning:
                    psi = learning.advance(block.rows, pi, self.regularization)
                mixture = pi @ psi
            wiped = self._settle(own, n_td, counts, mixture, tied, lost | (block.lengths == 0))
        n_used = np.count_nonzero(own[:, : state.n_topics], axis=1).astype(np.float32)
        return Outcome(n_used, (wiped | lost) & ~tied & (block.lengths > 0)), pi

    def _infer_beside(
        self, mixture: Floats, block: Block, cuts: Cuts, theta: Floats, n_passes: int
    ) -> Outcome:
        """The authors' mixture is fixed, so it is an addend, and the kernel makes every pass."""
        state = self.state
        pulled = _Pulled(state, _NONE, self.corpus, self.workers, training=False)
        pulled.addend = np.float32(self.strength) * mixture
        wiped, own = (
            pulled.fit_theta(block, cuts, theta, n_passes, restart=False).wiped,
            theta[:, : state.width],
        )
        self._follow_authors(own, mixture, wiped | (block.lengths == 0))
        return Outcome(np.count_nonzero(own[:, : state.n_topics], axis=1).astype(np.float32), wiped)

    def _counts(self, plain: EStep, block: Block, cuts: Cuts, theta: Floats) -> tuple[Floats, Floats, Mask]:
        """n_td, the same with its addend, and the documents none of whose tokens has a topic."""
        own, n_d = theta[:, : self.state.width], block.lengths[:, None]
        parts = self._addend(block, theta)[0]
        addend = parts.get("a", 0) + sum(
            parts[key] * x for key, x in (("e", n_d), ("b", own)) if key in parts
        )
        lost = plain.fit_theta(block, cuts, theta, 1, restart=False).wiped
        n_td = own * (n_d * ~lost[:, None])
        return n_td, np.asarray(n_td * (1 + parts.get("c", 0)) + addend, np.float32) if parts else n_td, lost

    def _settle(
        self, theta: Floats, n_td: Floats, counts: Floats, mixture: Floats, tied: Mask, blank: Mask
    ) -> Mask:
        """Set Θ, and say which documents were wiped out. A `blank` one has only its authors to go by."""
        state, wiped = self.state, np.zeros(len(theta), np.bool_)
        if not tied.all():
            alpha = np.asarray(state.alpha * (state.n_t > 0), np.float32)
            theta[:], wiped = normalised(counts, alpha + np.float32(self.strength) * mixture, n_td)
        self._follow_authors(theta, mixture, tied | blank)
        return wiped

    def _follow_authors(self, theta: Floats, mixture: Floats, documents: Mask) -> None:
        if len(rows := np.flatnonzero(documents)):
            theta[rows] = np.where(mixture[rows].any(axis=1, keepdims=True), mixture[rows], self.state.shares)

    @property
    def _authorship(self) -> Authorship | None:
        return self.memo.get("authorship") if self.training else None

    @cached_property
    def _known(self) -> tuple[Floats, Shares]:
        """Ψ as learned, and a first Π over the authors that it has."""
        span = self.corpus.vocabulary.modalities[self.modality]
        psi, known = living_psi(self.state, span.stop - span.start)
        return psi, even_shares(self.whole or self.corpus, self.modality, known)

    def _shares(self, block: Block) -> tuple[Floats, Floats, Floats]:
        """A tied θ rests on all its authors' tokens, of which one token is a far smaller share."""
        of_document, *others = super()._shares(block)
        if self.collapsed and (authorship := self._authorship):
            pi = authorship.pi[block.rows]
            if self.exact:
                signed = pi.power(2) @ ratio(1, authorship.n_c + self.state.alpha * self.state.width)
            else:
                signed = ratio(1, ratio(1, of_document) + self.strength)
            of_document = np.where(np.diff(pi.indptr) > 0, signed, of_document).astype(np.float32)
        return of_document, others[0], others[1]


class _Plain(EStep):
    """Gives n_td / n_d, with the tokens' shares of the model that it serves."""

    shares: tuple[Floats, Floats, Floats]

    def _shares(self, block: Block) -> tuple[Floats, Floats, Floats]:
        return self.shares


class _Pulled(EStep):
    addend: Floats

    def _addend(self, block: Block, theta: Floats, start: Floats | None = None) -> tuple[Parts, bool]:
        return {"a": self.addend}, True


_NONE = Regularization([], 1, 0)
