"""Inference for texts that are too short for EM."""

from typing import Literal

import numpy as np

from artm_engine.em.blocks import Block
from artm_engine.em.e_kernels import SMALLEST, Cuts
from artm_engine.em.e_step import EStep, Outcome
from artm_engine.em.priors import SHORT_LENGTH
from artm_engine.em.simd import Floats
from artm_engine.regularizers.base import Regularizer

LARGEST_POWER = 3


class SharpTheta(Regularizer):
    """A rule for inference alone: θ_td ∝ (α + Σ_w n_dw p(t|w))^γ, with γ = √n_d from 1 to 3.

    Under EM a text's few vague words agree on some topic, and outvote the one word that tells its subject.
    Here each word votes alone. The mean vote is as blurred as a single word's, which the power makes up for.
    A longer text has words enough for EM, whose θ takes over between 30 and 60 words.
    """

    topics: Literal["all"] = "all"

    def e_step(self, plain: EStep) -> EStep:
        return plain if plain.training else _Voting(**vars(plain))


def sizes(block: Block) -> Floats:
    """Each document's words. Weights, such as tf-idf or equal documents, make a long one's sum small."""
    return np.maximum(block.lengths, np.diff(block.by_document.indptr), dtype=np.float32)


class _Voting(EStep):
    def fit_theta(self, block: Block, cuts: Cuts, theta: Floats, n_passes: int, restart: bool) -> Outcome:
        own = theta[:, : self.state.width]
        by_em = (sizes(block) / SHORT_LENGTH - 1).clip(0, 1)
        if len(long := np.flatnonzero(by_em)):
            fitted = super().fit_theta(block, cuts, theta, n_passes, restart=True)
            mixed = own[long] * by_em[long, None]
        own[:] = self.state.shares
        outcome = super().fit_theta(block, cuts, theta, 1, restart=False)
        own **= np.sqrt(block.lengths).clip(1, LARGEST_POWER)[:, None]
        own /= own.sum(axis=1, keepdims=True)
        if len(long):
            own[long] = mixed + own[long] * (1 - by_em[long, None])
            outcome.wiped[long] = fitted.wiped[long]
        own *= own > SMALLEST
        outcome.n_used[:] = np.count_nonzero(own[:, : self.state.n_topics], axis=1)
        return outcome
