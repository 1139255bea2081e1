"""A document's id, title and metadata, as text of bounded length."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.explore.collection import Collection
from artm_engine.explore.views.columns import (
    MOST_COLUMNS,
    Grouping,
    clipped,
    groupings,
    is_prose,
    title_column,
)
from artm_engine.text.metadata import as_text

LONGEST_ID = 200
# A server asks for one document after another, and grouping a large table takes seconds.
_GROUPS: WeakKeyDictionary[Collection, list[Grouping]] = WeakKeyDictionary()


def details(
    collection: Collection, rows: NDArray[np.int64], characters: int, prose: bool
) -> list[dict[str, Any]]:
    """Without `prose`, the metadata is only the labels of a document's groups, which are not text-like."""
    table = collection.documents
    ids, title = table["id"].gather(rows).to_list(), title_column(table) if prose else None
    if prose:
        metadata = _metadata(table[rows], characters)
    else:
        if collection not in _GROUPS:
            _GROUPS[collection] = groupings(table, prose=False)[0]
        metadata = _groups(_GROUPS[collection], rows)
        if is_prose(table["id"].gather_every(len(table) // 1000 + 1)):
            ids = [f"row {row}" for row in rows]
    return [
        {
            "id": clipped(name, LONGEST_ID),
            "title": fields.pop(title, None) if title else None,
            "metadata": list(fields.items()),
        }
        for name, fields in zip(ids, metadata, strict=True)
    ]


def _metadata(table: pl.DataFrame, characters: int) -> list[dict[str, str]]:
    names = [name for name in table.columns if name != "id"][:MOST_COLUMNS]
    longest = int(np.clip(characters // max(1, len(names)), 24, 2000))
    found: list[dict[str, str]] = [{} for _ in range(len(table))]
    for name in names:
        for fields, value in zip(found, table[name].to_list(), strict=True):
            text = ", ".join(map(as_text, value[:longest])) if isinstance(value, list) else as_text(value)
            if value is not None and text.strip():
                fields[name] = clipped(text, longest)
    return found


def _groups(safe: list[Grouping], rows: NDArray[np.int64]) -> list[dict[str, str]]:
    found: dict[int, dict[str, list[str]]] = {row: {} for row in rows.tolist()}
    for each in safe:
        wanted = np.isin(each.rows, rows)
        for row, group in zip(each.rows[wanted].tolist(), each.groups[wanted].tolist(), strict=True):
            found[row].setdefault(each.name, []).append(each.labels[group])
    return [{name: ", ".join(labels[:10]) for name, labels in found[row].items()} for row in rows.tolist()]
