"""Where a model's dates are: in a column, or in a modality that the input had already."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.corpus.columns.intervals import Intervals
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.errors import SettingsError
from artm_engine.models.fitted import Fitted
from artm_engine.models.settings import ModelSettings
from artm_engine.text.cells import find
from artm_engine.text.dates import Dates, dates_of
from artm_engine.text.intervals import NOWHERE, Places, Step
from artm_engine.text.readers.columns import find_column


@dataclass(frozen=True)
class Clock:
    intervals: Intervals
    """Its `column` is the modality's name."""
    encoder: Encoder

    @classmethod
    def of(cls, fitted: Fitted) -> "Clock":
        if not fitted.settings.time:
            raise SettingsError("the model was trained without time: set time to the column of dates")
        return cls(_asked(fitted.settings, fitted.encoder), fitted.encoder)

    @classmethod
    def for_training(cls, settings: ModelSettings, corpus: Corpus) -> "Clock":
        asked = cls(_asked(settings, corpus.encoder), corpus.encoder)
        for own in (each for each in corpus.encoder.columns if each.column == asked.modality):
            if not isinstance(own, Intervals):
                raise SettingsError(f"the column '{own.column}' cannot be time and something else as well")
            if settings.time_step and Step.of(settings.time_step).name != own.step:
                raise SettingsError(
                    f"time_step cannot change from {own.step!r} in a fit that goes on; fit again"
                )
            return cls(own, corpus.encoder)
        if asked.modality == corpus.vocabulary.main:
            raise SettingsError(f"time names '{asked.modality}', which is the text")
        return cls(asked.intervals.settled(asked.token_dates, len(corpus)), corpus.encoder)

    @property
    def modality(self) -> str:
        return self.intervals.column

    @property
    def words(self) -> slice:
        return self.encoder.vocabulary.modalities[self.modality]

    @property
    def step(self) -> Step:
        return Step.of(self.intervals.step or "day")

    @property
    def token_dates(self) -> Dates:
        tokens = pl.Series(self.modality, self.encoder.vocabulary.tokens[self.words])
        return dates_of(tokens, self.intervals.order)

    def places(self, corpus: Corpus) -> Places:
        """Each document's interval, known to the model or not. Of several tokens, the earliest counts."""
        if (values := find(corpus.documents, self.modality)) is not None and not self._has_several(values):
            return self.step.places(dates_of(values, self.intervals.order))
        counts = corpus.matrix()[:, self.words].tocoo()
        of_token, latest = self.step.places(self.token_dates), np.iinfo(np.int64).max
        places = np.full(len(corpus), latest)
        np.minimum.at(places, counts.row, np.where(of_token == NOWHERE, latest, of_token)[counts.col])
        return np.where(places == latest, NOWHERE, places)

    def phi(self, fitted: Fitted, calendar: Places) -> NDArray[np.float64]:
        """p(i|t), intervals × topics, for these consecutive places."""
        places = self.step.places(self.token_dates)
        inside = np.isin(places, calendar)
        phi = np.zeros((len(calendar), fitted.state.width))
        own = fitted.delivered.phi[self.words, : fitted.state.width]
        np.add.at(phi, calendar.searchsorted(places[inside]), own[inside])
        return phi

    @staticmethod
    def _has_several(values: pl.Series) -> bool:
        return values.dtype == pl.List and bool((values.list.len() > 1).any())


def _asked(settings: ModelSettings, encoder: Encoder) -> Intervals:
    name = find_column([settings.time or ""], list(encoder.vocabulary.modalities)) or ""
    return Intervals(column=name, step=settings.time_step, order=settings.date_order)
