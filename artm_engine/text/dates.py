"""A column of dates as people write them.

Clocks and numbers are read for the whole column at once. What is left of the text names a day, and days are
few, so each spelling of one is read in Python.
"""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.errors import InputError
from artm_engine.text.cells import NO_NUMBER
from artm_engine.text.days import DAY, MONTH, YEAR, Day, Numbers, Order, order_of, read_day

Moments = NDArray[np.datetime64]

LONGEST = 80
SECOND, MINUTE, HOUR = 10**6, 60 * 10**6, 3600 * 10**6
NO_DATE = *NO_NUMBER, "nat", "n.d.", "0000-00-00", "0000-00-00 00:00:00"
# Spreadsheets count days from the end of 1899.
SPREADSHEET_1970 = 25569
ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3}
ZONES |= {
    "мск": 3,
    "jst": 9,
    "est": -5,
    "edt": -4,
    "cst": -6,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}
_CLOCK = (
    r"(?:t|(?-u:\b))(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    r"(?:\s?(?<half>[ap])\.?m\.?)?"
    rf"(?: ?(?<zone>{'|'.join(sorted(ZONES, key=len, reverse=True))}|[a-z]{{1,2}}[sd]t|hkt|sgt|wet))?"
    r"(?: ?(?<hours>[+-][0-9]{2}):?(?<minutes>[0-9]{2})?(?: \(.*\))?)?"
)
# Finding a match is several times faster than finding its groups.
_ANY_CLOCK = re.sub(r"\?<\w+>", "?:", _CLOCK)


@dataclass(frozen=True)
class Dates:
    """An entry for each cell."""

    times: Moments
    """As the clock on the wall had it, in microseconds; NaT where there is no date."""
    offsets: NDArray[np.int64]
    """How far that clock was ahead of UTC, in microseconds."""
    lengths: NDArray[np.int64]
    """The days that the cell names: 365 for a bare year, and 0 for a moment."""
    order: Order | None
    """Of day, month and year, if the column has dates that need one."""

    @property
    def utc(self) -> Moments:
        return np.asarray(self.times - self.offsets.astype("m8[us]"))


def dates_of(values: pl.Series, order: Order | None = None, *, strict: bool = True) -> Dates:
    """The whole column has one order of day and month; `order` settles it if the column does not.

    Unless `strict`, a cell that is no date counts as empty.
    """
    name = values.name
    if values.dtype == pl.List and values.list.len().max() in (0, 1):
        values = values.list.first()
    if values.dtype in (pl.Date, pl.Datetime):
        moments = (
            values.cast(pl.Datetime("us")) if values.dtype == pl.Date else values.dt.cast_time_unit("us")
        )
        local = moments.dt.replace_time_zone(None).dt.epoch("us")
        read = pl.DataFrame({"time": local, "offset": local - moments.dt.epoch("us"), "length": 0})
    elif values.dtype.is_numeric():
        values = values.cast(pl.Float64).fill_nan(None)
        read = _from_numbers(values, _are_counts(values))
    elif values.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null):
        values = values.cast(pl.String).str.strip_chars()
        values = values.set(values.str.to_lowercase().is_in(NO_DATE).fill_null(False), None)
        read, order = _from_text(values, order)
    else:
        raise InputError(f"the column '{name}' holds {values.dtype}, not one date a document")
    if strict and len(bad := values.filter(read["time"].is_null() & values.is_not_null())):
        shown = f"{bad[0]:.15g}" if values.dtype.is_numeric() else bad[0]
        lack = read_day(shown[:LONGEST])
        why = lack if isinstance(lack, str) else "which is not a date"
        raise InputError(f"the column '{name}' holds {shown!r:.60}, {why}")
    times = read["time"].fill_null(np.iinfo(np.int64).min).to_numpy().view("M8[us]")
    offsets, lengths = (read[part].cast(pl.Int64).fill_null(0).to_numpy() for part in ("offset", "length"))
    return Dates(times, offsets, lengths, order)


def _are_counts(numbers: pl.Series) -> bool:
    """Years, or the numbers of any other periods. Among dates, a small number is a mistake."""
    return bool((numbers.abs() < 10_000).sum() > len(numbers.drop_nulls()) / 2)


