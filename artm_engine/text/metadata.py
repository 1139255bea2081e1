"""The table of documents: ids and metadata."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artm_engine.errors import StorageError
from artm_engine.text.documents import Chunk, counted

if TYPE_CHECKING:
    import polars as pl

DOCUMENTS_FILE = "documents.parquet"


class DocumentTable:
    """Gathers the ids and metadata of chunks. polars is imported only when the frame is asked for."""

    def __init__(self, size: int = 0) -> None:
        self.size = size
        self._ids: list[str | None] = []
        self._columns: dict[str, list[Any]] = {}

    def append(self, chunk: Chunk) -> None:
        if chunk.ids is not None:
            self._ids += [None] * (self.size - len(self._ids)) + chunk.ids
        for name, values in chunk.metadata.items():
            column = self._columns.setdefault(name, [])
            column += [None] * (self.size - len(column)) + values
        self.size += chunk.size

    def notes(self) -> list[str]:
        """What is odd about the ids."""
        given = [name for name in self._ids if name is not None]
        notes = []
        if 0 < len(given) < self.size:
            notes.append(f"Used the row number for {counted(self.size - len(given), 'document')} with no id.")
        if repeats := len(given) - len(set(given)):
            notes.append(f"Kept {counted(repeats, 'document')} whose id an earlier one has too.")
        return notes

    def frame(self) -> pl.DataFrame:
        import polars as pl

        ids = pl.int_range(self.size, eager=True).cast(pl.String)
        if self._ids:
            ids = pl.Series(self._padded(self._ids), dtype=pl.String).fill_null(ids)
        columns = {"id": ids}
        for name, values in self._columns.items():
            while name in columns:
                name += "_"
            columns[name] = _series(self._padded(values))
        return pl.DataFrame(columns)

    def _padded(self, values: list[Any]) -> list[Any]:
        return values + [None] * (self.size - len(values))


def read_table(path: Path) -> pl.DataFrame:
    import polars as pl

    try:
        with path.open("rb") as file:
            return pl.read_parquet(file)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise StorageError(f"{path} is missing or damaged: {str(error).splitlines()[0]}") from None


def as_text(value: Any) -> str:
    """A JSON value as it was typed; strings lose their quotes."""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    return str(value)


def _series(values: list[Any]) -> pl.Series:
    """A typed column where the values agree on a type, and else their text, so that none is lost."""
    import polars as pl

    present = [value for value in values if value is not None]
    if present and all(isinstance(value, list) for value in present):
        if (
            inner := _scalar_type([item for value in present for item in value if item is not None])
        ) is not None:
            return pl.Series(values, dtype=pl.List(inner), strict=False)
    elif (dtype := _scalar_type(present)) is not None:
        return pl.Series(values, dtype=dtype, strict=False)
    return pl.Series([None if value is None else as_text(value) for value in values], dtype=pl.String)


def _scalar_type(values: list[Any]) -> type[pl.DataType] | None:
    import polars as pl

    types = set(map(type, values))
    if types <= {str}:
        return pl.String
    if types == {bool}:
        return pl.Boolean
    if types == {int}:
        return pl.Int64 if max(map(abs, values)) < 2**63 else None
    if all(kind is int or issubclass(kind, float) for kind in types):
        return pl.Float64 if all(abs(value) <= 2**53 for value in values if type(value) is int) else None
    return None
