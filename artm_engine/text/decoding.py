"""From a file's bytes to its text, a block at a time."""

import codecs
import io
from collections.abc import Generator, Iterator
from functools import partial

from artm_engine.errors import InputError
from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS, too_long
from artm_engine.text.files import File, open_bytes
from artm_engine.text.notes import tally

BLOCK_BYTES = 1 << 20
SAMPLE_BYTES = 1 << 16
BOM = "\ufeff"
# With more undecodable bytes than both of these, a file is not damaged but in another encoding.
FEW_BAD_BYTES, BAD_SHARE = 16, 0.01
# chardet rules an encoding out for one invalid byte, and then names another with next to no confidence.
LEAST_CONFIDENCE = 0.02

_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])
# No decoder yields half a surrogate pair, so these can be counted afterwards.
_BAD = "\udcff"
codecs.register_error("artm.mark", lambda error: (_BAD * (error.end - error.start), error.end))  # type: ignore[attr-defined]


def read_blocks(file: File, encoding: str | None, notes: list[str]) -> Generator[str, None, None]:
    """The text in pieces, with its line ends as they are and U+FFFD for each undecodable byte."""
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
            text = decoder.decode(block, final=not block) if decoder else block.decode("ascii")
            size += len(block)
            if _BAD in text:
                bad += text.count(_BAD)
                text = text.replace(_BAD, "\ufffd")
                if bad > max(FEW_BAD_BYTES, BAD_SHARE * size):
                    raise InputError(
                        f"{file} is not valid {encoding}: {bad:,} of its first {size:,} bytes "
                        "cannot be decoded; set encoding or repair it"
                    )
            # Files that were joined end to end have a byte-order mark each.
            yield text.replace(BOM, "")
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


def read_lines(file: File, encoding: str | None, notes: list[str]) -> Iterator[str]:
    """The lines of a file, with their ends."""
    number = size = 0
    held: list[str] = []
    for block in read_blocks(file, encoding, notes):
        if "\n" in block or "\r" in block:
            # The last line may go on in the next block, if only with the second half of its end.
            *lines, last = io.StringIO("".join([*held, block]), newline="")
            if lines and len(lines[0]) > MAX_DOCUMENT_CHARACTERS:
                raise too_long(f"{file}, line {number + 1}")
            yield from lines
            number, held, size = number + len(lines), [last], len(last)
        else:
            held.append(block)
            size += len(block)
            if size > MAX_DOCUMENT_CHARACTERS:
                number += held[0].endswith(("\n", "\r"))
                raise too_long(f"{file}, line {number + 1}")
    yield from io.StringIO("".join(held), newline="")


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
        if found["confidence"] >= LEAST_CONFIDENCE:
            return found["encoding"]
    raise InputError(f"cannot tell the encoding of {file}, which may have damaged bytes; set encoding")


def _is_wide_or_binary(block: bytes) -> bool:
    head = block[:SAMPLE_BYTES]
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or controls > 1 + len(head) // 100


def _is_utf8(sample: bytes) -> bool:
    """Whether sound UTF-8 characters are as many as faults, which does not happen by chance."""
    text = codecs.utf_8_decode(sample, "replace", False)[0]
    faults = text.count("\ufffd") - sample.count("\ufffd".encode())
    sound = len(text) - len(text.encode("ascii", "ignore")) - faults
    return sound >= max(faults, 1)


def _telling_lines(file: File) -> list[bytes]:
    """The first lines that are not plain ASCII, however far into the file they are."""
    lines: list[bytes] = []
    size = 0
    with open_bytes(file) as content:
        for line in iter(partial(content.readline, SAMPLE_BYTES), b""):
            if not line.isascii():
                lines.append(line.rstrip())
                size += len(line)
                if size > SAMPLE_BYTES:
                    break
    return lines
