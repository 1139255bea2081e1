"""Time as a modality that training sees and inference does not.

So a document's θ rests on its words alone, whether its date is early, later than any in training, or missing.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from artm_engine.corpus.columns.base import ColumnModality
from artm_engine.corpus.columns.intervals import Intervals
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import ratio
from artm_engine.em.inference import Inference
from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError
from artm_engine.models.extensions import Extension
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.models.timeline.clock import Clock
from artm_engine.models.timeline.settings import EVENTS, TRENDS, USUAL_WEIGHT
from artm_engine.models.timeline.trends import Trends
from artm_engine.regularizers.temporal import SmoothTime, SparseTime, Temporal
from artm_engine.text.intervals import NOWHERE

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM

# The share of a uniform guess in a predicted date, which keeps a sparse model's perplexity finite.
GUESS = 0.01


class Timeline(Extension):
    def columns(self, corpus: Corpus) -> dict[str, list[ColumnModality]]:
        settings = self.settings
        if not settings.time:
            raise SettingsError(
                "time_step, time_weight, time_sparsing and time_smoothing need time, the column of dates"
            )
        return {"time": [Intervals(column=settings.time, step=settings.time_step, order=settings.date_order)]}

    def trained_on(self) -> list[str]:
        return [self.settings.time] if self.settings.time else []

    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        bound = self._bound(corpus)
        asked |= {"time_step": bound["step"], "date_order": bound["order"]}
        if "regularizers" in asked:
            asked["regularizers"] = [
                each.model_copy(update=bound) if isinstance(each, Temporal) else each
                for each in asked["regularizers"]
            ]

    def regularizers(self, corpus: Corpus) -> list[Any]:
        strengths = (SparseTime, self.settings.time_sparsing), (SmoothTime, self.settings.time_smoothing)
        return [kind(tau=tau).model_copy(update=self._bound(corpus)) for kind, tau in strengths if tau]

    def weights(self, corpus: Corpus) -> dict[str, float]:
        words = corpus.vocabulary
        length = corpus.word_counts[words.modalities[words.main]].sum() / len(corpus)
        share = USUAL_WEIGHT if self.settings.time_weight is None else self.settings.time_weight
        weight = float(f"{share * length:.3g}")
        # The sampler counts whole tokens.
        return {
            self._modality(corpus): float(np.ceil(weight)) if self.settings.algorithm == "gibbs" else weight
        }

    def hidden(self, corpus: Corpus) -> list[str]:
        return [self._modality(corpus)]

    def conclude(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        # A fit may go on over the same texts without their dates.
        if len((trends := self._trends(fitted, corpus, workers)).places):
            trends.store(fitted)
        self._score_shapes(fitted)

    def scores(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
        """How well a document's words tell its interval, if training has seen that one."""
        clock, known = Clock.of(fitted), Trends.stored(fitted)
        calendar, places = known.places[known.documents > 0], clock.places(corpus)
        if not (scored := np.isin(places, calendar)).any():
            return {}
        inference = fitted.infer(corpus, workers)
        if not (scored := scored & ~inference.empty).any():
            return {}
        phi = clock.phi(fitted, calendar).astype(np.float32)[calendar.searchsorted(places[scored])]
        p = (1 - GUESS) * np.einsum("dt,dt->d", phi, inference.theta[scored]) + GUESS / len(calendar)
        return {"time_perplexity": float(np.exp(-np.log(p).mean(dtype=np.float64)))} | shapes(fitted)

    def updated(self, fitted: Fitted, earlier: Fitted, corpus: Corpus, workers: Workers) -> None:
        Trends.stored(fitted).joined(self._trends(fitted, corpus, workers), Clock.of(fitted)).store(fitted)
        fitted.progress.facts["undated"] += earlier.progress.facts.get("undated", 0)
        self._score_shapes(fitted)

    def notes(self, fitted: Fitted) -> list[str]:
        trends, step = Trends.stored(fitted), Clock.of(fitted).step
        if not len(trends.places):
            return []
        first, last = step.labels(trends.places[[0, -1]])
        gaps, undated = np.count_nonzero(trends.documents == 0), fitted.progress.facts.get("undated")
        note = f"Time runs by {step.name} from {first} to {last}; intervals: {len(trends.places):,}"
        note += f", {gaps:,} of them with no documents" if gaps else ""
        return [f"{note}." + (f" Documents that are in no {step.name}: {undated:,}." if undated else "")]

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        return {TRENDS: model.trends(), EVENTS: model.events()}

    def search_space(self, corpus: Corpus) -> dict[str, Any]:
        return {"time_weight": {"choices": [None, 0.005, 0.06]}}

    def _bound(self, corpus: Corpus) -> dict[str, Any]:
        """What a temporal regularizer must know."""
        intervals = Clock.for_training(self.settings, corpus).intervals
        return {"modalities": (intervals.column,), "step": intervals.step, "order": intervals.order}

    def _modality(self, corpus: Corpus) -> str:
        return Clock.for_training(self.settings, corpus).modality

    def _trends(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> Trends:
        clock, inference = Clock.of(fitted), fitted.infer(corpus, workers)
        places = clock.places(corpus)
        fitted.progress.facts["undated"] = int((places == NOWHERE).sum())
        return Trends.of(clock, places, inference.theta, ~inference.empty)

    def _score_shapes(self, fitted: Fitted) -> None:
        fitted.progress.scores = fitted.progress.scores | shapes(fitted)


def shapes(fitted: Fitted) -> Scores:
    """What the two regularizers aim at, over the living subject topics."""
    trends, state = Trends.stored(fitted), fitted.state
    living = np.flatnonzero(state.n_t[: state.n_topics])
    if not (len(living) and len(trends.places)):
        return {}
    phi = Clock.of(fitted).phi(fitted, trends.places)[:, living]
    joint = phi[trends.documents > 0] * state.n_t[living]
    absent = ratio(joint, joint.sum(axis=1, keepdims=True)) < 0.01 / len(living)
    roughness = np.abs(np.diff(phi, axis=0)).sum(axis=0).mean()
    return {"time_sparsity": float(absent.mean()), "time_roughness": float(roughness)}
