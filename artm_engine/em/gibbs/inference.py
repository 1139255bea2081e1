"""Θ for documents under a fixed Φ, by Gibbs sampling."""

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.gibbs.kernels import Topics, sample_documents, topics_by_rank
from artm_engine.em.gibbs.tokens import Tokens, make_tokens
from artm_engine.em.inference import Inference
from artm_engine.em.row_sums import Rows
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State
from artm_engine.jit import read_only


def sample_theta(state: State, corpus: Corpus, n_sweeps: int, seed: int) -> Inference:
    """The posterior mean of θ_d, which is norm(E n_td + α)."""
    n, first = len(corpus), 0
    result = Inference(np.empty((n, state.width), np.float32), np.empty(n, np.bool_), np.zeros(n, np.bool_))
    for rows, lengths in make_tokens(corpus, state.weighting.modalities, Scratch()):
        _, n_td = sample_block(state, Tokens(_sorted(rows), lengths), n_sweeps, seed)
        theta = n_td[:, : state.width]
        theta += np.float32(state.alpha) * (state.n_t > 0)
        theta[lengths == 0] = state.shares
        theta /= theta.sum(axis=1, keepdims=True)
        result.theta[first : first + len(theta)] = theta
        result.empty[first : first + len(theta)] = lengths == 0
        first += len(theta)
    return result


def sample_block(state: State, tokens: Tokens, n_sweeps: int, seed: int) -> tuple[Topics, Floats]:
    """The tokens' topics after the last sweep, and the documents' padded E n_td."""
    topics, n_td = np.empty(tokens.lengths.sum(), np.uint16), zeros(len(tokens.lengths), state.width)
    alpha, by_rank, buffer = np.float32(state.alpha), topics_by_rank(state.width), zeros(3, state.width)
    sample_documents(tokens.rows, state.phi, alpha, n_sweeps, by_rank, np.uint64(seed), buffer, topics, n_td)
    return topics, n_td


def _sorted(rows: Rows) -> Rows:
    """Each document's words by number, so that its θ does not depend on the order that they came in.

    They seed its chain, so those of no weight, such as its label, are left out.
    """
    kept = np.flatnonzero(rows.counts)
    documents = np.repeat(np.arange(len(rows.indptr) - 1), np.diff(rows.indptr))
    order = kept[np.argsort((documents << 32 | rows.index)[kept], kind="stable")]
    indptr = kept.searchsorted(rows.indptr).astype(rows.indptr.dtype)
    return Rows(*read_only(indptr, rows.index[order], rows.counts[order]))
