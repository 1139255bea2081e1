"""Θ for documents under a fixed Φ."""

from collections.abc import Iterable, Iterator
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
    return gathered(infer_blocks(state, regularization, corpus, n_passes, workers), len(corpus), state.width)


def infer_blocks(
    state: State, regularization: Regularization, corpus: Corpus, n_passes: int, workers: Workers
) -> Iterator[tuple[NDArray[np.int64], Inference]]:
    """Each block's places in the corpus, and its Θ."""
    e_step = EStep(state, regularization, corpus, workers, training=False).chosen()
    for block in make_blocks(corpus, state.weighting, Scratch()):
        theta, outcome = infer_block(e_step, block, n_passes)
        empty = block.lengths == 0
        yield block.rows, Inference(theta[:, : state.width], empty, outcome.wiped & ~empty)


def gathered(pieces: Iterable[tuple[NDArray[np.int64] | slice, Inference]], n: int, width: int) -> Inference:
    theta = Scratch().zeros((n, width), np.float32)
    result = Inference(theta, np.empty(n, np.bool_), np.empty(n, np.bool_))
    for rows, piece in pieces:
        result.theta[rows], result.empty[rows], result.wiped[rows] = piece.theta, piece.empty, piece.wiped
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
