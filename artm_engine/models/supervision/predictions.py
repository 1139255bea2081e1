"""A fitted model's predictions, as columns."""

import numpy as np
import polars as pl

from artm_engine.em.simd import Floats
from artm_engine.errors import SettingsError
from artm_engine.models.fitted import Fitted
from artm_engine.models.supervision.classes import NAMES, THRESHOLDS, Labels
from artm_engine.models.supervision.suggestions import as_lists
from artm_engine.models.supervision.tasks import Stored, Target, weights_of

TYPE = "label_type"
COLUMNS = "predicted", "predicted_target"


def learned_by(fitted: Fitted) -> Stored:
    if "prediction_steps" not in fitted.progress.facts:
        raise SettingsError("this model has not been trained to the end with a label or a target")
    return fitted.state.learned


def type_of(column: pl.Series | None, names: list[str]) -> str:
    """What labels are given back as. A frame with a gap makes floats of whole numbers."""
    dtype = pl.String() if column is None else column.dtype
    dtype = pl.Series(dtype=dtype.inner).dtype if isinstance(dtype, pl.List) else dtype
    if dtype.is_numeric():
        return "float" if pl.Series(names).cast(pl.Int64, strict=False).has_nulls() else "integer"
    return "boolean" if dtype == pl.Boolean else "text"


def label_values(fitted: Fitted) -> pl.Series:
    """The labels in their own type, in the order in which they are stored."""
    names, kind = pl.Series(learned_by(fitted)[NAMES].values.tolist()), fitted.progress.facts[TYPE]
    if kind == "boolean":
        return names == "true" if set(names) <= {"true", "false"} else names
    values = names.cast({"integer": pl.Int64, "float": pl.Float64}.get(kind, pl.String), strict=False)
    # An update may have brought labels of another type.
    return names if values.has_nulls() else values


def predicted(fitted: Fitted, theta: Floats) -> dict[str, pl.Series]:
    """`predicted` is the label if there is one, and the target is then `predicted_target`."""
    columns = []
    if fitted.settings.label:
        learned = learned_by(fitted)
        chosen = Labels.decide(learned, theta)
        values = label_values(fitted).gather(chosen.indices)
        columns.append(as_lists(values, np.diff(chosen.indptr)) if THRESHOLDS in learned else values)
    if fitted.settings.target:
        columns.append(pl.Series(Target.predict(learned_by(fitted), theta)))
    return dict(zip(COLUMNS, columns, strict=False))


def weights_table(fitted: Fitted) -> pl.DataFrame:
    """`id`, `column`, `label`, `weight` and `mean`, for each topic with each label and with the target."""
    learned, ids, tables = learned_by(fitted), np.array(fitted.roster.ids), []
    for task, column in (Labels, fitted.settings.label), (Target, fitted.settings.target):
        if column:
            gram, moments = task.sums_in(learned)
            names = learned[NAMES].values.tolist() if task is Labels else [None]
            weights = weights_of(gram, moments) if task is Labels else Target.weights(learned)
            sizes = gram.sum(axis=1, keepdims=True)
            own = {
                "id": ids.repeat(len(names)),
                "column": column,
                "label": pl.Series(names * len(ids), dtype=pl.String),
                "weight": weights.ravel(),
                "mean": pl.Series((moments / np.where(sizes > 0, sizes, np.nan)).ravel(), nan_to_null=True),
            }
            tables.append(pl.DataFrame(own))
    return pl.concat(tables)
