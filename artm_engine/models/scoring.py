"""Which scores a fit gets, when, and how they are kept."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.scores.catalogue import build_scores
from artm_engine.scores.summary import Measured, document_scores, measure_state


def measure_fit(fitted: Fitted, corpus: Corpus, workers: Workers, extra: Iterable[Any] | None) -> Measured:
    return measure_state(
        fitted.delivered, corpus, build_scores(extra), lambda: fitted.infer(corpus, workers).theta
    )


def pass_scores(fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
    """The scores of the passes that get a full set. Extra ones may be slow, so they need `score_every`."""
    settings = fitted.settings
    return measure_fit(fitted, corpus, workers, settings.scores if settings.score_every else None).overall


def keep_final_scores(fitted: Fitted, corpus: Corpus, workers: Workers, thorough: bool) -> None:
    """If `thorough`, Θ's scores are those of the θ that users get, not of the last pass."""
    measured = measure_fit(fitted, corpus, workers, fitted.settings.scores)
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
