"""Which scores a fit gets, when, and how they are kept."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.models.languages.shown import with_own_coherence
from artm_engine.models.names.collocations import find_collocations
from artm_engine.scores.builtin import Coherence
from artm_engine.scores.catalogue import build_scores, standard
from artm_engine.scores.summary import Measured, document_scores, main_phi, measure, measure_state
from artm_engine.scores.view import TopicView
from artm_engine.text.metadata import DocumentTable


def measure_fit(fitted: Fitted, corpus: Corpus, workers: Workers, extra: Iterable[Any] | None) -> Measured:
    scores = build_scores(extra)
    measured = measure_state(
        fitted.delivered, corpus, scores, lambda: fitted.infer(corpus, workers).theta, workers
    )
    return with_own_coherence(measured, fitted, corpus, [*standard(), *scores])


def check_scores(extra: Iterable[Any] | None, corpus: Corpus) -> None:
    for score in build_scores(extra):
        score.check(corpus)


def pass_scores(fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
    """The scores of the passes that get a full set. Extra ones may be slow, so they need `score_every`."""
    settings = fitted.settings
    return measure_fit(fitted, corpus, workers, settings.scores if settings.score_every else None).overall


def keep_final_scores(
    fitted: Fitted, corpus: Corpus, workers: Workers, thorough: bool, measured: Measured | None = None
) -> None:
    """If `thorough`, Θ's scores are those of the θ that users get, not of the last pass.

    `measured` saves scoring the topics again. The phrases for their names are found here too.
    """
    measured = measured or measure_fit(fitted, corpus, workers, fitted.settings.scores)
    fitted.roster = replace(fitted.roster, collocations=find_collocations(fitted, corpus), notes=[])
    scores = {name: value for name, value in fitted.progress.history[-1].items() if name != "pass"}
    scores |= measured.overall
    if thorough:
        scores |= document_scores(fitted.infer(corpus, workers), fitted.state.n_topics)
    fitted.progress.scores |= scores
    fitted.progress.topic_scores = {name: values.tolist() for name, values in measured.each_topic.items()}


def kept_scores(fitted: Fitted) -> Measured:
    """The scores that the fit ended with."""
    progress = fitted.progress
    return Measured(progress.scores, {name: np.array(each) for name, each in progress.topic_scores.items()})


def carry_scores(fitted: Fitted, origins: NDArray[np.intp], *, same_model: bool = True) -> None:
    """The kept scores after a change of topics, with no documents at hand.

    Topic t is the earlier column `origins[t]`, or new if that is −1. What Φ alone decides is measured again.
    A new topic's other scores are unknown, and the whole model's are dropped unless it is only reordered.
    """
    progress, state, vocabulary = fitted.progress, fitted.delivered, fitted.encoder.vocabulary
    if not (earlier := progress.topic_scores):
        return
    nothing = Corpus([], fitted.encoder, DocumentTable(0).frame)
    view = TopicView(main_phi(state, vocabulary), state.shares, state.n_topics, nothing, vocabulary.labels)
    fresh = measure(view, [s for s in standard(bool(state.n_background)) if not isinstance(s, Coherence)])
    each = {name: np.append(values, np.nan)[origins] for name, values in earlier.items()} | fresh.each_topic
    reordered = same_model and sorted(origins) == list(range(len(next(iter(earlier.values())))))
    progress.scores = (progress.scores if reordered else {}) | fresh.overall
    progress.topic_scores = {name: values.tolist() for name, values in each.items()}


def fill_scores(fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
    """Measure an edited fit that did not train on. Only the extra scores whose code is loaded can be."""
    extra = [each for each in fitted.settings.scores or () if not isinstance(each, dict)]
    measured = measure_fit(fitted, corpus, workers, extra)
    fitted.progress.scores = measured.overall
    fitted.progress.topic_scores = {name: values.tolist() for name, values in measured.each_topic.items()}
