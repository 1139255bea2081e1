"""A folder of text files, one document each."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from artm_engine.errors import InputError
from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS, Chunk, counted, grouped, listing, too_long
from artm_engine.text.files import BOM, NotTextError, legacy_encoding, open_text, plain_name
from artm_engine.text.read_settings import ReadSettings

TEXT_SUFFIXES = {"", ".txt", ".text", ".md", ".rst"}


def walk(root: Path) -> tuple[list[Path], list[Path]]:
    """The text files under a folder, in the order of their ids, and everything that is passed over."""
    texts: list[Path] = []
    others: list[Path] = []
    for parent, folders, names in os.walk(root, onerror=_raise):
        for path in [Path(parent, name) for name in folders]:
            if path.name.startswith(".") or path.name == "__MACOSX" or path.is_symlink():
                folders.remove(path.name)
                others.append(path)
        for path in [Path(parent, name) for name in names]:
            suffix = plain_name(path).suffix
            is_text = (suffix in TEXT_SUFFIXES or suffix[1:].isdigit()) and not path.name.startswith(
                (".", "~$")
            )
            (texts if is_text and path.is_file() else others).append(path)
    return sorted(texts, key=lambda path: _id(root, path)), sorted(others, key=Path.as_posix)


def read(root: Path, files: list[Path], settings: ReadSettings, notes: list[str]) -> Iterator[Chunk]:
    if columns := [name for name in (settings.text, settings.id, *settings.modalities) if name]:
        raise InputError(f"{root} is a folder of text files, so it has no column '{columns[0]}'")
    for group in grouped(
        _documents(root, files, settings.encoding, notes), lambda document: len(document[1])
    ):
        yield Chunk(len(group), [name for name, _ in group], [text for _, text in group])


def _documents(
    root: Path, files: list[Path], encoding: str | None, notes: list[str]
) -> Iterator[tuple[str, str]]:
    binary: list[str] = []
    guessed: dict[str, list[str]] = {}
    for path in files:
        name = _id(root, path)
        try:
            with open_text(path, encoding) as file:
                text = file.read(MAX_DOCUMENT_CHARACTERS + 1)
                if encoding is None and (guess := legacy_encoding(file)):
                    guessed.setdefault(guess, []).append(name)
        except NotTextError:
            binary.append(name)
            continue
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise too_long(str(path))
        yield name, text.removeprefix(BOM)
    if binary:
        notes.append(f"Skipped {counted(len(binary), 'binary file')}: {listing(binary, 3)}.")
    for guess, names in guessed.items():
        notes.append(f"Detected the encoding {guess} in {counted(len(names), 'file')}: {listing(names, 3)}.")


def _id(root: Path, path: Path) -> str:
    """The relative path, the same on every system; bytes of a name that are not UTF-8 are spelled out."""
    name = os.fsencode(path.relative_to(root).as_posix()).decode("utf-8", "backslashreplace")
    return unicodedata.normalize("NFC", name)


def _raise(error: OSError) -> NoReturn:
    raise error
