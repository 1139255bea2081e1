"""Writing a table as CSV, Parquet or JSON Lines."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import polars as pl
import polars.selectors as cs
import pyarrow.parquet as pq

from artm_engine.errors import SettingsError

Table = pl.DataFrame | Iterator[pl.DataFrame]
"""Whole, or as one or more pieces with the same columns."""
Writer = Callable[[Table, Path], None]


def writer(path: Path) -> Writer:
    """The function that writes a table in the format that the file's extension names."""
    writers: dict[str, Writer] = {".csv": write_csv, ".parquet": write_parquet, ".jsonl": _write_jsonl}
    if path.suffix.lower() not in writers:
        raise SettingsError(f"cannot tell the format of {path}: its name must end in {', '.join(writers)}")
    return writers[path.suffix.lower()]


# polars is given open files: it would take some paths for addresses, and reports a full disk in its own way.
def write_parquet(table: Table, path: Path, about: dict[str, str] | None = None) -> None:
    with path.open("wb") as file:
        if isinstance(table, pl.DataFrame):
            table.write_parquet(file, metadata=about)
            return
        first = next(table)
        schema = first.clear().to_arrow().schema.with_metadata(about or {})
        with pq.ParquetWriter(file, schema, compression="zstd", use_dictionary=False) as out:
            for piece in chain([first], table):
                out.write_table(piece.to_arrow())


def _pieces(table: Table) -> Iterator[pl.DataFrame]:
    return iter([table]) if isinstance(table, pl.DataFrame) else table


def _write_jsonl(table: Table, path: Path) -> None:
    with path.open("wb") as file:
        for piece in _pieces(table):
            piece.write_ndjson(file)


def write_csv(table: Table, path: Path, *, bom: bool = False) -> None:
    first = next(pieces := _pieces(table))
    nested = [_as_text(name, dtype) for name, dtype in first.schema.items() if dtype.is_nested()]
    inert = _inert(cs.string(include_categorical=True).cast(pl.String))
    header = pl.DataFrame({"name": first.columns}).select(_inert(pl.col("name"))).to_series()
    with path.open("wb") as file:
        # The header is written as a row, because two names may be the same once they are made inert.
        header.to_frame().transpose().write_csv(file, include_header=False, include_bom=bom)
        for piece in chain([first], pieces):
            piece.with_columns(nested).with_columns(inert).write_csv(file, include_header=False)


def _as_text(name: str, dtype: pl.DataType) -> pl.Expr:
    column = pl.selectors.by_name(name).as_expr()
    if isinstance(dtype, pl.List) and not dtype.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.join(", ")
    encoded = pl.struct(value=column).struct.json_encode().str.strip_prefix('{"value":').str.strip_suffix("}")
    return pl.when(column.is_not_null()).then(encoded).alias(name)


def _inert(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe before what a spreadsheet would run as a formula. A signed number is not one."""
    formula = text.str.contains(r"^(\s*[=+\-@]|[\t\r])") & ~text.str.contains(
        r"^[+-]\d+(\.\d+)?(e[+-]?\d+)?$"
    )
    return pl.when(formula).then("'" + text).otherwise(text).name.keep()
