"""Correlated topics' part in a fit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from artm_engine.em.blocks import mean_length
from artm_engine.em.priors import choose_alpha
from artm_engine.errors import SettingsError
from artm_engine.models.correlations import graph
from artm_engine.models.correlations.settings import DECLARATION
from artm_engine.models.extensions import Extension
from artm_engine.regularizers.correlation import CorrelateTopics

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.inference import Inference
    from artm_engine.em.workers import Workers
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted

# Where it acts in full, the prior does most of α's smoothing; with both, θ comes out too flat.
ALPHA_REPLACED = 0.8


class Correlations(Extension):
    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        graph.check_size(width := asked["n_topics"] + asked.get("n_background", 0))
        if asked["algorithm"] == "gibbs":
            raise SettingsError("correlated topics do not combine with algorithm='gibbs'")
        if asked["algorithm"] == "collapsed":
            length = mean_length(corpus, {})
            left = 1 - ALPHA_REPLACED * length / (length + CorrelateTopics().half_length)
            asked.setdefault("alpha", left * choose_alpha(corpus, {}, width))
        if (sparsity := self.settings.correlation_sparsity) is not None and "regularizers" in asked:
            asked["regularizers"] = [
                each.model_copy(update={"sparsity": sparsity}) if isinstance(each, CorrelateTopics) else each
                for each in asked["regularizers"]
            ]

    def regularizers(self, corpus: Corpus) -> list[Any]:
        start = min(CorrelateTopics().start, (self.settings.max_passes or 10**9) // 2)
        return [CorrelateTopics(sparsity=self.settings.correlation_sparsity or 0.0, start=start)]

    def conclude(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        # A τ of 0, or a fit that ended before the regularizer's start, has learned no Σ to show.
        regularizer = graph.regularizer_of(fitted)
        if not regularizer.tau_at(fitted.state.passes - 1):
            graph.measured(fitted, corpus, workers).keep(fitted.state)

    def updated(self, fitted: Fitted, earlier: Fitted, corpus: Corpus, workers: Workers) -> None:
        # An update moves α towards a plain model's.
        fitted.state.alpha = fitted.settings.alpha = earlier.state.alpha
        fitted.read_out = None

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        return {DECLARATION.files[0]: model.correlation_graph()}

    def search_space(self, corpus: Corpus) -> dict[str, Any]:
        return {"correlation_sparsity": {"choices": [0.0, 0.05, 0.15]}}
