"""Vowpal Wabbit as BigARTM reads it: `id token token:weight |modality token ...`."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from artm_engine.text.decoding import utf8_blocks
from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS, Chunk, too_long
from artm_engine.text.files import File, malformed
from artm_engine.text.formats import Part
from artm_engine.text.pipeline import ahead
from artm_engine.text.readers.counts import MAX_COUNT, modality_name, ordered_bags, parse_count
from artm_engine.text.readers.vowpal_wabbit_kernel import DEFAULT, HEADING, LF, cut_fields, renumber

# Every chunk costs a look-up of each of its distinct tokens, and a lone one has only one thread.
CHUNK_BYTES = 1 << 22
USUAL_FORMS = 1 << 17

_FIELD = re.compile(rb"[^\0- ]*")


class _FieldError(Exception):
    """Holds the place of a bad field in its chunk, and what is wrong with it."""


def read(part: Part, encoding: str | None, notes: list[str]) -> Iterator[Chunk]:
    def parse(first_line: int, data: bytearray) -> Chunk:
        try:
            return _chunk(data)
        except _FieldError as error:
            place, problem = error.args
            line = first_line + _line_ends(data[:place])
            raise malformed(part.file, line, f"{problem}; a field is token or token:count") from None

    stretches = _stretches(part.file, utf8_blocks(part.file, encoding, notes))
    return (chunk for chunk in ahead(partial(parse, *stretch) for stretch in stretches) if chunk.size)


def _stretches(file: File, blocks: Iterator[bytes | memoryview]) -> Iterator[tuple[int, bytearray]]:
    """Whole lines, with the number of the first."""
    line, data, cut = 1, bytearray(), 0
    for block in blocks:
        start = max(len(data) - 1, 0)
        data += block
        # A last CR may be half of a line end.
        cut = data.rfind(b"\n", start) + 1 or data.rfind(b"\r", start, -1) + 1 or cut
        if len(data) - cut > MAX_DOCUMENT_CHARACTERS and len(data[cut:].decode()) > MAX_DOCUMENT_CHARACTERS:
            raise too_long(f"{file}, line {line + _line_ends(data[:cut])}")
        if cut >= CHUNK_BYTES:
            rest = data[cut:]
            del data[cut:]
            yield line, data
            line, data, cut = line + _line_ends(data), rest, 0
    if data:
        data += b"\n"
        yield line, data


def _line_ends(data: bytearray) -> int:
    feeds = int(np.count_nonzero(np.frombuffer(data, np.uint8) == LF))
    return feeds + (data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0)


def _chunk(data: bytearray) -> Chunk:
    forms, lines, entries, weights = _cut(data)
    ids = [name or None for name in _strings(data, lines[:, 0], lines[:, 1])]
    for entry in np.flatnonzero(weights < 0).tolist():
        start = int(-weights[entry])
        weights[entry] = _count(_FIELD.match(data, start)[0].decode(), start)  # type: ignore[index]

    is_token = forms[:, 2] != HEADING
    modalities, scales = {DEFAULT: modality_name("")}, np.ones(len(forms) + 1)
    for form in np.flatnonzero(~is_token).tolist():
        start, end, _ = forms[form].tolist()
        heading = data[start + 1 : end].decode()
        name, scale = heading.rsplit(":", 1) if ":" in heading else (heading, "1")
        modalities[form], scales[form] = modality_name(name), _count(scale, start)
    if (scales != 1).any():
        weights *= scales[forms[entries, 2]]
        if weights.max(initial=0) > MAX_COUNT:
            line = lines[:, 2].searchsorted(weights.argmax(), "right")
            raise _FieldError(lines[line, 0], "a count times its modality's weight is not a finite number")

    starts, ends, sections = forms[is_token].T
    if (starts == ends).any():
        raise _FieldError(starts[starts == ends][0], "there is a count with no token")
    terms = list(
        zip(map(modalities.__getitem__, sections.tolist()), _strings(data, starts, ends), strict=True)
    )
    indptr = np.concatenate([[0], lines[:, 2]], dtype=np.int64)
    renumber(entries, is_token.cumsum(dtype=np.int32) - 1)
    return Chunk(len(ids), ids, bags=ordered_bags(indptr, entries, weights.astype(np.float32), terms))


def _strings(data: bytearray, starts: NDArray[np.int32], ends: NDArray[np.int32]) -> list[str]:
    """Some spans with no line end in them, decoded at once."""
    sizes = ends - starts + 1
    stops = sizes.cumsum()
    spelt = np.frombuffer(data, np.uint8)[(ends + 1 - stops).repeat(sizes) + np.arange(sizes.sum())]
    spelt[stops - 1] = LF
    return str(spelt.data, "utf-8").split("\n")[:-1]


def _cut(
    data: bytearray,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]:
    """The kernel's forms, lines, entries and weights. Pages that it does not fill take no memory."""
    most = len(data) // 2 + 1
    lines, entries, weights = np.empty((most, 3), np.int32), np.empty(most, np.int32), np.empty(most)
    room = USUAL_FORMS
    while True:
        forms, slots = np.empty((room, 3), np.int32), np.zeros(2 * room, np.int32)
        n_lines, n_forms = cut_fields(np.frombuffer(data, np.uint8), slots, forms, lines, entries, weights)
        if n_forms >= 0:
            size = lines[n_lines - 1, 2] if n_lines else 0
            return forms[:n_forms], lines[:n_lines], entries[:size], weights[:size]
        room *= 4


def _count(typed: str, place: int) -> float:
    try:
        return parse_count(typed)
    except ValueError as error:
        raise _FieldError(place, str(error)) from None
