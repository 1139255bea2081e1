"""Vowpal Wabbit as BigARTM reads it: `id token token:weight |modality token ...`."""

import re
from collections.abc import Iterator

import numpy as np

from artm_engine.text.decoding import filled_lines
from artm_engine.text.documents import Bags, Chunk, grouped
from artm_engine.text.files import File, malformed
from artm_engine.text.formats import Part
from artm_engine.text.readers.counts import modality_name, parse_count

_ID = re.compile(r"\s*([^\s|]*)")
# A bar inside a token starts no modality.
_SECTION = re.compile(r"\|(?<!\S\|)(\S*)")


class _Fields(dict[str, int]):
    """Numbers the distinct fields of one modality in a chunk, so that each is parsed once."""

    def __init__(self, heading: str, terms: list[tuple[str, str]], weights: list[float]) -> None:
        name, self._scale = _weighted(heading)
        self._modality, self._terms, self._weights = modality_name(name), terms, weights

    def __missing__(self, field: str) -> int:
        token, weight = _weighted(field)
        if not token:
            raise ValueError(f"{field[:40]!r} has a count but no token")
        self[field] = number = len(self._terms)
        self._terms.append((self._modality, token))
        self._weights.append(weight if self._scale == 1 else parse_count(str(weight * self._scale)))
        return number


def read(part: Part, encoding: str | None, notes: list[str]) -> Iterator[Chunk]:
    for group in grouped(filled_lines(part.file, encoding, notes), lambda item: len(item[1])):
        yield _chunk(part.file, group)


def _chunk(path: File, lines: list[tuple[int, str]]) -> Chunk:
    ids: list[str | None] = []
    entries: list[int] = []
    terms: list[tuple[str, str]] = []
    weights: list[float] = []
    indptr = [0]
    fields: dict[str, _Fields] = {}
    for number, line in lines:
        _, name, rest = _ID.split(line.replace("\0", " "), maxsplit=1)
        ids.append(name or None)
        sections = ["", *_SECTION.split(rest)]
        try:
            for heading, body in zip(sections[::2], sections[1::2], strict=True):
                if heading not in fields:
                    fields[heading] = _Fields(heading, terms, weights)
                entries += map(fields[heading].__getitem__, body.split())
        except ValueError as error:
            raise malformed(path, number, f"{error}; a field is token or token:count") from None
        indptr.append(len(entries))
    places, counts = np.array(entries, np.int32), np.array(weights, np.float32)
    return Chunk(
        len(ids), ids, bags=Bags(np.array(indptr, np.int64), places, counts[places], terms, counts == 1)
    )


def _weighted(field: str) -> tuple[str, float]:
    name, colon, weight = field.rpartition(":")
    return (name, parse_count(weight)) if colon else (field, 1.0)
