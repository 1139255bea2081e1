"""The frequent words' nearest neighbours."""

from typing import Any

import polars as pl

from artm_engine.explore.views.atlas import Atlas
from artm_engine.models.vectors.extension import listed_neighbours

SHOWN = 8


def values(atlas: Atlas) -> list[Any]:
    """For each word, its neighbours with their similarities and the topic that each shares most."""
    table = listed_neighbours(atlas.model).group_by("word", maintain_order=True).head(SHOWN)
    rounded = pl.col("similarity").cast(pl.Float64).round(2)
    return (
        table.group_by("word", maintain_order=True)
        .agg("neighbour", rounded, pl.col("topics").list.first())
        .rows()
    )
