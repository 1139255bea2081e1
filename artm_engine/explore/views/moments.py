"""Finding the columns that hold dates or years, when nobody has said which they are."""

import re

import numpy as np
import polars as pl

from artm_engine.errors import InputError
from artm_engine.text.dates import Dates, Moments, dates_of
from artm_engine.text.days import Order

LEAST_DATED = 0.9
SAMPLE = 200
_YEAR_NAME = re.compile(r"year|(?<![a-z])yr|год|年|jahr|ann[éeo]|año", re.IGNORECASE)
_TIME_NAME = re.compile(
    r"date|time|created|published|posted|(?<![a-z])(?:ts|day|utc)\b|дата|время|日期|时间", re.IGNORECASE
)
# Versions such as 1.2.10 and codes such as 0012 would read as dates.
_LOOKALIKE = r"^(?:\d\.\d\d?|\d\d\.\d)\.\d\d?$|^\d+$"


def likely_dates(values: pl.Series, order: Order | None = None) -> Dates | None:
    """None if this is not a column of dates or years, or if its order of day and month is unclear."""
    if values.dtype.is_numeric():
        values = _plausible(values.cast(pl.Float64).fill_nan(None))
    elif values.dtype == pl.String:
        present = values.drop_nulls()
        sample = present.gather_every(max(1, len(present) // SAMPLE))
        # The order of day and month may show only outside the sample, which is therefore tried with one.
        if sample.str.contains(_LOOKALIKE).sum() > len(sample) / 2 or not _mostly_read(sample, "dmy"):
            return None
    return _mostly_read(values, order)


def moments(values: pl.Series) -> Moments | None:
    """Each document's moment in UTC, or NaT."""
    return dates.utc if (dates := likely_dates(values)) else None


def _mostly_read(values: pl.Series, order: Order | None) -> Dates | None:
    try:
        dates = dates_of(values, order, strict=False)
    except InputError:
        return None
    return dates if (~np.isnat(dates.times)).sum() >= max(1, LEAST_DATED * values.count()) else None


def _plausible(numbers: pl.Series) -> pl.Series:
    """Any number could be a date, so the column's name decides how many are; the rest become infinite."""
    named = _TIME_NAME.search(numbers.name)
    ranges = [(1000.0, 2200.0) if named or _YEAR_NAME.search(numbers.name) else (1700, 2050)]
    ranges += [(10000101, 22001231), (1e8, 5e9), (1e11, 5e12)] if named else []
    inside = max((numbers.is_between(*each) for each in ranges), key=pl.Series.sum)
    return numbers.set(~inside.fill_null(True), np.inf)
