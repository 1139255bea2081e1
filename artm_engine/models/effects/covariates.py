"""A column as a regression takes it: numbers, or the codes of categories."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.errors import InputError
from artm_engine.models.effects.formula import Covariate
from artm_engine.text.cells import NO_NUMBER, read_numbers, read_values
from artm_engine.text.dates import Moments, dates_of
from artm_engine.text.days import Order

# "None" and "-" may be a party or a grade.
MISSING = "na", "n/a", "#n/a", "nan", "null"
_NUMBER = r"^[+\-−]?(\d+([\s'.,]\d{3})*([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?$"
_WITH_UNIT = r"^(\p{Sc} ?[+\-−]?\d[\d\s.,]*|[+\-−]?\d[\d\s.,]*(\p{Sc}|%| \p{L}+\.?))$"
_DATE_NAME = re.compile(r"(?<![a-z])date|timestamp|(?<![а-я])дата|日期", re.IGNORECASE)
_DATE = r"[0-9]{4}|[0-9][-./]\w+[-./][0-9]"


class Variable(NamedTuple):
    values: NDArray[np.float64]
    """NaN where a cell is missing. For categories, places in `levels`."""
    levels: list[str] | None = None


def variable(values: pl.Series, covariate: Covariate, order: Order | None) -> Variable:
    """Before any transform that depends on which documents are used."""
    numbers = None if covariate.transform == "C" else _numbers(values, order)
    if numbers is None:
        if covariate.transform not in (None, "C"):
            raise InputError(f"{covariate.transform} needs numbers, and the column '{values.name}' has none")
        return categories(values)
    if covariate.transform not in ("log", "log1p", "sqrt"):
        return Variable(numbers)
    with np.errstate(all="ignore"):
        result = getattr(np, covariate.transform)(numbers)
    if len(bad := numbers[~np.isfinite(result) & ~np.isnan(numbers)]):
        raise InputError(f"the column '{values.name}' holds {bad[0]:g}, which has no {covariate.transform}")
    return Variable(result)


def categories(values: pl.Series) -> Variable:
    """In alphabetical or numerical order. Spellings that differ only in letter case are one."""
    if values.dtype.is_nested() and not (values.dtype == pl.List and values.list.len().max() in (0, 1)):
        raise InputError(f"the column '{values.name}' holds lists, and effects need one value a document")
    pairs = read_values(values).with_columns(key=pl.col("value").str.normalize("NFKC").str.to_lowercase())
    pairs = pairs.filter(~pl.col("key").is_in(MISSING))
    levels = pairs.group_by("key").agg(pl.col("value").mode().min())
    levels = levels.sort(pl.col("key").cast(pl.Float64, strict=False), "key", nulls_last=True)
    pairs = pairs.join(levels.with_row_index("code"), on="key")
    codes = np.full(len(values), np.nan)
    codes[pairs["row"].to_numpy()] = pairs["code"].to_numpy()
    return Variable(codes, levels["value"].to_list())


def _numbers(values: pl.Series, order: Order | None) -> NDArray[np.float64] | None:
    """A column that is mostly numbers or dates must be wholly so, or a slip would make it categories."""
    if values.dtype.is_numeric():
        return _dated(values.name, read_numbers(values))
    if values.dtype == pl.String:
        cells = values.str.strip_chars().drop_nulls()
        cells = cells.filter(~cells.str.to_lowercase().is_in(NO_NUMBER))
        if cells.str.contains(_NUMBER).sum() > len(cells) / 2:
            try:
                return _dated(values.name, read_numbers(values))
            except InputError as error:
                raise InputError(f"{error}; for categories, write C({values.name})") from None
        dated = cells.str.contains(_DATE).sum() > len(cells) / 2
        if not dated or np.isnat(dates_of(cells, order, strict=False).times).mean() > 0.5:
            if len(amounts := cells.filter(cells.str.contains(_WITH_UNIT))) > len(cells) / 2:
                raise InputError(
                    f"the column '{values.name}' holds {amounts[0]!r:.60}; for a slope, take the unit out, "
                    f"and for categories, write C({values.name})"
                )
            return None
    elif values.dtype not in (pl.Date, pl.Datetime):
        return None
    return _years(dates_of(values, order).times)


def _dated(name: str, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """Only its name tells a column of dates such as 45376 or 20240325 from one of amounts."""
    if not _DATE_NAME.search(name) or (numbers < 10_000).any():
        return numbers
    times = dates_of(pl.Series(numbers), strict=False).times
    return _years(times) if (np.isnat(times) == np.isnan(numbers)).all() else numbers


def _years(times: Moments) -> NDArray[np.float64]:
    return np.asarray(2000 + (times - np.datetime64("2000-01-01")) / np.timedelta64(1, "D") / 365.2425)
