"""Unpacking zip and tar archives into a scratch folder.

Members are stored under numbers and links are never made, so no name in an archive can lead outside.
"""

import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from artm_engine.errors import InputError
from artm_engine.text.files import File, Member, allowance, open_bytes, open_seekable, plain_name
from artm_engine.text.inventory import LITTER, Entry, portable

# What a member costs besides its content, so that the limit on expansion also bounds their number.
MEMBER_BYTES = 1024
ENCRYPTED, UTF8_NAME = 0x1, 0x800

# A name, a size, and a way to open the member unless it is a link or a device.
Packed = tuple[str, int, Callable[[], Any] | None]


def unpack(archive: File, scratch: Path) -> list[Entry]:
    """The members in the order of their names, less any folder that wraps them all."""
    folder, allowed = Path(tempfile.mkdtemp(dir=scratch)), allowance(archive)
    is_zip = plain_name(archive).suffix == ".zip"
    entries: list[Entry] = []
    with (open_seekable if is_zip else open_bytes)(archive) as content:
        for raw_name, size, opener in _zipped(archive, content) if is_zip else _tarred(content):
            allowed.spend(size + MEMBER_BYTES)
            parts = [part for part in portable(raw_name).replace("\\", "/").split("/") if part.strip(".")]
            name, member = "/".join(parts), None
            if opener and parts and not any(part.startswith(LITTER) for part in parts):
                member = Member(folder / str(len(entries)), f"{archive}/{name}", allowed)
                with opener() as source, member.stored.open("wb") as target:
                    shutil.copyfileobj(source, target)
            entries.append(Entry(name, member))
    while len(tops := {"".join(name.partition("/")[:2]) for name, file in entries if file}) == 1:
        if not (top := tops.pop()).endswith("/"):
            break
        entries = [Entry(name.removeprefix(top), file) for name, file in entries]
    return sorted(entries, key=lambda entry: entry.name)


def _zipped(file: File, content: Any) -> Iterator[Packed]:
    with zipfile.ZipFile(content) as archive:
        members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
        encoding = _names_encoding(members)
        for member in members:
            if member.flag_bits & ENCRYPTED:
                raise InputError(f"{file} is protected by a password; unpack it first")
            name = member.filename
            if not member.flag_bits & UTF8_NAME:
                name = name.encode("cp437").decode(encoding, "backslashreplace")
            is_link = member.external_attr >> 28 == 0o12
            yield name, member.file_size, None if is_link else partial(archive.open, member)


def _names_encoding(members: list[zipfile.ZipInfo]) -> str:
    """Windows writes names in its DOS code page, and macOS in UTF-8, and neither says so."""
    names = [member.filename for member in members if not member.flag_bits & UTF8_NAME]
    if not (sample := " ".join(name for name in names if not name.isascii())):
        return "ascii"
    import chardet

    usual = ["utf-8", "cp850", "cp866", "gb18030", "cp932", "cp949"]
    found = chardet.detect(sample.encode("cp437"), include_encodings=usual, no_match_encoding="cp850")
    return found["encoding"] or "cp850"


def _tarred(content: Any) -> Iterator[Packed]:
    with tarfile.open(fileobj=content, mode="r|", encoding="utf-8", tarinfo=_SoundHeader) as archive:
        for member in archive:
            if not member.isdir():
                opener = partial(archive.extractfile, member) if member.isfile() else None
                yield member.name, max(member.size, 0), opener
    # A compressed stream's checksum comes after the archive's end.
    while content.read(1 << 20):
        pass


class _SoundHeader(tarfile.TarInfo):
    """tarfile takes a damaged or missing header for the archive's end, which would lose files in silence."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise OSError(f"the archive is damaged or cut short ({error})") from None
