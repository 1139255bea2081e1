"""Which scores a fit gets, when, and how they are kept."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.scores.catalogue import build_scores
from artm_engine.scores.summary import Measured, document_scores, measure_state

# A fit keeps topic 3's NPMI beside the model's, as "@npmi/3". No score's label starts like this.
OF_TOPIC = "@"


def measure_fit(fitted: Fitted, corpus: Corpus, workers: Workers, extra: Iterable[Any] | None) -> Measured:
    return measure_state(
        fitted.delivered, corpus, build_scores(extra), lambda: fitted.infer(corpus, workers).theta
    )


def pass_scores(fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
    """The scores of the passes that get a full set. Extra ones may be slow, so they need `score_every`."""
    settings = fitted.settings
    return measure_fit(fitted, corpus, workers, settings.scores if settings.score_every else None).overall


def final_scores(fitted: Fitted, corpus: Corpus, workers: Workers, thorough: bool) -> Scores:
    """If `thorough`, Θ's scores are those of the θ that users get, not of the last pass."""
    measured = measure_fit(fitted, corpus, workers, fitted.settings.scores)
    scores = {name: value for name, value in fitted.progress.history[-1].items() if name != "pass"}
    scores |= measured.overall
    if thorough:
        scores |= document_scores(fitted.infer(corpus, workers), fitted.state.n_topics)
    for name, values in measured.each_topic.items():
        scores |= {f"{OF_TOPIC}{name}/{t}": value for t, value in enumerate(values.tolist())}
    return scores


def kept_scores(fitted: Fitted) -> Measured:
    """The scores that the fit ended with."""
    kept = Measured({}, {})
    for key, value in fitted.progress.scores.items():
        if key.startswith(OF_TOPIC):
            name, _, t = key.removeprefix(OF_TOPIC).rpartition("/")
            if name not in kept.each_topic:
                kept.each_topic[name] = np.empty(fitted.state.width)
            kept.each_topic[name][int(t)] = value
        else:
            kept.overall[key] = value
    return kept
