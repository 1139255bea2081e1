"""From a formula and the documents' table to a design matrix."""

import re
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from formulaic import FactorValues
from formulaic import Formula as Terms
from formulaic.errors import FormulaicError
from numpy.typing import NDArray

from artm_engine.errors import InputError, SettingsError
from artm_engine.models.effects.covariates import Variable, categories, variable
from artm_engine.models.effects.formula import Covariate, Formula
from artm_engine.models.effects.regression import Span, independent
from artm_engine.text.cells import column_of
from artm_engine.text.days import Order
from artm_engine.text.documents import listing
from artm_engine.text.readers.columns import find_column

MOST_COEFFICIENTS, MOST_CELLS = 1000, 2**29
INTERCEPT = "(intercept)"
_STAND_IN = re.compile(r"(?:(?:poly|bs)\()?v(\d+)(?:, \w+=\d+\))?(?:\[(\d+)\])?")


@dataclass(frozen=True)
class Design:
    rows: NDArray[np.intp]
    """The documents that have every covariate."""
    matrix: NDArray[np.float64]
    terms: list[str]
    clusters: NDArray[np.intp] | None
    notes: list[str]

    @cached_property
    def span(self) -> Span:
        return independent(self.matrix)


def design(
    formula: Formula,
    cluster: str | None,
    documents: pl.DataFrame,
    usable: NDArray[np.bool_],
    order: Order | None,
) -> Design:
    """Of the documents that are `usable`, those with a missing cell are left out too."""
    columns = {each: column_of(documents, each.column, "effects") for each in formula.covariates}
    # The same column may be named in two letter cases.
    named = {each: each._replace(column=values.name) for each, values in columns.items()}
    variables = {named[each]: variable(values, each, order) for each, values in columns.items()}
    needed = {each.column: own.values for each, own in variables.items()}
    if cluster:
        groups = categories(column_of(documents, cluster, "effects_cluster")).values
        needed[cluster] = groups + needed.get(cluster, 0)
    lacking = {name: usable & np.isnan(values) for name, values in needed.items()}
    rows = np.flatnonzero(usable & ~np.any(list(lacking.values()), axis=0))
    gaps = ", ".join(f"{name} in {gap.sum():,}" for name, gap in lacking.items() if gap.any())
    if not len(rows):
        raise InputError(
            f"effects: no document has known words and every covariate; missing: {gaps or 'words'}"
        )
    notes = [f"Effects leave out the documents with a missing cell: {gaps}."] if gaps else []

    covariates = list(variables)
    used = [_among(variables[each], each, rows) for each in covariates]
    spelled = {each: _stand_in(covariates.index(named[each]), each) for each in named}
    text = " ".join(each if isinstance(each, str) else spelled[each] for each in formula.pieces)
    matrix, names = _matrix(text, covariates, used)
    terms = [
        INTERCEPT
        if name == "Intercept"
        else _STAND_IN.sub(lambda found: _name(found, covariates, used), name)
        for name in names
    ]
    references = [f"{c.column} with {v.levels[0]}" for c, v in zip(covariates, used, strict=True) if v.levels]
    if references and INTERCEPT in terms:
        notes.append(f"Effects compare each other value of {', and of '.join(references)}.")
    clusters = np.unique(groups[rows], return_inverse=True)[1] if cluster else None
    if clusters is not None and not clusters.any():
        raise InputError(f"effects_cluster: the column '{cluster}' has one value, and intervals need several")
    return Design(rows, matrix, terms, clusters, notes)


def _among(whole: Variable, covariate: Covariate, rows: NDArray[np.intp]) -> Variable:
    values = whole.values[rows]
    if values.min() == values.max():
        raise InputError(
            f"the column '{covariate.column}' has the same value in every document, so no effect"
        )
    if whole.levels is None:
        if covariate.transform in ("center", "scale"):
            values = (values - values.mean()) / (values.std(ddof=1) if covariate.transform == "scale" else 1)
        if covariate.argument and int(covariate.argument) >= len(np.unique(values)):
            raise InputError(f"the column '{covariate.column}' has too few values for {covariate.transform}")
        return Variable(values)
    present, codes = np.unique(values.astype(np.intp), return_inverse=True)
    levels = [whole.levels[code] for code in present]
    # Compared with a lone document, no other value would have an interval.
    usual = levels[(np.bincount(codes) > 1).argmax()]
    if (reference := find_column([covariate.argument or usual], levels)) is None:
        raise InputError(
            f"the column '{covariate.column}' has no value {covariate.argument!r:.60}; "
            f"it has {listing(levels)}"
        )
    first = levels.index(reference)
    codes = np.where(codes == first, 0, codes + (codes < first))
    return Variable(codes.astype(np.float64), [levels.pop(first), *levels])


def _stand_in(number: int, covariate: Covariate) -> str:
    if covariate.transform == "poly":
        return f"poly(v{number}, degree={int(covariate.argument or 0)})"
    return (
        f"bs(v{number}, df={int(covariate.argument or 0)})" if covariate.transform == "bs" else f"v{number}"
    )


def _matrix(
    text: str, covariates: list[Covariate], used: list[Variable]
) -> tuple[NDArray[np.float64], tuple[str, ...]]:
    widths = {
        _stand_in(i, each): len(own.levels) if own.levels else int(each.argument or 1)
        for i, (each, own) in enumerate(zip(covariates, used, strict=True))
    }
    try:
        terms = Terms(text)
    except FormulaicError:
        raise SettingsError("effects: in a formula, 0 and 1 can only be added or taken away") from None
    n_rows = len(used[0].values)
    width = sum(prod(widths.get(factor.expr, 1) for factor in term.factors) for term in terms)
    if width > (most := min(MOST_COEFFICIENTS, MOST_CELLS // n_rows)):
        widest = covariates[int(np.argmax(list(widths.values())))].column
        raise InputError(
            f"effects: the formula has up to {width:,} coefficients, most of them from '{widest}', and the "
            f"limit for these documents is {most:,}; a column with many values can be the cluster instead"
        )
    # The columns go beside an empty frame, since pandas would take most of the time to hand them over.
    columns = {f"v{i}": _indicators(own) if own.levels else own.values for i, own in enumerate(used)}
    frame = pd.DataFrame(np.empty((n_rows, 0)))
    made = terms.get_model_matrix(frame, context=columns, na_action="ignore", output="numpy")
    return np.asarray(made, np.float64), made.model_spec.column_names


def _indicators(own: Variable) -> Any:
    """A column for each category. formulaic drops the first wherever other terms span it."""
    columns = {code: own.values == code for code in range(len(own.levels or ()))}
    return FactorValues(columns, kind="categorical", encoded=True, spans_intercept=True, drop_field=0)


def _name(found: re.Match[str], covariates: list[Covariate], used: list[Variable]) -> str:
    covariate, levels = covariates[int(found[1])], used[int(found[1])].levels
    if levels:
        return f"{covariate.column}[{levels[int(found[2])]}]"
    name = f"{covariate.transform}({covariate.column})" if covariate.transform else covariate.column
    return f"{name}[{found[2]}]" if found[2] else name
