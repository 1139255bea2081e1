"""Folders that appear whole or not at all, and say what they are."""

import os
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from artm_engine.errors import StorageError


@dataclass(frozen=True)
class FolderFormat:
    """A kind of stored folder. Its manifest, `<kind>.json`, holds the version and lists the files."""

    kind: str
    version: int

    @property
    def manifest(self) -> str:
        return f"{self.kind}.json"

    def holds(self, folder: Path) -> bool:
        return (folder / self.manifest).is_file()

    def read(self, folder: Path) -> dict[str, Any]:
        """The folder's manifest, once the version and the presence of every file are checked."""
        try:
            manifest: dict[str, Any] = read_json(folder / self.manifest)
            version, files = int(manifest["format_version"]), list(map(os.fspath, manifest["files"]))
        except (OSError, ValueError, KeyError, TypeError) as error:
            if not self.holds(folder):
                raise StorageError(
                    f"{folder} is not a saved {self.kind}: it has no {self.manifest}"
                ) from None
            raise StorageError(f"{folder / self.manifest} is damaged or not ours: {error!r}") from None
        if version > self.version:
            raise StorageError(
                f"{folder} has {self.kind} format {version}, and this release reads up to {self.version}: "
                "upgrade to open it"
            )
        for name in files:
            if not (folder / name).exists():
                raise StorageError(f"the {self.kind} in {folder} is incomplete: {name} is missing")
        return manifest

    def check_replaceable(self, folder: Path) -> None:
        """Refuse a path that holds anything besides an earlier folder of this kind."""
        if not folder.exists():
            return
        if not folder.is_dir():
            raise StorageError(f"{folder} is a file; a {self.kind} is saved as a folder")
        try:
            ours = {self.manifest, *read_json(folder / self.manifest)["files"]}
        except (OSError, ValueError, KeyError, TypeError):
            ours = set()
        try:
            foreign = sorted(set(_files(folder)) - ours)
        except OSError as error:
            raise StorageError(f"cannot see what {folder} holds: {error.strerror or error}") from None
        if foreign:
            raise StorageError(
                f"{folder} holds {foreign[0]}, which is not part of a saved {self.kind}; "
                "move it or choose another folder"
            )

    @contextmanager
    def write(self, folder: Path, manifest: dict[str, Any]) -> Iterator[Path]:
        """Yield a temporary folder to fill, then add the manifest and rename it to `folder`.

        `manifest` is serialised at the end, so the caller may add to it meanwhile.
        """
        folder = folder.resolve()
        self.check_replaceable(folder)
        draft = folder.with_name(f".{folder.name}.{os.urandom(4).hex()}.tmp")
        try:
            draft.mkdir(parents=True)
            yield draft
            whole = {"format_version": self.version, **manifest, "files": _files(draft)}
            (draft / self.manifest).write_bytes(to_json(whole, indent=1))
            if folder.exists():
                _replace(draft, folder)
            else:
                draft.rename(folder)
        except BaseException as error:
            shutil.rmtree(draft, ignore_errors=True)
            if not isinstance(error, OSError):
                raise
            raise StorageError(
                f"cannot write the {self.kind} to {folder}: {error.strerror or error}"
            ) from None


def read_json(path: Path) -> Any:
    with path.open("rb", buffering=0) as file:
        # Values are mostly distinct words, which a cache of strings only slows down.
        return from_json(file.read().removeprefix(BOM_UTF8), cache_strings="keys")


def _replace(draft: Path, folder: Path) -> None:
    flush(draft)
    previous = draft.with_suffix(".old")
    try:
        folder.rename(previous)
        draft.rename(folder)
    finally:
        if previous.exists() and not folder.exists():
            previous.rename(folder)
        shutil.rmtree(previous, ignore_errors=True)


def flush(folder: Path) -> None:
    """Wait for the disk, so that a power cut cannot lose both these files and those that they replace."""
    for name in _files(folder):
        with (folder / name).open("r+b") as file:
            os.fsync(file.fileno())


def _files(folder: Path) -> list[str]:
    names = []
    with os.scandir(folder) as entries:
        for each in entries:
            if each.is_dir(follow_symlinks=False):
                names += [f"{each.name}/{name}" for name in _files(folder / each.name)]
            else:
                names.append(each.name)
    return sorted(names)
