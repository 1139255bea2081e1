"""Side files whose header is optional: dictionaries, edges, places, ratings. They may be large."""

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import polars as pl

from artm_engine.errors import InputError
from artm_engine.text.decoding import line_blocks
from artm_engine.text.files import library_errors, open_bytes, open_office
from artm_engine.text.formats import kind_of
from artm_engine.text.readers.excel import sheet_rows

HEAD_LINES = 100
# How many full rows may be titles. Further down, a row that reads like a header is data.
MOST_TITLES = 4
DASH, SPACE = r" +[-–—=] +", " +"
# A tie goes to the first.
SEPARATORS = "\t", DASH, ";", ",", "|", SPACE
# Words have spaces between them whatever the separator, so a space must part clearly more rows.
SPACE_HANDICAP = 0.9

IsHeader = Callable[[list[str]], object]


class SideTable(NamedTuple):
    header: list[str]
    """Empty if the file has none."""
    rows: pl.DataFrame
    """Its columns go by their places. An empty cell is null."""


def read_side_table(
    path: Path, least: int, is_header: IsHeader, notes: list[str], *, phrases: bool = False
) -> SideTable:
    """A row has `least` cells or more. Titles and comments above the rows are passed over.

    With `phrases`, where spaces separate the cells, the last of the `least` takes the rest of the line.
    """
    kind = kind_of(path)
    with library_errors(path):
        if kind in ("parquet", "jsonl"):
            with open_bytes(path) as file:
                rows = (pl.read_parquet if kind == "parquet" else pl.read_ndjson)(io.BytesIO(file.read()))
            header = rows.columns
        elif kind == "excel":
            header, rows = _workbook(path, least, is_header)
        else:
            header, rows = _delimited(path, least, is_header, notes, phrases)
    cells = pl.col(pl.String).str.strip_chars().replace("", None)
    return SideTable(header, rows.with_columns(cells).filter(~pl.all_horizontal(pl.all().is_null())))


def _start(path: Path, head: list[list[str]], least: int, is_header: IsHeader) -> tuple[list[str], int, int]:
    """The header, the place of the first row under it, and the table's width."""
    filled = [place for place, cells in enumerate(head) if any(cells) and not _is_comment(cells[0])]
    if not filled:
        raise InputError(f"{path} has no rows")
    full = [place for place in filled if sum(map(bool, head[place])) >= least] or filled
    for place in range(full[: MOST_TITLES + 1][-1], -1, -1):
        if is_header(cells := head[place]):
            return cells, place + 1, len(cells)
    return [], full[0], max(len(head[place]) for place in filled if place >= full[0])


def _is_comment(line: str) -> bool:
    """A hashtag is a name."""
    return bool(re.match(r"%|#(\W|$)", line))


def _workbook(path: Path, least: int, is_header: IsHeader) -> SideTable:
    from python_calamine import CalamineWorkbook

    with open_office(path) as content, CalamineWorkbook.from_filelike(content) as workbook:
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names)
        sheet = max(sheets, key=lambda each: each.height)
        rows = [cells for _, cells in sheet_rows(sheet) if cells]
    header, first, width = _start(path, rows[:HEAD_LINES], least, is_header)
    return SideTable(header, pl.DataFrame(rows[first:], _schema(width), orient="row"))


def _delimited(path: Path, least: int, is_header: IsHeader, notes: list[str], phrases: bool) -> SideTable:
    text = "".join(block for _, block in line_blocks(path, None, notes))
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n", HEAD_LINES)[:HEAD_LINES]
    separator = _separator(lines, least)
    if separator in (DASH, SPACE):
        text, separator = _with_tabs(text, separator, least - 1 if phrases else 0), "\t"
    *head, _ = (text + "\n").split("\n", HEAD_LINES)
    header, first, width = _start(path, [_cells(line, separator) for line in head], least, is_header)
    # A first line of the full width, since polars takes the number of columns from it.
    body = separator.join(_schema(width)) + "\n" + (text + "\n").split("\n", first)[-1]
    # A stray quote must not join rows. Nothing with a tab in it is a word or an id, so TSV needs none.
    own = re.escape(separator)
    if quoted := separator != "\t" and bool(re.search(f'[\n{own}] *"', body)):
        body = re.sub(f'{own} +"', f'{separator}"', body)
    try:
        quote = '"' if quoted else None
        rows = pl.read_csv(body.encode(), separator=separator, quote_char=quote, infer_schema=False)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} cannot be read as a table: {str(error).splitlines()[0]:.200}") from None
    return SideTable(header, rows if quoted else rows.select(pl.all().str.replace(r'^ *"(.*)" *$', "${1}")))


def _separator(lines: list[str], least: int) -> str:
    """The one that parts most rows, among those far enough down to be no titles."""
    rows = [line for line in lines if line.strip("\t;,| ") and not _is_comment(line)]
    rows = rows[len(rows) // 2 :]

    def parted(separator: str) -> float:
        count = sum(len(_cells(line, separator)) >= least for line in rows)
        return count * (SPACE_HANDICAP if separator == SPACE else 1)

    return max(SEPARATORS, key=parted)


def _cells(line: str, separator: str) -> list[str]:
    if separator in (DASH, SPACE):
        return re.split(separator, line.strip())
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _with_tabs(text: str, separator: str, most: int) -> str:
    """In place of the first `most` separators of each line, or of all for 0."""
    lines = pl.Series([text]).str.split("\n").explode().str.strip_chars()
    for _ in range(most):
        lines = lines.str.replace(separator, "\t")
    return str((lines if most else lines.str.replace_all(separator, "\t")).str.join("\n").item())


def _schema(width: int) -> dict[str, type[pl.String]]:
    return {f"column_{place + 1}": pl.String for place in range(width)}
