"""Rows under a table's header that describe its columns: a survey's questions, units or types.

A document must never be lost, so a row has to show positively what it is. To be unusual is not enough.
"""

import re
from itertools import zip_longest

NUMERIC = re.compile(r"[-+]?\d[\d\s.,:/T-]*")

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
    return bool(NUMERIC.fullmatch(cell.strip("$€£₽% ")))


def describing(header: list[str], rows: list[list[str]], text: list[int]) -> list[list[str]]:
    """Those of the first `rows` under the header that are no documents. `text` has the text's columns."""
    # Qualtrics has a row of questions, and then one of its own ids for them.
    marked = [place for place, cells in enumerate(rows) if _are_import_ids(cells)]
    if marked and marked[0] < 2 and marked[0] + 1 not in marked:
        return rows[: marked[0] + 1]
    found = 0
    while found < min(2, len(rows)) and _describes(header, rows[found:], text):
        found += 1
    return rows[:found]


def _are_import_ids(cells: list[str]) -> bool:
    """The user may have added columns, and filled them from the top."""
    filled = list(filter(None, map(str.strip, cells)))
    return 2 * sum(bool(_IMPORT_ID.fullmatch(cell)) for cell in filled) > len(filled)


def _describes(header: list[str], rows: list[list[str]], text: list[int]) -> bool:
    table = zip_longest(header, *rows, fillvalue="")
    columns = [
        (name, cell.strip().casefold(), set(map(str.strip, rest)) - {""}) for name, cell, *rest in table
    ]
    cells = [cell for _, cell, _ in columns]
    text = text or [max(range(len(columns)), key=lambda place: sum(map(len, columns[place][2])))]
    # A row of units may come next.
    figures = [
        place
        for place, (_, _, below) in enumerate(columns)
        if (values := [value for value in below if not _is_unit(value)]) and all(map(is_figure, values))
    ]
    # SurveyMonkey names each question's kind or choices, and leaves the respondent's id empty.
    if _OPEN_ENDED in cells and (_OPEN_ENDED in (cells[i] for i in text) or (0 in figures and not cells[0])):
        return True
    if any(is_figure(cells[place]) for place in figures):
        return False

    again = [i for i, (name, cell, _) in enumerate(columns) if _letters(cell) == _letters(name) != ""]
    # A ticked box may be written as its column's name, so only a column of ids or varied figures tells.
    if "responseid" in map(_letters, cells[:1]) or any(
        (i in figures and len(columns[i][2]) > 1)
        or (i in text and len(again) > 1)
        or _are_ids(columns[i][0], columns[i][2])
        for i in again
    ):
        return True
    return any(cells[place] for place in figures) and all(
        not cell or _is_unit(cell) or (place not in text and _BRACKETED.fullmatch(cell))
        for place, cell in enumerate(cells)
    )


def _are_ids(name: str, values: set[str]) -> bool:
    """Under `id`, ID may be Idaho or Indonesia. It is not where all the others have digits."""
    return bool(_ID_NAME.search(name) and values) and all(any(map(str.isdigit, value)) for value in values)


def _is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell.casefold().strip("()[]. ")))


def _letters(cell: str) -> str:
    return "".join(filter(str.isalnum, cell.casefold()))
