"""Side files: lists of edges, and of places with their coordinates. They may have millions of rows."""

import csv
import io
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from artm_engine.corpus.graphs.names import spelled
from artm_engine.errors import InputError
from artm_engine.text.cells import read_numbers
from artm_engine.text.decoding import line_blocks
from artm_engine.text.documents import listing

Headings = Mapping[str, tuple[str, ...]]

EDGES: Headings = {
    "source": ("source", "from", "src", "citing", "sourceid", "fromid", "fromnodeid"),
    "target": ("target", "to", "dst", "cited", "targetid", "toid", "tonodeid"),
    "weight": ("weight", "count", "weights"),
}
WORKBOOKS = ".xlsx", ".xls", ".ods", ".numbers"
HEAD_LINES = 50


def read_edges(path: Path) -> pl.DataFrame:
    """`source`, `target` and `weight`. A fit asks several times, so the last file is remembered."""
    status = path.stat()
    return _edges(path.resolve(), status.st_mtime_ns, status.st_size)


@lru_cache(1)
def _edges(path: Path, *_version: int) -> pl.DataFrame:
    table = read_side_table(path, EDGES, required=2)
    edges = pl.DataFrame([spelled(table[end]) for end in ("source", "target")])
    try:
        weights = read_numbers(table["weight"]) if "weight" in table.columns else np.ones(len(table))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if (bad := weights[(weights < 0) | (weights > 1e12)]).size:
        raise InputError(f"{path}: a link has the weight {bad[0]:g}; weights go from 0 to 1e12")
    edges = edges.with_columns(weight=pl.Series(weights).fill_nan(1))
    return edges.drop_nulls().filter(pl.col("weight") > 0)


def read_side_table(path: Path, headings: Headings, required: int) -> pl.DataFrame:
    """The columns under any of their `headings`, or in that order if the first `required` are not named."""
    if path.suffix.lower() in WORKBOOKS:
        raise InputError(f"{path} is a workbook; save it as CSV")
    try:
        if path.suffix.lower() in (".parquet", ".jsonl"):
            read = pl.read_parquet if path.suffix.lower() == ".parquet" else pl.read_ndjson
            table = read(io.BytesIO(path.read_bytes()))
            names = table.columns
        else:
            table, names = _delimited(path, headings, required)
    except (pl.exceptions.PolarsError, csv.Error, OSError) as error:
        raise InputError(f"{path} cannot be read as a table: {str(error).splitlines()[0]:.200}") from None
    found = _named(names, headings, required) or dict(zip(headings, range(table.width), strict=False))
    # A header that names only some of the columns is not a first row to be read by position.
    half_named = not _named(names, headings, required) and _named(names or _first_row(table), headings, 0)
    if len(found) < required or half_named:
        raise InputError(f"{path} needs the columns {listing(list(headings)[:required])}")
    table = pl.DataFrame([table.to_series(place).alias(name) for name, place in found.items()])
    return table.filter(~pl.all_horizontal(pl.all().is_null()))


def _first_row(table: pl.DataFrame) -> list[str]:
    return [str(cell) for row in table.head(1).rows() for cell in row]


def _named(cells: list[str], headings: Headings, required: int) -> dict[str, int]:
    keys = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
    found = {name: keys.index(key) for name, own in headings.items() for key in own[::-1] if key in keys}
    return found if found.keys() >= set(list(headings)[:required]) else {}


def _delimited(path: Path, headings: Headings, required: int) -> tuple[pl.DataFrame, list[str]]:
    """The rows as text, and the header if there is one. Titles and comments above them are passed over."""
    text = "".join(block for _, block in line_blocks(path, None, []))
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    head = text.split("\n", HEAD_LINES)[:HEAD_LINES]
    rows = {
        separator: [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in head]
        for separator in "\t;,| "
    }
    headers = [
        (separator, line)
        for separator, own in rows.items()
        for line, cells in enumerate(own)
        # Under a space, a title's words would pass for a header.
        if _named(cells, headings, required) and (separator != " " or len(cells) <= len(headings))
    ]
    if headers:
        separator, line = headers[0]
        names, first = rows[separator][line], line + 1
        width = len(names)
    else:
        filled = [line for line, own in enumerate(head) if own.strip("\t;,| ") and own[0] not in "#%"]
        if not filled:
            raise InputError(f"{path} has no rows")
        separator = next((each for each in rows if len(rows[each][filled[-1]]) >= required), ",")
        widths = {line: sum(map(bool, rows[separator][line])) for line in filled}
        first = next((line for line in filled if widths[line] >= required), filled[0])
        names, width = [], max(len(rows[separator][line]) for line in filled if line >= first)
    body = pl.Series([text.split("\n", first)[-1] if text.count("\n") >= first else ""])
    if separator == " ":
        body = body.str.replace_all(r"(?m)^ +| +$", "").str.replace_all(" +", " ")
    else:
        body = body.str.replace_all(f'{re.escape(separator)} +"', f'{separator}"')
    # A header of the full width, since polars takes the number of columns from the first row.
    header = separator.join(map(str, range(width)))
    table = pl.read_csv(f"{header}\n{body[0]}".encode(), separator=separator, infer_schema=False)
    return table, names
