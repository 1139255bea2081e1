"""Θ for a few documents, where setting up threads, blocks and an E-step would be most of the time."""

from functools import lru_cache
from threading import get_ident
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.matrix import matrix_batch
from artm_engine.em.blocks import weigh
from artm_engine.em.e_kernels import Addend, Cuts, Priors, update_documents
from artm_engine.em.e_step import NO_SHARES, NOTHING
from artm_engine.em.inference import Inference
from artm_engine.em.panels import workspace
from artm_engine.em.row_sums import Half
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State
from artm_engine.em.theta_priors import priors_of
from artm_engine.models.fitted import Fitted

if TYPE_CHECKING:
    from artm_engine.models.correlations.few_documents import Pull

# Past these, threads begin to pay.
MOST_DOCUMENTS, MOST_NONZEROS = 16, 2000
_THETA_HALF = *NO_SHARES, NOTHING, np.zeros(0)


class _Constants(NamedTuple):
    addend: Addend
    priors: Priors
    scratch: Scratch
    pull: "Pull | None"


class _Room(NamedTuple):
    """What the kernel writes to, for one thread."""

    theta: Floats
    n_used: Floats
    counter: Cuts
    cuts: Cuts
    rows: NDArray[np.int64]


_constants: WeakKeyDictionary[State, _Constants | None] = WeakKeyDictionary()


def infer_few(fitted: Fitted, X: Any) -> Inference | None:
    """What `Fitted.infer` gives for a few strings, a small CSR matrix or a ready `Batch`, by the same kernel.

    None if `X` is anything else, or the model needs more than that kernel.
    """
    state = fitted.delivered
    if state not in _constants:
        _constants[state] = _constants_of(fitted)
    if not (constants := _constants[state]) or not (batch := _batch(fitted, X)):
        return None
    (addend, priors, scratch, pull), n, width = constants, batch.n_documents, state.width
    theta, n_used, counter, cuts, rows = _room(get_ident(), n, width)
    block, wiped = weigh(batch, rows, None, None, scratch), np.zeros(n, np.bool_)
    n_passes = fitted.settings.inference_passes
    if pull:
        theta[:], addend = priors.start, addend._replace(a=zeros(n, width))
    renew = pull(theta, block.lengths, addend.a) if pull else None
    steps = 1 if pull else n_passes
    arguments = (
        *(counter, cuts, Half(block.by_document, theta, state.phi, *_THETA_HALF)),
        *(block.lengths, steps, not pull, addend, bool(state.alpha or pull), priors),
        *(n_used, wiped, workspace(width, len(batch.words), steps)),
    )
    for _ in range(0, n_passes, steps):
        if renew:
            renew()
        counter[0] = 0
        update_documents(*arguments)
    return Inference(theta[:, :width].copy(), np.logical_not(block.lengths), wiped)


# Making these takes as long as the passes over a short document.
@lru_cache(32)
def _room(thread: int, n: int, width: int) -> _Room:
    counter, cuts = np.zeros(1, np.int64), np.array([0, n], np.int64)
    return _Room(zeros(n, width), np.empty(n, np.float32), counter, cuts, np.arange(n))


def _constants_of(fitted: Fitted) -> _Constants | None:
    state, regularization, pull = fitted.delivered, fitted.inference_regularization, None
    if not _is_plain(fitted):
        return None
    if hooks := list(regularization.active("theta", state.passes - 1)):
        from artm_engine.models.correlations.few_documents import pull_of

        if len(hooks) > 1 or not (pull := pull_of(hooks[0], state)):
            return None
    nothing = zeros(1, state.width)
    return _Constants(Addend(nothing, nothing, nothing[:0], nothing), priors_of(state), Scratch(), pull)


def _is_plain(fitted: Fitted) -> bool:
    """Whether θ depends only on Φ, α, any `theta` hooks and the counts as they are given."""
    return (
        fitted.settings.algorithm != "gibbs"
        and not fitted.encoder.columns
        and fitted.state.weighting.document_length is None
        and not any(map(fitted.inference_regularization.having, ("assignments", "e_step")))
        and all(weight == 1 for weight in fitted.delivered.weighting.modalities.values())
    )


def _batch(fitted: Fitted, X: Any) -> Batch | None:
    if fitted.roster.banned:
        return None
    if isinstance(X, Batch):
        return X
    if isinstance(X, list) and 0 < len(X) <= MOST_DOCUMENTS and all(isinstance(text, str) for text in X):
        return fitted.encoder.short_texts.counts(X)
    if getattr(X, "format", None) != "csr" or X.shape[1:] != (len(fitted.state.phi),):
        return None
    return matrix_batch(X)[0] if X.shape[0] <= MOST_DOCUMENTS and len(X.data) <= MOST_NONZEROS else None
