"""Which column of a table is the text, a translation, the id or a modality."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from artm_engine.errors import InputError
from artm_engine.text.documents import WORD, listing
from artm_engine.text.files import File, malformed
from artm_engine.text.notes import General
from artm_engine.text.read_settings import JOINER, ReadSettings
from artm_engine.text.readers.versions import column_and_rules
from artm_engine.text.settings import MAIN_MODALITY
from artm_engine.text.spelling import column_key

# The line where a record starts, its size in characters, and its values by column.
Record = tuple[int, int, dict[str, Any]]

MAX_COLUMNS = 2_000
# A column is obviously the text if its cells have this many words, and this many times those of any other.
LEAST_WORDS, LEAD = 2, 3


@dataclass(frozen=True)
class Roles:
    """The columns of a record that hold its text, its id, each modality, its translations and language."""

    text: tuple[str, ...] | None
    id: str | None
    modalities: dict[str, str]
    parallel: dict[str, str]
    language: str | None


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
            {column_key(name): name for name in (*settings.modalities, *usual.modalities)}.values()
        )
        layout = settings if settings.parallel or settings.language_column else usual
        self._parallel = [column_and_rules(entry)[0] for entry in layout.parallel]
        self._language = [layout.language_column] if layout.language_column else []
        if MAIN_MODALITY in self._modalities:
            raise InputError(
                f"'{MAIN_MODALITY}' is the name of the main modality, and cannot be an extra one"
            )

    def roles(self, names: Sequence[str]) -> Roles:
        modalities = {name: column for name in self._modalities if (column := find_column([name], names))}
        texts = (tuple(filter(None, _parts(wanted, names).values())) for wanted in self._text)
        text, parallel = next(filter(None, texts), None), dict[str, str]()
        for name in self._parallel:
            if (column := find_column([name], names)) and column not in (*(text or ()), *parallel.values()):
                parallel[name] = column
        return Roles(
            text, find_column(self._id, names), modalities, parallel, find_column(self._language, names)
        )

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
        for name in self._parallel if self.settings.parallel else ():
            self._require([name], names, "parallel")
        if self.settings.language_column:
            self._require(self._language, names, "language_column")

    def find_text(self, sample: list[dict[str, Any]], notes: list[str]) -> None:
        """Unless a column is named as the text, take the one that obviously is, or list the candidates."""
        names = list(dict.fromkeys(chain(*sample)))
        roles = self.roles(names)
        if roles.text is not None:
            return
        self.require_text(names)
        # Several parallel columns need no other text; nor does one of a trained model's.
        if len(roles.parallel) > bool(self.settings.parallel):
            return
        cells = {
            name: Counter(
                cell for values in sample if isinstance(cell := values.get(name), str) and cell.strip()
            )
            for name in names
            if name not in (roles.id, roles.language, *roles.modalities.values(), *roles.parallel.values())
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
        notes.append(General(f"Took the column {likely[0]!r} for the text; set text to choose others."))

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


def twins(names: Collection[str]) -> set[str]:
    """Those of one table's or record's columns that only letter case tells apart, such as `n` and `N`."""
    uses = Counter(map(column_key, names))
    return {name for name in names if uses[column_key(name)] > 1} if len(uses) < len(names) else set()


def find_column(wanted: list[str], names: Sequence[str]) -> str | None:
    for name in wanted:
        if name in names:
            return name
        for column in names:
            if column_key(column) == column_key(name):
                return column
    return None
