"""Writing where the user asks, over nothing but our own unedited files."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from artm_engine.errors import StorageError
from artm_engine.storage import flush
from artm_engine.text.inventory import LEDGER
from artm_flows.errors import one_line
from artm_flows.home import state_folder


@dataclass(frozen=True)
class Destination:
    """Some names in a folder, and a ledger with the hash of each file that we wrote under them."""

    folder: Path
    names: tuple[str, ...]
    ledger: Path

    @classmethod
    def in_folder(cls, folder: Path, names: Iterable[str]) -> "Destination":
        """The ledger travels with the folder."""
        return cls(folder, tuple(names), folder / LEDGER)

    @classmethod
    def of_file(cls, file: Path, *beside: Path) -> "Destination":
        """The ledger is kept in the home, so that nothing else appears beside the file."""
        file = file.expanduser().resolve()
        return cls(
            file.parent,
            (file.name, *(each.name for each in beside)),
            state_folder("outputs") / f"{_key(file)}.json",
        )

    def check(self) -> None:
        """Raise unless writing would succeed and lose nothing."""
        existing = next(path for path in (self.folder, *self.folder.parents) if path.exists())
        if not existing.is_dir():
            raise StorageError(f"cannot write to {self.folder}: {existing} is a file")
        with self._writing():
            tempfile.TemporaryFile(dir=existing).close()
        written = self._written()
        for name, digest in self._hashes(self.folder).items():
            if digest not in written.get(name, []):
                why = "has changed since artm wrote it" if name in written else "was not written by artm"
                raise StorageError(f"{self.folder / name} {why}; move it or choose another name")

    @contextmanager
    def write(self) -> Iterator[Path]:
        """Yield an empty folder to fill with the names, then move each into place whole.

        A name that is left out loses its earlier file, which would no longer belong with the others.
        """
        with self._writing(), self._lock():
            self.check()
            self.folder.mkdir(parents=True, exist_ok=True)
            # The prefix is this home's and so is the lock, so these are what a killed write left.
            drafts = f".artm-{_key(state_folder('outputs'))[:8]}-"
            for stale in self.folder.glob(f"{drafts}*"):
                shutil.rmtree(stale, ignore_errors=True)
            with tempfile.TemporaryDirectory(prefix=drafts, dir=self.folder) as scratch:
                new, old = Path(scratch, "new"), Path(scratch, "old")
                new.mkdir()
                old.mkdir()
                yield new
                before, after = self._written(), self._with(new)
                if before:
                    flush(new)
                # Until the last move, either version of a file may be the one in place.
                either = {name: [*{*before.get(name, []), *after.get(name, [])}] for name in before | after}
                self._record(either)
                for name in self.names:
                    if (self.folder / name).is_dir():
                        (self.folder / name).rename(old / name)
                    if (new / name).exists():
                        (new / name).replace(self.folder / name)
                    else:
                        (self.folder / name).unlink(missing_ok=True)
                self._record(after)

    @contextmanager
    def amend(self) -> Iterator[None]:
        """Let our own code change the names in place, and record the result."""
        with self._writing(), self._lock():
            yield
            if self.ledger.exists():
                self._record(self._with(self.folder))

    def _lock(self) -> FileLock:
        return FileLock(state_folder("outputs") / f"{_key(self.folder)}.lock")

    def _with(self, folder: Path) -> dict[str, list[str]]:
        """The ledger with our names as they are in `folder`. Another command may have written others."""
        others = {
            name: known for name, known in self._written().items() if name.split("/")[0] not in self.names
        }
        return others | {name: [digest] for name, digest in self._hashes(folder).items()}

    def _hashes(self, folder: Path) -> dict[str, str]:
        tops = [folder / name for name in self.names]
        paths = [path for top in tops for path in (top, *top.rglob("*"))]
        return {
            path.relative_to(folder).as_posix(): _digest(path)
            for path in paths
            if path.is_symlink() or (path.exists() and not path.is_dir())
        }

    def _written(self) -> dict[str, list[str]]:
        try:
            return dict(json.loads(self.ledger.read_bytes())["sha256"])
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError):
            raise StorageError(f"{self.ledger} is damaged; choose another --out") from None

    def _record(self, hashes: dict[str, list[str]]) -> None:
        draft = self.ledger.with_suffix(".tmp")
        draft.write_text(json.dumps({"sha256": hashes}, indent=1), "utf-8")
        draft.replace(self.ledger)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(
                f"cannot write to {self.folder}: {error.strerror or one_line(error)}"
            ) from None


def save_or_rescue(save: Callable[[Path], object], folder: Path, out: Path | None) -> None:
    """Save a trained model in the home. If that disk is full, try the others, and say where it went."""
    try:
        save(folder)
    except StorageError as error:
        for place in [*([out.parent] if out else []), None]:
            with suppress(StorageError, OSError), ExitStack() as undo:
                refuge = Path(tempfile.mkdtemp(prefix="artm-rescued-", dir=place))
                undo.callback(shutil.rmtree, refuge, ignore_errors=True)
                save(refuge / folder.name)
                undo.pop_all()
                break
        else:
            raise
        raise StorageError(f"{error}. The trained model is in {refuge / folder.name}") from None


def _digest(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return "not a plain file"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _key(path: Path) -> str:
    return hashlib.sha256(bytes(path)).hexdigest()[:32]
