"""A sheet of an Excel or OpenDocument workbook, whose cells become the strings that its CSV would have."""

from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any

from artm_engine.errors import InputError
from artm_engine.text.documents import listing
from artm_engine.text.files import File, open_office
from artm_engine.text.readers import grid
from artm_engine.text.readers.columns import Columns, Record
from artm_engine.text.readers.grid import HEADER_ROWS, Header, Row


def records(file: File, columns: Columns, notes: list[str]) -> Iterator[Record]:
    from python_calamine import CalamineWorkbook

    with open_office(file) as content, CalamineWorkbook.from_filelike(content) as workbook:
        names = workbook.sheet_names
        if wanted := columns.settings.sheet:
            names = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
            if not names:
                raise InputError(f"{file} has no sheet {wanted!r}, only {listing(workbook.sheet_names)}")
        tables: list[tuple[Any, Header]] = []
        for sheet in (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names):
            head = list(islice((row for row in sheet_rows(sheet) if row[1]), HEADER_ROWS))
            if header := grid.find_header(head, columns):
                tables.append((sheet, header))
        if not tables:
            return
        sheet, header = max(tables, key=lambda table: (table[1].named, table[1].named or table[0].height))
        if others := [other.name for other, _ in tables if other is not sheet]:
            notes.append(f"Read the sheet {sheet.name!r} and not {listing(others, 5)}; set sheet to choose.")
        yield from grid.records(sheet_rows(sheet), header, columns, notes, "; give every column a name")


def sheet_rows(sheet: Any) -> Iterator[Row]:
    for line, values in enumerate(sheet.iter_rows() if sheet.height else [], 1):
        cells = list(map(_typed, values))
        yield line, cells if any(cells) else []


def _typed(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).upper() if isinstance(value, bool) else str(value)
