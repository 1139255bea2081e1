"""Labels, a target and suggested tags, through a fit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from artm_engine.corpus.answers import modality_named
from artm_engine.corpus.columns.classes import Classes
from artm_engine.em.blocks import mean_length
from artm_engine.em.workers import Workers
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.extensions import Extension
from artm_engine.models.settings import USUAL_TOPICS
from artm_engine.models.supervision.checks import check_answers, check_names
from artm_engine.models.supervision.classes import NAMES, Labels
from artm_engine.models.supervision.notes import SPELLINGS, notes_on, spellings
from artm_engine.models.supervision.predictions import TYPE, learned_by, predicted, type_of, weights_table
from artm_engine.models.supervision.rehearsal import Answered, Rehearsal
from artm_engine.models.supervision.settings import TABLE
from artm_engine.models.supervision.start import label_start
from artm_engine.models.supervision.suggestions import suggestion_scores, suggestions
from artm_engine.models.supervision.tasks import Stored, Target
from artm_engine.regularizers.supervision import LabelTopics, NegativeLabels, Regress, Supervising
from artm_engine.text.cells import find

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.columns.base import ColumnModality
    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.inference import Inference
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted, Scores

MOST_USUAL_TOPICS = 300
# As shares of a document's mean length.
LABEL_WEIGHT, NEGATIVE_TAU = 2, 0.3
# Tilting does the same work better, and starts best from topics that have not been bent to the target.
REGRESSION_TAU, TAU_BEFORE_TILTING = 0.02, 0.004
# The sum of α for a target: with some of every topic in every document, each word can have its say.
TARGET_PRIOR, TARGET_PASSES = 0.25, 2
# θ that is fitted to the end trusts a document's few odd words too much to predict well.
PREDICTING = {"inference_passes": 3, "prediction_steps": 12}
# Later passes move topics away from their answers, and predict no better.
TOLERANCE = 2e-3
LABELED_LDA = {"prediction_steps": 0, "max_passes": 3, "tol": 0, "momentum": 0}
TOPICS_PER_LABEL = 2


class Supervision(Extension):
    def columns(self, corpus: Corpus) -> dict[str, list[ColumnModality]]:
        check_names(self.settings, corpus)
        separator = corpus.encoder.read_settings.list_separator
        named = {"label": self.settings.label, "suggest": self.settings.suggest}
        found = {key: find(corpus.documents, name) for key, name in named.items() if name}
        return {
            key: [Classes(column=own.name, separator=separator)]
            for key, own in found.items()
            if own is not None
        }

    def trained_on(self) -> list[str]:
        return [*self._answers(), *filter(None, [self.settings.suggest])]

    def usual_topics(self, corpus: Corpus) -> int | None:
        if not self.settings.label:
            return None
        n_labels = len(corpus.vocabulary.ids[self._modality(corpus)])
        return (
            n_labels if self.settings.labeled_lda else int(np.clip(n_labels, USUAL_TOPICS, MOST_USUAL_TOPICS))
        )

    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        settings = self.settings
        if not self._answers():
            return
        check_answers(settings, corpus)
        usual: dict[str, Any] = PREDICTING | (LABELED_LDA if settings.labeled_lda else {})
        if asked["algorithm"] == "gibbs":
            usual = {"prediction_steps": 0}
        # The perplexity does not show a target, and with no tilting only the passes bend the topics to it.
        if asked["algorithm"] == "collapsed" and not (settings.target and settings.prediction_steps == 0):
            usual.setdefault("tol", TOLERANCE)
        if settings.label:
            n_labels, n_topics = len(corpus.vocabulary.ids[self._modality(corpus)]), asked["n_topics"]
            if settings.labeled_lda and n_topics < n_labels:
                raise SettingsError(
                    f"labeled_lda needs a topic for each of the {n_labels:,} labels, not {n_topics}"
                )
            if "init" not in given and self._starts_from_labels(n_topics, corpus):
                asked["init"] = "random"
        elif asked["algorithm"] == "collapsed" and settings.prediction_steps != 0:
            usual["alpha"] = TARGET_PRIOR * _length(corpus) / asked["n_topics"]
            usual["inference_passes"] = TARGET_PASSES
        asked |= usual | asked
        if "regularizers" in asked:
            asked["regularizers"] = [self._told(each) for each in asked["regularizers"]]

    def regularizers(self, corpus: Corpus) -> list[Any]:
        settings, own = self.settings, list[Supervising]()
        if settings.labeled_lda:
            own.append(LabelTopics())
        if settings.negative_label:
            own.append(NegativeLabels(tau=NEGATIVE_TAU * _length(corpus)))
        if settings.target and settings.algorithm != "gibbs":
            tau = REGRESSION_TAU if settings.prediction_steps == 0 else TAU_BEFORE_TILTING
            own.append(Regress(tau=tau * _length(corpus)))
        return [self._told(each) for each in own]

    def weights(self, corpus: Corpus) -> dict[str, float]:
        return {self._modality(corpus): self._weight(corpus)} if self.settings.label else {}

    def hidden(self, corpus: Corpus) -> list[str]:
        return [modality for name in self._answers() if (modality := modality_named(corpus, name))]

    def start(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        settings = fitted.settings
        for task in self._tasks(corpus):
            if not task.known.any():
                raise InputError(f"every document with a {task.name} is held out; lower holdout")
        untaught = settings.init == "random" or settings.labeled_lda
        if settings.label and untaught and self._starts_from_labels(settings.n_topics, corpus):
            label_start(fitted.state, corpus, self._modality(corpus), settings.random_state, workers)

    def conclude(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        if tasks := self._tasks(corpus):
            Rehearsal(fitted, workers).conclude(Answered(corpus, tasks))
        if self.settings.label:
            names = fitted.state.learned[NAMES].values.tolist()
            fitted.progress.facts[TYPE] = type_of(find(corpus.documents, self.settings.label), names)
            fitted.progress.facts[SPELLINGS] = spellings(corpus, self.settings.label)

    def scores(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
        scores: Scores = {}
        if self._answers():
            learned = learned_by(fitted)
            tasks = [task for task in self._tasks(corpus, learned) if task.known.any()]
            for task in tasks:
                scores |= task.scores(learned, fitted.infer(corpus, workers).theta)
        if name := self.settings.suggest:
            scores |= suggestion_scores(fitted, corpus, name, self.settings.n_suggestions, workers)
        return scores

    def updated(self, fitted: Fitted, earlier: Fitted, corpus: Corpus, workers: Workers) -> None:
        if self._answers():
            # The weights hold only for θ that is smoothed as it was when they were learned.
            fitted.settings.alpha = fitted.state.alpha = earlier.state.alpha
            fitted.read_out = None
        if tasks := [task for task in self._tasks(corpus, fitted.state.learned) if task.known.any()]:
            # The stored sums fade as the counts did.
            kept = (fitted.state.n_w.sum() - corpus.word_counts.sum()) / earlier.state.n_w.sum()
            Rehearsal(fitted, workers).add(Answered(corpus, tasks), float(np.clip(kept, 0, 1)))

    def notes(self, fitted: Fitted) -> list[str]:
        return notes_on(fitted)

    def document_columns(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.Series]:
        columns = predicted(model.fitted_, inference.theta)
        if name := self.settings.suggest:
            with Workers(model.n_jobs) as workers:
                table = suggestions(model.fitted_, corpus, name, self.settings.n_suggestions, workers)
            columns["suggested"] = table["suggested"]
        return columns

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        return {TABLE: weights_table(model.fitted_)} if self._answers() else {}

    def search_space(self, corpus: Corpus) -> dict[str, Any]:
        space: dict[str, Any] = {}
        if self._answers() and self.settings.algorithm != "gibbs":
            space["inference_passes"] = {"choices": [None, 4, 8]}
        if self.settings.label:
            weight, modality = self._weight(corpus), self._modality(corpus)
            space["modality_weights"] = {
                modality: {"choices": [weight, float(np.ceil(weight / 8)), 3 * weight]}
            }
            n_labels = len(corpus.vocabulary.ids[modality])
            if self.settings.labeled_lda or n_labels > USUAL_TOPICS:
                least = n_labels if self.settings.labeled_lda else min(n_labels, MOST_USUAL_TOPICS)
                space["n_topics"] = {"low": least, "high": 2 * least, "step": least}
        return space

    def objective(self) -> str | None:
        if self.settings.label or self.settings.target:
            return "heldout_f1_micro" if self.settings.label else "heldout_r2"
        return "heldout_suggestion_recall"

    def _answers(self) -> list[str]:
        return [*filter(None, (self.settings.label, self.settings.negative_label, self.settings.target))]

    def _tasks(self, corpus: Corpus, learned: Stored | None = None) -> list[Labels | Target]:
        label, target = self.settings.label, self.settings.target
        labels = [Labels.of(corpus, label, learned)] if label else []
        return [*labels, *([Target.of(corpus, target)] if target else [])]

    def _modality(self, corpus: Corpus) -> str:
        return str(modality_named(corpus, self.settings.label))

    def _weight(self, corpus: Corpus) -> float:
        """A whole number, as the Gibbs sampler needs."""
        return float(max(1, round(LABEL_WEIGHT * _length(corpus))))

    def _starts_from_labels(self, n_topics: int, corpus: Corpus) -> bool:
        """With many topics to a label, clusters of the documents make better ones. Guides make their own."""
        if self.settings.guides or self.settings.guide_file:
            return False
        n_labels = len(corpus.vocabulary.ids[self._modality(corpus)])
        return self.settings.labeled_lda or n_topics <= TOPICS_PER_LABEL * n_labels

    def _told(self, regularizer: Any) -> Any:
        """With the model's columns filled in."""
        if not isinstance(regularizer, Supervising) or not getattr(self.settings, regularizer.needs):
            return regularizer
        columns = {
            "column": self.settings.target if isinstance(regularizer, Regress) else self.settings.label
        }
        if isinstance(regularizer, NegativeLabels):
            columns["denied"] = self.settings.negative_label
        return regularizer.model_copy(update=columns)


def _length(corpus: Corpus) -> float:
    """A document's mean number of words."""
    return mean_length(corpus, dict.fromkeys(list(corpus.vocabulary.modalities)[1:], 0.0))
