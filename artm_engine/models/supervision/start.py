"""A start at which each topic belongs to a label."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine.corpus.answers import counts_of
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import make_blocks
from artm_engine.em.hooks import ratio
from artm_engine.em.initialisation import take_counts
from artm_engine.em.learned import Learned
from artm_engine.em.scratch import Scratch
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.regularizers.supervision import OWNERS

# Each topic starts with this share of every word, so that none is out of its reach.
SHARED = 0.01


def share_out(sizes: NDArray[np.float64], n_topics: int) -> NDArray[np.intp]:
    """Each topic's label, in the labels' order: one for each, the largest first, and the rest by size."""
    further = np.arange(max(1, n_topics - len(sizes) + 1))
    claims = sizes[:, None] / (1 + further) + (sizes.sum() + 1) * (further == 0)
    return np.sort(np.argsort(-claims.ravel(), kind="stable")[:n_topics] // len(further))


def label_start(state: State, corpus: Corpus, modality: str, seed: int, workers: Workers) -> None:
    """A document's counts go to one topic of each of its labels, drawn at random among the label's."""
    labels, rng = counts_of(corpus, modality).tocoo(), np.random.default_rng(seed)
    n_labels, own = labels.shape[1], corpus.vocabulary.modalities[modality]
    owner = share_out(corpus.word_counts[own], state.n_topics)
    owners = np.zeros((n_labels, state.width), np.float32)
    owners[owner, np.arange(state.n_topics)] = 1
    first, number = owner.searchsorted(np.arange(n_labels)), np.bincount(owner, minlength=n_labels)
    rows, columns = (each[number[labels.col] > 0] for each in (labels.row, labels.col))
    cells = rows, first[columns] + rng.integers(number[columns])
    shares = (1 / np.bincount(rows)[rows]).astype(np.float32)
    theta = csr_array((shares, cells), shape=(len(corpus), state.width))

    counts, n_w = np.zeros((len(state.n_wt), state.width), np.float32), np.zeros(len(state.n_wt), np.float32)
    for block in make_blocks(corpus, state.weighting, Scratch()):
        indptr, words, n_dw = block.by_document
        matrix = csr_array((n_dw, words, indptr), shape=(len(block), len(counts)))
        counts += (theta[block.rows].T @ matrix).toarray().T
        n_w += matrix.sum(axis=0)
    # The labelled documents stand for all, however few they are.
    counts *= float(ratio(n_w.sum(), counts.sum(dtype=np.float64)))
    spread = np.full(state.width, SHARED / state.width, np.float32)
    spread[state.n_topics :] /= SHARED
    counts += np.outer(n_w, spread)
    counts[own] = np.where(number[:, None] > 0, counts[own] * owners, counts[own])
    state.n_wt[:, : state.width] = counts
    state.learned[OWNERS] = Learned(owners, ".t")
    take_counts(state, corpus, workers)
