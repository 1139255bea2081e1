"""The table of documents: ids and metadata."""

from __future__ import annotations

import json
from collections.abc import Collection
from datetime import date, datetime
from itertools import accumulate, chain
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Any

from artm_engine.errors import StorageError
from artm_engine.text.documents import Chunk, counted
from artm_engine.text.spelling import column_key

if TYPE_CHECKING:
    import polars as pl

DOCUMENTS_FILE = "documents.parquet"


class DocumentTable:
    """Gathers the ids and metadata of chunks, as compact columns. Without any, polars is not imported."""

    def __init__(self, size: int = 0) -> None:
        self.size, self.n_bytes = size, 0
        self.text_column: str | None = None
        self._ids = _Column()
        self._columns: dict[str, _Column] = {}
        self._twins: set[str] = set()

    def append(self, chunk: Chunk) -> None:
        if chunk.ids is not None:
            self._ids.add(self.size, chunk.ids)
        for name, values in chunk.metadata.items():
            self.n_bytes += self._columns.setdefault(name, _Column()).add(self.size, values)
        self.size += chunk.size
        self._twins |= chunk.twins
        self.text_column = self.text_column or chunk.text_column

    def notes(self) -> list[str]:
        """What is odd about the ids."""
        if not self._ids.pieces:
            return []
        ids, notes = self._ids.series(self.size), []
        if missing := ids.null_count():
            notes.append(f"Used the row number for {counted(missing, 'document')} with no id.")
            ids = ids.drop_nulls()
        if repeats := len(ids) - ids.hash().n_unique():
            notes.append(f"Kept {counted(repeats, 'document')} whose id an earlier one has too.")
        return notes

    def frame(self) -> pl.DataFrame:
        import polars as pl

        ids = self._ids.series(self.size)
        if ids.has_nulls():
            numbers = pl.int_range(self.size, eager=True).cast(pl.String)
            if numbers.filter(ids.is_null()).is_in(ids.drop_nulls().implode()).any():
                numbers = "row " + numbers
            ids = ids.fill_null(numbers)
        columns = {"id": ids}
        for name, column in self._columns.items():
            while name in columns:
                name += "_"
            columns[name] = column.series(self.size)
        return united(pl.DataFrame(columns), self._twins)


def united(table: pl.DataFrame, twins: Collection[str] = ()) -> pl.DataFrame:
    """With one column for those that are named alike, as `Date` and `date` are, unless they are `twins`.

    So that no value is lost, they also stay apart if a row has both.
    """
    firsts: dict[str, str] = {}
    for name in table.columns:
        if (first := firsts.setdefault(column_key(name), name)) == name or (first in twins and name in twins):
            continue
        ours, theirs = table[first], table[name]
        if not (ours.is_not_null() & theirs.is_not_null()).any():
            if ours.dtype == theirs.dtype:
                both = ours.zip_with(ours.is_not_null(), theirs)
            else:
                both = _series(
                    [b if a is None else a for a, b in zip(ours.to_list(), theirs.to_list(), strict=True)]
                )
            table = table.drop(name).with_columns(both.alias(first))
    return table


class _Column:
    """A column's values in each chunk that has some, by the chunk's first row."""

    def __init__(self) -> None:
        self.pieces: dict[int, pl.Series] = {}

    def add(self, first_row: int, values: list[Any]) -> int:
        """Gives the bytes that they take."""
        if all(value is None for value in values):
            return 0
        self.pieces[first_row] = piece = _series(values)
        return int(piece.estimated_size())

    def series(self, size: int) -> pl.Series:
        import polars as pl

        pieces = self.pieces
        dtype = next((piece.dtype for piece in pieces.values()), pl.String())
        if any(piece.dtype != dtype for piece in pieces.values()):
            dtype = _series([value for piece in pieces.values() for value in _extremes(piece)]).dtype
            pieces = {
                row: _texts(piece.to_list()) if dtype == pl.String else piece.cast(dtype)
                for row, piece in pieces.items()
            }
        whole = pl.Series([], dtype=dtype)
        for row, piece in [*pieces.items(), (size, whole.clone())]:
            whole.append(piece.clear(row - len(whole))).append(piece)
        return whole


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
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return value.decode("utf-8", "backslashreplace") if isinstance(value, bytes) else str(value)


def _extremes(piece: pl.Series) -> list[Any]:
    """A few values that need the same type as the whole piece."""
    import polars as pl

    if piece.dtype == pl.List:
        return [_extremes(pl.Series([item for items in piece.drop_nulls().to_list() for item in items]))]
    return [piece.min(), piece.max()]


def _series(values: list[Any]) -> pl.Series:
    """A typed column where the values agree on a type, and else their text, so that none is lost."""
    import polars as pl

    types = set(map(type, values)) - {NoneType}
    if types and all(issubclass(kind, list) for kind in types):
        items = list(chain.from_iterable(filter(None, values)))
        if (inner := _scalar_type(items, set(map(type, items)) - {NoneType})) is not None:
            import pyarrow as pa

            # polars would make a series of each list, seventy times slower, and `pa.array` imports pandas.
            ends = pl.Series([0, *accumulate(len(each or ()) for each in values)]).to_arrow()
            missing = pl.Series([each is None for each in values]).to_arrow()
            flat = pl.Series(items, dtype=inner, strict=False).to_arrow()
            return pl.Series(pa.LargeListArray.from_arrays(ends, flat, mask=missing))
    elif (dtype := _scalar_type(values, types)) is not None:
        return pl.Series(values, dtype=dtype, strict=False)
    return _texts(values)


def _texts(values: list[Any]) -> pl.Series:
    import polars as pl

    return pl.Series([None if value is None else as_text(value) for value in values], dtype=pl.String)


def _scalar_type(values: list[Any], types: set[type]) -> type[pl.DataType] | None:
    """`types` are those of the values that are not None."""
    import polars as pl

    if types <= {str}:
        return pl.String
    if types == {bool}:
        return pl.Boolean
    if types == {date}:
        return pl.Date
    if all(issubclass(kind, datetime) for kind in types):
        return None if any(value.tzinfo for value in filter(None, values)) else pl.Datetime
    if types == {int}:
        return pl.Int64 if max(map(abs, filter(None, values)), default=0) < 2**63 else None
    if all(kind is int or issubclass(kind, float) for kind in types):
        whole = (value for value in values if type(value) is int) if int in types else ()
        return pl.Float64 if all(abs(value) <= 2**53 for value in whole) else None
    return None
