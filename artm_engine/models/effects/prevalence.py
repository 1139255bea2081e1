"""An estimate of each document's θ that is right on average, however short the document is.

Inferred θ is pulled towards the middle, by its prior and by having to be positive, and a regression on it
understates every effect. But a document's word frequencies f have the mean Φθ, so with D = diag p(w),

    (ΦᵀD⁻¹Φ)⁻¹ ΦᵀD⁻¹ f

has the mean θ exactly. It sums to 1 and may be negative. Its noise is the uncertainty of θ, which so ends up
in a regression's residuals, and from there in the intervals.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import ratio
from artm_engine.em.read_out import read_out
from artm_engine.models.edits.bans import zero_banned
from artm_engine.models.fitted import Fitted


def prevalences(fitted: Fitted, corpus: Corpus) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Documents × topics, and whether each document has a known word.

    A document with none in the main modality, as one in another language, is read by the next that it has.
    """
    state, words = fitted.state, fitted.encoder.vocabulary
    # Playing down shared words makes topics easier to read, but no longer what the texts are mixed from.
    phi = read_out(state, words, fitted.settings.algorithm == "collapsed", 0)
    phi = zero_banned(phi, state.width, words, fitted.roster.banned)[:, : state.width]
    theta, known = np.zeros((len(corpus), state.width), np.float32), np.zeros(len(corpus), np.bool_)
    weights, of_columns = state.weighting.for_inference.modalities, {c.column for c in fitted.encoder.columns}
    for name, span in words.modalities.items():
        is_text = name not in of_columns and name not in fitted.encoder.read_settings.modalities
        if known.all() or not (weights[name] and is_text):
            continue
        reader = np.zeros((len(words), state.width + 1), np.float32)
        reader[span, :-1], reader[span, -1] = unmixing(phi[span], state.shares), phi[span].any(axis=1)
        sums = np.concatenate(
            [
                csr_array((b.counts, b.words, b.indptr), shape=(b.n_documents, len(words))) @ reader
                for b in corpus.batches
            ]
        )
        rows = ~known & (sums[:, -1] > 0)
        theta[rows], known = sums[rows, :-1] / sums[rows, -1:], known | rows
    return theta, known


def unmixing(phi: NDArray[np.float32], shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Words × topics: what one token says of θ."""
    weighted = ratio(phi, (phi @ shares)[:, None])
    return np.asarray(weighted @ np.linalg.pinv(weighted.T @ phi, rcond=1e-9, hermitian=True))
