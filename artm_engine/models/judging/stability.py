"""How far models that differ only in their seed find the same topics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from artm_engine.errors import SettingsError
from artm_engine.models.judging.matching import Measure, pair_up, similarities, subject_topics

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM


@dataclass(frozen=True)
class Stability:
    overall: float
    """The mean similarity of matched topics, over every pair of models."""
    topics: pl.DataFrame
    """`id` and `name`; `stability`, the mean similarity between the topic's versions; `worst`, the lowest."""


def stability(
    models: Sequence[ARTM], reference: ARTM | None = None, measure: Measure = "bhattacharyya"
) -> Stability:
    """The rows are the subject topics of `reference`, by default the first model.

    A topic's versions are its one-to-one matches in the models. They are compared with each other and not
    with the reference, so a consensus does not vouch for itself.
    """
    if len(models) < 2:
        raise SettingsError(f"stability needs at least 2 models, not {len(models)}")
    reference = models[0] if reference is None else reference
    versions = [pair_up(similarities(reference, model, measure))[0] for model in models]
    overall, by_topic = [], []
    for i, j in combinations(range(len(models)), 2):
        similarity = similarities(models[i], models[j], measure)
        overall.append(pair_up(similarity)[1].sum() / max(similarity.shape))
        by_topic.append(similarity[versions[i], versions[j]] * (np.minimum(versions[i], versions[j]) >= 0))
    topics = subject_topics(reference).select(
        "id", "name", stability=np.mean(by_topic, axis=0), worst=np.min(by_topic, axis=0)
    )
    return Stability(float(np.mean(overall)), topics)
