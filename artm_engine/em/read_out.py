"""The Φ that users get, from the one that training works with."""

import numpy as np

from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.e_kernels import SMALLEST
from artm_engine.em.hooks import ratio
from artm_engine.em.pieces import pieces
from artm_engine.em.simd import Floats, pad
from artm_engine.em.state import State

# The collapsed E-step does best with a large β, but its counts are smooth and predict best with little.
BETA_KEPT = 0.1


def read_out(state: State, vocabulary: Vocabulary, collapsed: bool, distinctness: float) -> Floats:
    """Take most of a collapsed fit's β back out, and set the subject topics' words apart."""
    if not (collapsed or distinctness):
        return state.phi
    result = pad(state.phi[:, : state.width])
    for (name, words), masses in zip(vocabulary.modalities.items(), state.masses, strict=True):
        phi = result[words, : state.width]
        if collapsed:
            phi -= ratio((1 - BETA_KEPT) * state.beta.get(name, 0.0), masses).astype(np.float32)
            _normalise(np.maximum(phi, 0, out=phi))
        if distinctness and name == vocabulary.main:
            _distinguish(phi[:, : state.n_topics], distinctness)
    return result


def _distinguish(phi: Floats, tau: float) -> None:
    """One implicit step of decorrelation, φ_wt / (1 + τ_t Σ_{s≠t} φ_ws), which zeroes nothing.

    τ_t = τ / Σ_w Σ_s φ_wt φ_ws, with s = t included, so a topic that is distinct already changes little.
    Training never sees this, so no topic is driven to collect the common words.
    """
    sums, overlaps = phi.sum(axis=1, keepdims=True), np.zeros(phi.shape[1])
    for rows in pieces(phi):
        overlaps += (phi[rows] * sums[rows]).sum(axis=0, dtype=np.float64)
    taus = ratio(tau, overlaps).astype(np.float32)
    for rows in pieces(phi):
        phi[rows] /= (sums[rows] - phi[rows]) * taus + 1
    _normalise(phi)


def _normalise(phi: Floats) -> None:
    factors = ratio(1, phi.sum(axis=0, dtype=np.float64)).astype(np.float32)
    for rows in pieces(phi):
        part = phi[rows]
        part *= factors
        part *= part > SMALLEST
