"""A word that enters the vocabulary late is credited with its earlier uses."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.updates.growth import Growth
from artm_engine.em.blocks import word_weights
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted


def credit_earlier_uses(fitted: Fitted, corpus: Corpus, growth: Growth) -> NDArray[np.float64]:
    """Put them in n_wt, by the topics that are remembered and by p(t). Gives their number for every word."""
    state, rows = fitted.state, growth.new_rows
    uses = np.zeros(len(state.n_w))
    uses[rows] = growth.arrears * corpus.word_counts[rows]
    topics = np.tile(state.shares, (len(rows), 1))
    for codes in growth.earlier_topics.T:
        topics += codes[:, None] == np.array(fitted.roster.ids) + 1
    weights = word_weights(corpus, state.weighting.modalities)
    weighted = uses if weights is None else uses * weights
    state.n_wt[rows, : state.width] = topics * (weighted[rows] / topics.sum(axis=1))[:, None]
    return uses


def note_sightings(fitted: Fitted, corpus: Corpus, growth: Growth, workers: Workers) -> None:
    """Remember the topics of the documents that hold words which are still too rare."""
    documents, words = growth.sightings
    if len(words):
        inference = fitted.infer(corpus, workers)
        largest = np.where(inference.empty, -1, np.array(fitted.roster.ids)[inference.theta.argmax(axis=1)])
        fitted.memory = fitted.memory.with_sightings(words, largest[documents])
