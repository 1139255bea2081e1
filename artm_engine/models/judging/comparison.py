"""Models side by side."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from artm_engine.errors import SettingsError
from artm_engine.models.judging.matching import Measure, match_topics
from artm_engine.models.saving import describe

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM


@dataclass(frozen=True)
class Comparison:
    topics: pl.DataFrame
    """As `match_topics` gives for the first two. The columns of the third model end in `_2`, and so on."""
    scores: pl.DataFrame
    """A row per score and a column per model."""
    settings: pl.DataFrame
    """The same for the settings that differ, as JSON."""
    similarity: float
    """Of the others to the first, on average. A topic with no partner counts 0."""


def compare_models(
    models: Sequence[ARTM], labels: Sequence[str] | None = None, measure: Measure = "bhattacharyya"
) -> Comparison:
    """Match each model's topics to the first one's. `labels` head the models' columns."""
    if len(models) < 2:
        raise SettingsError(f"a comparison needs at least 2 models, not {len(models)}")
    topics, *later = matches = [match_topics(models[0], other, measure) for other in models[1:]]
    for number, pairs in enumerate(later, start=2):
        topics = topics.join(
            pairs.drop("name"),
            "topic",
            "full",
            suffix=f"_{number}",
            coalesce=True,
            maintain_order="left_right",
        )
    heads = [f"{number}: {label}" for number, label in enumerate(labels or ["model"] * len(models))]
    settings = [
        {name: json.dumps(value, ensure_ascii=False) for name, value in describe(each.settings_).items()}
        for each in models
    ]
    differing = [name for name in settings[0] if len({each[name] for each in settings}) > 1]
    scores = [{name: float(value) for name, value in each.scores_.items()} for each in models]
    return Comparison(
        topics,
        _side_by_side("score", list(dict.fromkeys(name for each in scores for name in each)), heads, scores),
        _side_by_side("setting", differing, heads, settings),
        float(np.mean([float(pairs["similarity"].sum()) / len(pairs) for pairs in matches])),
    )


def _side_by_side(
    title: str, names: list[str], heads: list[str], values: list[dict[str, Any]]
) -> pl.DataFrame:
    columns = {head: [each.get(name) for name in names] for head, each in zip(heads, values, strict=True)}
    return pl.DataFrame({title: names, **columns})
