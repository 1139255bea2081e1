"""From a file's bytes to its text, a block at a time."""

import codecs
import io
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from artm_engine.errors import InputError
from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS, too_long
from artm_engine.text.files import File, open_bytes
from artm_engine.text.notes import tally

BLOCK_BYTES = 1 << 20
SAMPLE_BYTES, CONTEXT_BYTES = 1 << 16, 200
BOM = "\ufeff"
# With more undecodable bytes than both of these, a file is not damaged but in another encoding.
FEW_BAD_BYTES, BAD_SHARE = 16, 0.01
# chardet rules an encoding out for one invalid byte, and then names another with next to no confidence.
LEAST_CONFIDENCE = 0.02

_ASCII = bytes(range(128))
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])
# No decoder yields half a surrogate pair, so these can be counted afterwards.
_BAD = "\udcff"


def _mark(error: Any) -> tuple[str, int]:
    return _BAD * (error.end - error.start), error.end


codecs.register_error("artm.mark", _mark)


def read_blocks(file: File, encoding: str | None, notes: list[str]) -> Generator[str, None, None]:
    """The text in pieces, with its line ends as they are and U+FFFD for each undecodable byte."""
    with closing(_decoded(file, encoding, notes)) as blocks:
        yield from (text for text, _ in blocks)


def utf8_blocks(file: File, encoding: str | None, notes: list[str]) -> Iterator[bytes | memoryview]:
    """`read_blocks` in UTF-8."""
    return (text.encode() if same is None else same for text, same in _decoded(file, encoding, notes))


def _decoded(
    file: File, encoding: str | None, notes: list[str]
) -> Generator[tuple[str, memoryview | None], None, None]:
    """Each piece of text, and its bytes if the file has them in sound UTF-8."""
    decoder, bad, size = None, 0, 0
    with open_bytes(file) as content:
        while True:
            block = content.read(BLOCK_BYTES)
            if encoding is None and (not block.isascii() or (not size and _is_wide_or_binary(block))):
                encoding = _detect(file, block, at_start=not size)
                if not encoding.lower().startswith("utf"):
                    notes.append(f"Detected the encoding {encoding}; set encoding if that is wrong.")
            if encoding is not None:
                decoder = decoder or codecs.getincrementaldecoder(encoding)("artm.mark")
            begun = decoder.getstate()[0] if decoder else b""
            text = decoder.decode(block, final=not block) if decoder else block.decode("ascii")
            size += len(block)
            same, has_bad, has_mark = None, _BAD in text, BOM in text
            if encoding in (None, "utf-8") and not (has_bad or has_mark):
                unfinished = len(decoder.getstate()[0]) if decoder else 0
                same = memoryview(begun + block)[: len(begun) + len(block) - unfinished]
            if has_bad:
                bad += text.count(_BAD)
                text = text.replace(_BAD, "\ufffd")
                if bad > max(FEW_BAD_BYTES, BAD_SHARE * size):
                    raise InputError(
                        f"{file} is not valid {encoding}: {bad:,} of its first {size:,} bytes "
                        "cannot be decoded; set encoding or repair it"
                    )
            # Files that were joined end to end have a byte-order mark each.
            yield text.replace(BOM, "") if has_mark else text, same
            if not block:
                break
    if bad:
        notes.append(tally("Replaced {} with U+FFFD.", bad, "undecodable byte", loss=True))


def read_text(file: File, encoding: str | None, notes: list[str]) -> str:
    """A file that is one document."""
    text = ""
    for block in read_blocks(file, encoding, notes):
        text += block
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise too_long(str(file))
    return text


def line_blocks(file: File, encoding: str | None, notes: list[str]) -> Iterator[tuple[int, str]]:
    """The text in pieces of whole lines, each with the number of its first line."""
    number, held = 1, ""
    for block in read_blocks(file, encoding, notes):
        # A last CR may be half of a line end.
        cut = block.rfind("\n") + 1 or block.rfind("\r", 0, -1) + 1
        if cut:
            text, held = held + block[:cut], block[cut:]
            yield number, text
            number += count_line_ends(text)
        else:
            held += block
            if len(held) > MAX_DOCUMENT_CHARACTERS:
                raise too_long(f"{file}, line {number}")
    if held:
        yield number, held


def count_line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def read_lines(file: File, encoding: str | None, notes: list[str]) -> Iterator[str]:
    """The lines of a file, with their ends."""
    for _, text in line_blocks(file, encoding, notes):
        yield from io.StringIO(text, newline="")


def filled_lines(file: File, encoding: str | None, notes: list[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    return (item for item in enumerate(read_lines(file, encoding, notes), 1) if not item[1].isspace())


def _detect(file: File, block: bytes, *, at_start: bool) -> str:
    """The encoding of a file, given its first block that is not plain ASCII."""
    if at_start and _is_wide_or_binary(block):
        samples = [block[:SAMPLE_BYTES]]
    elif (
        block.startswith(codecs.BOM_UTF8)
        or _is_utf8(block)
        or _is_utf8(b"\n".join(lines := _telling_lines(file)))
    ):
        return "utf-8"
    else:
        # If a damaged byte spoils the whole sample, most of its lines are still sound.
        samples = [b"\n".join(lines), *sorted(lines, key=len, reverse=True)[:10]]
    import chardet

    for sample in samples:
        found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
        if found["encoding"] is None:
            raise InputError(f"{file} is not a text file; if it is, set encoding")
        # A few odd bytes, such as a pound sign, never give confidence, and the guess concerns only them.
        is_slight = sample is samples[0] and len(sample.translate(None, _ASCII)) <= FEW_BAD_BYTES
        if found["confidence"] >= LEAST_CONFIDENCE or is_slight:
            return found["encoding"]
    raise InputError(f"cannot tell the encoding of {file}, which may have damaged bytes; set encoding")


def _is_wide_or_binary(block: bytes) -> bool:
    head = block[:SAMPLE_BYTES]
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or controls > 1 + len(head) // 100


def _is_utf8(sample: bytes) -> bool:
    """Whether sound UTF-8 characters are as many as faults, which does not happen by chance."""
    text = codecs.utf_8_decode(sample, "replace", False)[0]
    if "\ufffd" not in text:
        return not text.isascii()
    faults = text.count("\ufffd") - sample.count("\ufffd".encode())
    sound = len(text) - len(text.encode("ascii", "ignore")) - faults
    return sound >= max(faults, 1)


def _telling_lines(file: File) -> list[bytes]:
    """The first lines that are not plain ASCII, however far into the file they are."""
    lines: list[bytes] = []
    size = 0
    with open_bytes(file) as content:
        for line in iter(partial(content.readline, MAX_DOCUMENT_CHARACTERS), b""):
            if not line.isascii():
                start = max(0, len(line) - len(line.lstrip(_ASCII)) - CONTEXT_BYTES)
                lines.append(line[start : start + SAMPLE_BYTES].rstrip(b"\r\n"))
                size += len(lines[-1])
                if size > SAMPLE_BYTES:
                    break
    return lines
