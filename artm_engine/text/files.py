"""Opening a file, compressed or not, as text."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from artm_engine.errors import InputError
from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS, too_long

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SAMPLE_BYTES = 1 << 20
BOM = "\ufeff"


class NotTextError(InputError):
    """A file holds an image, an archive or other binary data."""


def plain_name(path: Path) -> Path:
    """The file's name in lower case, without the suffix of its compression."""
    return Path((path.stem if path.suffix.lower() in OPENERS else path.name).lower())


def unreadable(path: Path | str, error: Exception) -> InputError:
    return InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}")


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[IO[str]]:
    """Open a file with its line ends as they are. Any failure to read it becomes an `InputError`."""
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rb") as raw:
            encoding = encoding or _detect(raw.read(SAMPLE_BYTES))
            if encoding is None:
                raise NotTextError(f"{path} is not a text file; if it is, set encoding")
            raw.seek(0)
            yield io.TextIOWrapper(raw, encoding, newline="")
    except UnicodeError as error:
        reason = getattr(error, "reason", error)
        raise InputError(f"{path} is not valid {encoding} ({reason}); set encoding or repair it") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise unreadable(path, error) from None


def read_lines(path: Path, encoding: str | None, notes: list[str]) -> Iterator[str]:
    """The lines of a file, with their ends."""
    with open_text(path, encoding) as file:
        if encoding is None and (name := legacy_encoding(file)):
            notes.append(f"Detected the encoding {name}; set encoding if that is wrong.")
        for number, line in enumerate(iter(partial(file.readline, MAX_DOCUMENT_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_DOCUMENT_CHARACTERS:
                raise too_long(f"{path}, line {number}")
            yield line.removeprefix(BOM)


def legacy_encoding(file: Any) -> str | None:
    """The name of an open file's encoding, unless it is a Unicode one, which is no guess."""
    return None if file.encoding.lower().startswith("utf") else str(file.encoding)


def malformed(path: Path, line: int, problem: str) -> InputError:
    return InputError(f"{path}, line {line}: {problem}")


def _detect(sample: bytes) -> str | None:
    import chardet

    name = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=SAMPLE_BYTES)[
        "encoding"
    ]
    # Only the start was examined, and UTF-8 includes ASCII.
    return "utf-8" if name == "ascii" else name
