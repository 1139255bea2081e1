"""The correlations of a fitted model's topics, as a matrix and as a graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from artm_engine.em.blocks import make_blocks
from artm_engine.em.log_normal.moments import Matrix, Moments
from artm_engine.em.scratch import Scratch
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.declaration import of_kind
from artm_engine.regularizers.correlation import CorrelateTopics

if TYPE_CHECKING:
    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.workers import Workers
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted

MAX_TOPICS = 2000


def check_size(n_topics: int) -> None:
    if n_topics > MAX_TOPICS:
        raise SettingsError(f"correlations are for at most {MAX_TOPICS:,} topics, not {n_topics:,}")


def regularizer_of(fitted: Fitted) -> CorrelateTopics:
    """The model's own, or else the default one."""
    own = of_kind(fitted.settings, CorrelateTopics.kind)
    return CorrelateTopics.build(own[0]).among(fitted.roster.ids) if own else CorrelateTopics()


def measured(fitted: Fitted, corpus: Corpus, workers: Workers) -> Moments:
    """μ and Σ of the θ that the model gives these documents."""
    state, own = fitted.delivered, regularizer_of(fitted)
    check_size(state.width)
    if not len(corpus):
        raise InputError("there are no documents to measure correlations on")
    n_d = np.concatenate([block.lengths for block in make_blocks(corpus, state.weighting, Scratch())])
    topics = own.topic_mask(state.n_topics, state.n_background) * (state.n_t > 0)
    return Moments.of(fitted.infer(corpus, workers).theta, n_d, topics, own.offset)


def learned(fitted: Fitted) -> Matrix:
    if (moments := Moments.kept(fitted.state)) is None:
        raise SettingsError(
            "this model learned no correlations: fit it with correlated=True, or give documents"
        )
    return moments.correlations(regularizer_of(fitted).sparsity)


def edges(model: ARTM, correlations: Matrix, least: float) -> pl.DataFrame:
    topics = model.topics()
    shown = ~(topics["hidden"] | topics["dead"]).to_numpy()
    linked = (correlations >= least) & (correlations != 0) & np.outer(shown, shown)
    first, second = np.nonzero(np.triu(linked, 1))
    table = {
        "topic": topics["id"].gather(first),
        "name": topics["name"].gather(first),
        "other_topic": topics["id"].gather(second),
        "other_name": topics["name"].gather(second),
        "correlation": correlations[first, second].round(4),
    }
    return pl.DataFrame(table).sort("correlation", descending=True, maintain_order=True)
