"""Inference for texts that are too short for EM."""

from typing import Literal

import numpy as np

from artm_engine.em.blocks import Block
from artm_engine.em.e_kernels import SMALLEST, Cuts
from artm_engine.em.e_step import EStep, Outcome
from artm_engine.em.simd import Floats
from artm_engine.regularizers.base import Regularizer

LARGEST_POWER = 3


class SharpTheta(Regularizer):
    """A rule for inference alone: θ_td ∝ (α + Σ_w n_dw p(t|w))^γ, with γ = √n_d from 1 to 3.

    Under EM a text's few vague words agree on some topic, and outvote the one word that tells its subject.
    Here each word votes alone. The mean vote is as blurred as a single word's, which the power makes up for.
    """

    topics: Literal["all"] = "all"

    def e_step(self, plain: EStep) -> EStep:
        return plain if plain.training else _Voting(**vars(plain))


class _Voting(EStep):
    def fit_theta(self, block: Block, cuts: Cuts, theta: Floats, n_passes: int, restart: bool) -> Outcome:
        own = theta[:, : self.state.width]
        own[:] = self.state.shares
        outcome = super().fit_theta(block, cuts, theta, 1, restart=False)
        own **= np.sqrt(block.lengths).clip(1, LARGEST_POWER)[:, None]
        own /= own.sum(axis=1, keepdims=True)
        own *= own > SMALLEST
        return outcome
