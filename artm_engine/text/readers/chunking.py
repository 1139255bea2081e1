"""From documents to chunks, splitting long ones if that is asked for."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from artm_engine.errors import InputError
from artm_engine.text.documents import (
    CHUNK_OF,
    Bags,
    Chunk,
    Numbering,
    counted,
    how_many_fit,
)
from artm_engine.text.pieces import pieces
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers.columns import Columns as Columns
from artm_engine.text.readers.versions import Version


class Documents(NamedTuple):
    """Consecutive documents, with an item for each in every list. The names are those of `Chunk`.

    `sizes` are rough weights in characters, `terms` are those of the extra modalities, and `rows` metadata.
    """

    ids: list[str | None]
    texts: list[str]
    sizes: list[int]
    terms: list[list[tuple[str, str]]]
    rows: list[dict[str, Any]]
    versions: list[tuple[Version, ...]]
    text_columns: list[str | None]
    numbered: list[bool]
    starts: list[int]

    @classmethod
    def of(cls, ids: list[str | None], texts: list[str], text_column: str | None = None) -> Self:
        """With nothing but text."""
        n = len(texts)
        return cls(
            ids,
            texts,
            list(map(len, texts)),
            [[]] * n,
            [{}] * n,
            [()] * n,
            [text_column] * n,
            [False] * n,
            [0] * n,
        )

    def tagged(self, column: str, value: str) -> Self:
        return self._replace(rows=[_tagged(row, column, value) for row in self.rows])

    def chunk(self) -> Chunk:
        rows = self.rows
        metadata = {name: list(map(dict.get, rows, repeat(name))) for name in dict.fromkeys(chain(*rows))}
        bags = as_bags(self.terms) if any(self.terms) else None
        versions = self.versions if any(self.versions) else None
        return Chunk(
            len(rows),
            self.ids,
            self.texts,
            bags,
            metadata,
            [],
            self.text_columns[0],
            self.numbered,
            versions,
            self.starts,
        )


def as_chunks(blocks: Iterable[Documents], settings: ReadSettings, notes: list[str]) -> Iterator[Chunk]:
    """The cuts depend on the documents, and not on the blocks that they come in."""
    if settings.split_into:
        blocks = _split(blocks, settings.split_into, notes)
    held, total = Documents.of([], []), 0
    for block in blocks:
        stop = 0
        while (start := stop) < len(block.ids):
            n, is_full = how_many_fit(block.sizes[start:], len(held.ids), total)
            stop, total = start + n, total + sum(block.sizes[start : start + n])
            for column, more in zip(held, block, strict=True):
                column += more[start:stop]  # type: ignore[index]
            if is_full:
                yield held.chunk()
                held, total = Documents.of([], []), 0
    if held.ids:
        yield held.chunk()


def as_bags(documents: list[list[tuple[str, str]]], *, in_order: bool = False) -> Bags:
    """Each use of a term counts once."""
    numbers = Numbering[tuple[str, str]]()
    entries = np.fromiter(map(numbers.__getitem__, chain(*documents)), np.int32)
    indptr = np.cumsum([0, *map(len, documents)], dtype=np.int64)
    order = np.ones(len(numbers), bool) if in_order else None
    return Bags(indptr, entries, np.ones(len(entries), np.float32), list(numbers), order)


def _split(
    blocks: Iterable[Documents], size: Literal["paragraphs"] | int, notes: list[str]
) -> Iterator[Documents]:
    n_documents = n_pieces = 0
    for given, whole, _, terms, row, versions, column, numbered, _ in chain.from_iterable(
        zip(*block, strict=True) for block in blocks
    ):
        name, tags = given or str(n_documents), [tag for tag, text in versions if text]
        if len(tags) > 1:
            raise InputError("split_into cannot go with parallel: the translations' pieces would not match")
        texts, starts, end = pieces(whole, size), [], 0
        for text in texts:
            starts.append(whole.index(text, end))
            end = starts[-1] + len(text)
        n = len(texts)
        yield Documents.of([f"{name}#{number + 1}" for number in range(n)], texts, column)._replace(
            terms=[terms] * n,
            rows=[_tagged(row, CHUNK_OF, name)] * n,
            versions=[tuple((tag, text) for tag in tags) for text in texts],
            numbered=[numbered or not given] * n,
            starts=starts,
        )
        n_documents, n_pieces = n_documents + 1, n_pieces + n
    notes.append(f"Split {counted(n_documents, 'document')} into {counted(n_pieces, 'piece')}.")


def _tagged(row: dict[str, Any], column: str, value: str) -> dict[str, Any]:
    """With one more column. One that had the same name gets an underscore."""
    spare = column
    while spare in row:
        spare += "_"
    return row | ({column: value} if spare == column else {spare: row[column], column: value})
