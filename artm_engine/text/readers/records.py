"""From the records of any table to documents."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, repeat
from operator import itemgetter
from typing import Any

from artm_engine.text.documents import (
    MAX_DOCUMENT_CHARACTERS,
    grouped,
    too_long,
)
from artm_engine.text.metadata import as_text
from artm_engine.text.notes import tally
from artm_engine.text.readers.chunking import Documents
from artm_engine.text.readers.columns import MAX_COLUMNS, Record, Roles, twins
from artm_engine.text.readers.columns import Columns as Columns
from artm_engine.text.readers.frames import whole
from artm_engine.text.readers.versions import UNTAGGED, Version, whole_text

SAMPLE_RECORDS = 1000


def as_documents(records: Iterator[Record], columns: Columns, notes: list[str]) -> Iterator[Documents]:
    """Documents from records, which need not all have the same columns."""
    seen: dict[str, None] = {}
    roles_of: dict[tuple[str, ...], Roles] = {}
    textless, apart = 0, set[str]()
    for number, block in enumerate(_blocks(records)):
        lines, sizes, rows = zip(*block, strict=True)
        if not number and columns.roles(list(rows[0])).text is None:
            columns.find_text(list(rows), notes)
        # Neighbours mostly have the same columns.
        layouts = [(names, len(list(members))) for names, members in groupby(map(tuple, rows))]
        if len(roles_of) > SAMPLE_RECORDS:
            roles_of.clear()
        start = 0
        for names, size in layouts:
            if names not in roles_of:
                roles_of[names] = columns.roles(names)
                seen |= dict.fromkeys(names)
                apart |= twins(names)
                if len(seen) > MAX_COLUMNS:
                    raise columns.malformed(
                        lines[start], f"over the limit of {MAX_COLUMNS:,} different columns"
                    )
            start += size
        stop = 0
        for roles, members in groupby(layouts, lambda layout: roles_of[layout[0]]):
            alike, counts = zip(*members, strict=True)
            run = slice(stop, stop := stop + sum(counts))
            textless += sum(counts) * (roles.text is None and not roles.parallel)
            present = dict.fromkeys(chain(*alike))
            yield _documents(lines[run], sizes[run], rows[run], present, roles, columns)._replace(twins=apart)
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
    lines: Sequence[int],
    sizes: Sequence[int],
    rows: Sequence[dict[str, Any]],
    names: Iterable[str],
    roles: Roles,
    columns: Columns,
) -> Documents:
    """Records with the same roles are taken apart column by column, which needs no Python for each."""

    def cells(column: str) -> list[str]:
        values = list(map(itemgetter(column), rows))
        if (types := set(map(type, values))) in ({str}, {int}):
            return values if str in types else list(map(str, values))
        return list(map(_scalar, rows, repeat(column), repeat(columns), lines))

    ids: list[str | None] = [None] * len(rows)
    if roles.id is not None:
        ids = [name or None for name in map(str.strip, cells(roles.id))]
    texts, *others = list(map(cells, roles.text or ())) or [[""] * len(rows)]
    if others:
        texts = ["\n\n".join(filter(None, parts)) for parts in zip(texts, *others, strict=True)]
    versions: list[tuple[Version, ...]] = [()] * len(rows)
    if roles.parallel or roles.language:
        versions = list(map(_versions, texts, rows, repeat(roles), repeat(columns), lines))
        texts = list(map(whole_text, versions))
    found = Documents.of(ids, texts, columns.found_text)
    if (longest := max(found.sizes)) > MAX_DOCUMENT_CHARACTERS:
        raise too_long(f"{columns.path}, record {lines[found.sizes.index(longest)]}")
    terms = found.terms
    if roles.modalities:
        terms = list(map(_terms, rows, repeat(roles), repeat(columns), lines))
    used = {roles.id, *(roles.text or ()), *roles.parallel.values()}
    metadata = {name: list(map(dict.get, rows, repeat(name))) for name in names if name not in used}
    return found._replace(
        sizes=list(map(max, sizes, found.sizes)), terms=terms, metadata=metadata, versions=versions
    )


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
    return as_text(whole(value))


def _terms(values: dict[str, Any], roles: Roles, columns: Columns, line: int) -> list[tuple[str, str]]:
    terms = []
    for modality, column in roles.modalities.items():
        items = values[column]
        if isinstance(items, str) and columns.list_separator:
            items = items.split(columns.list_separator)
        for item in items if isinstance(items, list) else [items]:
            if isinstance(item, list | dict):
                raise columns.malformed(line, f"{column!r} must hold a value or a flat list of values")
            if item is not None and (token := " ".join(as_text(whole(item)).split())):
                terms.append((modality, unicodedata.normalize("NFC", token)))
    return terms
