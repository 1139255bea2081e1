"""The frequent words' nearest neighbours."""

from typing import Any

import polars as pl

from artm_engine.explore.views.atlas import Atlas
from artm_engine.models.vectors.extension import LISTED_WORDS


def values(atlas: Atlas) -> list[Any]:
    """For each word, its neighbours with their similarities and the topic that each shares most."""
    table = atlas.model.word_vectors().all_neighbours(LISTED_WORDS, 8)
    rounded = pl.col("similarity").cast(pl.Float64).round(2)
    return (
        table.group_by("word", maintain_order=True)
        .agg("neighbour", rounded, pl.col("topics").list.first())
        .rows()
    )
