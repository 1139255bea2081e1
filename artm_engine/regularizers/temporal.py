"""Topics in time: few of them in each interval, and each changing slowly. p(i|t) is the time modality's Φ."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import PhiView, ratio
from artm_engine.errors import SettingsError
from artm_engine.regularizers.base import Regularizer, Topics
from artm_engine.text.days import Order

# Projected gradient steps that find the signs of the new Φ's rises.
SETTLING_ROUNDS = 12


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
    """R = −Σ_t n_t Σ_i |p(i|t) − p(i−1|t)|, over the whole calendar.

    The gradient has the signs of the rises. Taken from the old Φ, they would push close neighbours past each
    other on every pass, and make a flat topic jagged. So they are taken from the new Φ, and where that is
    level, a value between −1 and 1 keeps it so.
    """

    relative: bool = False
    """A topic that is level needs no addend, so n_t makes τ carry over between corpora instead."""
    per_token: bool = True
    """Whether R has the factor n_t."""

    def phi(self, view: PhiView) -> NDArray[np.float64]:
        calendar = self._calendar(view)
        factor = view.n_t if self.per_token else 1.0
        p_it, n_it = calendar.gathered(view.phi), calendar.gathered(view.n_wt)
        reach = abs(self.tau_at(view.state.passes)) * factor * p_it
        steps = ratio(1, 2 * (reach[1:] + reach[:-1]))
        signs = np.zeros((len(p_it) + 1, p_it.shape[1]))
        for _ in range(SETTLING_ROUNDS):
            rises = np.diff(n_it + reach * np.diff(signs, axis=0), axis=0)
            signs[1:-1] = np.clip(signs[1:-1] + steps * rises, -1, 1)
        return np.asarray(factor * view.phi * np.diff(signs, axis=0)[calendar.rows])
