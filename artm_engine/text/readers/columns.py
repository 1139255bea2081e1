"""Which column of a table is the text, the id or a modality."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from artm_engine.errors import InputError
from artm_engine.text.documents import WORD, listing
from artm_engine.text.files import File, malformed
from artm_engine.text.read_settings import JOINER, ReadSettings
from artm_engine.text.settings import MAIN_MODALITY

# The line where a record starts, its size in characters, and its values by column.
Record = tuple[int, int, dict[str, Any]]

MAX_COLUMNS = 2_000
# A column is obviously the text if its cells have this many words, and this many times those of any other.
LEAST_WORDS, LEAD = 2, 3


@dataclass(frozen=True)
class Roles:
    """The columns of a record that hold its text, its id and each modality."""

    text: tuple[str, ...] | None
    id: str | None
    modalities: dict[str, str]


class Columns:
    """Finds the wanted columns in any letter case. Those in `settings` must exist; `usual` ones may not."""

    def __init__(
        self, path: File | str, settings: ReadSettings, usual: ReadSettings, unit: str = "line"
    ) -> None:
        self.path, self.settings, self._unit = path, settings, unit
        self.list_separator = settings.list_separator or usual.list_separator
        self.found_text: str | None = None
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
        modalities = {name: column for name in self._modalities if (column := find_column([name], names))}
        text = (tuple(filter(None, _parts(wanted, names).values())) for wanted in self._text)
        return Roles(next(filter(None, text), None), find_column(self._id, names), modalities)

    def malformed(self, line: int, problem: str) -> InputError:
        return malformed(self.path, line, problem, self._unit)

    def require_text(self, names: Sequence[str]) -> None:
        """A text column that was asked for must exist; any other is left to `find_text`."""
        if self.settings.text:
            for part in _parts(self.settings.text, names):
                self._require([part], names, "text")

    def require_others(self, names: Sequence[str]) -> None:
        if self.settings.id:
            self._require(self._id, names, "id")
        for name in self.settings.modalities:
            self._require([name], names, "modalities")

    def find_text(self, sample: list[dict[str, Any]], notes: list[str]) -> None:
        """Unless a column is named as the text, take the one that obviously is, or list the candidates."""
        names = list(dict.fromkeys(name for values in sample for name in values))
        roles = self.roles(names)
        if roles.text is not None:
            return
        self.require_text(names)
        cells = {
            name: Counter(
                cell for values in sample if isinstance(cell := values.get(name), str) and cell.strip()
            )
            for name in names
            if name not in (roles.id, *roles.modalities.values())
        }
        words = {name: {cell: _words(cell) for cell in each} for name, each in cells.items()}
        in_all = Counter(
            {name: sum(words[name][cell] * n for cell, n in cells[name].items()) for name in words}
        )
        # A category's name is on every row, and may outnumber comments that few rows have.
        once = Counter({name: sum(n for n in words[name].values() if n >= LEAST_WORDS) for name in words})
        likely = list(dict.fromkeys([*_leading(in_all), *_leading(once)]))
        if len(likely) != 1 or (
            in_all[likely[0]] < LEAST_WORDS * cells[likely[0]].total() and len(cells) > 1
        ):
            choices = f"one or more of {listing(likely)}" if len(likely) > 1 else f"one of {listing(names)}"
            raise InputError(
                f"{self.path} has no column '{self._text[0]}', and no other is obviously the text; "
                f"set text to {choices}"
            )
        self.found_text = likely[0]
        self._text = likely
        notes.append(f"Took the column {likely[0]!r} for the text; set text to choose others.")

    def _require(self, wanted: list[str], names: Sequence[str], setting: str) -> None:
        if find_column(wanted, names) is None:
            raise InputError(
                f"{self.path} has no column '{wanted[0]}'; set {setting} to one of {listing(names)}"
            )


def _leading(words: Counter[str]) -> list[str]:
    most = max(words.values(), default=0)
    return [name for name, number in words.most_common() if number * LEAD > most > 0]


def _words(cell: str) -> int:
    return sum(any(map(str.isalpha, word)) for word in WORD.findall(cell[:5000]))


def _parts(wanted: str, names: Sequence[str]) -> dict[str, str | None]:
    """The column for each name in 'title + body' or 'title,body', unless one is called just that."""
    if column := find_column([wanted], names):
        return {wanted: column}
    joiner = next((sign for sign in (JOINER, ",") if sign in wanted), "+")
    return {part.strip(): find_column([part], names) for part in wanted.split(joiner)}


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_column(wanted: list[str], names: Sequence[str]) -> str | None:
    for name in wanted:
        if name in names:
            return name
        for column in names:
            if _key(column) == _key(name):
                return column
    return None
