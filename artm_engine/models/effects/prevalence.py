"""An estimate of each document's θ that is right on average, however short the document is.

Inferred θ is pulled towards the middle, by its prior and by having to be positive, and a regression on it
understates effects. But a document's word frequencies f have the mean Φθ, so for any R, topics × words,

    (RΦ)⁻¹ R f

has the mean θ. It may be negative. Its noise is the uncertainty of θ, which so ends up in a regression's
residuals, and from there in the intervals. R is the model's topics over p(w), which makes that noise small.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import Regularization, ratio
from artm_engine.em.loop import Loop
from artm_engine.em.shard import Plan
from artm_engine.em.simd import Floats, pad
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted

# Of the passes that recount Φ: their number, the sum of α over the topics, and β.
PASSES, CONCENTRATION, BETA = 8, 4.0, 0.01
# The model's own topics count as this many tokens each, for those that the documents hardly have.
OWN_TOKENS = 30
# How far the scale of the estimate varies with how mixed documents really are, as a standard deviation.
SCALE_ERROR = 0.08


def prevalences(fitted: Fitted, corpus: Corpus, workers: Workers) -> tuple[Floats, NDArray[np.bool_]]:
    """Documents × topics, and whether each document has a known word.

    A document with none in the main modality, as one in another language, is read by the next that it has.
    """
    state, encoder = fitted.delivered, fitted.encoder
    n_words, width = len(encoder.vocabulary), state.width
    theta, known = np.zeros((len(corpus), width), np.float32), np.zeros(len(corpus), np.bool_)
    of_columns = {*(each.column for each in encoder.columns), *encoder.read_settings.modalities}
    blocks = [
        csr_array((b.counts, b.words, b.indptr), shape=(b.n_documents, n_words)) for b in corpus.batches
    ]
    for name, span in encoder.vocabulary.modalities.items():
        if known.all() or name in of_columns or not state.weighting.modalities[name]:
            continue
        phi, used = state.phi[span, :width], np.zeros(n_words, np.float32)
        used[span] = phi.any(axis=1)
        lengths = np.concatenate([np.zeros(0, np.float32), *(block @ used for block in blocks)])
        if not (rows := ~known & (lengths > 0)).any():
            continue
        counts = _recounted(fitted, corpus, name, workers)[span, :width] * used[span, None]
        reader = np.zeros((n_words, width), np.float32)
        reader[span] = unmixing(ratio(phi, (phi @ state.shares)[:, None]), ratio(counts, counts.sum(axis=0)))
        theta[rows] = np.concatenate([block @ reader for block in blocks])[rows] / lengths[rows, None]
        known |= rows
    return theta, known


def unmixing(lifts: NDArray[np.float64], phi: NDArray[np.float64]) -> NDArray[np.float64]:
    """What one token says of θ. All three are words × topics, and `lifts` is Rᵀ."""
    return np.asarray(lifts @ np.linalg.pinv(phi.T @ lifts, rcond=1e-9))


def _recounted(fitted: Fitted, corpus: Corpus, modality: str, workers: Workers) -> Floats:
    """n_wt after a few unregularized passes from the model's topics.

    The model's own Φ is not quite what texts are mixed from: regularizers sharpen it, and pairs of words blur
    it so much that effects would be overstated by half.
    """
    own, names = fitted.delivered, fitted.encoder.vocabulary.modalities
    weighting = replace(own.weighting, modalities={name: float(name == modality) for name in names})
    state = replace(
        own,
        weighting=replace(weighting, document_length=None),
        n_wt=own.phi,
        alpha=CONCENTRATION / own.width,
        beta={modality: BETA},
        losses=[],
        learned={},
    ).copy()
    plain, plan = (
        Regularization([], own.n_topics, own.n_background),
        Plan(collapsed=True, momentum=0.9, informed_start=True),
    )
    loop = Loop(state, plain, corpus, plan, workers, pad(OWN_TOKENS * own.phi[:, : own.width]))
    for _ in range(PASSES):
        loop.advance()
    return state.n_wt
