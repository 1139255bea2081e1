"""Whether a .txt file is a table as a spreadsheet saves it, or lines of text that have tabs in them.

A table loses its first row and all but one column of its words, so a header has to show positively.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, zip_longest

from artm_engine.text.readers.columns import LEAD, Columns
from artm_engine.text.readers.descriptions import is_figure, is_shaped_as
from artm_engine.text.readers.grid import HEADER_ROWS, Row, find_header

SAMPLE_ROWS, LEAST_ROWS, MOST_TITLES = 500, 2, 5
LINED_UP = 0.9

# The first cell, and the filled ones under it.
Column = tuple[str, list[str]]

_CODE = re.compile(r"(?=\S*\d)(?=\S*[a-zA-Z])\S{6,}")
_SHORT_NAME = re.compile(r"[\w-]+( [\w-]+)?")


def is_table(start: str, columns: Columns) -> bool:
    """`start` is the file's first block of text."""
    if "\t" not in start:
        return False
    rows: list[Row] = []
    with suppress(csv.Error):
        lines = enumerate(csv.reader(io.StringIO(start, newline=""), delimiter="\t"))
        rows.extend(islice((row for row in lines if any(map(str.strip, row[1]))), SAMPLE_ROWS))
    header = find_header(rows[:HEADER_ROWS], columns)
    if header is None or header.cells is None or sum(map(bool, header.cells)) < 2:
        return False
    below = [cells for line, cells in rows if line > header.line and cells != header.cells]
    if len(below) < LEAST_ROWS or sum(line < header.line for line, _ in rows) > MOST_TITLES:
        return False
    if sum(len(cells) == len(header.cells) for cells in below) < LINED_UP * len(below):
        return False
    table = [
        (name.strip(), list(filter(None, map(str.strip, cells))))
        for name, *cells in zip_longest(header.cells, *below, fillvalue="")
    ]
    is_data = any(_is_value(*column, len(below)) for column in table)
    return not is_data and _are_names(table)


def _is_value(first: str, cells: list[str], n_rows: int) -> bool:
    """As `ham` is over other labels, or `doc1` over `doc2`. A ticked box may hold its column's name."""
    is_box = set(cells) == {first} and len(cells) < n_rows
    are_codes = bool(_CODE.fullmatch(first)) and _mostly(map(_CODE.fullmatch, cells))
    return not is_box and (are_codes or is_shaped_as(first, cells))


def _are_names(table: list[Column]) -> bool:
    """A word over figures, or a word or two over every column of much longer texts."""
    if any(any(map(str.isalpha, first)) and _mostly(map(is_figure, cells)) for first, cells in table):
        return True
    lengths = [(first, [len(cell.split()) for cell in cells]) for first, cells in table]
    texts = [(first, words) for first, words in lengths if _mostly(n >= LEAD for n in words)]
    return bool(texts) and all(
        _SHORT_NAME.fullmatch(first) and _mostly(n >= LEAD * len(first.split()) for n in words)
        for first, words in texts
    )


def _mostly(tests: Iterable[object]) -> bool:
    passed = Counter(map(bool, tests))
    return passed[True] > passed[False]
