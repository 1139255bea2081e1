"""The methods by which a fitted `ARTM` is kept fresh."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, cast

from artm_engine.budget import limited
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.device import on_device
from artm_engine.em.workers import Workers
from artm_engine.models.edits.columns import follow_columns
from artm_engine.models.exports.theta_table import version_of
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.models.fitting.gpu_options import check_device
from artm_engine.models.inputs import as_corpus, with_answers
from artm_engine.models.updates.changes import Changes
from artm_engine.models.updates.online import update
from artm_engine.models.updates.settings import SuccessionSettings, UpdateSettings
from artm_engine.models.updates.succession import succeed
from artm_engine.schema import validate

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM


class Refreshing:
    """A base class of `ARTM`."""

    def update(
        self, X: Any, y: object = None, *, on_pass: Callable[[Scores], object] | None = None, **options: Any
    ) -> Self:
        """Learn the documents that are new to the model, and nothing else; `changes_` says what came of it.

        `options` are the fields of `UpdateSettings`. A model that is not fitted yet is fitted.
        """
        model, settings = cast("ARTM", self), validate(UpdateSettings, options)
        if "fitted_" not in vars(self):
            model.fit(X, y, on_pass=on_pass)
            return self
        if model.device == "cuda":
            own = replace(model.settings_, device="cuda", regularizers=model.fitted_.regularizers())
            check_device(own, model.encoder_)
        with limited(model.memory_budget), on_device(Workers(model.n_jobs), model.device) as workers:
            # A corpus is left as it is: encoding one that has no unfiltered tokens would lose its new words.
            documents = X if isinstance(X, Corpus) else as_corpus(X, model.encoder_)
            documents = with_answers(documents, y, model)
            return self._become(update(model.fitted_, model, documents, settings, workers, on_pass))

    def partial_fit(self, X: Any, y: object = None, classes: object = None, **options: Any) -> Self:
        """scikit-learn's name for `update`. `classes` is not needed: labels are learned as they come."""
        return self.update(X, y, **options)

    def inherit(self, previous: ARTM, **options: Any) -> Self:
        """After a refit, take the ids, names and edits of `previous` for the topics that match its own.

        `options` are the fields of `SuccessionSettings`.
        """
        threshold = validate(SuccessionSettings, options).same_topic_threshold
        return self._become(succeed(cast("ARTM", self), previous, threshold))

    def retire_ids(self, below: int) -> Self:
        """Give no new topic an id under this one, since another version of the model may have used it."""
        fitted = cast("ARTM", self)._fitted
        roster = replace(fitted.roster, next_id=max(below, fitted.roster.next_id))
        return self._become(replace(fitted, roster=roster))

    @property
    def changes_(self) -> Changes:
        """What the last `update` or `inherit` did."""
        return validate(Changes, cast("ARTM", self)._fitted.progress.changes)

    @property
    def version_(self) -> str:
        """A hash of Φ and the topics' ids. Θ from two models is comparable if they have the same."""
        return version_of(cast("ARTM", self)._fitted)

    def _become(self, fitted: Fitted) -> Self:
        model = cast("ARTM", self)
        follow_columns(model, model.fitted_, fitted)
        model.fitted_ = fitted
        return self
