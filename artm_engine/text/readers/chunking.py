"""From documents to chunks, splitting long ones if that is asked for."""

from collections.abc import Iterable, Iterator
from itertools import chain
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

    `sizes` are rough weights in characters, `terms` are those of the extra modalities, and `metadata`
    has a list for each column.
    """

    ids: list[str | None]
    texts: list[str]
    sizes: list[int]
    terms: list[list[tuple[str, str]]]
    versions: list[tuple[Version, ...]]
    text_columns: list[str | None]
    numbered: list[bool]
    starts: list[int]
    metadata: dict[str, list[Any]]
    twins: set[str]

    @classmethod
    def of(cls, ids: list[str | None], texts: list[str], text_column: str | None = None) -> Self:
        """With nothing but text."""
        n = len(texts)
        sizes = list(map(len, texts))
        return cls(ids, texts, sizes, [[]] * n, [()] * n, [text_column] * n, [False] * n, [0] * n, {}, set())

    def tagged(self, column: str, value: str) -> Self:
        """With one more column. One that had the same name gets an underscore."""
        metadata, spare = self.metadata, column
        while spare in metadata:
            spare += "_"
        moved = {} if spare == column else {spare: metadata[column]}
        return self._replace(metadata=metadata | moved | {column: [value] * len(self.ids)})

    def extend(self, block: Self, rows: slice) -> None:
        """Add some of a block's documents. A column that the block lacks is left short."""
        for name, values in block.metadata.items():
            _padded(self.metadata.setdefault(name, []), len(self.ids)).extend(values[rows])
        self.twins.update(block.twins)
        for column, more in zip(self[:-2], block[:-2], strict=True):
            column += more[rows]  # type: ignore[index]

    def chunk(self, *, is_full: bool) -> Chunk:
        metadata = {name: _padded(values, len(self.ids)) for name, values in self.metadata.items()}
        bags = as_bags(self.terms) if any(self.terms) else None
        versions = self.versions if any(self.versions) else None
        return Chunk(
            len(self.ids),
            self.ids,
            self.texts,
            bags,
            metadata,
            [],
            self.text_columns[0],
            self.numbered,
            versions,
            self.starts,
            is_full,
            self.twins,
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
            held.extend(block, slice(start, stop))
            if is_full:
                yield held.chunk(is_full=True)
                held, total = Documents.of([], []), 0
    if held.ids:
        yield held.chunk(is_full=False)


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
    for (given, whole, _, terms, versions, column, numbered, _), row, twins in chain.from_iterable(
        map(_each, blocks)
    ):
        name, tags = given or str(n_documents), [tag for tag, text in versions if text]
        if len(tags) > 1:
            raise InputError("split_into cannot go with parallel: the translations' pieces would not match")
        texts, starts, end = pieces(whole, size), [], 0
        for text in texts:
            starts.append(whole.index(text, end))
            end = starts[-1] + len(text)
        n = len(texts)
        block = Documents.of([f"{name}#{number + 1}" for number in range(n)], texts, column)._replace(
            terms=[terms] * n,
            versions=[tuple((tag, text) for tag in tags) for text in texts],
            numbered=[numbered or not given] * n,
            starts=starts,
            metadata={key: [value] * n for key, value in row.items()},
            twins=twins,
        )
        yield block.tagged(CHUNK_OF, name)
        n_documents, n_pieces = n_documents + 1, n_pieces + n
    notes.append(f"Split {counted(n_documents, 'document')} into {counted(n_pieces, 'piece')}.")


def _each(block: Documents) -> Iterator[tuple[tuple[Any, ...], dict[str, Any], set[str]]]:
    """Each document's items, its metadata and the block's twins."""
    for place, items in enumerate(zip(*block[:-2], strict=True)):
        yield items, {name: values[place] for name, values in block.metadata.items()}, block.twins


def _padded(values: list[Any], size: int) -> list[Any]:
    values += [None] * (size - len(values))
    return values
