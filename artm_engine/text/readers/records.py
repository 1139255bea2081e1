"""From the records of any table to documents, and from documents to chunks."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse, groupby, islice, repeat
from operator import itemgetter
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from artm_engine.errors import InputError
from artm_engine.text.documents import CHUNK_OF as CHUNK_OF
from artm_engine.text.documents import (
    MAX_DOCUMENT_CHARACTERS,
    Bags,
    Chunk,
    Numbering,
    counted,
    grouped,
    too_long,
)
from artm_engine.text.metadata import as_text
from artm_engine.text.notes import tally
from artm_engine.text.pieces import pieces
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers.columns import MAX_COLUMNS, Record, Roles
from artm_engine.text.readers.columns import Columns as Columns
from artm_engine.text.readers.versions import UNTAGGED, Version, whole_text

SAMPLE_RECORDS = 1000


class Document(NamedTuple):
    """`size` is roughly its weight in characters, and `terms` are those of the extra modalities."""

    id: str | None
    text: str
    size: int
    terms: list[tuple[str, str]]
    metadata: dict[str, Any]
    text_column: str | None = None
    numbered: bool = False
    versions: tuple[Version, ...] = ()
    start: int = 0

    def tagged(self, column: str, value: str) -> Self:
        """With one more column of metadata. One that had the same name gets an underscore."""
        metadata, spare = dict(self.metadata), column
        while spare in metadata:
            spare += "_"
        if spare != column:
            metadata[spare] = metadata[column]
        return self._replace(metadata=metadata | {column: value})


def as_documents(records: Iterator[Record], columns: Columns, notes: list[str]) -> Iterator[Document]:
    """Documents from records, which need not all have the same columns."""
    seen: dict[str, None] = {}
    roles_of: dict[tuple[str, ...], Roles] = {}
    textless = 0
    for number, block in enumerate(_blocks(records)):
        lines, sizes, rows = zip(*block, strict=True)
        if not number:
            columns.find_text(list(rows), notes)
        layouts = list(map(tuple, rows))
        if len(roles_of) > SAMPLE_RECORDS:
            roles_of.clear()
        for names in filterfalse(roles_of.__contains__, layouts):
            roles_of[names] = columns.roles(names)
            seen |= dict.fromkeys(names)
            if len(seen) > MAX_COLUMNS:
                problem = f"over the limit of {MAX_COLUMNS:,} different columns"
                raise columns.malformed(lines[layouts.index(names)], problem)
        stop = 0
        for roles, members in groupby(map(roles_of.__getitem__, layouts)):
            run = slice(stop, stop := stop + len(list(members)))
            textless += len(rows[run]) * (roles.text is None and not roles.parallel)
            yield from _documents(lines[run], sizes[run], rows[run], roles, columns)
    if not roles_of:
        return
    columns.require_text(list(seen))
    columns.require_others(list(seen))
    if textless:
        notes.append(tally("Kept {} with no text field as empty.", textless, "record"))


def _blocks(records: Iterator[Record]) -> Iterator[list[Record]]:
    while block := next(grouped(islice(records, SAMPLE_RECORDS), itemgetter(1)), None):
        yield block


def _documents(
    lines: Sequence[int], sizes: Sequence[int], rows: Sequence[dict[str, Any]], roles: Roles, columns: Columns
) -> Iterator[Document]:
    """Records with the same roles are taken apart column by column, which needs no Python for each."""

    def cells(column: str) -> list[str]:
        values = list(map(itemgetter(column), rows))
        if (types := set(map(type, values))) in ({str}, {int}):
            return values if str in types else list(map(str, values))
        return list(map(_scalar, rows, repeat(column), repeat(columns), lines))

    ids: Iterable[str | None] = repeat(None)
    if roles.id is not None:
        ids = [name or None for name in map(str.strip, cells(roles.id))]
    texts, *others = list(map(cells, roles.text or ())) or [[""] * len(rows)]
    if others:
        texts = ["\n\n".join(filter(None, parts)) for parts in zip(texts, *others, strict=True)]
    versions: Iterable[tuple[Version, ...]] = repeat(())
    if roles.parallel or roles.language:
        versions = list(map(_versions, texts, rows, repeat(roles), repeat(columns), lines))
        texts = list(map(whole_text, versions))
    if max(lengths := list(map(len, texts))) > MAX_DOCUMENT_CHARACTERS:
        raise too_long(f"{columns.path}, record {lines[lengths.index(max(lengths))]}")
    terms: Iterable[list[tuple[str, str]]] = repeat([])
    if roles.modalities:
        terms = list(map(_terms, rows, repeat(roles), repeat(columns), lines))
    for used in {roles.id, *(roles.text or ()), *roles.parallel.values()} - {None}:
        for values in rows:
            del values[used]  # type: ignore[arg-type]
    rest = repeat(columns.found_text), repeat(False), versions, repeat(0)
    fields = zip(ids, texts, map(max, sizes, lengths), terms, rows, *rest, strict=False)
    return map(tuple.__new__, repeat(Document), fields)


def as_chunks(documents: Iterable[Document], settings: ReadSettings, notes: list[str]) -> Iterator[Chunk]:
    if settings.split_into:
        documents = _split(documents, settings.split_into, notes)
    for group in grouped(documents, itemgetter(2)):
        ids, texts, _, terms, rows, columns, numbered, versions, starts = map(list, zip(*group, strict=True))
        metadata = {name: [row.get(name) for row in rows] for name in dict.fromkeys(chain(*rows))}
        bags = as_bags(terms) if any(terms) else None
        tagged = versions if any(versions) else None
        yield Chunk(len(group), ids, texts, bags, metadata, [], columns[0], numbered, tagged, starts)


def as_bags(documents: list[list[tuple[str, str]]], *, in_order: bool = False) -> Bags:
    """Each use of a term counts once."""
    numbers = Numbering[tuple[str, str]]()
    entries = np.fromiter(map(numbers.__getitem__, chain(*documents)), np.int32)
    indptr = np.cumsum([0, *map(len, documents)], dtype=np.int64)
    order = np.ones(len(numbers), bool) if in_order else None
    return Bags(indptr, entries, np.ones(len(entries), np.float32), list(numbers), order)


def _split(
    documents: Iterable[Document], size: Literal["paragraphs"] | int, notes: list[str]
) -> Iterator[Document]:
    n_documents = n_pieces = 0
    for document in documents:
        name, filled = document.id or str(n_documents), [each for each in document.versions if each[1]]
        if len(filled) > 1:
            raise InputError("split_into cannot go with parallel: the translations' pieces would not match")
        whole = document.tagged(CHUNK_OF, name)._replace(numbered=document.numbered or not document.id)
        end = 0
        for number, text in enumerate(pieces(document.text, size), 1):
            n_pieces += 1
            versions = tuple((tag, text) for tag, _ in filled)
            start = document.text.index(text, end)
            end = start + len(text)
            yield whole._replace(
                id=f"{name}#{number}", text=text, size=len(text), versions=versions, start=start
            )
        n_documents += 1
    notes.append(f"Split {counted(n_documents, 'document')} into {counted(n_pieces, 'piece')}.")


def _versions(
    text: str, values: dict[str, Any], roles: Roles, columns: Columns, line: int
) -> tuple[Version, ...]:
    tag = _scalar(values, roles.language, columns, line).strip() if roles.language else UNTAGGED
    others = (
        (name, _scalar(values, column, columns, line).strip()) for name, column in roles.parallel.items()
    )
    return ((tag, text), *others) if roles.text else tuple(others)


def _scalar(values: dict[str, Any], column: str, columns: Columns, line: int) -> str:
    value = values[column]
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list | dict):
        kind = "a list" if isinstance(value, list) else "an object"
        raise columns.malformed(line, f"{column!r} holds {kind}, not a string")
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeError:
            raise columns.malformed(line, f"{column!r} holds bytes that are not UTF-8 text") from None
    return as_text(value)


def _terms(values: dict[str, Any], roles: Roles, columns: Columns, line: int) -> list[tuple[str, str]]:
    terms = []
    for modality, column in roles.modalities.items():
        items = values[column]
        if isinstance(items, str) and columns.list_separator:
            items = items.split(columns.list_separator)
        for item in items if isinstance(items, list) else [items]:
            if isinstance(item, list | dict):
                raise columns.malformed(line, f"{column!r} must hold a value or a flat list of values")
            if item is not None and (token := " ".join(as_text(item).split())):
                terms.append((modality, unicodedata.normalize("NFC", token)))
    return terms
