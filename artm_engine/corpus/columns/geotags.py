"""The places that each document names, as tokens."""

import numpy as np
import polars as pl

from artm_engine.corpus.columns.base import ColumnModality, Counted
from artm_engine.corpus.columns.citations import counted_names
from artm_engine.corpus.graphs.names import places_in, spelled, split_names
from artm_engine.corpus.graphs.sphere import GAZETTEER, Points, checked_points

# The token of a geotag that came with its coordinates. It tells one Alexandria from another.
LOCATED = r"^(?<name>.*) @(?<lat>-?[\d.]+),(?<lon>-?[\d.]+)$"


class Geotags(ColumnModality):
    """A cell holds names, or JSON objects with a name and coordinates."""

    separator: str | None = None

    def count(self, values: pl.Series) -> Counted:
        return counted_names(read_geotags(values, self.separator), len(values))


def read_geotags(values: pl.Series, separator: str | None) -> pl.DataFrame:
    """`row`, `value` and `label`, for each distinct place of a document."""
    if values.dtype != pl.String or not values.str.contains(r'^\s*\[?\s*\{\s*"').any():
        # A comma is usually part of a place's name, as in "Paris, Texas".
        signs = (
            sign for sign in ";|" if values.dtype == pl.String and values.str.contains(f"[{sign}]").any()
        )
        pairs = split_names(values, separator or next(signs, ";"))
        return pairs.with_columns(label="value").unique(maintain_order=True)
    objects = values.str.extract_all(r'\{(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}').to_frame("object")
    objects = objects.with_row_index("row").explode("object").drop_nulls()
    fields = objects.select(
        pl.coalesce(pl.col("object").str.json_path_match(f"$.{key}") for key in keys).alias(name)
        for name, keys in GAZETTEER.items()
    )
    lat, lon = (
        pl.Series(each.round(4), nan_to_null=True) for each in checked_points(fields["lat"], fields["lon"]).T
    )
    label = spelled(fields["name"]).fill_null("unnamed")
    pairs = objects.select("row", label=label, lat=lat, lon=lon)
    token = pl.coalesce(pl.format("{} @{},{}", "label", "lat", "lon"), "label")
    return pairs.select("row", "label", value=token).unique(maintain_order=True)


def locate(tokens: pl.Series, gazetteer: pl.DataFrame | None) -> Points:
    """Each geotag's own coordinates, or else those listed under its name in any letter case."""
    own = tokens.str.extract_groups(LOCATED).struct.unnest()
    points: Points = own.select(pl.col("lat", "lon").cast(pl.Float64, strict=False)).to_numpy()
    if gazetteer is None:
        return points
    rows = places_in(tokens.str.to_lowercase(), spelled(gazetteer["name"]).str.to_lowercase())
    listed = np.column_stack([gazetteer[name].gather(rows).to_numpy() for name in ("lat", "lon")])
    return np.where(np.isnan(points), listed, points)
