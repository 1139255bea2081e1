"""The topics' shares of each interval, and which topics are events."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine.em.hooks import ratio
from artm_engine.em.learned import Learned
from artm_engine.models.fitted import Fitted
from artm_engine.models.timeline.clock import Clock
from artm_engine.text.intervals import NOWHERE, Places

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM

# A topic is an event if half of it falls within this share of the time. A steady one needs half of the time,
# and one that grows evenly from nothing needs 0.29.
EVENT_SPAN = 0.2
_STORED = {"time_places": ".", "time_documents": ".", "time_sums": ".t"}


@dataclass(frozen=True)
class Trends:
    """A row for each interval from the first to the last, with or without documents."""

    places: Places
    documents: NDArray[np.float64]
    sums: NDArray[np.float64]
    """Σ θ_d, intervals × topics."""

    @classmethod
    def of(cls, clock: Clock, places: Places, theta: NDArray[Any], weights: NDArray[Any]) -> "Trends":
        """From a place, a row of Θ and a weight for each document."""
        rows = np.flatnonzero((places != NOWHERE) & (weights > 0))
        calendar = clock.intervals.calendar(places[rows])
        cells = calendar.searchsorted(places[rows]), rows
        within = csr_array((weights[rows].astype(np.float64), cells), shape=(len(calendar), len(places)))
        return cls(calendar, within.sum(axis=1), within @ theta)

    @classmethod
    def stored(cls, fitted: Fitted) -> "Trends":
        if not _STORED.keys() <= (learned := fitted.state.learned).keys():
            return cls(np.arange(0), np.zeros(0), np.zeros((0, fitted.state.width)))
        return cls(*(learned[name].values for name in _STORED))

    def store(self, fitted: Fitted) -> None:
        for (name, axes), values in zip(_STORED.items(), vars(self).values(), strict=True):
            fitted.state.learned[name] = Learned(values, axes)

    def joined(self, other: "Trends", clock: Clock) -> "Trends":
        both = (np.concatenate(pair) for pair in zip(self._rows, other._rows, strict=True))
        return Trends.of(clock, *both)

    @property
    def _rows(self) -> tuple[NDArray[Any], ...]:
        return self.places, self.shares, self.documents

    @property
    def shares(self) -> NDArray[np.float64]:
        """p(t|i); zeros in a gap."""
        return ratio(self.sums, self.documents[:, None])

    def table(self, model: "ARTM") -> pl.DataFrame:
        clock, topics = Clock.of(model.fitted_), model.topics().select("id", "name")
        intervals = pl.DataFrame(
            {
                "interval": pl.Series(clock.step.labels(self.places), dtype=pl.String),
                "documents": self.documents.round().astype(np.int64),
            }
        )
        shares = np.where(self.documents[:, None] > 0, self.shares, np.nan)
        return topics.join(intervals, how="cross", maintain_order="left_right").with_columns(
            share=pl.Series(shares.T.ravel(), nan_to_null=True),
            p_interval=clock.phi(model.fitted_, self.places).T.ravel(),
        )

    def events(self, model: "ARTM") -> pl.DataFrame:
        labels, topics = Clock.of(model.fitted_).step.labels(self.places), model.topics()
        filled = np.flatnonzero(self.documents)
        rows: list[tuple[Any, ...]] = [(None,) * 5] * len(topics)
        if len(filled):
            # Busy intervals count no more than usual ones, and the few documents of a quiet one count less.
            weights = np.minimum(self.documents[filled], np.median(self.documents[filled]))
            masses = self.shares[filled] * weights[:, None]
            for t in np.flatnonzero(masses.any(axis=0) & ~topics["dead"].to_numpy()):
                span, first, last = shortest_half(masses[:, t], weights)
                where = (labels[filled[i]] for i in (int(masses[:, t].argmax()), first, last))
                rows[t] = "event" if span <= EVENT_SPAN else "permanent", span, *where
        schema = {"kind": str, "span": float, "peak": str, "first": str, "last": str}
        return topics.select("id", "name").hstack(pl.DataFrame(rows, schema, orient="row"))


def shortest_half(masses: NDArray[np.float64], widths: NDArray[np.float64]) -> tuple[float, int, int]:
    """The shortest stretch with half of the mass: its share of the widths, and its first and last rows."""
    # The trace of mass everywhere makes the cumulative sum invertible.
    mass, time = (np.append(0, x.cumsum()) / x.sum() for x in (masses + 1e-12 * masses.sum(), widths))
    # At the shortest, one end of the stretch is at the edge of an interval.
    below = np.concatenate([mass[mass <= 0.5], mass[mass >= 0.5] - 0.5])
    starts, ends = np.interp(below, mass, time), np.interp(below + 0.5, mass, time)
    best = (ends - starts).argmin()
    first, last = time.searchsorted([starts[best] + 1e-7, ends[best] - 1e-7]).clip(1, len(masses)) - 1
    return float(ends[best] - starts[best]), int(first), int(last)
