"""Listing the files of a folder or a glob pattern."""

import glob
import json
import os
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple, NoReturn

from artm_engine.text.files import File

# What operating systems and editors leave behind.
LITTER = ".", "~$", "__MACOSX"
LEDGER = ".artm-files.json"
"""Lists the results in its folder. They may lie among the documents, and are never taken for more of them."""


class Entry(NamedTuple):
    """A file under its relative path. `file` is None for what is never opened, such as a hidden file."""

    name: str
    file: File | None


def walk(root: Path) -> list[Entry]:
    """Everything under a folder, in the order of the names."""
    return _entries(root, _under(root))


def is_pattern(path: Path) -> bool:
    """A file that is really called notes[1].txt is no pattern."""
    return any(sign in str(path) for sign in "*?[") and not os.path.lexists(path)


def matches(pattern: Path) -> list[Entry]:
    """What a pattern matches, with the content of matching folders. Names start where the pattern does."""
    root = next(parent for parent in pattern.parents if os.path.isdir(parent))  # noqa: PTH112
    found: dict[Path, File | None] = {}
    # Unlike pathlib's, this glob passes over hidden files, as a shell does.
    for name in glob.iglob(str(pattern.relative_to(root)), root_dir=root, recursive=True):  # noqa: PTH207
        path = root / name
        found.update(_under(path) if path.is_dir() else [(path, _opened(path))])
    return _entries(root, found.items())


def portable(name: str) -> str:
    """A name that is the same on every system; bytes that are not UTF-8 are spelled out."""
    spelled = name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return unicodedata.normalize("NFC", spelled)


def _under(root: Path) -> Iterator[tuple[Path, File | None]]:
    for parent, folders, names in os.walk(root, onerror=_raise):
        for path in [Path(parent, name) for name in folders]:
            if path.name.startswith(LITTER) or path.is_symlink():
                folders.remove(path.name)
                yield path, None
        for name in names:
            yield Path(parent, name), _opened(Path(parent, name))


def _opened(path: Path) -> Path | None:
    return path if path.is_file() and not path.name.startswith(LITTER) else None


def _entries(root: Path, found: Iterable[tuple[Path, File | None]]) -> list[Entry]:
    results = cache(lambda folder: _results(root / folder))

    def is_result(name: str) -> bool:
        folder, _, last = name.rpartition("/")
        return last in results(folder) or (bool(folder) and is_result(folder))

    named = ((path.relative_to(root).as_posix(), file) for path, file in found)
    entries = (Entry(portable(name), file) for name, file in named if not is_result(name))
    return sorted(entries, key=lambda entry: entry.name)


def _results(folder: Path) -> set[str]:
    try:
        return {
            LEDGER,
            *(name.split("/")[0] for name in json.loads((folder / LEDGER).read_bytes())["sha256"]),
        }
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return set()


def _raise(error: OSError) -> NoReturn:
    raise error
