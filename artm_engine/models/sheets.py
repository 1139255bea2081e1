"""Small tables that people open, fill in and save with a spreadsheet."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from artm_engine.errors import InputError
from artm_engine.models.exports.table_files import write_csv
from artm_engine.schema import validate
from artm_engine.text.documents import listing
from artm_engine.text.normaliser import fold
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers import delimited
from artm_engine.text.readers.records import Columns

WORKBOOKS = ".xlsx", ".xls", ".ods", ".numbers"


def write_sheet(table: pl.DataFrame, path: Path) -> None:
    """A CSV file that a spreadsheet opens as UTF-8, and in which it runs nothing."""
    write_csv(table, path, bom=True)


def read_sheet(
    path: Path, first: str, second: str | None, encoding: str | None, notes: list[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and the cells of each row under a header that has the column `first`, and any `second`.

    The columns' names come in lower case, with `_` for spaces.
    """
    if path.suffix.lower() in WORKBOOKS:
        raise InputError(f"{path} is a workbook; save it as CSV")
    settings = validate(ReadSettings, {"text": first, "id": second, "encoding": encoding})
    remarks: list[str] = []
    for line, _, cells in delimited.records(path, _Required(path, settings, settings), False, remarks):
        yield line, {"_".join(fold(name).split()): (cell or "").strip() for name, cell in cells.items()}
    notes.extend(f"{path}: {remark}" for remark in remarks)


class _Required(Columns):
    """The names are fixed, so an error has no setting to point to."""

    def require_text(self, names: Sequence[str]) -> None:
        roles = self.roles(names)
        first, second = self.settings.text, self.settings.id
        if roles.text is None or (second and roles.id is None):
            needed = f"columns '{first}' and '{second}'" if second else f"column '{first}'"
            raise InputError(f"{self.path} needs the {needed}, and has {listing(names) or 'none'}")
