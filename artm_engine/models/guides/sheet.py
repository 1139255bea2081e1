"""Guides from a spreadsheet."""

from pathlib import Path
from typing import Any

from artm_engine.errors import InputError, SettingsError
from artm_engine.models.guides.settings import MAX_GUIDES, Guide
from artm_engine.models.sheets import read_sheet
from artm_engine.schema import validate
from artm_engine.text.documents import listing
from artm_engine.text.files import malformed
from artm_engine.text.spelling import column_key

LISTS = {
    "words": "words",
    "not_words": "not_words",
    "text": "texts",
    "document": "documents",
    "not_document": "not_documents",
}
COLUMNS = "topics", *LISTS, "start", "end"


def read_guides(path: Path, notes: list[str]) -> list[Guide]:
    """A topic may take several rows. A row with both a `document` and a `text` is a labelled fragment."""
    guides: dict[str, dict[str, Any]] = {}
    ignored: dict[str, None] = {}
    for line, cells in read_sheet(path.expanduser(), "topic", None, None, notes):
        if not (name := cells.pop("topic")):
            raise malformed(path, line, "the topic has no name")
        cells = {_meant(column): cell for column, cell in cells.items() if cell}
        ignored |= dict.fromkeys(column for column in cells if column not in COLUMNS)
        guide = guides.setdefault(column_key(name), {"name": name})
        if "topics" in cells:
            guide["topics"] = cells.pop("topics")
        if "document" in cells and cells.keys() & {"text", "start", "end"}:
            parts = {part: cells.pop(part) for part in ("document", "text", "start", "end") if part in cells}
            guide.setdefault("fragments", []).append(parts)
        if cells.keys() & {"start", "end"}:
            raise malformed(path, line, "start and end need a document")
        for column in LISTS.keys() & cells.keys():
            guide.setdefault(LISTS[column], []).append(cells[column])
        if len(guides) > MAX_GUIDES:
            raise malformed(path, line, f"over the limit of {MAX_GUIDES:,} guides")
    if not guides:
        raise InputError(f"{path} has no guides")
    usage = f"Its columns may be 'topic', {listing(COLUMNS, len(COLUMNS))}"
    if ignored:
        notes.append(f"These columns of {path.name} are not used: {listing(ignored)}. {usage}.")
    try:
        return [validate(Guide, guide) for guide in guides.values()]
    except SettingsError as error:
        raise InputError(f"{path}: {error}. {usage}") from None


def _meant(column: str) -> str:
    """Singular and plural are alike, and so are 'Seed words' and 'words'."""
    column = column.replace("-", "_").removeprefix("seed_")
    column = "words" if column in ("seed", "seeds", "keywords") else column
    return next((each for each in LISTS if each.rstrip("s") == column.rstrip("s")), column)
