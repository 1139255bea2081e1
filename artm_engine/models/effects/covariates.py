"""A column as a regression takes it: numbers, or the codes of categories."""

import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.errors import InputError
from artm_engine.models.effects.formula import Covariate
from artm_engine.text.cells import NO_NUMBER, NUMBER, read_numbers, read_values
from artm_engine.text.dates import Moments, dates_of
from artm_engine.text.days import Order

# "None" and "-" may be a party or a grade.
MISSING = "na", "n/a", "#n/a", "nan", "null"
_WITH_UNIT = r"^(\p{Sc} ?[+\-−]?\d[\d\s.,]*|[+\-−]?\d[\d\s.,]*(\p{Sc}|%| \p{L}+\.?))$"
_DATE_NAME = re.compile(r"(?<![a-z])date|timestamp|(?<![а-я])дата|日期", re.IGNORECASE)
_is_plain_number = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|inf(inity)?)").fullmatch
_has_digit = re.compile(r"\d").search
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
    several = InputError(f"the column '{values.name}' holds lists, and effects need one value a document")
    if values.dtype.is_nested() and not (values.dtype == pl.List and values.list.len().max() in (0, 1)):
        raise several
    # Each distinct cell is read once.
    _, firsts, places, sizes = np.unique(
        values.hash().to_numpy(), return_index=True, return_inverse=True, return_counts=True
    )
    pairs = read_values(values[firsts])
    rows, texts = pairs["row"].to_list(), pairs["value"].to_list()
    if len(set(rows)) < len(rows):
        raise several
    keys, uses = [normalize("NFKC", text).lower() for text in texts], Counter[tuple[str, str]]()
    for key, text, size in zip(keys, texts, sizes[rows].tolist(), strict=True):
        uses[key, text] += size
    # The commonest spelling comes last, and so stays.
    usual = dict(sorted(uses, key=lambda pair: (-uses[pair], pair), reverse=True))
    order = {key: code for code, key in enumerate(sorted(usual.keys() - MISSING, key=_numbers_first))}
    codes = np.full(len(firsts), np.nan)
    codes[rows] = [order.get(key, np.nan) for key in keys]
    return Variable(codes[places], [usual[key] for key in order])


def _numbers_first(key: str) -> tuple[bool, float, str]:
    return (False, float(key), key) if _is_plain_number(key) else (True, 0, key)


def _numbers(values: pl.Series, order: Order | None) -> NDArray[np.float64] | None:
    """A column that is mostly numbers or dates must be wholly so, or a slip would make it categories."""
    if values.dtype.is_numeric():
        return _dated(values.name, read_numbers(values))
    if values.dtype == pl.String:
        if not _has_digit(values.str.join().item()):
            return None
        cells = values.str.strip_chars().drop_nulls()
        cells = cells.filter(~cells.str.to_lowercase().is_in(NO_NUMBER))
        if cells.str.contains(NUMBER).sum() > len(cells) / 2:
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
