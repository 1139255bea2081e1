"""Cutting time into calendar intervals."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.text.dates import Dates, Moments
from artm_engine.text.steps import UNITS, read_step

Places = NDArray[np.int64]

MOST_CHOSEN, DOCUMENTS_AN_INTERVAL = 80, 15
_CHOICES = "minute", "hour", "day", "week", "month", "quarter", "year"
_YEARS = 2, 5, 10, 25, 50, 100, 250
# NumPy counts from a Thursday in 1970; weeks start on Monday, and decades on a round year.
_SHIFTS = {"D": 3, "Y": 1970}
_DAYS = {"m": 1 / 1440, "h": 1 / 24, "D": 1, "M": 30, "Y": 365}
NOWHERE = np.iinfo(np.int64).min


class Step(NamedTuple):
    """Intervals are numbered along the calendar, the same way for every collection: a number is a place."""

    name: str
    unit: str
    """NumPy's."""
    size: int

    @classmethod
    def of(cls, name: str) -> "Step":
        count, word = read_step(name)
        unit, size = UNITS[word]
        return cls(word if count == 1 else f"{count} {word}s", unit, size * count)

    def places(self, dates: Dates) -> Places:
        """`NOWHERE` for a missing date, and for one that is too vague, as a bare year is among days."""
        vague = dates.lengths > max(1, self.size * _DAYS[self.unit])
        return np.where(np.isnat(dates.times) | vague, NOWHERE, self.places_at(dates.times))

    def starts(self, places: Places) -> Moments:
        return (places * self.size - _SHIFTS.get(self.unit, 0)).astype(f"M8[{self.unit}]")

    def days(self, places: Places) -> list[float]:
        """The starts in days from 1970."""
        return list((self.starts(places).astype("M8[s]").astype(np.int64) / 86400).tolist())

    def tokens(self, places: Places) -> list[str]:
        """The starts, in a form that reads back as a date in the same interval."""
        if self.unit == "Y":
            return list(map(str, (places * self.size).tolist()))
        starts = self.starts(places)
        exact = starts.astype("M8[m]") if self.unit == "h" else starts
        return [text.replace("T", " ") for text in exact.astype(str).tolist()]

    def labels(self, places: Places) -> list[str]:
        tokens = self.tokens(places)
        if self.name == "quarter":
            return [re.sub(r"\d\d$", lambda month: f"Q{int(month[0]) // 3 + 1}", text) for text in tokens]
        if self.unit == "Y" and self.size > 1:
            return [f"{year}–{int(year) + self.size - 1}" for year in tokens]
        return tokens

    def places_at(self, times: Moments) -> Places:
        return (times.astype(f"M8[{self.unit}]").astype(np.int64) + _SHIFTS.get(self.unit, 0)) // self.size


def choose_step(dates: Dates, n_documents: int | None = None) -> Step:
    """The shortest that leaves few enough intervals, but no shorter than the column's own precision."""
    dated = ~np.isnat(dates.times)
    distinct = np.unique(dates.times[dated].astype("M8[m]"))
    most = np.clip((n_documents or dated.sum()) // DOCUMENTS_AN_INTERVAL, 12, MOST_CHOSEN)
    steps = [Step.of(name) for name in (*_CHOICES, *(f"{n} years" for n in _YEARS))]
    exact = max(i for i, s in enumerate(steps[: len(_CHOICES)]) if _are_starts(distinct, s))
    usual_length = np.quantile(dates.lengths[dated], 0.9, method="lower")
    for step in steps[exact:]:
        if usual_length > max(1, step.size * _DAYS[step.unit]):
            continue
        places = step.places_at(distinct)
        filled = 1 + np.count_nonzero(np.diff(places))
        # Intervals with no documents count too, unless the others are too few to merge any further.
        span = places[-1] - places[0]
        if filled <= most and (span < 2 * most or (filled <= most // 3 and span < 100 * MOST_CHOSEN)):
            break
    return step


def _are_starts(times: Moments, step: Step) -> bool:
    return bool((step.starts(step.places_at(times)) == times).all())
