"""Θ for a few documents, where setting up threads, blocks and an E-step would be most of the time."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.matrix import matrix_batch
from artm_engine.em.blocks import weigh
from artm_engine.em.e_kernels import Addend, Priors, update_documents
from artm_engine.em.e_step import NO_SHARES, NOTHING
from artm_engine.em.inference import Inference
from artm_engine.em.panels import make_panel
from artm_engine.em.row_sums import BUFFER_ROWS, Half
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import zeros
from artm_engine.em.state import State
from artm_engine.em.theta_priors import priors_of
from artm_engine.models.fitted import Fitted

# Past these, threads begin to pay.
MOST_DOCUMENTS, MOST_NONZEROS = 16, 2000

_constants: WeakKeyDictionary[State, tuple[Addend, Priors, Scratch] | None] = WeakKeyDictionary()


def infer_few(fitted: Fitted, X: Any) -> Inference | None:
    """What `Fitted.infer` gives for a few strings, a small CSR matrix or a ready `Batch`, by the same kernel.

    None if `X` is anything else, or the model needs more than that kernel.
    """
    state = fitted.delivered
    if state not in _constants:
        nothing = zeros(1, state.width)
        addend = Addend(nothing, nothing, nothing[:0], nothing)
        _constants[state] = (addend, priors_of(state), Scratch()) if _is_plain(fitted) else None
    if not (constants := _constants[state]) or not (batch := _batch(fitted, X)):
        return None
    (addend, priors, scratch), n = constants, batch.n_documents
    block = weigh(batch, np.arange(n), None, None, scratch)
    memory, wiped = zeros(BUFFER_ROWS + n, state.width), np.zeros(n, np.bool_)
    buffer, theta = memory[:BUFFER_ROWS], memory[BUFFER_ROWS:]
    n_passes = fitted.settings.inference_passes
    update_documents(
        np.zeros(1, np.int64),
        np.array([0, n], np.int64),
        Half(block.by_document, theta, state.phi, *NO_SHARES, NOTHING, np.zeros(0)),
        *(block.lengths, n_passes, True, addend, bool(state.alpha), priors),
        *(np.empty(n, np.float32), wiped, (buffer, make_panel(block.by_document, state.width, n_passes))),
    )
    return Inference(theta[:, : state.width].copy(), block.lengths == 0, wiped)


def _is_plain(fitted: Fitted) -> bool:
    """Whether θ depends on Φ, α and the counts as they are given, and on nothing else."""
    return (
        fitted.settings.algorithm != "gibbs"
        and not fitted.encoder.columns
        and fitted.state.weighting.document_length is None
        and not any(map(fitted.inference_regularization.having, ("theta", "assignments", "e_step")))
        and all(weight == 1 for weight in fitted.delivered.weighting.modalities.values())
    )


def _batch(fitted: Fitted, X: Any) -> Batch | None:
    if fitted.roster.banned:
        return None
    if isinstance(X, Batch):
        return X
    if isinstance(X, list) and 0 < len(X) <= MOST_DOCUMENTS and all(isinstance(text, str) for text in X):
        return fitted.encoder.short_texts.batch(X)
    if getattr(X, "format", None) != "csr" or X.shape[1:] != (len(fitted.state.phi),):
        return None
    return matrix_batch(X)[0] if X.shape[0] <= MOST_DOCUMENTS and len(X.data) <= MOST_NONZEROS else None
