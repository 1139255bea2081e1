"""What a judging command found: a table, some totals and notes, for people or for programs."""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artm_flows.cli.terminal import plain, wide_console

if TYPE_CHECKING:
    import polars as pl


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", type=Path, help="Write the table: .csv, .parquet or .jsonl.")
    add_json_flag(parser)


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", dest="as_json", action="store_true", help="Print the result as one object.")


def deliver(
    tables: Mapping[str, "pl.DataFrame"],
    totals: Mapping[str, float],
    notes: Sequence[str] = (),
    *,
    out: Path | None = None,
    as_json: bool = False,
) -> None:
    """`out` gets the first table."""
    from rich import box
    from rich.table import Column, Table

    from artm_flows.analyses.judging import save_table

    if out:
        save_table(next(iter(tables.values())), out)
    if as_json:
        print(
            json.dumps({**totals, **{name: rows.to_dicts() for name, rows in tables.items()}, "notes": notes})
        )
        return
    console = wide_console()
    for rows in filter(len, tables.values()):
        columns = (
            Column(plain(name), justify="right" if kind.is_numeric() else "left", overflow="fold")
            for name, kind in rows.schema.items()
        )
        table = Table(*columns, box=box.SIMPLE_HEAD)
        for row in rows.iter_rows():
            table.add_row(*map(_cell, row))
        console.print(table)
    for line in (", ".join(f"{name} {_cell(value)}" for name, value in totals.items()), *notes):
        console.print(plain(line), soft_wrap=True)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3f}"
    return "" if value is None else plain(value)
