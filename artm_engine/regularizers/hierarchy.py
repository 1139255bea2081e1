"""What ties a level of a hierarchy to the one above it."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from artm_engine.corpus.batch import Batch
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import PhiView, PseudoDocuments, Regularization, ratio
from artm_engine.em.pseudo_documents import PseudoBlock
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State
from artm_engine.regularizers.base import Regularizer

# In `State.learned`: the parents' n_wt, words × parents; and Ψ, parents × topics.
PARENTS, PSI = "hierarchy/parents", "hierarchy/psi"
# A link that is cut does not return, so the topics form first.
UNSPARSED_PASSES = 10
# A parent with less than this p(t|s) in every child has no claim to one.
LEAST_CLAIM = 0.01


class ParentTopics(Regularizer):
    """R = Σ_t Σ_w n_wt ln Σ_s φ_ws ψ_st: each parent t is a pseudo-document, and its θ is ψ_st = p(s|t).

    Ψ has a regularizer of its own, −sparsity·Σ_s (n_s/T) Σ_t ln p(t|s), which leaves a child fewer parents.
    """

    sparsity: Annotated[float, Field(ge=0, le=1e6)] = 0.0
    single_parent: bool = False

    def phi(self, view: PhiView) -> Floats:
        """The pseudo-documents' n_ws. As an addend they stay out of n_wt, and so of the topics' shares."""
        state, memo = view.state, view.memo
        if not memo:
            plain = EStep(state, Regularization([], state.width, 0), view.corpus, view.workers, True)
            memo["block"] = PseudoBlock(self._documents(state), plain, Scratch())
            memo["counts"] = zeros(len(state.phi), state.width)
        # Once for all the modalities, before the first has changed.
        if memo.get("update") != state.updates:
            memo["update"], memo["counts"][:] = state.updates, 0
            memo["block"].count(memo["counts"], 1.0, 1)
        return np.asarray(memo["counts"][view.words, : state.width])

    def _documents(self, state: State) -> PseudoDocuments:
        # A word that has been banned since has no counts.
        counts = state.learned[PARENTS].values.T * state.n_wt.any(axis=1)
        parents, words = np.nonzero(counts)
        indptr = np.searchsorted(parents, np.arange(len(counts) + 1)).astype(np.int64)

        def adjust(psi: Floats, n_t: Floats) -> None:
            if state.passes >= UNSPARSED_PASSES and (self.sparsity or self.single_parent):
                n_ts = psi * n_t[:, None].astype(np.float64)
                n_ts[:, : state.n_topics] = self.sparsed(n_ts[:, : state.n_topics])
                psi[:] = ratio(n_ts, n_ts.sum(axis=1, keepdims=True))

        return PseudoDocuments(Batch(indptr, words.astype(np.int32), counts[parents, words]), PSI, adjust)

    def sparsed(self, n_ts: NDArray[Any]) -> NDArray[np.float64]:
        """n_ts + ψ ∂R/∂ψ, clipped at zero. A child's main parent has p(t|s) ≥ 1/T, so it always stays."""
        kept = backbone(ratio(n_ts, n_ts.sum(axis=0)))
        if self.single_parent:
            return np.asarray(n_ts * kept)
        moved = np.maximum(n_ts + self.sparsity * (n_ts - n_ts.mean(axis=0)), 0)
        return np.asarray(np.where(kept & (moved == 0), n_ts, moved))


def backbone(p_ts: NDArray[Any]) -> NDArray[np.bool_]:
    """The heaviest tree in which each child has one parent, and each parent that can have a child does."""
    chosen = p_ts.argmax(axis=0)
    claims = p_ts >= LEAST_CLAIM
    if np.setdiff1d(np.flatnonzero(claims.any(axis=1)), chosen).size:
        from scipy.optimize import linear_sum_assignment

        losses = np.where(claims, p_ts.max(axis=0) - p_ts, len(p_ts) + 1)
        parents, children = linear_sum_assignment(losses)
        granted = claims[parents, children]
        chosen[children[granted]] = parents[granted]
    return np.asarray(np.arange(len(p_ts))[:, None] == chosen)
