"""Finding out what an input is, and which files it is made of."""

import hashlib
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import get_args

from artm_engine.budget import working_folder
from artm_engine.errors import InputError, NoDocumentsError
from artm_engine.text import inventory
from artm_engine.text.decoding import read_blocks
from artm_engine.text.documents import Chunk, LimitError
from artm_engine.text.files import File, library_errors, stored, unreadable
from artm_engine.text.formats import (
    WITH_VOCABULARY,
    Choice,
    Kind,
    Part,
    choose,
    is_plain_text,
    kind_of,
    vocabulary_of,
)
from artm_engine.text.inventory import Entry
from artm_engine.text.read_settings import Format, ReadSettings
from artm_engine.text.readers import tabbed
from artm_engine.text.readers.columns import Columns
from artm_engine.text.reading import read_parts

MAX_NESTING = 3
# Another version of these may take other text from the same file.
EXTRACTORS = "mammoth", "markdown-it-py", "pypdfium2", "python-calamine", "selectolax"

_VOWPAL_WABBIT = re.compile(r"[^\s|]+ +\|@?\w+ ")
_HEADER = re.compile(r'(?i)(?=.*[\t,;|])(?:[^\t,;|]{0,40}[\t,;|])*"?text"?(?:[\t,;|][^\t,;|]{0,40})*')


@dataclass(frozen=True)
class Source:
    """An input that exists and has a known format. `usual` names columns to use if they are there."""

    path: Path
    choice: Choice
    settings: ReadSettings
    usual: ReadSettings
    notes: list[str]

    @property
    def format(self) -> Kind:
        return self.choice.kind

    @property
    def files(self) -> list[Path]:
        return [stored(file) for part in self.choice.parts for file in (part.file, part.vocabulary) if file]

    def chunks(self) -> Iterator[Chunk]:
        """Every document, and at the end the notes."""
        notes = list(self.notes)
        empty = True
        for chunk in self._unpacked(notes) if self.format == "archive" else self._read(self.choice, notes):
            empty = False
            yield chunk
        if empty:
            raise NoDocumentsError(f"{self.path} holds no documents")
        yield Chunk(notes=notes)

    def stamps(self) -> list[tuple[int, int, int]]:
        """A quick sign that the files have been written to."""
        with library_errors(self.files[0]):
            return [(each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in map(Path.stat, self.files)]

    def digest(self) -> str:
        """A hash of the content. Names count where they become ids or metadata."""
        about: list[object] = [self.format, self.notes]
        if self.format == "folder" or len(self.choice.parts) > 1 or "=" in self.choice.parts[0].name:
            about += [part.name for part in self.choice.parts]
        if self.format in ("folder", "archive", "excel"):
            about += map(version, EXTRACTORS)
        digest = hashlib.sha256(ascii(about).encode())
        for path in self.files:
            with library_errors(path), path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def _read(self, choice: Choice, notes: list[str]) -> Iterator[Chunk]:
        assert choice.kind != "archive"
        return read_parts(self.path, choice.kind, choice.parts, self.settings, self.usual, notes)

    def _unpacked(self, notes: list[str]) -> Iterator[Chunk]:
        from artm_engine.text.archives import unpack

        choice = self.choice
        with tempfile.TemporaryDirectory(
            prefix="artm-", dir=working_folder(), ignore_cleanup_errors=True
        ) as scratch:
            for _ in range(MAX_NESTING):
                several = len(choice.parts) > 1
                entries = [
                    Entry(f"{archive.name}/{name}" if several else name, file)
                    for archive in choice.parts
                    for name, file in unpack(archive.file, Path(scratch))
                ]
                choice = choose(self.path, entries, self.settings.format)
                if choice.kind == "folder" and len(choice.parts) == 1:
                    choice = Choice(
                        _lone_kind(choice.parts[0].file, self.settings), choice.parts, choice.skipped
                    )
                notes += choice.notes()
                if choice.kind != "archive":
                    yield from self._read(choice, notes)
                    return
        raise LimitError(f"{self.path} has archives nested past the limit of {MAX_NESTING}; unpack it first")


def locate(path: Path, settings: ReadSettings, usual: ReadSettings | None = None) -> Source:
    """Tell the format of a file, a folder, an archive or a glob pattern, and list the files to read."""
    path, usual = path.expanduser(), usual or ReadSettings()
    try:
        if inventory.is_pattern(path):
            if not (entries := inventory.matches(path)):
                raise (NoDocumentsError if path.parent.is_dir() else InputError)(f"no file matches {path}")
        elif path.is_dir():
            entries = inventory.walk(path)
        else:
            return Source(path, _lone_file(path, settings), settings, usual, [])
        choice = choose(path, entries, settings.format)
    except OSError as error:
        raise unreadable(error.filename or path, error) from None
    return Source(path, choice, settings, usual, choice.notes())


def _lone_file(path: Path, settings: ReadSettings) -> Choice:
    if not path.is_file():
        raise InputError(f"{path} {'is not a regular file' if path.exists() else 'does not exist'}")
    kind = _lone_kind(path, settings)
    vocabulary = vocabulary_of(path, kind, path.parent.iterdir()) if kind in WITH_VOCABULARY else None
    return Choice(kind, [Part(inventory.portable(path.name), path, vocabulary)])


def _lone_kind(file: File, settings: ReadSettings) -> Kind:
    """The format of a file that is the whole input. Plain text is known by its first lines."""
    kind = kind_of(file)
    if kind == "archive":
        return kind
    if settings.format:
        return settings.format
    if kind is None:
        raise InputError(
            f"cannot tell the format of {file}: set format to one of {', '.join(get_args(Format))}"
        )
    if kind != "folder" or not is_plain_text(file):
        return kind
    with closing(read_blocks(file, settings.encoding, [])) as blocks:
        start = next(blocks)
    line = "".join(start.lstrip()[:2000].splitlines()[:1])
    if _VOWPAL_WABBIT.match(line):
        return "vw"
    if settings.text or settings.id or settings.separator or _HEADER.fullmatch(line):
        return "tsv"
    if tabbed.is_table(start, Columns(file, settings, ReadSettings())):
        return "tsv"
    return "folder" if settings.split_into else "lines"
