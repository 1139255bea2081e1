"""Rows of cells, from CSV or a workbook: finding the header, and making records of the rows under it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from artm_engine.text.documents import counted
from artm_engine.text.notes import tally
from artm_engine.text.readers.columns import MAX_COLUMNS, Columns, Record
from artm_engine.text.readers.descriptions import NUMERIC, describing, is_figure

HEADER_ROWS = 50
NAME_CHARACTERS, NAME_WORDS = 60, 5

# The line where a row starts, and its cells.
Row = tuple[int, list[str]]

_YEAR = re.compile(r"(19|20)\d\d")
_TOTAL = re.compile(r"((grand )?totals?|(общий )?итого?|всего|gesamt|summe):?", re.IGNORECASE)


class Header(NamedTuple):
    """Where a table starts. `cells` is None if its first row is data; `named` if it names the text column.

    `below` are the first rows under it that are not blank.
    """

    line: int
    cells: list[str] | None
    width: int
    named: bool = False
    below: Sequence[list[str]] = ()


def find_header(head: list[Row], columns: Columns) -> Header | None:
    """The row that names the text column, or else the first that is about as full as any. None if blank."""
    rows = [(line, cells) for line, cells in head if _filled(cells)]
    if not rows:
        return None
    most = max(_filled(cells) for _, cells in rows)
    line, first = next((line, cells) for line, cells in rows if _filled(cells) > most / 2)
    naming = [
        (roles.id is not None, _filled(cells) > 1, -at, cells)
        for at, cells in rows
        if (roles := columns.roles(cells[:MAX_COLUMNS])).text is not None
    ]
    if naming:
        has_id, _, at, cells = max(naming)
        # A cell of the data may say 'text' too.
        if has_id or -at <= line or not _are_names(first) or (_are_names(cells) and _filled(cells) > 1):
            return Header(-at, cells, _width(cells), True, [row for place, row in rows if place > -at])
    width = max(_width(cells) for _, cells in rows)
    below = [cells for at, cells in rows if at > line]
    heads_numbers = not _has_number(first) and sum(map(_has_number, below)) > len(below) / 2
    is_header = _are_names(first) or heads_numbers or columns.roles(first[:MAX_COLUMNS]).id is not None
    return Header(line, first, _width(first), below=below) if is_header else Header(line, None, width)


def records(
    rows: Iterable[Row], header: Header, columns: Columns, notes: list[str], advice: str = ""
) -> Iterator[Record]:
    """`advice` follows the complaint about a row of the wrong length."""
    descriptions = _descriptions(header, columns)
    # SurveyMonkey names only the first column of a question, so its last ones have a description alone.
    names = _names(header._replace(width=max([header.width, *map(_width, descriptions)])), columns)
    if header.cells is None:
        notes.append("Found no header, so the columns are called column_1, column_2 and so on.")
    # A short row is taken for one that leaves out empty cells only if it reaches the text.
    needed = max(map(names.index, columns.roles(names).text or names[:2])) + 1
    titles = described = skipped = short = 0
    last: Record | None = None
    for line, cells in rows:
        if line < header.line:
            titles += _filled(cells) > 0
        elif line == header.line and header.cells is not None:
            continue
        elif cells in descriptions:
            described += 1
        # A lone "" is how an empty text is written in a file of one column.
        elif (not any(map(str.strip, cells)) and (cells != [""] or len(names) > 1)) or (
            cells == header.cells and len(names) > 1
        ):
            skipped += 1
        elif len(cells) < needed or any(map(str.strip, cells[len(names) :])):
            problem = f"{counted(len(cells), 'cell')} where the header has {len(names)}"
            raise columns.malformed(line, problem + advice)
        else:
            if len(cells) < len(names):
                short, cells = short + 1, cells + [""] * (len(names) - len(cells))
            values = dict(
                zip(names, [cell or None for cell in cells] if "" in cells else cells, strict=False)
            )
            if last:
                yield last
            last = line, sum(map(len, cells)), values
    if last and _is_totals(last[2], columns.roles(names).id):
        notes.append(tally("Skipped {} of totals under the table.", 1, "row"))
    elif last:
        yield last
    if titles:
        notes.append(tally("Skipped {} above the table.", titles, "line"))
    if described:
        notes.append(tally("Skipped {} of descriptions or units under the header.", described, "row"))
    if skipped:
        notes.append(tally("Skipped {} with nothing but blanks or the header again.", skipped, "row"))
    if short:
        notes.append(tally("Filled in empty cells at the end of {}.", short, "short row"))


def _descriptions(header: Header, columns: Columns) -> list[list[str]]:
    names = [cell.strip() for cell in (header.cells or [])[:MAX_COLUMNS]]
    text = list(map(names.index, columns.roles(names).text or ()))
    return describing(names, [cells for cells in header.below if cells != header.cells], text)


def _is_totals(row: dict[str, str | None], id_column: str | None) -> bool:
    """Whether it has a word such as Total, then figures alone, and no id but that word."""
    filled = {name: text for name, cell in row.items() if (text := (cell or "").strip())}
    label, *figures = filled.values() or [""]
    return (
        bool(_TOTAL.fullmatch(label) and figures)
        and filled.get(id_column or "", label) == label
        and all(map(is_figure, figures))
    )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _width(cells: list[str]) -> int:
    return max(place for place, cell in enumerate(cells, 1) if cell.strip())


def _has_number(cells: list[str]) -> bool:
    return any(NUMERIC.fullmatch(cell.strip()) for cell in cells)


def _are_names(cells: list[str]) -> bool:
    """Whether a row looks like a header. A survey's has questions in it, and a report's a series of years."""
    years = [int(cell) for cell in cells if _YEAR.fullmatch(cell.strip())]
    if len(years) > 1 and all(abs(a - b) == 1 for a, b in pairwise(years)):
        cells = [cell for cell in cells if not _YEAR.fullmatch(cell.strip())]
    return not _has_number(cells) and all(
        cell.endswith(("?", ":")) or (len(cell) <= NAME_CHARACTERS and len(cell.split()) <= NAME_WORDS)
        for cell in map(str.strip, cells)
    )


def _names(header: Header, columns: Columns) -> list[str]:
    """A distinct name for each column."""
    if header.width > MAX_COLUMNS:
        raise columns.malformed(header.line, f"over the limit of {MAX_COLUMNS:,} columns")
    cells = [cell.strip() for cell in [*(header.cells or ()), *[""] * header.width][: header.width]]
    roles = columns.roles(cells)
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        if cell in names and cell in (
            *(roles.text or ()),
            roles.id,
            *roles.modalities.values(),
            *roles.parallel.values(),
        ):
            raise columns.malformed(header.line, f"two columns are called {cell!r}; rename one")
        name = cell or f"column_{place}"
        while name in names:
            name += f"_{place}"
        names[name] = None
    columns.require_text(list(names))
    columns.require_others(list(names))
    return list(names)
