"""Correlated topics: a log-normal prior on θ, whose mean and covariance are learned."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeInt

from artm_engine.em.blocks import weighted_counts
from artm_engine.em.hooks import FitView, ThetaTerms, ThetaView, ratio
from artm_engine.em.log_normal.moments import Moments, Prior
from artm_engine.em.priors import SHORT_LENGTH
from artm_engine.em.simd import Floats
from artm_engine.regularizers.base import Regularizer, Topics
from artm_engine.regularizers.trajectory import Strength


class CorrelateTopics(Regularizer):
    """R = −½ Σ_d w_d (η_d − μ)ᵀ Σ⁻¹ (η_d − μ), with μ and Σ estimated again before each pass.

    η_td is ln(θ_td + offset/n_d) less its mean over the topics. The offset keeps it finite at θ = 0, and
    without the mean a document's length would make all topics rise and fall together.
    w_d is n_d/(n_d + half_length).
    """

    tau: Strength = 0.3
    relative: bool = False
    topics: Topics = "subject"
    start: NonNegativeInt = 10

    offset: Annotated[float, Field(ge=1e-3, le=1e6)] = 0.3
    """Tokens added to each topic of a document before the logarithm."""
    half_length: Annotated[float, Field(ge=0, le=1e9)] = SHORT_LENGTH
    """The length of a document that it acts on by half. In full, it would outweigh the words of a title."""
    ridge: Annotated[float, Field(ge=1e-3, le=1e6)] = 0.1
    """Added to Σ's diagonal. Σ itself is singular, and would shrink with every pass that follows it."""
    sparsity: Annotated[float, Field(ge=0, le=1)] = 0.0
    """Weaker correlations become zero; a stronger one, r, becomes r − sparsity²/r."""

    def learn(self, view: FitView) -> None:
        state = view.state
        moments = Moments.of(view.theta, view.n_d, view.topics * (state.n_t > 0), self.offset)
        if view.updating:
            if not view.memo.get("share"):
                n_tokens = weighted_counts(view.corpus, state.weighting.modalities).sum()
                view.memo.update(earlier=Moments.kept(state), share=min(1, view.n_d.sum() / n_tokens))
            moments = moments.on_top_of(view.memo["earlier"], view.memo["share"])
        moments.keep(state)

    def theta(self, view: ThetaView) -> Floats | ThetaTerms:
        if (moments := Moments.kept(view.state)) is None:
            return ThetaTerms()
        if view.memo.get("covariance") is not moments.covariance:
            prior = Prior.of(moments, view.topics * (view.n_t > 0), self.sparsity, self.ridge)
            view.memo.update(covariance=moments.covariance, prior=prior)
        tau = 0.0 if self.relative else self.tau_at(view.state.passes - (not view.training))
        return self.addends(view.memo["prior"], view.theta, view.n_d, view.state.alpha, tau)()[
            :, : len(view.n_t)
        ]

    def addends(
        self, prior: Prior, theta: Floats, n_d: Floats, alpha: float, tau: float
    ) -> Callable[[], Floats]:
        weights = ratio(n_d, n_d + self.half_length).astype(np.float32)
        return prior.addends(theta, n_d, weights, self.offset, alpha, tau)
