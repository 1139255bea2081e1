"""CSV and TSV. The header is the row that names the text column, which also settles the separator."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS, counted
from artm_engine.text.files import malformed, read_lines
from artm_engine.text.readers.records import MAX_COLUMNS, Columns, Record

SEPARATORS = ",;\t|"
# In a file of one column, commas belong to the text.
NO_SEPARATOR = "\x1f"
HEADER_LINES = 50


def records(path: Path, columns: Columns, tabs_first: bool, notes: list[str]) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARACTERS))
    settings = columns.settings
    lines = read_lines(path, settings.encoding, notes)
    head = list(islice(lines, HEADER_LINES))
    if not any(line.strip() for line in head) and not any(line.strip() for line in lines):
        return
    separator, above, header = _find_header(
        head, settings.separator or "\t" * tabs_first + SEPARATORS, columns
    )
    if titles := sum(bool(line.strip(f"{SEPARATORS} \r\n")) for line in head[:above]):
        notes.append(f"Skipped {counted(titles, 'line')} above the header.")
    names = _names(header, columns, above + 1)
    text_place = names.index(columns.roles(names).text or "")
    if len(header) == 1 and not settings.separator:
        separator = NO_SEPARATOR

    rows = _reader(chain(head[above:], lines), separator, settings.quotes, strict=True)
    line = above + 1
    skipped = short = 0
    try:
        next(rows)
        line = above + rows.line_num + 1
        for cells in rows:
            size = sum(map(len, cells))
            # A lone "" is how an empty text is written in a file of one column.
            if (not any(map(str.strip, cells)) and (cells != [""] or len(header) > 1)) or (
                cells == header and len(header) > 1
            ):
                skipped += 1
            elif len(cells) <= text_place or any(map(str.strip, cells[len(names) :])):
                problem = f"{counted(len(cells), 'cell')} where the header has {len(names)}"
                raise malformed(
                    path, line, f"{problem}; quote any text that holds {separator!r} or a line break"
                )
            else:
                short += len(cells) < len(names)
                cells += [""] * (len(names) - len(cells))
                yield line, size, {name: cell or None for name, cell in zip(names, cells, strict=False)}
            line = above + rows.line_num + 1
    except csv.Error as error:
        advice = "close the quote and double any inside it, or set quotes to false"
        raise malformed(path, line, f"bad quoting ({error!s:.60}); {advice}".replace("\t", "\\t")) from None
    if skipped:
        notes.append(f"Skipped {counted(skipped, 'row')} with nothing in it but blanks or the header again.")
    if short:
        notes.append(f"Filled in empty cells at the end of {counted(short, 'short row')}.")


def _reader(lines: Iterable[str], separator: str, quotes: bool, *, strict: bool) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    return csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=separator != " ", strict=strict
    )


def _find_header(head: list[str], separators: str, columns: Columns) -> tuple[str, int, list[str]]:
    """The separator, the number of lines above the header, and its cells."""
    candidates = []
    for separator in dict.fromkeys(separators):
        rows, above = _reader(head, separator, columns.settings.quotes, strict=False), 0
        with suppress(csv.Error):
            for cells in rows:
                candidates.append((separator, above, cells))
                above = rows.line_num

    def rank(candidate: tuple[str, int, list[str]]) -> tuple[bool, bool, int, int]:
        _, above, cells = candidate
        roles = columns.roles(cells[:MAX_COLUMNS])
        width = sum(bool(cell.strip()) for cell in cells)
        if roles.text is not None:
            return True, roles.id is not None, -above, width
        # No row names the text column, so this only picks the row to list in the error.
        names_like = all(len(cell) <= 60 for cell in cells)
        return False, width > 1 and names_like, -above if width else -HEADER_LINES, width

    separator, above, header = max(candidates, key=rank, default=(separators[0], 0, []))
    columns.require_text([cell.strip() for cell in header if cell.strip()])
    return separator, above, header


def _names(header: list[str], columns: Columns, line: int) -> list[str]:
    """A distinct name for each column."""
    cells = [cell.strip() for cell in header]
    while not cells[-1]:
        cells.pop()
    if len(cells) > MAX_COLUMNS:
        raise malformed(columns.path, line, f"over the limit of {MAX_COLUMNS:,} columns")
    roles = columns.roles(cells)
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        if cell in names and cell in (roles.text, roles.id, *roles.modalities.values()):
            raise malformed(columns.path, line, f"two columns are called {cell!r}; rename one")
        name = cell or f"column_{place}"
        while name in names:
            name += f"_{place}"
        names[name] = None
    columns.require_others(list(names))
    return list(names)
