"""Choosing documents by their metadata."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np
import polars as pl
from dateutil.relativedelta import relativedelta
from numpy.typing import NDArray

from artm_engine.errors import InputError, SettingsError
from artm_engine.explore.views.moments import likely_dates, moments
from artm_engine.text.cells import numbers_among
from artm_engine.text.dates import dates_of
from artm_engine.text.days import MONTH, QUARTER, YEAR, Order
from artm_engine.text.documents import listing
from artm_engine.text.metadata import as_text
from artm_engine.text.readers.columns import find_column

MAX_VALUES = 100_000
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")
# Two numbers, or a number and a word: what a date has in any spelling.
_SPELLED = re.compile(r"\d\D+\d|\D \d{4}")
_MONTHS = {YEAR: 12, QUARTER: 3, MONTH: 1}


class Filters:
    """A column of text is compared as numbers or as dates where most of its values are such."""

    def __init__(self, documents: pl.DataFrame) -> None:
        self._documents = documents
        self._read: dict[tuple[str, bool], pl.Series | None] = {}
        self._orders: dict[str, Order | None] = {}

    def mask(self, filters: dict[str, Any]) -> NDArray[np.bool_]:
        """The documents that pass all the filters. In a column of lists, one item that passes is enough."""
        allowed = np.ones(len(self._documents), bool)
        for name, wanted in filters.items():
            if (found := find_column([str(name)], self._documents.columns)) is None:
                known = listing(self._documents.columns)
                raise SettingsError(f"there is no column {name!r:.60} to filter by; there are {known}")
            column, owners = self._documents[found], None
            if column.dtype == pl.List:
                filled = column.list.len().fill_null(0)
                owners = np.arange(len(column)).repeat(filled.to_numpy())
                column = column.filter(filled > 0).explode()
            passed = self._within(column, wanted) if isinstance(wanted, dict) else self._among(column, wanted)
            marks = passed.fill_null(False).to_numpy()
            allowed &= marks if owners is None else np.bincount(owners[marks], minlength=len(allowed)) > 0
        return allowed

    def _among(self, column: pl.Series, wanted: Any) -> pl.Series:
        values = list(wanted) if isinstance(wanted, list | tuple | set | np.ndarray) else [wanted]
        if len(values) > MAX_VALUES or any(isinstance(value, list | dict) for value in values):
            raise SettingsError(
                f"the filter on {column.name!r} needs a flat list of up to {MAX_VALUES:,} values"
            )
        given = [value for value in values if value is not None]
        passed = column.is_null() & (len(given) < len(values))
        if column.dtype.is_temporal() or any(isinstance(value, date) for value in given):
            return passed | self._during(column, given)
        days = [value for value in given if isinstance(value, str) and _SPELLED.search(value)]
        if column.dtype == pl.String and days and self._as(column, dates=True) is not None:
            # A day stands for all its moments, however the column writes them.
            with suppress(SettingsError):
                passed |= self._during(column, days)
        if column.dtype.is_numeric():
            numbers = pl.Series([_number(value, column.name) for value in given], dtype=pl.Float64)
            if column.dtype.is_float():
                return passed | column.is_in(numbers.implode())
            # Large integers are not exact as floats.
            given = [
                v if str(v).lstrip("-").isdigit() else f"{n:.17g}"
                for v, n in zip(given, numbers, strict=True)
            ]
        texts = [as_text(value).encode(errors="replace").decode() for value in given]
        texts = [text.lower() for text in texts] if column.dtype == pl.Boolean else texts
        return passed | _named(column.cast(pl.String), pl.Series(texts, dtype=pl.String))

    def _during(self, column: pl.Series, periods: list[Any]) -> pl.Series:
        spans = np.array(self._periods(column, periods), "datetime64[us]").reshape(-1, 2)
        times = self._moments(column).to_numpy()
        started, ended = (np.sort(bounds).searchsorted(times, "right") for bounds in spans.T)
        return pl.Series(started > ended)

    def _within(self, column: pl.Series, bounds: dict[str, Any]) -> pl.Series:
        if not bounds.keys() <= {"min", "max"}:
            raise SettingsError(
                f"the range of {column.name!r} takes min and max, not {listing(map(str, bounds), 5)}"
            )
        low, high = bounds.get("min"), bounds.get("max")
        if low is None and high is None:
            return pl.repeat(True, len(column), eager=True)
        numbers = self._as(column, dates=False)
        if numbers is not None and not (_is_date(low) or _is_date(high)):
            passed = numbers.is_not_null() & (low is None or numbers >= _number(low, column.name))
            return passed & (high is None or numbers <= _number(high, column.name))
        times = self._moments(column)
        passed = times.is_not_null() & (low is None or times >= self._periods(column, [low])[0][0])
        return passed & (high is None or times < self._periods(column, [high])[0][1])

    def _periods(self, column: pl.Series, values: list[Any]) -> list[tuple[datetime, datetime]]:
        """The start of each year, month, day or moment, and the start of the next, in any order."""
        texts = (value.isoformat() if isinstance(value, date) else str(value) for value in values)
        spans = {text: _iso_period(text) for text in texts}
        others = [text for text, span in spans.items() if span is None]
        if others and column.name not in self._orders:
            dates = likely_dates(_trimmed(column)) if column.dtype == pl.String else None
            self._orders[column.name] = dates.order if dates else None
        spelled = _spelled_periods(others, column.name, self._orders[column.name]) if others else []
        return [*filter(None, spans.values()), *spelled]

    def _moments(self, column: pl.Series) -> pl.Series:
        if (times := self._as(column, dates=True)) is None:
            other = "" if self._as(column, dates=False) is not None else ", nor numbers"
            raise SettingsError(f"the column {column.name!r} does not hold dates that can be read{other}")
        return times

    def _as(self, column: pl.Series, *, dates: bool) -> pl.Series | None:
        if (column.name, dates) not in self._read:
            values = _trimmed(column)
            self._read[column.name, dates] = _times(values) if dates else _numbers(values)
        return self._read[column.name, dates]


def _trimmed(column: pl.Series) -> pl.Series:
    return column.str.strip_chars().replace("", None) if column.dtype == pl.String else column


def _named(column: pl.Series, names: pl.Series) -> pl.Series:
    """A name that no cell has as it is typed matches in any letter case."""
    passed = column.is_in(names.implode())
    missing = names.filter(~names.is_in(column.filter(passed).unique().implode()))
    if missing.is_empty():
        return passed
    cells, wanted = (each.str.strip_chars().str.to_lowercase() for each in (column, missing))
    return passed | cells.is_in(wanted.implode())


def _numbers(column: pl.Series) -> pl.Series | None:
    if column.dtype.is_temporal():
        return None
    if column.dtype == pl.String:
        return numbers_among(column, 0.5)
    numbers = column.cast(pl.Float64, strict=False).fill_nan(None)
    return numbers if column.dtype.is_numeric() or 2 * numbers.count() >= column.count() else None


def _times(column: pl.Series) -> pl.Series | None:
    """In UTC. ISO dates are read exactly, and others as the explorer reads them."""
    if column.dtype.is_temporal():
        return column.cast(pl.Datetime("us"))
    if column.dtype == pl.String and column.str.contains(r"^\d{4}-\d\d-\d\d").all():
        with suppress(pl.exceptions.PolarsError):
            return column.str.to_datetime(time_unit="us", time_zone="UTC").dt.replace_time_zone(None)
    numbers = _numbers(column)
    times = moments(column if numbers is None else numbers)
    return None if times is None else pl.Series(times.astype("M8[us]"))


def _is_date(value: Any) -> bool:
    return isinstance(value, date) or bool(re.match(r"\d{4}-", str(value)))


def _number(value: Any, name: str) -> float:
    try:
        if np.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise SettingsError(f"the column {name!r} holds numbers, and {value!r:.60} is not one")


def _iso_period(text: str) -> tuple[datetime, datetime] | None:
    with suppress(ValueError, OverflowError):
        if found := _PERIOD.fullmatch(text):
            year, month, day = found.groups()
            start = datetime(int(year), int(month or 1), int(day or 1))
            return start, start + relativedelta(
                years=not month, months=bool(month and not day), days=bool(day)
            )
        start = _naive(datetime.fromisoformat(text))
        return start, start + timedelta(microseconds=1)
    return None


def _spelled_periods(texts: list[str], name: str, order: Order | None) -> list[tuple[datetime, datetime]]:
    """Dates as a column may write them, with the day and the month in its `order`."""
    refused = texts[0]
    with suppress(InputError, ValueError, OverflowError):
        dates, spans = dates_of(pl.Series(name, texts), order, strict=False), []
        for text, start, days in zip(texts, dates.utc.tolist(), dates.lengths.tolist(), strict=True):
            if not (isinstance(start, datetime) and _SPELLED.search(text)):
                refused = text
                break
            length = relativedelta(months=_MONTHS[days]) if days in _MONTHS else timedelta(days, 0, not days)
            spans.append((start, start + length))
        else:
            return spans
    raise SettingsError(
        f"the column {name!r} holds dates: write {refused!r:.60} as 2024, 2024-03 or 2024-03-31T12:00"
    )


def _naive(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
