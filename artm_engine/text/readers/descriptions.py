"""Rows under a table's header that describe its columns: a survey's questions, units or types.

A document must never be lost, so a row has to show positively what it is. To be unusual is not enough.
"""

import re
from collections.abc import Iterable
from itertools import filterfalse, zip_longest

NUMERIC = re.compile(r"[-+]?\d[\d\s.,:/T-]*")

_DIGITS = re.compile(r"\d+")
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:.*\}""", re.DOTALL)
_ID_NAME = re.compile(r"(\b|_)(?i:id)$|[a-z]I[Dd]$")
_OPEN_ENDED = "open-ended response"
_UNIT = re.compile(
    r"""[%$€£₽#] | °[cf] | usd|eur|gbp|rub|jpy|cny|chf | [kmc]?m[23²³]?|[km]?g|m?l|lbs?|ft|km/h|m/s|mph|kwh?
    | m?s|sec|min|h|hrs?|(second|minute|hour|day|week|month|year)s | percent|count|points|stars|pcs|units
    | руб|шт|кг|[ксм]?м|г|л|лет|мин|сек|ч|дней|баллы|чел | (тыс|млн|млрд)\.?\ ?руб
    | ([dmyдмг]{2,4}[-./]){2}[dmyдмг]{2,4}(\ hh:mm(:ss)?)?|hh:mm(:ss)?|yyyy
    | int(eger)?|float|double|decimal|number|numeric|date(time)?|timestamp|bool(ean)?|str(ing)?|(free\ )?text
    | число|дата|текст|строка""",
    re.VERBOSE,
)
_BRACKETED = re.compile(r"\(\D{1,20}\)|\[\D{1,20}\]")


def is_figure(cell: str) -> bool:
    """A number, an amount, a date or a time."""
    return bool(NUMERIC.fullmatch(cell.upper().strip("$€£₽% ")))


def is_shaped_as(cell: str, others: Iterable[str]) -> bool:
    """Whether it is one of them but for its digits, as `doc1` is `doc27`."""
    return _DIGITS.sub("0", cell) in {_DIGITS.sub("0", other) for other in others}


def describing(header: list[str], rows: list[list[str]], text: list[int]) -> list[list[str]]:
    """Those of the first `rows` under the header that are no documents. `text` has the text's columns."""
    # Qualtrics has a row of questions, and then one of its own ids for them.
    marked = [place for place, cells in enumerate(rows) if _are_import_ids(cells)]
    if marked and marked[0] < 2 and marked[0] + 1 not in marked:
        # In a sheet that was sorted, a response may have come above the ids.
        pairs = zip(rows[0], rows[marked[0]], strict=False)
        is_response = any(is_figure(cell) and _IMPORT_ID.fullmatch(mark.strip()) for cell, mark in pairs)
        return rows[is_response : marked[0] + 1]
    found = 0
    while found < min(2, len(rows)) and _describes(header, rows[found:], text):
        found += 1
    return rows[:found]


def _are_import_ids(cells: list[str]) -> bool:
    """The user may have added columns, and filled them from the top."""
    filled = list(filter(None, map(str.strip, cells)))
    return 2 * sum(bool(_IMPORT_ID.fullmatch(cell)) for cell in filled) > len(filled)


def _describes(header: list[str], rows: list[list[str]], text: list[int]) -> bool:
    # Files that were joined end to end have the row again.
    rows = [rows[0], *(row for row in rows if row != rows[0])]
    table = zip_longest(header, *([cell.strip().casefold() for cell in row] for row in rows), fillvalue="")
    names, cells, below = zip(*((name, cell, set(rest) - {""}) for name, cell, *rest in table), strict=True)
    places = range(len(names))
    text = text or [max(places, key=lambda i: sum(map(len, below[i])))]
    # A row of units may come next.
    figures = [
        i for i in places if (rest := [*filterfalse(_is_unit, below[i])]) and all(map(is_figure, rest))
    ]
    # What other rows have too is a value, such as the size L, and so no sign.
    signs = [i for i in places if cells[i] and cells[i] not in below[i]]
    # SurveyMonkey names each question's kind or choices, and leaves the respondent's id empty.
    if any(cells[i] == _OPEN_ENDED and (i in text or (0 in figures and not cells[0])) for i in signs):
        return True
    # One number, code or date like those below makes it a document.
    if any(is_figure(cells[i]) for i in figures) or any(
        _DIGITS.search(cells[i]) and cells[i] != names[i].casefold() and is_shaped_as(cells[i], below[i])
        for i in places
    ):
        return False

    again = {i for i in signs if _letters(cells[i]) == _letters(names[i]) != ""}
    if (0 not in text and _letters(cells[0]) == "responseid") or (len(again) > 1 and again >= set(text)):
        return True
    # A ticked box may be written as its column's name, so only a column of ids or varied figures tells.
    if any((i in figures and len(below[i]) > 1) or _are_ids(names[i], below[i]) for i in again):
        return True
    return not set(signs).isdisjoint(figures) and all(
        not cell or _is_unit(cell) or (i not in text and _BRACKETED.fullmatch(cell))
        for i, cell in enumerate(cells)
    )


def _are_ids(name: str, values: set[str]) -> bool:
    """Under `id`, ID may be Idaho or Indonesia. It is not where all the others have digits."""
    return bool(_ID_NAME.search(name) and values) and all(any(map(str.isdigit, value)) for value in values)


def _is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell.strip("()[]. ")))


def _letters(cell: str) -> str:
    return "".join(filter(str.isalnum, cell.casefold()))
