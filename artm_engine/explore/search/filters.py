"""Choosing documents by their metadata."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np
import polars as pl
from dateutil.relativedelta import relativedelta
from numpy.typing import NDArray

from artm_engine.errors import InputError, SettingsError
from artm_engine.text.dates import read_dates
from artm_engine.text.documents import listing
from artm_engine.text.metadata import as_text

MAX_VALUES = 100_000
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")


class Filters:
    """A column of text is compared as numbers or as dates where all its values are such."""

    def __init__(self, documents: pl.DataFrame) -> None:
        self._documents = documents
        self._ordered: dict[str, pl.Series | str] = {}

    def mask(self, filters: dict[str, Any]) -> NDArray[np.bool_]:
        """The documents that pass all the filters. In a column of lists, one item that passes is enough."""
        allowed = np.ones(len(self._documents), bool)
        for name, wanted in filters.items():
            if name not in self._documents.columns:
                known = listing(self._documents.columns)
                raise SettingsError(f"there is no column {name!r:.60} to filter by; there are {known}")
            column, owners = self._documents[name], None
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
        return passed | column.cast(pl.String).is_in(pl.Series(texts, dtype=pl.String).implode())

    def _during(self, column: pl.Series, periods: list[Any]) -> pl.Series:
        moments = self._order(column)
        if moments.dtype != pl.Datetime:
            raise SettingsError(f"the column {column.name!r} does not hold dates")
        spans = np.array(sorted(_period(value, column.name) for value in periods), "datetime64[us]").reshape(
            -1, 2
        )
        times = moments.to_numpy()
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
        values = self._order(column)
        passed = values.is_not_null()
        if values.dtype == pl.Datetime:
            passed &= low is None or values >= _period(low, column.name)[0]
            passed &= high is None or values < _period(high, column.name)[1]
        else:
            passed &= low is None or values >= _number(low, column.name)
            passed &= high is None or values <= _number(high, column.name)
        return passed

    def _order(self, column: pl.Series) -> pl.Series:
        if column.name not in self._ordered:
            try:
                self._ordered[column.name] = _ordered(column)
            except InputError as error:
                self._ordered[column.name] = f"a range needs numbers or dates, and {error}"
        if isinstance(values := self._ordered[column.name], str):
            raise SettingsError(values)
        return values


def _ordered(column: pl.Series) -> pl.Series:
    """As floats, or as moments in UTC."""
    if column.dtype.is_temporal():
        return column.cast(pl.Datetime("us"))
    if column.dtype == pl.String:
        column = column.str.strip_chars().replace("", None)
    numbers = column.cast(pl.Float64, strict=False)
    if numbers.null_count() == column.null_count():
        return numbers.fill_nan(None)
    moments = read_dates(column.drop_nulls().unique(maintain_order=True).to_list(), column.name)
    naive = pl.Series(list(map(_naive, moments.values())), dtype=pl.Datetime("us"))
    return column.replace_strict(list(moments), naive, return_dtype=pl.Datetime("us"))


def _number(value: Any, name: str) -> float:
    try:
        if np.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise SettingsError(f"the column {name!r} holds numbers, and {value!r:.60} is not one")


def _period(value: Any, name: str) -> tuple[datetime, datetime]:
    """The start of a year, month, day or moment, and the start of the next."""
    text = value.isoformat() if isinstance(value, date) else str(value)
    try:
        if found := _PERIOD.fullmatch(text):
            year, month, day = found.groups()
            start = datetime(int(year), int(month or 1), int(day or 1))
            return start, start + relativedelta(
                years=not month, months=bool(month and not day), days=bool(day)
            )
        start = _naive(datetime.fromisoformat(text))
        return start, start + timedelta(microseconds=1)
    except (ValueError, OverflowError):
        raise SettingsError(
            f"the column {name!r} holds dates: write {value!r:.60} as 2024, 2024-03 or 2024-03-31T12:00"
        ) from None


def _naive(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
