"""Opening a file, compressed or not, within the limit on expansion."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import IO, Any

from artm_engine.budget import working_folder
from artm_engine.errors import ArtmError, InputError
from artm_engine.text.documents import LimitError

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "backports.zstd"}
SHORT_SUFFIXES = {".tgz": ".tar.gz", ".tbz2": ".tar.bz2", ".txz": ".tar.xz", ".tzst": ".tar.zst"}
MAX_EXPANSION = 200
FREE_BYTES = 100_000_000


class Allowance:
    """The bytes that a compressed file may still expand to, with everything that is nested in it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._left = max(FREE_BYTES, MAX_EXPANSION * path.stat().st_size)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise LimitError(
                f"{self._path} expands past the limit of {MAX_EXPANSION} times its size; "
                "if you trust it, unpack it first"
            )


@dataclass(frozen=True)
class Member:
    """A file of an archive. It is `stored` under a number: its own name is only ever `shown`."""

    stored: Path
    shown: str
    allowance: Allowance

    def __str__(self) -> str:
        return self.shown

    @property
    def name(self) -> str:
        return self.shown.rpartition("/")[2]


File = Path | Member


def stored(file: File) -> Path:
    return file.stored if isinstance(file, Member) else file


def allowance(file: File) -> Allowance:
    return file.allowance if isinstance(file, Member) else Allowance(file)


def plain_name(file: File) -> PurePosixPath:
    """The file's name in lower case, without the suffix of its compression."""
    name = _full_name(file)
    return PurePosixPath(name.stem) if name.suffix in COMPRESSIONS else name


def unreadable(file: File | str, error: BaseException) -> InputError:
    reason = " ".join(str(getattr(error, "strerror", None) or error).split()) or "it is damaged"
    return InputError(f"cannot read {file}: {reason:.200}")


def malformed(file: File | str, line: int, problem: str, unit: str = "line") -> InputError:
    return InputError(f"{file}, {unit} {line}: {problem}")


@contextmanager
def library_errors(file: File | str) -> Iterator[None]:
    """Whatever a format's library raises on a damaged file becomes an `InputError`."""
    try:
        yield
    except (ArtmError, KeyboardInterrupt, SystemExit, GeneratorExit, ImportError):
        raise
    except BaseException as error:  # A panic in a Rust library is no `Exception`.
        raise unreadable(file, error) from None


@contextmanager
def open_bytes(file: File) -> Iterator[IO[bytes]]:
    """A file's content, decompressed as it is read. Any failure to read it becomes an `InputError`."""
    with library_errors(file), stored(file).open("rb") as raw:
        if module := COMPRESSIONS.get(_full_name(file).suffix):
            with import_module(module).open(raw) as expanded:
                yield io.BufferedReader(_Metered(expanded, allowance(file)))
        else:
            yield raw


@contextmanager
def open_seekable(file: File) -> Iterator[IO[bytes]]:
    """`open_bytes` for the formats that are read out of order."""
    import shutil
    import tempfile

    with open_bytes(file) as content:
        if content.seekable():
            yield content
        else:
            with tempfile.TemporaryFile(dir=working_folder()) as copy:
                shutil.copyfileobj(content, copy)
                copy.seek(0)
                yield copy


@contextmanager
def open_office(file: File) -> Iterator[IO[bytes]]:
    """Word and Excel files are zip archives, and are held to the same limit."""
    import zipfile

    with open_seekable(file) as content:
        if zipfile.is_zipfile(content):
            with zipfile.ZipFile(content) as archive:
                allowance(file).spend(sum(part.file_size for part in archive.infolist()))
        content.seek(0)
        yield content


class _Metered(io.RawIOBase):
    def __init__(self, expanded: Any, allowed: Allowance) -> None:
        self._expanded, self._allowed = expanded, allowed

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._expanded.readinto(memoryview(buffer)[: 1 << 20])
        self._allowed.spend(size)
        return size


def _full_name(file: File) -> PurePosixPath:
    name = PurePosixPath(file.name.lower())
    return PurePosixPath(name.stem + SHORT_SUFFIXES.get(name.suffix, name.suffix))
