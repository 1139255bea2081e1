"""The effects of the model's formula, in the documents that the page shows."""

from typing import Any

import numpy as np
import polars as pl

from artm_engine.errors import InputError
from artm_engine.explore.views.atlas import Atlas
from artm_engine.explore.views.columns import LONGEST_LABEL, clipped
from artm_engine.explore.views.numbers import short
from artm_engine.models.effects.design import INTERCEPT
from artm_engine.models.effects.estimation import own_effects

MOST_TERMS = 60


def values(atlas: Atlas) -> dict[str, Any] | None:
    settings, collection = atlas.model.settings_, atlas.collection
    try:
        effects = own_effects(atlas.model, collection.corpus(np.arange(len(collection))))
    except InputError:
        # Other documents than those of training may lack the columns.
        return None
    shown = pl.col("id").is_in(atlas.shown.ids.tolist()) & (pl.col("term") != INTERCEPT)
    terms = effects.table.filter(shown).drop_nulls("estimate").partition_by("term")
    if not terms:
        return None
    return {
        "formula": settings.effects,
        "documents": effects.documents,
        "clusters": effects.clusters and [settings.effects_cluster, effects.clusters],
        "notes": effects.notes,
        "more": max(0, len(terms) - MOST_TERMS),
        "terms": [
            {"name": clipped(own["term"][0], LONGEST_LABEL), "ids": own["id"].to_list()}
            | {name: short(own[name].to_numpy(), 3) for name in ("estimate", "low", "high", "q_value")}
            for own in terms[:MOST_TERMS]
        ],
    }
