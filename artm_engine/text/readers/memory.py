"""Documents that are Python objects: strings, lists of tokens, records, or the rows of a frame."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, zip_longest
from numbers import Real
from os import PathLike
from typing import Any

from artm_engine.errors import InputError
from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS, Chunk, grouped, too_long
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers.chunking import Documents, as_bags, as_chunks
from artm_engine.text.readers.columns import Columns
from artm_engine.text.readers.frames import as_records, frame_records, is_frame, plain, whole
from artm_engine.text.readers.records import as_documents
from artm_engine.text.settings import MAIN_MODALITY

_END = object()


def read_texts(
    documents: Any,
    ids: Iterable[object] | None = None,
    settings: ReadSettings | None = None,
    usual: ReadSettings | None = None,
) -> Iterator[Chunk]:
    """One pass over any iterable, whose first item tells what all are. Chunks are passed on as they are."""
    if isinstance(documents, str | bytes | PathLike):
        raise InputError("expected a list of texts, not a single one; to read a file, use Corpus.read(path)")
    is_table = is_frame(documents)
    if not is_table and (isinstance(documents, Mapping) or not isinstance(documents, Iterable)):
        raise InputError(f"expected a list of texts or a frame, not a {type(documents).__name__}")
    settings, notes = settings or ReadSettings(), list[str]()
    first, items = _peek(frame_records(documents) if is_table else map(plain, documents))
    if isinstance(first, Chunk):
        yield from items
    elif isinstance(first, Mapping) or (is_table and first):
        if ids is not None:
            raise InputError("a table's ids are one of its columns: set id, not ids")
        columns = Columns("the table", settings, usual or ReadSettings(), "row")
        records = items if is_table else as_records(items, 0)
        yield from as_chunks(as_documents(records, columns, notes), settings, notes)
    elif isinstance(first, list):
        if settings.split_into:
            raise InputError("lists of tokens have no text for split_into to split")
        for group in grouped(_named(map(_terms, enumerate(items)), ids), lambda item: 8 * len(item[1])):
            names, terms = map(list, zip(*group, strict=True))
            yield Chunk(len(group), names, bags=as_bags(terms, in_order=True))
    else:
        groups = grouped(_named(map(_text, enumerate(items)), ids), lambda item: len(item[1]))
        blocks = (Documents.of([name for name, _ in group], [text for _, text in group]) for group in groups)
        yield from as_chunks(blocks, settings, notes)
    if notes:
        yield Chunk(notes=notes)


def _peek(items: Iterator[Any]) -> tuple[Any, Iterator[Any]]:
    """The first item that is not missing, and all of them."""
    head = []
    for item in items:
        head.append(item)
        if item is not None:
            break
    return head[-1] if head else None, chain(head, items)


def _named(items: Iterable[Any], ids: Iterable[object] | None) -> Iterator[tuple[str | None, Any]]:
    if ids is None:
        yield from ((None, item) for item in items)
        return
    for name, item in zip_longest(ids, items, fillvalue=_END):
        if name is _END or item is _END:
            raise InputError(f"there are {'fewer' if name is _END else 'more'} ids than texts")
        yield (
            None if plain(name) is None else str(whole(plain(name)) if isinstance(name, Real) else name),
            item,
        )


def _text(item: tuple[int, Any]) -> str:
    row, value = item
    if value is not None and not isinstance(value, str):
        raise InputError(f"document {row} is of type {type(value).__name__}, not a string")
    if value and len(value) > MAX_DOCUMENT_CHARACTERS:
        raise too_long(f"document {row}")
    return value or ""


def _terms(item: tuple[int, Any]) -> list[tuple[str, str]]:
    row, tokens = item
    if tokens is None:
        return []
    if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
        raise InputError(f"document {row} is not a list of strings: {tokens!r:.40}")
    return [(MAIN_MODALITY, token) for token in tokens if token]
