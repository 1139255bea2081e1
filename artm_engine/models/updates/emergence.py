"""Finding, in new documents, subjects that no topic has.

A word bursts when it is far more frequent than it was. Documents made largely of bursting words are
grouped by those words, and a group that is large, and has several words of its own, seeds a topic.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import word_weights
from artm_engine.em.state import State

Vector = NDArray[np.float64]

BURST_RATIO = 3
# A log-likelihood ratio that chance reaches for about one word in a thousand.
BURST_EVIDENCE = 5
NOVEL_SHARE = 0.15
"""Of a document's tokens, in bursting words."""
LEAST_COSINE = 0.2
LEAST_DOCUMENTS, LEAST_SHARE = 10, 0.025
OWN_WORDS, OWN_WORD_SHARE = 5, 0.1
"""A subject has this many bursting words, each in this share of its documents; one story has fewer."""
COVERED = 1 / 3
"""A topic has the subject already if it gives those words this part of what the group gives them."""
OTHER_WORDS_WEIGHT = 0.3
ROUNDS, MOST_GROUPS = 4, 30


def emerging_counts(state: State, corpus: Corpus, earlier_counts: Vector) -> Iterator[Vector]:
    """A first n_wt for each new subject, largest burst first. `earlier_counts` is n_w before these."""
    main = corpus.vocabulary.modalities[corpus.vocabulary.main]
    frequency = sum(np.bincount(batch.words, minlength=len(earlier_counts)) for batch in corpus.batches)
    bursting, evidence = _bursts(corpus.word_counts[main], np.asarray(frequency)[main], earlier_counts[main])
    if len(bursting) < OWN_WORDS:
        return
    whole = corpus.matrix()
    counts = whole if main.stop == whole.shape[1] else whole[:, main]
    lengths, in_bursts = counts.sum(axis=1), counts[:, bursting]
    rows = np.flatnonzero((in_bursts.sum(axis=1) >= NOVEL_SHARE * lengths) & (np.diff(in_bursts.indptr) > 1))
    holds = in_bursts[rows].sign()
    least = max(LEAST_DOCUMENTS, LEAST_SHARE * np.count_nonzero(lengths))
    for group in _groups(holds, evidence, least):
        own = bursting[holds.T @ group >= max(2, OWN_WORD_SHARE * group.sum())]
        n_w = np.asarray(whole[rows[group > 0]].sum(axis=0), np.float64)
        held = state.phi[own, : state.n_topics].sum(axis=0).max()
        if len(own) >= OWN_WORDS and held < COVERED * n_w[own].sum() / n_w[main].sum():
            seed = n_w * OTHER_WORDS_WEIGHT
            seed[bursting] = n_w[bursting]
            weights = word_weights(corpus, state.weighting.modalities)
            yield seed if weights is None else seed * weights


def _bursts(n_w: Vector, frequency: NDArray[np.intp], earlier: Vector) -> tuple[NDArray[np.intp], Vector]:
    """The evidence goes by documents, since one document repeats its words."""
    expected = (earlier + 0.5) * n_w.sum() / earlier.sum()
    risen = np.flatnonzero(n_w >= BURST_RATIO * expected)
    ratio = n_w[risen] / expected[risen]
    evidence = frequency[risen] * (np.log(ratio) - 1 + 1 / ratio)
    sure = (evidence >= BURST_EVIDENCE) & (frequency[risen] > 2)
    return risen[sure], evidence[sure]


def _groups(holds: Any, evidence: Vector, least: float) -> Iterator[Vector]:
    """Masks of documents, each grown from the holders of one word by their cosine with the group's mean."""
    free, untried = np.ones(holds.shape[0]), np.ones(len(evidence))
    by_word, norms = holds.T.tocsr(), np.sqrt(np.diff(holds.indptr))
    for _ in range(MOST_GROUPS):
        promise = untried * evidence * (by_word @ free) / np.maximum(1, np.diff(by_word.indptr))
        if free.sum() < least or not promise.any():
            return
        word = promise.argmax()
        untried[word], group = 0, np.zeros(len(free))
        group[by_word.indices[by_word.indptr[word] : by_word.indptr[word + 1]]] = 1
        for _ in range(ROUNDS):
            centre = by_word @ (group * free / norms)
            group = free * (holds @ centre > LEAST_COSINE * norms * np.sqrt((centre**2).sum()))
        free -= group
        if group.sum() >= least:
            yield group
