"""A column of dates as a modality, with a token for each calendar interval."""

from typing import Self

import numpy as np
import polars as pl

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.columns.base import ColumnModality, Counted
from artm_engine.errors import InputError
from artm_engine.text.dates import Dates, dates_of
from artm_engine.text.days import Order
from artm_engine.text.intervals import NOWHERE, Places, Step, choose_step

MOST_INTERVALS = 20_000


class Intervals(ColumnModality):
    """The tokens run from the first date to the last, and include the intervals that have no documents."""

    step: str | None = None
    order: Order | None = None
    """For new documents that are too few to show it."""

    def count(self, values: pl.Series) -> Counted:
        return self.counted(dates_of(values, self.order))

    def learn(self, values: pl.Series) -> tuple[Self, Counted]:
        dates = dates_of(values, self.order)
        learned = self.settled(dates)
        return learned, learned.counted(dates)

    def settled(self, dates: Dates, n_documents: int | None = None) -> Self:
        """With the step and the order that the training dates call for."""
        if np.isnat(dates.times).all():
            raise InputError(f"the column '{self.column}', given as time, is empty")
        step = Step.of(self.step) if self.step else choose_step(dates, n_documents)
        if (step.places(dates) == NOWHERE).sum() - np.isnat(dates.times).sum() > (
            ~np.isnat(dates.times)
        ).sum() / 2:
            raise InputError(
                f"most dates in the column '{self.column}' do not say which {step.name} they are in; "
                "give a longer time_step"
            )
        return self.model_copy(update={"step": step.name, "order": dates.order})

    def counted(self, dates: Dates) -> Counted:
        step = Step.of(self.step or "day")
        places = step.places(dates)
        dated = places != NOWHERE
        calendar = self.calendar(places[dated])
        words = calendar.searchsorted(places[dated]).astype(np.int32)
        batch = Batch(np.append(0, dated.cumsum()), words, np.ones(len(words), np.float32))
        return Counted(step.tokens(calendar), step.labels(calendar), batch)

    def calendar(self, places: Places) -> Places:
        """Every place from the first of these to the last."""
        if len(places) and np.ptp(places) >= MOST_INTERVALS:
            step = Step.of(self.step or "day")
            first, last = step.labels(np.array([places.min(), places.max()]))
            raise InputError(
                f"the column '{self.column}' runs from {first} to {last}, which by {step.name} is more than "
                f"the limit of {MOST_INTERVALS:,} intervals; correct the dates, or give a longer time_step"
            )
        return np.arange(places.min(), places.max() + 1) if len(places) else places
