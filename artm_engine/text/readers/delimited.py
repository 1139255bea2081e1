"""CSV and TSV. The separator is the one under which a header names the text column, or rows line up best."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from artm_engine.errors import InputError
from artm_engine.text.decoding import read_lines
from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS, grouped
from artm_engine.text.files import File
from artm_engine.text.readers import grid
from artm_engine.text.readers.columns import Columns, Record
from artm_engine.text.readers.grid import HEADER_ROWS, Header, Row

SEPARATORS = ",;\t|"
# In a file of one column, commas belong to the text.
NO_SEPARATOR = "\x1f"
HEAD_LINES = 1000
# The share of rows that must have the same number of cells for a character to pass as the separator.
LINED_UP = 0.5


def records(file: File, columns: Columns, tabs_first: bool, notes: list[str]) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARACTERS))
    settings = columns.settings
    lines = read_lines(file, settings.encoding, notes)
    head = next(grouped(islice(lines, HEAD_LINES), len), [])
    separators = settings.separator or "\t" * tabs_first + SEPARATORS + NO_SEPARATOR
    found = [option for each in dict.fromkeys(separators) if (option := _try(head, each, columns))]
    if not found:
        if any(map(str.strip, chain(head, lines))):
            raise InputError(f"{file} has no table in its first {HEAD_LINES:,} lines")
        return
    _, separator, header = max(found, key=lambda option: option[0])
    if header.width == 1 and len(header.cells or [""]) == 1 and not settings.separator:
        separator = NO_SEPARATOR
    # Titles need not be quoted as a table is.
    above = header.line - 1
    titles = [(line, [text.strip(f'{SEPARATORS}" \r\n')]) for line, text in enumerate(head[:above], 1)]
    rows = _rows(chain(head[above:], lines), separator, columns, header.line, strict=True)
    advice = f"; quote any text that holds {separator!r} or a line break"
    yield from grid.records(chain(titles, rows), header, columns, notes, advice)


def _try(head: list[str], separator: str, columns: Columns) -> tuple[tuple[float, ...], str, Header] | None:
    """How well a separator fits, and the header under it."""
    rows: list[Row] = []
    with suppress(InputError):
        filled = (row for row in _rows(head, separator, columns, 1, strict=False) if any(row[1]))
        rows.extend(islice(filled, HEADER_ROWS))
    header = grid.find_header(rows, columns)
    if header is None:
        return None
    if header.named:
        roles = columns.roles(header.cells or [])
        return (2, roles.id is not None, -header.line, header.width), separator, header
    if separator == NO_SEPARATOR:
        return (0.5,), separator, header
    table = [cells for line, cells in rows if line >= header.line]
    share = sum(len(cells) == len(table[0]) for cells in table) / len(table)
    # Commas cut running text into rows of any length, and a space follows each.
    is_plain_table = header.cells is not None and header.line == rows[0][0] and share == 1
    is_prose = not is_plain_table and all(f"{separator} " in line for line in head if separator in line)
    is_table = header.width > 1 and (header.cells is not None or share > LINED_UP) and not is_prose
    fits = is_table and (share > LINED_UP or header.line == rows[0][0])
    return (fits, header.cells is not None, share, -header.line, header.width), separator, header


def _rows(
    lines: Iterable[str], separator: str, columns: Columns, first: int, *, strict: bool
) -> Iterator[Row]:
    quoting: Any = csv.QUOTE_NONE if columns.settings.quotes is False else csv.QUOTE_MINIMAL
    doubts = strict and separator == "\t" and columns.settings.quotes is None
    rows = csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=separator != " ", strict=strict
    )
    line = first
    try:
        for cells in rows:
            if doubts and first + rows.line_num > line + 1:
                if _holds_rows(cells):
                    advice = "set quotes to false if they are, or else to true"
                    raise columns.malformed(
                        line, f"a quoted cell holds what look like the next rows; {advice}"
                    )
                # A cell of several ordinary lines shows that the file was written with quoting.
                doubts = False
            yield line, cells
            line = first + rows.line_num
    except csv.Error as error:
        advice = "close the quote and double any inside it, or set quotes to false"
        problem = f"bad quoting ({error!s:.60}); {advice}"
        raise columns.malformed(line, problem.replace("\t", "\\t").replace(NO_SEPARATOR, ",")) from None


def _holds_rows(cells: list[str]) -> bool:
    """In raw TSV, a text that starts with a quote runs on to the next that ends with one."""
    lines = "\t".join(cells).splitlines()
    is_row = [line.count("\t") == len(cells) - 1 and line[:1].isalnum() for line in lines[1:]]
    return len(cells) > 1 and bool(is_row) and all(is_row) and lines[0].count("\t") == len(cells) - 1
