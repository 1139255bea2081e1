"""Typed tables: Parquet files, and pandas and polars frames."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, repeat
from typing import Any
from urllib.parse import unquote

from artm_engine.errors import InputError
from artm_engine.text.files import open_seekable
from artm_engine.text.formats import Part
from artm_engine.text.readers.columns import Record

SLICE_ROWS = 1024
NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_PLAIN = {str, int, bool, type(None)}


def is_frame(value: Any) -> bool:
    """Told by their methods, so that neither library has to be imported."""
    return hasattr(value, "itertuples") or hasattr(value, "collect_schema")


def parquet_records(part: Part) -> Iterator[Record]:
    """A folder on the way that is called `column=value` gives a column, as in a partitioned data set."""
    import pyarrow.parquet as pq

    folders = (name.partition("=") for name in part.name.split("/")[:-1])
    shared = {
        unquote(key): None if cell == NO_PARTITION else unquote(cell) for key, sign, cell in folders if sign
    }
    with open_seekable(part.file) as content:
        table = pq.ParquetFile(content, buffer_size=1 << 20, pre_buffer=False)
        names = table.schema_arrow.names
        _require_distinct(names, str(part.file))
        slices = (
            batch.to_pydict() | {key: [cell] * len(batch) for key, cell in shared.items() if key not in names}
            for batch in table.iter_batches(SLICE_ROWS, use_threads=False)
        )
        yield from _by_columns(slices, 1)


def _require_distinct(names: Iterable[Any], table: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"{table} has two columns called {name!r}; rename one")


def frame_records(frame: Any) -> Iterator[Record]:
    return _by_columns(_slices(frame), 0)


def _slices(frame: Any) -> Iterator[dict[Any, list[Any]]]:
    if not hasattr(frame, "itertuples"):
        yield from (part.to_dict(as_series=False) for part in frame.lazy().collect().iter_slices(SLICE_ROWS))
        return
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    _require_distinct(frame.columns, "the frame")
    for start in range(0, len(frame), SLICE_ROWS):
        yield frame.iloc[start : start + SLICE_ROWS].to_dict("list")


def _by_columns(slices: Iterable[dict[Any, list[Any]]], first: int) -> Iterator[Record]:
    """`as_records` for a table's rows. Most columns need no look at each value."""
    for part in slices:
        columns, sizes = {}, []
        for name, values in part.items():
            types = set(map(type, values))
            columns[str(name)] = values = values if types <= _PLAIN else list(map(plain, values))
            sizes.append(map(len if types == {str} else _size, values))
        rows = list(map(dict, map(zip, repeat(list(columns)), zip(*columns.values(), strict=True))))
        yield from zip(count(first), map(sum, zip(*sizes, strict=True)), rows)
        first += len(rows)


def as_records(rows: Iterable[Mapping[Any, Any]], first: int) -> Iterator[Record]:
    for number, row in enumerate(rows, first):
        if not isinstance(row, Mapping):
            raise InputError(f"document {number} is of type {type(row).__name__}, but the first is a record")
        values = {str(name): plain(value) for name, value in row.items()}
        yield number, sum(map(_size, values.values())), values


def _size(value: Any) -> int:
    return len(value) if isinstance(value, (str, bytes, list)) else 8


def whole(value: Any) -> Any:
    """A column of integers with a gap holds floats, whose 3.0 is the id or the tag 3."""
    return int(value) if type(value) is float and value.is_integer() and abs(value) < 1e21 else value


def plain(value: Any) -> Any:
    """A value in Python's own types, with None for every way of writing a missing one."""
    if type(value) is str or value is None:
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    elif hasattr(value, "to_list"):
        value = value.to_list()
    if isinstance(value, list | tuple | set):
        return [plain(item) for item in (sorted(value, key=str) if isinstance(value, set) else value)]
    is_nan = isinstance(value, float) and value != value
    return None if is_nan or type(value).__name__ in ("NAType", "NaTType") else value
