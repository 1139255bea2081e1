"""A column of the documents' table as what a model needs of it: values or numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from artm_engine.errors import InputError
from artm_engine.text.documents import listing
from artm_engine.text.readers.columns import find_column

if TYPE_CHECKING:
    import polars as pl

NO_NUMBER = "", "-", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none"
# 'NA', 'none' and '-' are classes in some collections.
NO_CLASS = "n/a", "#n/a", "nan", "null"
NUMBER = r"^[+\-−]?(\d+([\s'.,]\d{3})*([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?$"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}(\{0}\d{{3}})+(\{1}\d*)?$"

_ITEM = r"""'[^']*'|"[^"]*"|-?\d+(?:\.\d+)?"""
_QUOTED = r"""^'(.*)'$|^"(.*)"$"""
_WRITTEN_LIST = rf"^\s*\[\s*(?:(?:{_ITEM})[,\s]*)*\]\s*$"


def find(documents: pl.DataFrame, name: str) -> pl.Series | None:
    """The column with this name, in any letter case."""
    column = find_column([name], documents.columns)
    return None if column is None else documents[column]


def column_of(documents: pl.DataFrame, name: str, setting: str) -> pl.Series:
    if (values := find(documents, name)) is None:
        raise InputError(
            f"{setting}: the documents have no column '{name}'; they have {listing(documents.columns)}"
        )
    return values


def read_values(values: pl.Series, separator: str | None = None) -> pl.DataFrame:
    """`row` and `value`, for each distinct value of each cell, in the rows' order. A cell may hold a list."""
    import polars as pl

    value = pl.col("value")
    pairs = pl.DataFrame({"value": values}).with_row_index("row")
    if values.dtype == pl.String and values.str.contains("[", literal=True).any():
        # A frame that is saved as CSV writes its lists as ['a', 'b'].
        items = value.str.extract_all(_ITEM).list.eval(pl.element().str.replace(_QUOTED, "${1}${2}"))
        plain = value.str.split(separator) if separator else pl.concat_list(value)
        pairs = pairs.with_columns(pl.when(value.str.contains(_WRITTEN_LIST)).then(items).otherwise(plain))
    elif values.dtype == pl.String and separator:
        pairs = pairs.with_columns(value.str.split(separator))
    elif values.dtype.is_nested() and not (
        isinstance(values.dtype, pl.List) and not values.dtype.inner.is_nested()
    ):
        raise InputError(f"the column '{values.name}' must hold a value or a flat list of values")
    if pairs["value"].dtype == pl.List:
        pairs = pairs.explode("value")
    if pairs["value"].dtype.is_float():
        # A spreadsheet, or a frame with a gap, turns the value 3 into 3.0.
        pairs = pairs.with_columns(value.fill_nan(None).cast(pl.String).str.strip_suffix(".0"))
    text = value.cast(pl.String).str.replace_all(r"\s+", " ").str.strip_chars().str.normalize("NFC")
    return pairs.with_columns(text).filter(value != "").unique(maintain_order=True)


def class_keys(names: pl.Series) -> pl.Series:
    """What the spellings of one class share. A frame with a gap saves the class 3 as '3.0'."""
    return names.str.to_lowercase().str.replace(r"^(-?\d+)\.0$", "${1}")


def unify_classes(pairs: pl.DataFrame) -> pl.DataFrame:
    """Those of `read_values`, with each class in its commonest spelling, and without the missing ones."""
    import polars as pl

    names = pairs["value"].value_counts().sort("count", "value", descending=[True, False])
    names = names.with_columns(key=class_keys(names["value"])).filter(~pl.col("key").is_in(NO_CLASS))
    names = names.with_columns(usual=pl.col("value").first().over("key"))
    unified = pairs.join(names, on="value", maintain_order="left").select("row", value="usual")
    return unified.unique(maintain_order=True)


def read_numbers(values: pl.Series) -> NDArray[np.float64]:
    """NaN where a cell is empty. The whole column has one decimal sign, a point or a comma."""
    import polars as pl

    if values.dtype.is_numeric() or values.dtype == pl.Boolean:
        written, numbers = values, values.cast(pl.Float64).fill_nan(None)
    elif values.dtype == pl.String:
        written = values.str.replace_all(r"[\s']", "").str.replace("−", "-")
        written = written.set(written.str.to_lowercase().is_in(NO_NUMBER).fill_null(False), None)
        numbers = _with_a_point(written).cast(pl.Float64, strict=False)
    else:
        raise InputError(f"the column '{values.name}' holds {values.dtype}, not numbers")
    bad = numbers.is_infinite().fill_null(False)
    if values.dtype == pl.String:
        bad |= numbers.is_null() & written.is_not_null()
    if bad.any():
        raise InputError(
            f"the column '{values.name}' holds {values.filter(bad)[0]!r:.60}, which is not a number"
        )
    return np.array(numbers.to_numpy(), np.float64)


def numbers_among(values: pl.Series, least_share: float) -> pl.Series | None:
    """Text as `read_numbers` reads it, with null for other cells; None if too few cells are numbers."""
    import polars as pl

    cells = values.str.strip_chars()
    others = ~cells.str.contains(NUMBER).fill_null(False)
    if len(cells) - others.sum() < least_share * cells.count():
        return None
    return pl.Series(values.name, read_numbers(cells.set(others, None)), nan_to_null=True)


def _with_a_point(written: pl.Series) -> pl.Series:
    commas, points = (written.filter(written.str.contains(sign, literal=True)) for sign in ",.")
    if commas.is_empty():
        return written
    if commas.str.contains(_GROUPED.format(",", ".")).all():
        if points.is_empty() and commas.str.count_matches(",").max() == 1:
            raise InputError(
                f"the column '{written.name}' does not show whether the comma in {commas[0]!r} "
                "marks decimals or thousands; write decimals with a point, and thousands with nothing"
            )
        return written.str.replace_all(",", "")
    if points.str.contains(_GROUPED.format(".", ",")).all():
        written = written.str.replace_all(".", "", literal=True)
    return written.str.replace(",", ".")
