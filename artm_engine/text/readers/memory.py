"""Strings that are already in memory."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from os import PathLike
from typing import Any

from artm_engine.errors import InputError
from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS, Chunk, grouped, too_long


def read_texts(texts: Iterable[Any], ids: Iterable[object] | None = None) -> Iterator[Chunk]:
    if isinstance(texts, str | bytes | PathLike):
        raise InputError("expected a list of texts, not a single one; to read a file, use Corpus.read(path)")
    if isinstance(texts, Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise InputError(f"expected a list or one column of texts, not a {type(texts).__name__}")
    names = None if ids is None else (None if name is None else str(name) for name in ids)
    for group in grouped((_text(value, row) for row, value in enumerate(texts)), len):
        group_ids = None if names is None else list(islice(names, len(group)))
        if group_ids is not None and len(group_ids) < len(group):
            raise InputError("there are fewer ids than texts")
        yield Chunk(len(group), group_ids, group)
    if names is not None and list(islice(names, 1)):
        raise InputError("there are more ids than texts")


def _text(value: Any, row: int) -> str:
    if isinstance(value, str):
        if len(value) > MAX_DOCUMENT_CHARACTERS:
            raise too_long(f"document {row}")
        return value
    # These are how NaN and pandas' missing value print.
    if value is None or str(value) in ("nan", "<NA>"):
        return ""
    raise InputError(f"document {row} is of type {type(value).__name__}, not a string")
