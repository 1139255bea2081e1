"""A trial's scores on held-out documents."""

import numpy as np
from numpy.typing import NDArray

from artm_engine import Corpus
from artm_engine.em.workers import Workers
from artm_engine.models.extensions import conclude, extension_scores
from artm_engine.models.fitted import Fitted
from artm_engine.models.fitting.scoring import check_scores, measure_fit
from artm_engine.scores import Score
from artm_engine.scores.catalogue import standard
from artm_engine.scores.health import MOST_SHARED_WORDS
from artm_engine.scores.perplexity import HeldOut
from artm_engine.scores.summary import main_phi
from artm_engine.scores.topics import top_words
from artm_engine.scores.view import TOP_WORDS
from artm_flows.sweeps.criteria import WEAK_TOPICS
from artm_flows.sweeps.trial import Scores

# Of an even share of all the tokens.
TINY = 0.1
WORST = "worst/"


class Judge:
    """Counts co-occurrence and perplexity in `documents` alone."""

    def __init__(self, documents: Corpus, training: Corpus, scores: list[Score]) -> None:
        check_scores(scores, documents)
        self._documents, self._scores = documents, scores
        self._training = training
        self._held_out = HeldOut(documents, training.word_counts > 0)
        self._means = [
            score
            for score in (*standard(), *scores)
            if score.direction == "maximize" and score.hooks() == ["each_topic"]
        ]

    def plain(self, fitted: Fitted, workers: Workers) -> Scores:
        return self._scored(fitted, workers)[0]

    def guarded(self, fitted: Fitted, workers: Workers, default: Scores | None) -> Scores:
        """In a mean over topics, a weak one counts as no better than the default fit's worst.

        For the default fit itself, give no `default`; its scores then include those worst values.
        """
        scores, each_topic, weak = self._scored(fitted, workers)
        for label in (score.label for score in self._means):
            values = each_topic[label][: len(weak)]
            worst = (default or scores).setdefault(WORST + label, float(np.nanmin(values)))
            scores[label] = float(np.where(weak, np.fmin(values, worst), values).mean())
        return scores

    def _scored(
        self, fitted: Fitted, workers: Workers
    ) -> tuple[Scores, dict[str, NDArray[np.float64]], NDArray[np.bool_]]:
        # First, since it may change the delivered Φ.
        conclude(fitted, self._training, workers)
        measured, weak = measure_fit(fitted, self._documents, workers, self._scores), weak_topics(fitted)
        scores = measured.overall | fitted.held_out_scores(self._held_out, workers)
        scores |= extension_scores(fitted, self._documents, workers)
        scores |= {name: value for name, value in fitted.progress.history[-1].items() if name != "pass"}
        scores.setdefault("background_ratio", 0.0)
        return scores | {WEAK_TOPICS: int(weak.sum())}, measured.each_topic, weak


def weak_topics(fitted: Fitted) -> NDArray[np.bool_]:
    """The subject topics that are dead or tiny, or have most of their top words in a larger one."""
    state = fitted.delivered
    shares = state.shares[: state.n_topics]
    top = top_words(main_phi(state, fitted.encoder.vocabulary), state.n_topics, TOP_WORDS)
    listed = np.zeros((len(top), top.size + 1), np.float32)
    np.put_along_axis(listed, np.unique(top, return_inverse=True)[1].reshape(top.shape), top >= 0, axis=1)
    order = np.argsort(-shares, kind="stable")
    shared = np.tril(listed[order] @ listed[order].T, -1).max(axis=1)[np.argsort(order)]
    repeated = shared > MOST_SHARED_WORDS * listed.sum(axis=1)
    return np.asarray(repeated | (shares < TINY / state.n_topics) | (top[:, 0] < 0))


def public(scores: Scores) -> Scores:
    return {name: value for name, value in scores.items() if not name.startswith(WORST)}
