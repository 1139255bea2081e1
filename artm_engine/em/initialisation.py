"""Where a fit starts."""

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Weighting, weighted_counts
from artm_engine.em.hooks import Regularization
from artm_engine.em.m_step import MStep
from artm_engine.em.pieces import pieces
from artm_engine.em.simd import zeros
from artm_engine.em.state import State
from artm_engine.em.workers import Workers


def blank_state(corpus: Corpus, n_topics: int, n_background: int, weighting: Weighting) -> State:
    n_words, width = len(corpus.vocabulary), n_topics + n_background
    phi, n_wt = zeros(n_words, width), zeros(n_words, width)
    masses = np.zeros((len(corpus.vocabulary.modalities), width))
    return State(n_topics, n_background, weighting, phi, n_wt, np.zeros(width), corpus.word_counts, masses)


def random_start(state: State, corpus: Corpus, seed: int, workers: Workers) -> None:
    """Topics of equal size, with uniformly random weights for the words."""
    tokens = weighted_counts(corpus, state.weighting.modalities)
    rng = np.random.default_rng(seed)
    for words in corpus.vocabulary.modalities.values():
        counts = state.n_wt[words, : state.width]
        mean = tokens[words].sum() / max(1, counts.size)
        for rows in pieces(counts):
            part = counts[rows]
            part[:] = (1 - rng.random(part.shape, np.float32)) * np.float32(2 * mean)
    take_counts(state, corpus, workers)


def take_counts(state: State, corpus: Corpus, workers: Workers) -> None:
    """Make Φ from the starting n_wt."""
    MStep(state, Regularization([], state.n_topics, state.n_background), corpus, workers)()
    state.updates = 0


def admit_words(state: State, corpus: Corpus) -> None:
    """Ready a trained state for other documents.

    A word that has no topic could never gain one, so each new to the training gets its frequency in all.
    """
    n_w = corpus.word_counts
    for name, words in corpus.vocabulary.modalities.items():
        new = np.flatnonzero((state.n_w[words] == 0) & (n_w[words] > 0))
        if len(new) and state.weighting.modalities.get(name, 1):
            phi = state.phi[words, : state.width]
            frequencies = n_w[words][new] / n_w[words].sum()
            phi[new] = np.outer(frequencies, state.n_t > 0)
            phi /= np.maximum(phi.sum(axis=0, dtype=np.float64), 1e-30).astype(np.float32)
    state.n_w, state.thetas, state.losses = n_w, [], []