def _from_numbers(numbers: pl.Series, counts: bool) -> pl.DataFrame:
    """A number's size tells what it counts."""
    n = pl.col("n")
    whole = pl.when(n % 1 == 0).then(n.cast(pl.Int64, strict=False))

    def written(pattern: str, digits: pl.Expr = whole) -> pl.Expr:
        return digits.cast(pl.String).str.to_datetime(pattern, time_unit="us", strict=False).dt.epoch("us")

    forms: list[tuple[float, float, pl.Expr, int]] = [
        (
            *((-9999, 9999) if counts else (1000, 2200)),
            pl.datetime(whole.clip(-9999, 9999), 1, 1).dt.epoch("us"),
            YEAR,
        ),
        (1e4, 8e4, ((n - SPREADSHEET_1970) * 86400).round() * SECOND, 0),
        (100001, 220012, written("%Y%m%d", whole * 100 + 1), MONTH),
        (10000101, 22001231, written("%Y%m%d"), DAY),
        (1e13, 2.2e13, written("%Y%m%d%H%M%S"), 0),
        *((3e7 * ticks, 5e9 * ticks, n * (SECOND / ticks), 0) for ticks in (1, 1e3, 1e6, 1e9)),
    ]
    frame = numbers.to_frame("n").with_columns(time=pl.lit(None, pl.Int64), offset=0, length=0)
    for low, high, time, length in forms[:1] if counts else forms:
        if (inside := numbers.is_between(low, high).fill_null(False) & frame["time"].is_null()).any():
            frame = frame.with_columns(
                time=pl.when(inside).then(time.cast(pl.Int64, strict=False)).otherwise("time"),
                length=pl.when(inside).then(length).otherwise("length"),
            )
    return frame.drop("n")


def _from_text(cells: pl.Series, usual: Order | None) -> tuple[pl.DataFrame, Order | None]:
    # 2024.03 and 03.2024 are months, and 2024.0 is a year that has been through a spreadsheet.
    numeric = cells.str.contains(r"^-?[0-9]+(\.0)?$|^[0-9]{5,}[.,][0-9]+$").fill_null(False)
    numbers = cells.set(~numeric, None).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    counted = _from_numbers(numbers, numeric.sum() == cells.count() and _are_counts(numbers))
    if numeric.sum() == cells.count():
        return counted, usual
    text = cells.set(numeric | (cells.str.len_chars() > LONGEST).fill_null(False), None).str.to_lowercase()
    clocks = _clocks(text)
    days, order = _days(clocks["day"].drop_nulls().unique(maintain_order=True).to_list(), cells.name, usual)
    read = clocks.join(days, on="day", how="left", maintain_order="left").select(
        time=pl.col("first").dt.epoch("us") + pl.col("clock"), offset="offset", length="length"
    )
    return read.select(pl.when(numeric).then(counted[c]).otherwise(c).alias(c) for c in read.columns), order


def _clocks(text: pl.Series) -> pl.DataFrame:
    """`day`, the text without its clock; and in microseconds, that `clock` and its zone's `offset`."""
    if (text.str.contains(r"^[0-9]{8}t[0-9]{4}")).any():
        text = text.str.replace(r"^([0-9]{8})t([0-9]{2})([0-9]{2})([0-9]{2})", "$1 $2:$3:$4")
    cells = pl.DataFrame(
        {"day": text.str.replace(_ANY_CLOCK, " "), "written": text.str.extract(_ANY_CLOCK, 0)}
    )
    written = cells["written"].drop_nulls().unique()
    parts = written.str.extract_groups(f"^{_CLOCK}").struct.unnest()
    hour, minute, hours, minutes = (pl.col(c).cast(pl.Int64) for c in ("hour", "minute", "hours", "minutes"))
    second = pl.col("second").str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)
    half = pl.col("half")
    of_day = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    clock = of_day * HOUR + minute * MINUTE + (second * SECOND).round().cast(pl.Int64)
    sign = 1 - 2 * pl.col("hours").str.starts_with("-").cast(pl.Int64)
    zone = pl.col("zone").replace_strict(ZONES, default=0, return_dtype=pl.Int64)
    clocks = parts.select(
        written,
        clock=pl.when((hour <= 24) & (minute < 60) & (second < 61)).then(clock),
        offset=pl.coalesce(hours * HOUR + sign * minutes.fill_null(0) * MINUTE, zone * HOUR),
    )
    return cells.join(clocks, on="written", how="left", maintain_order="left").with_columns(
        clock=pl.when(pl.col("written").is_null()).then(0).otherwise("clock")
    )


def _days(spellings: list[str], column: str, usual: Order | None) -> tuple[pl.DataFrame, Order | None]:
    read = {text: read_day(text.strip()) for text in spellings}
    spelled = {text.strip(): each for text, each in read.items() if isinstance(each, Numbers)}
    order = order_of(spelled, column, usual)
    days = (
        (text, each.day(order or "dmy") if isinstance(each, Numbers) else each) for text, each in read.items()
    )
    rows = [(text, *day) for text, day in days if isinstance(day, Day)]
    return pl.DataFrame(rows, {"day": str, "first": date, "length": int}, orient="row"), order
