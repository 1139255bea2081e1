"""Topics in time: few of them in each interval, and each changing slowly. p(i|t) is the time modality's Φ."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import PhiView, ratio
from artm_engine.errors import SettingsError
from artm_engine.regularizers.base import Regularizer, Topics
from artm_engine.text.days import Order


class _Calendar(NamedTuple):
    rows: NDArray[np.int64]
    """Each token's row among the intervals in calendar order, where a run of absent ones has a single row."""
    filled: NDArray[np.bool_]
    """Whether a row has documents."""

    def gathered(self, by_token: NDArray[np.float32]) -> NDArray[np.float64]:
        by_interval = np.zeros((len(self.filled), by_token.shape[1]))
        np.add.at(by_interval, self.rows, by_token.astype(np.float64))
        return by_interval


class Temporal(Regularizer):
    """The setting `time` fills in `modalities`, `step` and `order`."""

    topics: Topics = "subject"
    step: str | None = None
    order: Order | None = None

    def check(self, corpus: Corpus) -> None:
        if not (self.step and self.modalities):
            raise SettingsError(f"{self.name} needs the setting time, which names the column of dates")
        super().check(corpus)

    def _calendar(self, view: PhiView) -> _Calendar:
        """An update adds intervals in any order, and a ready-made modality may have many tokens in one."""
        if view.modality not in view.memo:
            import polars as pl

            from artm_engine.text.dates import dates_of
            from artm_engine.text.intervals import Step

            tokens = pl.Series(view.modality, view.corpus.vocabulary.tokens[view.words])
            times = dates_of(tokens, self.order).times
            step = Step.of(self.step or "day")
            dated = ~np.isnat(times)
            places, rows = np.unique(
                step.places_at(np.where(dated, times, times[dated][0])), return_inverse=True
            )
            rows = np.append(0, np.diff(places).clip(max=2).cumsum())[rows]
            filled = np.bincount(rows, view.corpus.word_counts[view.words]) > 0
            view.memo[view.modality] = _Calendar(rows, filled)
        calendar: _Calendar = view.memo[view.modality]
        return calendar


class SparseTime(Temporal):
    """R = −Σ_i Σ_t ln p(t|i), with p(t|i) ∝ p(i|t) n_t over the intervals that have documents."""

    def phi(self, view: PhiView) -> NDArray[np.float64]:
        calendar = self._calendar(view)
        p_it = calendar.gathered(view.phi)
        joint = p_it * view.n_t * view.topics
        p_ti = ratio(joint, joint.sum(axis=1, keepdims=True))
        addend = (np.count_nonzero(view.n_t * view.topics) * p_ti - 1) * calendar.filled[:, None]
        # A token has its part of its interval's addend, and all of it once the topic has left the interval.
        own = p_it[calendar.rows]
        return np.asarray(addend[calendar.rows] * np.where(own > 0, ratio(view.phi, own), 1))


class SmoothTime(Temporal):
    """R = −Σ_t Σ_i |p(i|t) − p(i−1|t)|, over the whole calendar."""

    def phi(self, view: PhiView) -> NDArray[np.float64]:
        calendar = self._calendar(view)
        rises = np.sign(np.diff(calendar.gathered(view.phi), axis=0))
        return np.asarray(view.phi * np.diff(rises, axis=0, prepend=0, append=0)[calendar.rows])
