"""The methods by which a fitted `ARTM` predicts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from artm_engine.errors import SettingsError

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.models.artm import ARTM


def predicts(model: ARTM) -> bool:
    if not (model.label or model.target):
        raise AttributeError("only a model with a label or a target predicts")
    return True


def classifies(model: ARTM) -> bool:
    if not model.label:
        raise AttributeError("only a model with a label has classes")
    return True


class SupervisionMethods:
    """A base class of `ARTM`."""

    def predict(self, X: Any) -> NDArray[Any]:
        """Each document's label, or its list of labels; or its target, if the model has no label."""
        predicted = self.predictions(X)["predicted"]
        if predicted.dtype.is_nested():
            return np.fromiter(predicted.to_list(), object, len(predicted))
        return predicted.to_numpy(writable=True)

    def predictions(self, X: Any) -> pl.DataFrame:
        """The columns that `artm transform` adds: `predicted`, and `predicted_target` beside a label."""
        import polars as pl

        from artm_engine.models.supervision.predictions import learned_by, predicted

        model = cast("ARTM", self)
        learned_by(model._fitted)
        return pl.DataFrame(predicted(model.fitted_, model.transform(X)))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Documents × `classes_`. Rows sum to 1, unless a document may have several labels."""
        from artm_engine.models.supervision.classes import Labels

        model, order = cast("ARTM", self), self._labels().arg_sort().to_numpy()
        return Labels.probabilities(model.fitted_.state.learned, model.transform(X))[:, order]

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        return self._labels().sort().to_numpy(writable=True)

    @property
    def thresholds_(self) -> dict[Any, float]:
        """γ_c: the probability above which each label is given. Empty if a document has only one."""
        from artm_engine.models.supervision.classes import THRESHOLDS

        labels, own = self._labels(), cast("ARTM", self).fitted_.state.learned.get(THRESHOLDS)
        return dict(sorted(zip(labels, own.values.tolist(), strict=True))) if own else {}

    def prediction_weights(self) -> pl.DataFrame:
        """A row for each topic with each label, and with the target: its `weight` and its `mean`."""
        from artm_engine.models.supervision.predictions import weights_table

        return weights_table(cast("ARTM", self)._fitted)

    def suggestions(self, X: Any, modality: str | None = None, n: int | None = None) -> pl.DataFrame:
        """`id`, and the lists `suggested` and `probabilities`, from all but the document's own `modality`."""
        from artm_engine.em.workers import Workers
        from artm_engine.models.supervision.suggestions import suggestions

        model = cast("ARTM", self)
        name, n = modality or model.suggest, model.n_suggestions if n is None else n
        if not name or n < 1:
            raise SettingsError("suggestions need the name of a modality, and a number of at least 1")
        corpus = model._encoded(X)
        with Workers(model.n_jobs) as workers:
            return corpus.documents.select("id").hstack(suggestions(model.fitted_, corpus, name, n, workers))

    def _labels(self) -> pl.Series:
        model = cast("ARTM", self)
        classifies(model)
        from artm_engine.models.supervision.predictions import label_values

        return label_values(model._fitted)
