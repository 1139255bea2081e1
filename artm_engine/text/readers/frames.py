"""Typed tables: Parquet files, and pandas and polars frames."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from artm_engine.errors import InputError
from artm_engine.text.files import File, open_seekable
from artm_engine.text.readers.columns import Record

SLICE_ROWS = 1024


def is_frame(value: Any) -> bool:
    """Told by their methods, so that neither library has to be imported."""
    return hasattr(value, "itertuples") or hasattr(value, "collect_schema")


def parquet_records(file: File) -> Iterator[Record]:
    import pyarrow.parquet as pq

    with open_seekable(file) as content:
        batches = pq.ParquetFile(content, buffer_size=1 << 20, pre_buffer=False).iter_batches(
            SLICE_ROWS, use_threads=False
        )
        yield from as_records(row for batch in batches for row in batch.to_pylist())


def frame_rows(frame: Any) -> Iterator[Mapping[Any, Any]]:
    if not hasattr(frame, "itertuples"):
        yield from frame.lazy().collect().iter_rows(named=True)
        return
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    if not frame.columns.is_unique:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"the frame has two columns called {twice!r}; rename one")
    for start in range(0, len(frame), SLICE_ROWS):
        yield from frame.iloc[start : start + SLICE_ROWS].to_dict("records")


def as_records(rows: Iterable[Mapping[Any, Any]], first: int = 1) -> Iterator[Record]:
    for number, row in enumerate(rows, first):
        if not isinstance(row, Mapping):
            raise InputError(f"document {number} is of type {type(row).__name__}, but the first is a record")
        values = {str(name): plain(value) for name, value in row.items()}
        size = sum(len(value) if isinstance(value, str | bytes | list) else 8 for value in values.values())
        yield number, size, values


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
