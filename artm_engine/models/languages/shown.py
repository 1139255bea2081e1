"""Topics that a multilingual model's main language hardly has, which are shown and judged in their own."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.simd import Floats
from artm_engine.models.fitted import Fitted
from artm_engine.scores.base import Score
from artm_engine.scores.builtin import Coherence
from artm_engine.scores.summary import Measured, main_phi, measure
from artm_engine.scores.view import TopicView

LEAST_PRESENCE = 0.25
"""A topic's share of the main language, over its share of the language that has the most of it."""


def foreign_topics(fitted: Fitted) -> dict[str, NDArray[np.intp]]:
    """Their columns, by their language's modality. Their words in the main language are mere smoothing."""
    state, encoder = fitted.state, fitted.encoder
    if len(names := list(encoder.languages)) < 2:
        return {}
    spans = encoder.vocabulary.modalities
    n_t = np.array([state.n_wt[spans[name], : state.width].sum(axis=0, dtype=float) for name in names])
    shares = n_t / np.maximum(n_t.sum(axis=1, keepdims=True), 1)
    # A language with a handful of documents has a large share of whichever topics they are in.
    shares[n_t < n_t[0]] = 0
    own = np.where(shares[0] < LEAST_PRESENCE * shares.max(axis=0), shares.argmax(axis=0), 0)
    return {names[i]: np.flatnonzero(own == i) for i in np.unique(own[own > 0]).tolist()}


def shown_phi(fitted: Fitted) -> Floats:
    """Φ with each topic in one language, the main one if it can be. Its rows are the vocabulary's first."""
    state, vocabulary = fitted.delivered, fitted.encoder.vocabulary
    main, spans = main_phi(state, vocabulary), vocabulary.modalities
    if not (foreign := foreign_topics(fitted)):
        return main
    phi = np.zeros_like(state.phi[: max(spans[name].stop for name in foreign)])
    phi[: len(main)] = main
    for name, topics in foreign.items():
        phi[: len(main), topics] = 0
        phi[spans[name], topics] = state.phi[spans[name], topics]
    return phi


def with_own_coherence(
    measured: Measured, fitted: Fitted, corpus: Corpus, scores: Iterable[Score]
) -> Measured:
    """Only the main language keeps its words' order, so the others are counted in their whole documents."""
    if not (foreign := foreign_topics(fitted)):
        return measured
    state, vocabulary, counts = fitted.delivered, corpus.vocabulary, corpus.matrix()
    coherences = [each for each in scores if isinstance(each, Coherence) and not each.reference]
    for name, topics in foreign.items():
        words = vocabulary.modalities[name]
        phi = np.zeros_like(state.phi[: words.stop])
        phi[words] = state.phi[words]
        documents = corpus.bags(np.flatnonzero(counts[:, words].sum(axis=1)))
        view = TopicView(phi, state.shares, state.n_topics, documents, vocabulary.labels)
        for label, values in measure(view, coherences).each_topic.items():
            measured.each_topic[label][topics] = values[topics]
            measured.overall[label] = float(measured.each_topic[label][view.counted].mean())
    return measured
