"""From the records of any table to documents: which column is the text, the id or a modality."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from artm_engine.errors import InputError
from artm_engine.text.documents import Bags, Chunk, Numbering, counted, grouped, listing
from artm_engine.text.files import malformed
from artm_engine.text.metadata import as_text
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.settings import MAIN_MODALITY

# The line where a record starts, its size in characters, and its values by column.
Record = tuple[int, int, dict[str, Any]]

MAX_COLUMNS = 2_000


@dataclass(frozen=True)
class Roles:
    """The columns of a record that hold its text, its id and each modality."""

    text: str | None
    id: str | None
    modalities: dict[str, str]


class Columns:
    """Finds the wanted columns in any letter case. Those in `settings` must exist; `usual` ones may not."""

    def __init__(self, path: Path, settings: ReadSettings, usual: ReadSettings) -> None:
        self.path, self.settings = path, settings
        self.list_separator = settings.list_separator or usual.list_separator
        self._text = [settings.text] if settings.text else [usual.text or "text", "text"]
        self._id = [settings.id] if settings.id else [usual.id or "id", "id"]
        self._modalities = list(
            {_key(name): name for name in (*settings.modalities, *usual.modalities)}.values()
        )
        if MAIN_MODALITY in self._modalities:
            raise InputError(
                f"'{MAIN_MODALITY}' is the name of the main modality, and cannot be an extra one"
            )

    def roles(self, names: Sequence[str]) -> Roles:
        modalities = {name: column for name in self._modalities if (column := _find([name], names))}
        return Roles(_find(self._text, names), _find(self._id, names), modalities)

    def require_text(self, names: Sequence[str]) -> None:
        self._require(self._text, names, "text")

    def require_others(self, names: Sequence[str]) -> None:
        if self.settings.id:
            self._require(self._id, names, "id")
        for name in self.settings.modalities:
            self._require([name], names, "modalities")

    def _require(self, wanted: list[str], names: Sequence[str], setting: str) -> None:
        if _find(wanted, names) is None:
            raise InputError(
                f"{self.path} has no column '{wanted[0]}'; set {setting} to one of {listing(names)}"
            )


def read_records(records: Iterable[Record], columns: Columns, notes: list[str]) -> Iterator[Chunk]:
    """Documents from records, which need not all have the same columns."""
    seen: dict[str, None] = {}
    textless = 0
    for group in grouped(records, lambda record: record[1]):
        roles_of: dict[tuple[str, ...], Roles] = {}
        ids, texts, extras = [], [], []
        metadata: dict[str, list[Any]] = {}
        for row, (line, _, values) in enumerate(group):
            if (roles := roles_of.get(names := tuple(values))) is None:
                roles = roles_of[names] = columns.roles(names)
                seen |= dict.fromkeys(names)
                if len(seen) > MAX_COLUMNS:
                    raise malformed(
                        columns.path, line, f"over the limit of {MAX_COLUMNS:,} different columns"
                    )
            textless += roles.text is None
            texts.append(_scalar(values, roles.text, columns.path, line) or "")
            ids.append(_scalar(values, roles.id, columns.path, line) or None)
            extras.append(_terms(values, roles, columns, line) if roles.modalities else [])
            for name, value in values.items():
                if name not in (roles.text, roles.id):
                    if name not in metadata:
                        metadata[name] = [None] * len(group)
                    metadata[name][row] = value
        columns.require_text(list(seen))
        yield Chunk(len(group), ids, texts, _bags(extras) if any(extras) else None, metadata)
    if seen:
        columns.require_others(list(seen))
    if textless:
        notes.append(f"Kept {counted(textless, 'record')} with no text field as empty.")


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _find(wanted: list[str], names: Sequence[str]) -> str | None:
    for name in wanted:
        if name in names:
            return name
        for column in names:
            if _key(column) == _key(name):
                return column
    return None


def _scalar(values: dict[str, Any], column: str | None, path: Path, line: int) -> str | None:
    value = None if column is None else values[column]
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        kind = "a list" if isinstance(value, list) else "an object"
        raise malformed(path, line, f"'{column}' holds {kind}, not a string")
    return as_text(value)


def _terms(values: dict[str, Any], roles: Roles, columns: Columns, line: int) -> list[tuple[str, str]]:
    terms = []
    for modality, column in roles.modalities.items():
        items = values[column]
        if isinstance(items, str) and columns.list_separator:
            items = items.split(columns.list_separator)
        for item in items if isinstance(items, list) else [items]:
            if isinstance(item, list | dict):
                raise malformed(columns.path, line, f"'{column}' must hold a value or a flat list of values")
            if item is not None and (token := " ".join(as_text(item).split())):
                terms.append((modality, unicodedata.normalize("NFC", token)))
    return terms


def _bags(documents: list[list[tuple[str, str]]]) -> Bags:
    numbers = Numbering[tuple[str, str]]()
    entries = np.array([numbers[term] for terms in documents for term in terms], np.int32)
    indptr = np.cumsum([0, *map(len, documents)], dtype=np.int64)
    return Bags(indptr, entries, np.ones(len(entries), np.float32), list(numbers))
