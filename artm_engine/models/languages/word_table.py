"""A dictionary file as a table of cells, before anything is known of its languages."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from artm_engine.errors import InputError
from artm_engine.text.documents import LimitError
from artm_engine.text.formats import kind_of
from artm_engine.text.languages import LANGUAGES
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers import delimited, excel
from artm_engine.text.readers.columns import Columns
from artm_engine.text.readers.versions import language_name

MAX_ROWS = 5_000_000


class _AnyColumns(Columns):
    def require_text(self, names: Sequence[str]) -> None:
        pass


def read_table(path: Path, notes: list[str]) -> pl.DataFrame:
    # No column is looked for, so that the word 'text' is a word like any other.
    settings = ReadSettings()
    columns = _AnyColumns(path, settings.model_copy(update={"text": "\0", "id": None}), ReadSettings(id="\0"))
    is_workbook = kind_of(path) == "excel"
    records = (
        excel.records(path, columns, notes) if is_workbook else delimited.records(path, columns, True, notes)
    )
    cells: dict[str, list[str | None]] = {}
    for n, (_, _, values) in enumerate(records):
        if n == MAX_ROWS:
            raise LimitError(f"{path} is over the limit of {MAX_ROWS:,} rows")
        for name, value in values.items():
            cells.setdefault(name, []).append(value)
    if not cells:
        raise InputError(f"{path} needs a header and a pair of words, or several pairs")
    table = pl.DataFrame(cells, dict.fromkeys(cells, pl.String))
    if table.width > 1:
        return table
    # Lists of word pairs often have only a space, or a dash, between the two.
    lines = pl.concat([pl.Series(table.columns), table.to_series().alias("")]).slice("column_1" in cells)
    parts = lines.str.extract_groups(r"^\s*(?:(.+?)\s+[-–—=]\s+(.+)|(\S+)\s+(.+))$").struct.unnest()
    first, second = parts.select(a=pl.coalesce("1", "3"), b=pl.coalesce("2", "4"))
    if language_name(first[0] or "") in LANGUAGES and language_name(second[0] or "") in LANGUAGES:
        first, second = first[1:], second[1:]
    return pl.DataFrame({"column_1": first, "column_2": second})
