"""Points on the Earth: reading their coordinates, and finding each one's neighbours."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array
from scipy.spatial import KDTree

from artm_engine.corpus.graphs.side_tables import read_columns
from artm_engine.errors import InputError
from artm_engine.text.cells import NO_NUMBER, find, read_numbers

Points = NDArray[np.float64]
"""A row of latitude and longitude for each point, in degrees; NaN where there is none."""

EARTH_KM = 6371.0
GAZETTEER = {
    "name": ("name", "place", "placename", "geotag", "tag", "city", "region", "country", "город", "место"),
    "lat": ("lat", "latitude", "широта"),
    "lon": ("lon", "longitude", "lng", "long", "долгота"),
}
RADIUS_SAMPLE = 20_000
_ANGLE = (
    r"^([NSEW]?)\s*([+-]?\d+(?:[.,]\d+)?)\s*[°º]?\s*(?:(\d+(?:[.,]\d+)?)\s*['′’]\s*)?"
    r"""(?:(\d+(?:[.,]\d+)?)\s*(?:"|″|”|'')\s*)?([NSEW]?)$"""
)


def read_points(documents: pl.DataFrame, columns: Sequence[str]) -> Points:
    """From a column of latitudes and one of longitudes, or from one column of pairs in that order."""
    found = [values for name in columns if (values := find(documents, name)) is not None]
    if len(found) < len(columns):
        return np.full((len(documents), 2), np.nan)
    if len(found) == 2 and found[0].name.lower() in GAZETTEER["lon"]:
        found.reverse()
    return checked_points(*(found if len(found) == 2 else _halves(found[0])))


def checked_points(latitudes: pl.Series, longitudes: pl.Series) -> Points:
    points = np.column_stack([_degrees(latitudes), _degrees(longitudes)])
    for values, angles, limit, what in zip(
        (latitudes, longitudes), points.T, (90, 360), ("latitude", "longitude"), strict=True
    ):
        if (bad := angles[np.abs(angles) > limit]).size:
            raise InputError(
                f"the column '{values.name}' holds {bad[0]:g}, which is no {what}; "
                "coordinates are degrees of latitude, then of longitude"
            )
    points[np.isnan(points).any(axis=1)] = np.nan
    points[points[:, 1] >= 180, 1] -= 360
    return points


def read_gazetteer(path: Path) -> pl.DataFrame:
    """`name`, `lat` and `lon`."""
    table = read_columns(path, GAZETTEER, required=3)
    try:
        lat, lon = checked_points(table["lat"], table["lon"]).T
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return pl.DataFrame({"name": table["name"], "lat": lat, "lon": lon}).drop_nans(["lat"])


def _degrees(values: pl.Series) -> NDArray[np.float64]:
    """A comma is always a decimal sign here, as no angle has thousands."""
    if values.dtype != pl.String:
        return read_numbers(values)
    text = values.str.strip_chars().str.replace("−", "-").str.to_uppercase()
    parts = text.str.extract_groups(_ANGLE).struct.unnest()
    before, degrees, minutes, seconds, after = parts.get_columns()
    whole, *fractions = (
        each.str.replace(",", ".").cast(pl.Float64).to_numpy() for each in (degrees, minutes, seconds)
    )
    angles = whole + np.copysign(np.nan_to_num(fractions).T @ [1 / 60, 1 / 3600], whole)
    angles *= np.where((before + after).is_in(["S", "W"]).fill_null(False), -1, 1)
    others = read_numbers(values.set(degrees.is_not_null(), None))
    return np.where(np.isnan(angles), others, angles)


def _halves(pairs: pl.Series) -> list[pl.Series]:
    if pairs.dtype == pl.String:
        text = pairs.str.strip_chars("()[] ")
        filled = ~text.str.to_lowercase().is_in(NO_NUMBER)
        text = text.set(~filled.fill_null(False), None)
        for separator in (";", ", ", ",", " "):
            if ((halves := text.str.split(separator)).list.len() == 2).all():
                break
    else:
        halves = pairs
    if halves.dtype != pl.List or not halves.list.len().drop_nulls().is_in([0, 2]).all():
        raise InputError(
            f"the column '{pairs.name}' must hold pairs such as '48.86, 2.35'; "
            "for two columns, give coordinates as 'lat,lon'"
        )
    return [halves.list.get(i, null_on_oob=True) for i in (0, 1)]


def directions(points: Points) -> NDArray[np.float64]:
    """Unit vectors, between which the straight line orders distances as the great circle does."""
    lat, lon = np.radians(points).T
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def kilometres(chords: NDArray[np.float64] | float) -> NDArray[np.float64]:
    return np.asarray(2 * EARTH_KM * np.arcsin(np.minimum(chords / 2, 1)))


def distinct(points: Points) -> tuple[Points, csr_array[Any, Any]]:
    """The distinct points, and a matrix of those × rows with a one where a row is at a point."""
    rows = np.flatnonzero(~np.isnan(points[:, 0]))
    unique, own = np.unique(points[rows, 0] + 1j * points[rows, 1], return_inverse=True)
    at = csr_array((np.ones(len(rows), np.float32), (own, rows)), shape=(len(unique), len(points)))
    return np.column_stack([unique.real, unique.imag]), at


def usual_radius(points: Points, neighbours: int) -> float:
    """The median distance from a distinct point to the last of its neighbours."""
    unique = directions(distinct(points)[0])
    if len(unique) < 2:
        return 1.0
    # Among a few points, the last neighbour would be on the other side of the world.
    rank = 1 + max(1, min(neighbours, len(unique) // 10))
    chords, _ = KDTree(unique).query(unique[:: len(unique) // RADIUS_SAMPLE + 1], [rank])
    return max(1e-3, float(f"{np.median(kilometres(chords)):.3g}"))


def nearness(unique: Points, radius: float, neighbours: int) -> csr_array[Any, Any]:
    """exp(−r²/radius²) if either point is among the other's neighbours, and 1 on the diagonal."""
    n, k = len(unique), min(neighbours + 1, len(unique))
    if n < 2:
        return csr_array(eye_array(n, dtype=np.float32))
    tree = KDTree(directions(unique))
    # In the tree's own order, queries that follow each other touch the same memory.
    order = tree.indices
    chords, nearest = tree.query(tree.data[order], k)
    weights = np.exp(-np.square(kilometres(chords) / radius))
    weights[weights < 1e-6] = 0
    ends = np.repeat(order, k).astype(np.int32), nearest.ravel().astype(np.int32)
    near = csr_array((weights.ravel().astype(np.float32), ends), shape=(n, n))
    return csr_array(near.maximum(near.T).maximum(eye_array(n, dtype=np.float32)))
