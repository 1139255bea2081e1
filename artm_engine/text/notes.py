"""What the user is told about reading, added up over the files of an input."""

from collections.abc import Iterator
from contextlib import contextmanager

from artm_engine.text.documents import counted, listing


class Tally(str):
    """A note with a count in the place of `{}`. One about a `loss` always names its files."""

    parts: tuple[str, str, bool]
    number: int


class General(str):
    """A note that one file gives rise to, and that holds for all."""


def tally(template: str, number: int, noun: str, *, loss: bool = False) -> Tally:
    note = Tally(template.replace("{}", counted(number, noun)))
    note.parts, note.number = (template, noun, loss), number
    return note


class FileNotes:
    """Gathers the notes of each file, so that a thousand files with one oddity make one note."""

    def __init__(self, n_files: int) -> None:
        self._several = n_files > 1
        self._general: set[str] = set()
        self._found: dict[tuple[str, str, bool], list[tuple[str, int]]] = {}

    @contextmanager
    def about(self, name: str) -> Iterator[list[str]]:
        notes: list[str] = []
        yield notes
        self._general.update(note for note in notes if isinstance(note, General))
        for note in notes:
            parts, number = (note.parts, note.number) if isinstance(note, Tally) else ((note, "", False), 0)
            self._found.setdefault(parts, []).append((name, number))

    def __iter__(self) -> Iterator[str]:
        for (template, noun, loss), files in self._found.items():
            note = str(tally(template, sum(number for _, number in files), noun)) if noun else template
            if (self._several and template not in self._general) or loss:
                names = dict.fromkeys(name for name, _ in files)
                note += f" In {counted(len(names), 'file')}: {listing(names, 20 if loss else 3)}."
            yield note
