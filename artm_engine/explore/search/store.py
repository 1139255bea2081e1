"""The index's folder: segments that never change, and a manifest that is replaced in one step."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from filelock import FileLock

from artm_engine.errors import StorageError
from artm_engine.explore.search.profiles import Profiler
from artm_engine.explore.search.segment import Segment
from artm_engine.explore.search.segment_writing import PREFIX, Part, write_segment
from artm_engine.explore.search.shelf import Shelf
from artm_engine.models.fitted import Fitted
from artm_engine.storage import FolderFormat, flush

INDEX = FolderFormat("index", 1)
# Each segment is over this many times as large as all the later ones, so that there are few.
GROWTH = 2


class OtherModelError(StorageError):
    """The index holds the Θ of a model with other topics."""


class DamagedError(StorageError):
    """A segment cannot be read."""


def fingerprint(fitted: Fitted) -> str:
    """Changes with whatever the stored Θ depends on, and not with the topics' names or their hiding."""
    state, words = fitted.delivered, fitted.encoder.vocabulary
    about = [fitted.roster.ids, state.n_topics, words.named and list(words.tokens)]
    digest = hashlib.sha256(json.dumps(about).encode())
    digest.update(np.ascontiguousarray(state.phi[:, : state.width]).data)
    return digest.hexdigest()[:32]


@dataclass(frozen=True)
class Store:
    folder: Path
    model: str | None
    """The model's fingerprint; None to read the documents whatever model they were indexed with."""
    profiler: Profiler

    def create(self, lots: Sequence[Sequence[Part]], keeps_texts: bool) -> None:
        """A segment for each lot. To take the place of an earlier index, hold the lock."""
        manifest: dict[str, Any] = {"model": self.model, "keeps_texts": keeps_texts}

        def write(draft: Path) -> list[dict[str, Any]]:
            return [write_segment(parts, self.profiler, draft) for parts in lots]

        if INDEX.holds(self.folder):
            self._commit(manifest, write)
            return
        with INDEX.write(self.folder, manifest) as draft:
            manifest["segments"] = write(draft)

    def append(self, shelf: Shelf, part: Part, keeps_texts: bool) -> None:
        """Add to what `load` gave under the lock."""
        self._commit({"model": self.model, "keeps_texts": keeps_texts}, partial(self._merged, shelf, part))

    def load(self) -> tuple[dict[str, Any], Shelf]:
        while True:
            before = self.stamp()
            try:
                return self._load()
            except StorageError:
                # An addition may have merged the segments away since the manifest was read.
                if self.stamp() == before:
                    raise

    def stamp(self) -> tuple[int, int] | None:
        """Changes with each addition."""
        with suppress(OSError):
            about = (self.folder / INDEX.manifest).stat()
            return about.st_ino, about.st_mtime_ns
        return None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Let one writer in at a time. Readers never wait."""
        lock = FileLock(self.folder.with_name(f".{self.folder.name}.lock"))
        try:
            with lock if INDEX.holds(self.folder) else nullcontext():
                yield
        except OSError as error:
            raise StorageError(
                f"cannot write the index to {self.folder}: {error.strerror or error}"
            ) from None

    def _commit(self, manifest: dict[str, Any], write: Callable[[Path], list[dict[str, Any]]]) -> None:
        """Write segments beside the folder and move them in. Only the new manifest makes them count."""
        draft = self.folder.with_name(f".{self.folder.name}.adding")
        # The lock is ours, so any draft is what a killed addition left behind.
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            entries = write(draft)
            # The segments that these replace are about to be deleted.
            flush(draft)
            names = [entry["file"] for entry in entries]
            manifest = {"format_version": INDEX.version, **manifest, "segments": entries, "files": names}
            try:
                for path in filter(Path.exists, map(draft.joinpath, names)):
                    path.rename(self.folder / path.name)
                self._publish(manifest, draft)
            finally:
                # Whichever manifest is in place says what is needed.
                needed = self._needed()
                busy = [path.name for path in self.folder.glob(f"{PREFIX}*.bin") if _stays(path, needed)]
            if busy:
                self._publish(manifest | {"files": names + busy}, draft)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _merged(self, shelf: Shelf, part: Part, draft: Path) -> list[dict[str, Any]]:
        """The entries of the segments that stay, and then of a new one with the part and the small ones."""
        entry = write_segment([part], self.profiler, draft)
        whole = Shelf([*(lot.segment for lot in shelf.lots), Segment.open(draft, entry)], self.profiler)
        lots, contents = whole.lots, whole.stacked("contents")
        merged = [lots.pop()]
        while (
            lots
            and len(lots[-1].live) <= GROWTH * sum(len(lot.live) for lot in merged)
            and (lots[-1].segment.texts is None) == (part.texts is None)
        ):
            merged.insert(0, lots.pop())
        if len(merged) > 1:
            entry = write_segment([*(lot.part() for lot in merged[:-1]), part], self.profiler, draft)
        # A text may be replaced to take something out of it, so the earlier one must leave the files.
        entries = [
            lot.segment.entry
            if lot.is_whole or np.isin(lot.segment.contents[lot.replaced], contents).all()
            else write_segment([lot.part()], self.profiler, draft)
            for lot in lots
        ]
        return [*entries, entry]

    def _needed(self) -> list[str]:
        return [
            entry["file"] for entry in json.loads((self.folder / INDEX.manifest).read_bytes())["segments"]
        ]

    def _publish(self, manifest: dict[str, Any], draft: Path) -> None:
        with (draft / INDEX.manifest).open("w", encoding="utf-8") as file:
            json.dump(manifest, file)
            file.flush()
            os.fsync(file.fileno())
        (draft / INDEX.manifest).replace(self.folder / INDEX.manifest)

    def _load(self) -> tuple[dict[str, Any], Shelf]:
        manifest = INDEX.read(self.folder)
        if self.model not in (None, manifest.get("model")):
            raise OtherModelError(f"the index in {self.folder} was made with another model")
        try:
            segments = [Segment.open(self.folder, entry) for entry in manifest["segments"]]
            return manifest, Shelf(segments, self.profiler)
        except (OSError, ValueError, LookupError, TypeError, pl.exceptions.PolarsError) as error:
            raise DamagedError(f"the index in {self.folder} is damaged: {error!r:.100}") from None


def stored_documents(folder: Path) -> Shelf:
    """An index's documents, whatever its model. They cannot be searched."""
    return Store(folder, None, Profiler(np.zeros(0, bool), 0)).load()[1]


def _stays(path: Path, needed: list[str]) -> bool:
    """Delete a segment that is not needed, and say if it could not be: Windows keeps a mapped file."""
    if path.name in needed:
        return False
    with suppress(PermissionError):
        path.unlink()
    return path.exists()
