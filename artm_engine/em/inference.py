"""Θ for documents under a fixed Φ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Block, cut, make_blocks
from artm_engine.em.e_step import EStep, Outcome
from artm_engine.em.hooks import Regularization
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State
from artm_engine.em.workers import Workers

# Document passes that fit a first Θ to a Φ that has learned something.
SETTLING_PASSES = 8


@dataclass(frozen=True)
class Inference:
    """One row for each document, in input order."""

    theta: Floats
    """Documents × topics; every row sums to 1."""
    empty: NDArray[np.bool_]
    """The document has no known word. Its θ is the topics' shares of the collection."""
    wiped: NDArray[np.bool_]
    """Regularization left it no topic. Its θ is its largest topic, or as if empty if its words have none."""


def infer(
    state: State, regularization: Regularization, corpus: Corpus, n_passes: int, workers: Workers
) -> Inference:
    n = len(corpus)
    result = Inference(np.empty((n, state.width), np.float32), np.empty(n, np.bool_), np.empty(n, np.bool_))
    e_step = EStep(state, regularization, corpus, workers, training=False).chosen()
    for block in make_blocks(corpus, state.weighting, Scratch()):
        theta, outcome = infer_block(e_step, block, n_passes)
        result.theta[block.rows] = theta[:, : state.width]
        result.empty[block.rows] = block.lengths == 0
        result.wiped[block.rows] = outcome.wiped & (block.lengths > 0)
    return result


def infer_block(e_step: EStep, block: Block, n_passes: int) -> tuple[Floats, Outcome]:
    """A block's padded Θ, from a uniform start."""
    theta = zeros(len(block), e_step.state.width)
    return theta, e_step.fit_theta(
        block, cut(block.by_document, theta.shape[1]), theta, n_passes, restart=True
    )


def uniform_theta(n_documents: int, width: int) -> Floats:
    theta = zeros(n_documents, width)
    theta[:, :width] = 1 / width
    return theta
