"""Finding out what an input is, and which files it is made of."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from artm_engine.errors import InputError
from artm_engine.text.documents import Chunk, counted, listing
from artm_engine.text.files import plain_name, unreadable
from artm_engine.text.read_settings import Format, ReadSettings
from artm_engine.text.readers import delimited, folder, jsonl, uci, vowpal_wabbit
from artm_engine.text.readers.records import Columns, read_records

SUFFIXES: dict[str, Format] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".vw": "vw",
}


@dataclass(frozen=True)
class Source:
    """An input that exists and has a known format. `usual` names columns to use if they are there."""

    path: Path
    format: Format
    files: list[Path]
    settings: ReadSettings
    usual: ReadSettings
    notes: list[str]

    def chunks(self) -> Iterator[Chunk]:
        """Every document, and at the end the notes."""
        notes = list(self.notes)
        empty = True
        for chunk in self._read(notes):
            empty = False
            yield chunk
        if empty:
            raise InputError(f"{self.path} holds no documents")
        yield Chunk(notes=notes)

    def digest(self) -> str:
        """A hash of the content. Names count only in a folder, where they are the ids."""
        digest = hashlib.sha256(repr((self.format, self.notes)).encode())
        for path in self.files:
            if self.format == "folder":
                digest.update(os.fsencode(path.relative_to(self.path).as_posix()))
            try:
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            except OSError as error:
                raise unreadable(path, error) from None
        return digest.hexdigest()

    def _read(self, notes: list[str]) -> Iterator[Chunk]:
        path, settings = self.path, self.settings
        if self.format == "folder":
            return folder.read(path, self.files, settings, notes)
        if self.format == "uci":
            return uci.read(path, self.files[1], settings, notes)
        if self.format == "vw":
            return vowpal_wabbit.read(path, settings, notes)
        columns = Columns(path, settings, self.usual)
        if self.format == "jsonl":
            return read_records(jsonl.records(path, settings, notes), columns, notes)
        return read_records(delimited.records(path, columns, self.format == "tsv", notes), columns, notes)


def locate(path: Path, settings: ReadSettings, usual: ReadSettings | None = None) -> Source:
    """Tell the format of a file or a folder, and list the files to read."""
    path, usual = path.expanduser(), usual or ReadSettings()
    notes: list[str] = []
    try:
        if path.is_dir():
            texts, others = folder.walk(path)
            data = _data_file(path, texts, others, settings.format)
            if data is None:
                if others:
                    names = listing((other.relative_to(path).as_posix() for other in others), 3)
                    notes.append(f"Skipped {counted(len(others), 'file')} of other kinds than text: {names}.")
                return Source(path, "folder", texts, settings, usual, notes)
            notes.append(f"Read the file {data.name} in the folder.")
            path = data
        if not path.is_file():
            raise InputError(f"{path} {'is not a regular file' if path.exists() else 'does not exist'}")
        format = settings.format or _format(path)
        if format is None or format == "folder":
            raise InputError(f"cannot tell the format of {path}: set format to jsonl, csv, tsv, vw or uci")
        files = [path, uci.vocabulary_file(path)] if format == "uci" else [path]
    except OSError as error:
        raise unreadable(error.filename or path, error) from None
    return Source(path, format, files, settings, usual, notes)


def _format(path: Path) -> Format | None:
    name = plain_name(path)
    if name.suffix in SUFFIXES:
        return SUFFIXES[name.suffix]
    if uci.DOCWORD in name.name:
        return "uci"
    return "vw" if "vw" in name.name.split(".") else None


def _data_file(root: Path, texts: list[Path], others: list[Path], format: Format | None) -> Path | None:
    """The one file that a folder stands for, or None if the folder's text files are the documents."""
    if format == "folder":
        return None
    found = {path: _format(path) for path in (*texts, *others) if path.parent == root and path.name[0] != "."}
    if format is None and "uci" in found.values():
        format = "uci"
    about = all(path in found and plain_name(path).stem in ("readme", "license") for path in texts)
    if format is None and texts and not (about and any(found.values())):
        return None
    files = [path for path, kind in found.items() if kind is not None and format in (None, kind)]
    if len(files) > 1:
        raise InputError(
            f"{root} holds several data files; name one of {listing(path.name for path in files)}"
        )
    if not files:
        kinds = f", only {listing((path.name for path in others), 3)}" if others else ""
        raise InputError(f"{root} holds no {format or 'text'} files{kinds}")
    return files[0]
