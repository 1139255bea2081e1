"""The topic model. `estimator.py` makes a scikit-learn estimator of it, which is the class that users get."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from artm_engine.budget import limited
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.device import on_device
from artm_engine.em.inference import Inference
from artm_engine.em.remote.crew import current_cluster
from artm_engine.em.simd import Floats
from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError
from artm_engine.models import saving
from artm_engine.models.abilities import Abilities
from artm_engine.models.attributes import Attributes
from artm_engine.models.edits.bans import without_banned
from artm_engine.models.edits.methods import Editing
from artm_engine.models.exports.report import health_table, score_table, topic_table
from artm_engine.models.extensions import extension_scores
from artm_engine.models.few_documents import infer_few
from artm_engine.models.fitted import Scores
from artm_engine.models.fitting.gpu_options import check_device
from artm_engine.models.fitting.holdout import Holdout
from artm_engine.models.fitting.scoring import kept_scores, measure_fit
from artm_engine.models.fitting.training import Training
from artm_engine.models.inputs import as_corpus, with_answers
from artm_engine.models.settings import ModelSettings
from artm_engine.models.updates.methods import Refreshing
from artm_engine.schema import validate
from artm_engine.scores.perplexity import HeldOut
from artm_engine.scores.summary import Measured, document_scores

if TYPE_CHECKING:
    import polars as pl

OnPass = Callable[[Scores], object]


class ARTM(Attributes, Editing, Refreshing, Abilities, ModelSettings):
    """A topic model with additive regularization. The options are the fields of `ModelSettings`.

    Documents, `X`, are strings, a `Corpus`, or a documents × words matrix of counts, which is used as given.
    """

    def fit(
        self,
        X: Any,
        y: object = None,
        *,
        holdout: Holdout = 0.0,
        on_pass: OnPass | None = None,
        checkpoint: str | Path | None = None,
    ) -> Self:
        """Learn the topics.

        `y` stands for the column that `label` or `target` names, and is ignored without either.
        `holdout` is a share of the documents, or their rows, to score on before training finishes on all.
        `on_pass` gets each pass's scores. The fit is saved to the folder `checkpoint` as it goes, and the
        same call goes on from there to the same result.
        """
        given = self._given()
        check_device(given)
        with _working(given) as workers:
            corpus = with_answers(as_corpus(X, None, given.recipe), y, given)
            folder = None if checkpoint is None else Path(checkpoint)
            training = Training(given, corpus, workers, on_pass, folder, distributed=_must_distribute())
            self.fitted_ = training.fit(holdout)
        return self

    def resume(
        self, X: Any, passes: int | None = None, *, y: object = None, on_pass: OnPass | None = None
    ) -> Self:
        """Train on, with the current options, for up to `passes` more or up to `max_passes` in all."""
        given = self._given()
        if passes is not None and passes < 1:
            raise SettingsError(f"passes={passes}: give at least 1")
        check_device(given)
        with _working(given) as workers:
            corpus = self._encoded(X, y)
            # A copy, so that an error or Ctrl-C in the middle of a pass leaves this model as it was.
            earlier = copy.copy(self.fitted_)
            earlier.state = earlier.state.copy()
            training = Training(given, corpus, workers, on_pass, distributed=_must_distribute())
            self.fitted_ = training.resume(earlier, passes)
        return self

    def infer(self, X: Any) -> Inference:
        """Θ, with the documents that had no known word or were wiped out."""
        if self.device == "cpu" and not current_cluster() and (few := infer_few(self._fitted, X)):
            return few
        with _working(self) as workers:
            corpus = self._encoded(X)
            return self.fitted_.infer(corpus, workers)

    def transform(self, X: Any) -> Floats:
        """Θ: documents × topics, each row summing to 1."""
        return self.infer(X).theta

    def fit_transform(self, X: Any, y: object = None, **options: Any) -> Floats:
        """`fit`, then `transform`, reading the documents once."""
        corpus = as_corpus(X, None, self.recipe)
        return self.fit(corpus, y, **options).transform(corpus)

    def evaluate(self, X: Any, scores: Iterable[Any] | None = None, *, y: object = None) -> Scores:
        """Every score, on these documents. The perplexity is held out only if they are new to the model.

        `scores` are the extra ones to compute, in place of the model's.
        """
        corpus, state = self._encoded(X, y), self.fitted_.delivered
        with _working(self) as workers:
            held_out = self.fitted_.held_out_scores(HeldOut(corpus, state.n_w > 0), workers)
            held_out |= extension_scores(self.fitted_, corpus, workers)
            documents = document_scores(self.fitted_.infer(corpus, workers), state.n_topics)
        return held_out | self._measured(corpus, scores).overall | documents

    def topic_scores(self, X: Any = None, scores: Iterable[Any] | None = None) -> pl.DataFrame:
        """A row per topic and a column per score: as the fit ended, or on the documents `X`."""
        if X is None and scores is not None:
            raise SettingsError("new scores need documents: call topic_scores(X, scores)")
        return score_table(self._fitted, self._measured(X, scores))

    def health(self, X: Any = None) -> pl.DataFrame:
        """A row per topic, whose `status` is ok, junk, duplicate, dead or background, with the `reason`.

        Co-occurrence is that of the training documents, or of `X`.
        """
        return health_table(self._fitted, self._measured(X, []))

    def score(self, X: Any, y: object = None) -> float:
        """The mean log-likelihood of a held-out token, for scikit-learn's searches; higher is better.

        With a label it is the micro F1, which for one label a document is the accuracy; with a target, R².
        """
        if self.label or self.target:
            corpus = self._encoded(X, y)
            with _working(self) as workers:
                scores = extension_scores(self.fitted_, corpus, workers)
            return scores.get("heldout_f1_micro" if self.label else "heldout_r2", np.nan)
        held_out = HeldOut(self._encoded(X), self.fitted_.state.n_w > 0)
        with _working(self) as workers:
            scores = self.fitted_.held_out_scores(held_out, workers)
        return -float(np.log(scores.get("heldout_perplexity", np.nan)))

    def topics(self, n_words: int = 10, modality: str | None = None) -> pl.DataFrame:
        """A row per topic: `id`, `name`, `words`, `share` of the tokens, `background`, `dead`, `hidden`."""
        return topic_table(self._fitted, n_words, modality)

    def save(self, folder: str | Path) -> None:
        """Write the whole model. The folder must be new, empty, or hold only an earlier model."""
        saving.save(Path(folder), ModelSettings(**self._options()), self._fitted)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open a folder that `save` wrote. Nothing in it is run."""
        given, fitted = saving.load(Path(folder))
        model = cls(**vars(given))
        model.fitted_ = fitted
        return model

    def _given(self) -> ModelSettings:
        return validate(ModelSettings, self._options())

    def _options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(ModelSettings)}

    def _measured(self, X: Any, scores: Iterable[Any] | None) -> Measured:
        if X is None:
            return kept_scores(self._fitted)
        corpus = self._encoded(X)
        with _working(self) as workers:
            return measure_fit(self.fitted_, corpus, workers, self.scores if scores is None else scores)

    def _encoded(self, X: Any, y: object = None) -> Corpus:
        corpus = with_answers(as_corpus(X, self.encoder_), y, self)
        return without_banned(corpus, self._fitted.roster.banned)


@contextmanager
def _working(settings: ModelSettings) -> Iterator[Workers]:
    """The threads and the device that the settings ask for, within their memory budget."""
    with limited(settings.memory_budget), on_device(Workers(settings.n_jobs), settings.device) as workers:
        yield workers


def _must_distribute() -> bool:
    cluster = current_cluster()
    return bool(cluster and cluster.insists)
