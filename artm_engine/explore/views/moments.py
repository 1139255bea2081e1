"""Finding the columns that hold dates or years, and cutting time into periods."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.errors import InputError
from artm_engine.text.dates import read_dates

Moments = NDArray[np.datetime64]

LEAST_DATED = 0.9
MOST_SPELLINGS = 100_000
MOST_PERIODS, DOCUMENTS_A_PERIOD = 80, 15
_YEAR_NAME = re.compile(r"year|(?<![a-z])yr|год|年|jahr|ann[éeo]|año", re.IGNORECASE)
_TIME_NAME = re.compile(
    r"date|time|created|published|posted|(?<![a-z])(?:ts|day|utc)\b|дата|время|日期|时间", re.IGNORECASE
)
_DATE = (
    r"\b\d{4}[-./]\d\d?\b|\b\d\d?[-/]\d\d?[-/]\d{2,4}\b|\b\d\d?\.\d\d?\.\d{4}\b|\b\d\d\.\d\d\.\d\d\b"
    r"|(?i:\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|янв|фев|ма[рйя]|апр|ию[нл]|авг|сен|окт|ноя|дек)"
    r"\pL{0,6}[ .,-]+(?:\d\d?\pL{0,2},? )?\d{4}\b|\b\d\d?-\pL{3}-\d\d\b)"
)
_CLOCK = r"[T ,]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?(?: ?(?:Z|[A-Z]{3,4}|[+-]\d\d:?\d\d))?\s*$"
# NumPy's unit, how many make a period, and the period's name.
_PERIODS = [
    ("m", 1, "minute"),
    ("h", 1, "hour"),
    ("D", 1, "day"),
    ("D", 7, "week"),
    ("M", 1, "month"),
    ("M", 3, "quarter"),
    ("Y", 1, "year"),
    *(("Y", n, f"{n} years") for n in (2, 5, 10, 25, 50, 100, 250)),
]
# NumPy counts from a Thursday in 1970; weeks start on Monday, and decades on a round year.
_SHIFTS = {"D": 3, "Y": 1970}


def moments(values: pl.Series) -> Moments | None:
    """Each document's moment, or NaT; None if this is not a column of dates or years."""
    if values.dtype in (pl.Date, pl.Datetime):
        return values.cast(pl.Datetime("us")).to_numpy().astype("M8[s]")
    if values.dtype.is_numeric():
        return _from_numbers(values.cast(pl.Float64))
    if values.dtype != pl.String:
        return None
    present = values.drop_nulls()
    sample = present.gather_every(max(1, len(present) // 200))
    if (sample.str.contains(_DATE) & (sample.str.len_chars() < 50)).sum() < LEAST_DATED * len(sample):
        return None
    values = values.str.replace(r"^(\d{4}-\d\d)$", "$1-01")
    # Days are far fewer than moments, and each spelling is parsed in Python.
    days = values.str.replace(_CLOCK, "")
    values = days if days.n_unique() > 4 else values
    spellings = values.drop_nulls().unique(maintain_order=True)
    if len(spellings) > MOST_SPELLINGS:
        return None
    known = _read(spellings.filter(spellings.str.len_chars() < 50).to_list(), values.name)
    seconds = [moment.replace(tzinfo=UTC).timestamp() for moment in known.values()]
    read = values.replace_strict(list(known), seconds, default=None, return_dtype=pl.Float64)
    return _counted(read.to_numpy(), "s") if read.count() >= LEAST_DATED * len(present) else None


def periods(times: Moments) -> tuple[str, NDArray[np.int64], list[str], list[float]]:
    """A period's name, each document's period or −1, and the periods' labels and starts in days from 1970.

    The period is the shortest that leaves few enough, but no shorter than the column's own precision.
    """
    dated = ~np.isnat(times)
    distinct, place = np.unique(times[dated], return_inverse=True)
    most = np.clip(dated.sum() // DOCUMENTS_A_PERIOD, 12, MOST_PERIODS)
    exact = next((u for u in ("Y", "M", "D", "h") if (distinct.astype(f"M8[{u}]") == distinct).all()), "m")
    for unit, step, name in _PERIODS[[each[0] for each in _PERIODS].index(exact) :]:  # noqa: B007
        shift = _SHIFTS.get(unit, 0)
        firsts = (distinct.astype(f"M8[{unit}]").astype(np.int64) + shift) // step * step - shift
        starts, period = np.unique(firsts, return_inverse=True)
        # Periods with no documents count too, unless the others are too few to merge any further.
        if len(starts) <= most and (np.ptp(starts) // step < 2 * most or len(starts) <= most // 3):
            break
    codes = np.full(len(times), -1)
    codes[dated] = period[place]
    begins = starts.astype(f"M8[{unit}]")
    labels = [
        text.replace("T", " ") for text in begins.astype("M8[m]" if unit == "h" else begins.dtype).astype(str)
    ]
    if unit == "Y" and step > 1:
        labels = [f"{year}–{int(year) + step - 1}" for year in labels]
    return name, codes, labels, (begins.astype("M8[s]").astype(np.int64) / 86400).tolist()


def _from_numbers(values: pl.Series) -> Moments | None:
    numbers = values.to_numpy()
    present = numbers[np.isfinite(numbers)]

    def within(low: float, high: float) -> NDArray[np.float64] | None:
        inside = (numbers >= low) & (numbers <= high)
        return np.where(inside, numbers, np.nan) if inside.sum() >= LEAST_DATED * len(present) else None

    named = _TIME_NAME.search(values.name)
    years = within(1000, 2200) if named or _YEAR_NAME.search(values.name) else within(1700, 2050)
    if years is not None and (present % 1 == 0).all():
        return _counted(years - 1970, "Y")
    if named and within(10000101, 22001231) is not None:
        digits = values.cast(pl.Int64, strict=False).cast(pl.String)
        return moments(digits.str.to_date("%Y%m%d", strict=False))
    for per_second in (1, 1000) if named else ():
        if (ticks := within(1e8 * per_second, 5e9 * per_second)) is not None:
            return _counted(ticks / per_second, "s")
    return None


def _counted(numbers: NDArray[np.float64], unit: str) -> Moments:
    """Moments from a number of units since 1970, or NaN."""
    whole = np.nan_to_num(numbers).astype(np.int64).astype(f"M8[{unit}]").astype("M8[s]")
    return np.where(np.isnan(numbers), np.datetime64("NaT", "s"), whole)


def _read(spellings: list[str], column: str) -> dict[str, datetime]:
    """The dates among `spellings`. There are none if the order of day and month is unclear."""
    with suppress(InputError):
        return read_dates(spellings, column)
    with suppress(InputError):
        return read_dates(filter(_is_date, spellings), column)
    return {}


def _is_date(spelling: str) -> bool:
    # A lone value may not show its order, so it is tried beside a date of each.
    for witness in ("13/01/2000", "01/13/2000"):
        with suppress(InputError):
            return bool(read_dates([spelling, witness], ""))
    return False
