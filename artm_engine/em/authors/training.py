"""Ψ and Π from one pass to the next."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.authors.bylines import COUNTS, PSI, Shares, by_author, even_shares, normalised
from artm_engine.em.authors.hooks import next_psi
from artm_engine.em.blocks import weighted_counts
from artm_engine.em.e_kernels import SMALLEST
from artm_engine.em.hooks import FitView, Regularization, ratio
from artm_engine.em.learned import Learned
from artm_engine.em.simd import Floats

PI, PI_OWNER, TOKENS = "author_shares", "author_shares_owner", "author_tokens"


class Authorship:
    """What training holds of the authors of one corpus. Ψ is updated as soon as every document is counted."""

    def __init__(self, view: FitView, modality: str) -> None:
        self.state = state = view.state
        self.pi = even_shares(view.corpus, modality)
        n_authors, learned = self.pi.shape[1], state.learned
        self.psi, self._owner = by_author(state, PSI, n_authors), view.corpus.key
        self._n_tokens = weighted_counts(view.corpus, state.weighting.modalities).sum()
        self._stored = np.zeros_like(self.psi)
        if view.updating and TOKENS in learned:
            # What the update has forgotten of the words' counts, it forgets of the authors' too.
            kept = ratio(self._n_tokens - view.n_d.sum(dtype=np.float64), learned[TOKENS].values).clip(0, 1)
            self._stored = by_author(state, COUNTS, n_authors) * np.float32(kept[0])
        if PI_OWNER in learned and learned[PI_OWNER].values[0] == self._owner and not view.updating:
            self.pi.data[:] = learned[PI].values
        # New authors, and in an update new topics, start from the documents' own topics.
        n_tc = self._stored + self.pi.T @ (view.theta * view.n_d[:, None])
        starting = (view.updating | ~self.psi.any(axis=1)) & n_tc.any(axis=1)
        self.psi = np.where(starting[:, None], normalised(n_tc, self._prior, n_tc)[0], self.psi)
        kept_n_c = by_author(state, COUNTS, n_authors).sum(axis=1)
        self.n_c = np.where(starting, n_tc.sum(axis=1), kept_n_c)
        self._sums, self._n_counted = np.zeros((2, *self.psi.shape), np.float32), 0

    @property
    def _prior(self) -> Floats:
        return np.asarray(self.state.alpha * (self.state.n_t > 0), np.float32)

    def count(self, pi: Shares, r_td: Floats, moved: Floats | None) -> None:
        """Add a block's n_td and θ_td ∂R/∂θ_td, each divided by Σ_c ψ_tc π_cd."""
        self._sums[0] += pi.T @ r_td
        if moved is not None:
            self._sums[1] += pi.T @ moved

    def advance(self, rows: NDArray[np.int64], pi: Shares, regularization: Regularization) -> Floats:
        """Take a counted block's new Π, and give Ψ as it now stands."""
        shifts = np.repeat(self.pi.indptr[rows] - pi.indptr[:-1], np.diff(pi.indptr))
        self.pi.data[np.arange(pi.nnz) + shifts] = pi.data
        self._n_counted += len(rows)
        if self._n_counted == self.pi.shape[0]:
            self._update(regularization)
        return self.psi

    def _update(self, regularization: Regularization) -> None:
        state, n_tc = self.state, self._sums[0] * self.psi + self._stored
        # The addend keeps its sign where ψ is zero, or the prior would fill what sparsing has emptied.
        moved = self._sums[1] * np.maximum(self.psi, np.float32(SMALLEST))
        self.n_c = n_tc.sum(axis=1)
        self.psi = next_psi(self.psi, n_tc, moved, self._prior, regularization.active("psi", state.passes))
        self._sums[:], self._n_counted = 0, 0
        state.learned.update(
            {
                PSI: Learned(self.psi, ".t"),
                COUNTS: Learned(n_tc, ".t"),
                PI: Learned(self.pi.data.copy(), "."),
                PI_OWNER: Learned(np.array([self._owner]), "."),
                TOKENS: Learned(np.array([self._n_tokens]), "."),
            }
        )
