"""Metadata columns as groups of documents: periods, ranges of numbers, or values."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.corpus.columns.intervals import Intervals
from artm_engine.errors import InputError
from artm_engine.explore.views.moments import likely_dates
from artm_engine.text.cells import numbers_among
from artm_engine.text.intervals import NOWHERE, Step, choose_step
from artm_engine.text.readers.columns import find_column

log = logging.getLogger(__name__)

MOST_COLUMNS, MOST_GROUPS = 40, 1000
MOST_LEVELS, RANGES, MOST_PERIODS = 20, 10, 120
LONGEST_LABEL = 80
_TITLE = re.compile(r"title|headline|heading|заголов|название|标题|題名", re.IGNORECASE)
_PROSE_NAME = re.compile(
    rf"{_TITLE.pattern}|subject|summary|abstract|descr|comment|snippet|text|body|message|аннотац|текст|摘要",
    re.IGNORECASE,
)
# Five words, or about as many in a script without spaces.
_PROSE = r"(?:\S+\s+){4}\S|\S{50}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{10}"


class UnusableError(ValueError):
    """Why a column gives no groups."""


@dataclass(frozen=True)
class Grouping:
    """Document `rows[i]` is in the group `groups[i]`. With lists, a document may be in several."""

    name: str
    kind: Literal["time", "number", "category"]
    labels: list[str]
    rows: NDArray[np.integer[Any]]
    groups: NDArray[np.integer[Any]]
    details: dict[str, Any] = field(default_factory=dict)


def groupings(
    documents: pl.DataFrame, prose: bool, time: Intervals | None = None
) -> tuple[list[Grouping], dict[str, str]]:
    """The columns that can be used, and the reason for each other. `prose` allows text-like values.

    The column of a model's `time` comes first, with the model's step and order of day and month.
    """
    timed = time and find_column([time.column], documents.columns)
    found: list[Grouping] = []
    unused = {}
    for values in documents.drop("id"):
        try:
            if len(found) == MOST_COLUMNS:
                raise UnusableError(f"only {MOST_COLUMNS} columns are used")
            found.append(_grouping(values, prose, time if values.name == timed else None))
        except UnusableError as reason:
            unused[values.name] = str(reason)
        except (Exception, pl.exceptions.PanicException):
            # Metadata is whatever the input had, and no chart is worth a failed run.
            log.debug(f"Cannot group by {values.name!r}", exc_info=True)
            unused[values.name] = "its values cannot be grouped"

    # The first column is the one that a topic opens with.
    def rank(each: Grouping) -> tuple[bool, ...]:
        scattered = len(each.labels) == MOST_GROUPS or len(each.rows) < len(documents) / 3
        serial = each.kind == "number" and documents[each.name].n_unique() >= len(each.rows)
        return each.name != timed, scattered, each.kind != "time", serial

    return sorted(found, key=rank), unused


def title_column(documents: pl.DataFrame) -> str | None:
    return title_among(name for name, kind in documents.schema.items() if kind == pl.String)


def title_among(names: Iterable[str]) -> str | None:
    return next(filter(_TITLE.search, names), None)


def is_prose(values: pl.Series) -> bool:
    """Whether strings read as running text, by their column's name or by their length."""
    distinct = values.drop_nulls().unique()
    return bool(_PROSE_NAME.search(values.name)) or distinct.str.contains(_PROSE).sum() > 0.2 * len(distinct)


def _grouping(values: pl.Series, prose: bool, time: Intervals | None) -> Grouping:
    if values.dtype == pl.String:
        values = values.str.strip_chars().replace("", None)
        # A CSV file's numbers come as text. Leading zeros mark a code.
        with suppress(InputError):
            if (
                not values.str.contains(r"^0\d").any()
                and (numbers := numbers_among(values, 0.95)) is not None
            ):
                values = numbers
    if values.drop_nulls().n_unique() < 2:
        raise UnusableError("it has fewer than two values")
    if dates := likely_dates(values, time.order if time else None):
        step = choose_step(dates)
        if time and time.step:
            own = np.unique(Step.of(time.step).places(dates))
            step = Step.of(time.step) if 1 < (own != NOWHERE).sum() <= MOST_PERIODS else step
        places = step.places(dates)
        rows = np.flatnonzero(places != NOWHERE)
        filled, groups = np.unique(places[rows], return_inverse=True)
        if len(filled) > 1:
            details = {"period": step.name, "at": step.days(filled), "numeric": values.dtype.is_numeric()}
            return Grouping(values.name, "time", step.labels(filled), rows, groups, details)
    return _ranges(values) if values.dtype.is_numeric() else _categories(values, prose)


def _ranges(values: pl.Series) -> Grouping:
    numbers = values.cast(pl.Float64).to_numpy()
    rows = np.flatnonzero(np.isfinite(numbers))
    numbers = numbers[rows]
    distinct = lows = np.unique(numbers)
    if len(distinct) < 2:
        raise UnusableError("it has fewer than two values")
    if len(distinct) > MOST_LEVELS:
        lows = np.quantile(numbers, np.arange(RANGES) / RANGES, method="lower")
        # A value that fills a range by itself, such as zero, gets that range alone.
        after = distinct[
            np.minimum(distinct.searchsorted(lows[1:][np.diff(lows) == 0]) + 1, len(distinct) - 1)
        ]
        lows = np.union1d(lows, after)
    highs = np.append(distinct[distinct.searchsorted(lows[1:]) - 1], distinct[-1])
    digits = next((n for n in range(3, 17) if len({_number(x, n) for x in lows}) == len(lows)), 17)
    labels = [
        " to ".join(dict.fromkeys([_number(low, digits), _number(high, digits)]))
        for low, high in zip(lows, highs, strict=True)
    ]
    return Grouping(
        values.name, "number", labels, rows, lows.searchsorted(numbers, "right") - 1, {"numeric": True}
    )


def _number(value: float, digits: int) -> str:
    return (
        f"{value:.0f}"
        if 100 <= abs(value) < 1e15 and (digits == 3 or value % 1 == 0)
        else f"{value:.{digits}g}"
    )


def _categories(values: pl.Series, prose: bool) -> Grouping:
    pairs = pl.DataFrame({"value": values}).with_row_index("row")
    if values.dtype == pl.List:
        pairs = pairs.explode("value").unique(maintain_order=True)
    pairs = pairs.cast({"value": pl.String}).drop_nulls()
    if not prose:
        if is_prose(pairs["value"].alias(values.name)):
            raise UnusableError("it reads as text, and excerpts are left out")
        pairs = pairs.filter(~pl.col("value").str.contains(_PROSE))
    counts = pairs.group_by("value").len().sort("len", "value", descending=[True, False])
    common = counts if len(counts) <= min(MOST_LEVELS, len(pairs) / 2) else counts.filter(pl.col("len") > 1)
    common = common.head(MOST_GROUPS)
    if len(common) < 2 or common["len"].sum() < 0.1 * len(pairs):
        raise UnusableError("its values hardly repeat")
    pairs = pairs.join(common.with_row_index("group"), on="value", maintain_order="left")
    labels = [clipped(label, LONGEST_LABEL) for label in common["value"]]
    rows, groups = pairs["row"].to_numpy(), pairs["group"].to_numpy()
    return Grouping(values.name, "category", labels, rows, groups, {"values": len(counts)})


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
