"""LDA-C: a document a line, as the number of its words and then `word:count` pairs, numbered from 0."""

import re
from collections.abc import Iterator

import numpy as np

from artm_engine.text.decoding import filled_lines
from artm_engine.text.documents import Bags, Chunk, grouped
from artm_engine.text.files import malformed
from artm_engine.text.formats import Part
from artm_engine.text.readers.counts import parse_count, unnamed_words_note, word_list
from artm_engine.text.settings import MAIN_MODALITY

_PAIR = re.compile(r"([0-9]{1,9}):(.+)")


def read(part: Part, encoding: str | None, notes: list[str]) -> Iterator[Chunk]:
    _, file, vocabulary = part
    terms = None if vocabulary is None else word_list(vocabulary, encoding, notes)
    if terms is None:
        notes.append(unnamed_words_note(file))
    for group in grouped(filled_lines(file, encoding, notes), lambda item: len(item[1])):
        pairs, rows, indptr = _Pairs(terms), list[int](), [0]
        for number, line in group:
            size, *fields = line.split()
            try:
                if size != str(len(fields)):
                    raise ValueError(f"the line starts with {size[:40]!r}, but has {len(fields)} pairs")
                rows += map(pairs.__getitem__, fields)
            except ValueError as error:
                raise malformed(file, number, str(error)) from None
            indptr.append(len(rows))
        words, named = np.array(pairs.words, np.int32), terms
        if named is None:
            used = np.unique(words)
            words = used.searchsorted(words).astype(np.int32)
            named = [(MAIN_MODALITY, str(word)) for word in used]
        counts = np.array(pairs.counts, np.float32)
        bags = Bags(np.array(indptr, np.int64), words[rows], counts[rows], named)
        yield Chunk(len(group), bags=bags)


class _Pairs(dict[str, int]):
    """Numbers the distinct pairs of a chunk, so that each is parsed once."""

    def __init__(self, terms: list[tuple[str, str]] | None) -> None:
        self._terms = terms
        self.words: list[int] = []
        self.counts: list[float] = []

    def __missing__(self, field: str) -> int:
        if not (pair := _PAIR.fullmatch(field)):
            raise ValueError(f"expected word:count, found {field[:40]!r}")
        if self._terms is not None and int(pair[1]) >= len(self._terms):
            raise ValueError(f"there is no word {pair[1]} among the {len(self._terms):,} listed, from 0")
        self.counts.append(parse_count(pair[2]))
        self.words.append(int(pair[1]))
        self[field] = number = len(self)
        return number
