"""Side files: lists of edges, and of places with their coordinates."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from artm_engine.corpus.graphs.names import spelled
from artm_engine.errors import InputError
from artm_engine.text.cells import NO_NUMBER, read_numbers
from artm_engine.text.documents import listing
from artm_engine.text.side_tables import read_side_table

Headings = Mapping[str, tuple[str, ...]]

EDGES: Headings = {
    "source": ("source", "from", "src", "citing", "sourceid", "fromid", "fromnodeid"),
    "target": ("target", "to", "dst", "cited", "targetid", "toid", "tonodeid"),
    "weight": ("weight", "count", "weights"),
}


def read_edges(path: Path) -> pl.DataFrame:
    """`source`, `target` and `weight`. A fit asks several times, so the last file is remembered."""
    status = path.stat()
    return _edges(path.resolve(), status.st_mtime_ns, status.st_size)


@lru_cache(1)
def _edges(path: Path, *_version: int) -> pl.DataFrame:
    table = read_columns(path, EDGES, required=2)
    edges = pl.DataFrame([spelled(table[end]) for end in ("source", "target")])
    try:
        weights = read_numbers(table["weight"]) if "weight" in table.columns else np.ones(len(table))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if (bad := weights[(weights < 0) | (weights > 1e12)]).size:
        raise InputError(f"{path}: a link has the weight {bad[0]:g}; weights go from 0 to 1e12")
    edges = edges.with_columns(weight=pl.Series(weights).fill_nan(1))
    return edges.drop_nulls().filter(pl.col("weight") > 0)


def read_columns(path: Path, headings: Headings, required: int) -> pl.DataFrame:
    """The columns under any of their `headings`, or in that order if none is named."""
    needed = list(headings)[:required]

    def named(cells: list[str]) -> dict[str, int]:
        keys = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
        return {name: keys.index(key) for name, own in headings.items() for key in own[::-1] if key in keys}

    header, rows = read_side_table(path, required, lambda cells: named(cells).keys() >= set(needed), [])
    # A header that names only some of the columns is not a first row to be read by position.
    first = header or [str(cell) for row in rows.head(1).rows() for cell in row]
    found = named(first) or dict(zip(headings, range(rows.width), strict=False))
    # Nor is one with a title over the numbers: it may be 'year', or a longitude before a latitude.
    titled = not named(first) and any(_is_word(cell) for cell in first[2:3])
    if titled or not found.keys() >= set(needed):
        raise InputError(f"{path} needs the columns {listing(needed)}, and starts with {listing(first)}")
    return pl.DataFrame([rows.to_series(place).alias(name) for name, place in found.items()])


def _is_word(cell: str) -> bool:
    return cell.lower() not in NO_NUMBER and not re.search(r"\d", cell)
