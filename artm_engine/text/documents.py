"""What every reader produces: documents, a chunk at a time."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from artm_engine.errors import InputError
from artm_engine.text import MAIN_MODALITY as MAIN_MODALITY

T = TypeVar("T")

# The column that names the document which a piece was cut from.
CHUNK_OF = "chunk_of"

CHUNK_CHARACTERS = 1 << 22
CHUNK_DOCUMENTS = 50_000
MAX_DOCUMENT_CHARACTERS = 50_000_000

# A rough word, for measuring text. Chinese and Japanese have no spaces, and about two characters a word.
WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+")


class LimitError(InputError):
    """The input is past one of the stated limits."""


class Numbering(dict[T, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: T) -> int:
        self[key] = number = len(self)
        return number


@dataclass(frozen=True)
class Bags:
    """Ready-made tokens. Document d has `entries[indptr[d]:indptr[d + 1]]`, which are places in `terms`.

    A term is a modality and a token. `in_order` marks the terms whose entries are running text, and is
    None for a format that has no order.
    """

    indptr: NDArray[np.int64]
    entries: NDArray[np.int32]
    weights: NDArray[np.float32]
    terms: list[tuple[str, str]]
    in_order: NDArray[np.bool_] | None = None


@dataclass(frozen=True)
class Chunk:
    """Consecutive documents, with raw text, ready-made tokens or both, and anything to tell the user.

    Where `ids` or one of its items is None, the id is the row number. `text_column` is the column that
    was taken for the text, if it had to be found by its content. `numbered` marks the ids that a reader
    made from places in the input, and that so say nothing about who a document is. `versions` has
    each text's parts with their languages' tags, where the input has any. `starts` has the places of
    `split_into`'s pieces in their documents. A chunk that `is_full` is likely to be followed by more.
    `twins` are columns that came side by side, and so are distinct though named alike.
    """

    size: int = 0
    ids: list[str | None] | None = None
    texts: list[str] | None = None
    bags: Bags | None = None
    metadata: dict[str, list[Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    text_column: str | None = None
    numbered: list[bool] | bool = False
    versions: list[tuple[tuple[str, str], ...]] | None = None
    starts: list[int] | None = None
    is_full: bool = False
    twins: set[str] = field(default_factory=set)


def grouped(items: Iterable[T], characters: Callable[[T], int]) -> Iterator[list[T]]:
    """Gather documents into lists of a chunk's size."""
    group: list[T] = []
    total = 0
    for item in items:
        group.append(item)
        total += characters(item)
        if total >= CHUNK_CHARACTERS or len(group) >= CHUNK_DOCUMENTS:
            yield group
            group, total = [], 0
    if group:
        yield group


def how_many_fit(sizes: list[int], n_held: int, characters_held: int) -> tuple[int, bool]:
    """How many documents of these sizes `grouped` would add to a group, and whether it is then full."""
    totals = list(accumulate(sizes, initial=characters_held))
    fills = min(bisect_left(totals, CHUNK_CHARACTERS), CHUNK_DOCUMENTS - n_held)
    return min(fills, len(sizes)), fills <= len(sizes)


def too_long(where: str) -> LimitError:
    return LimitError(f"{where} is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters; split it")


def listing(names: Iterable[str], limit: int = 20) -> str:
    """Names for a one-line message."""
    quoted = [repr(name if len(name) <= 60 else f"{name[:57]}...") for name in names]
    return ", ".join(quoted[:limit]) + (f" and {len(quoted) - limit:,} more" if len(quoted) > limit else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def count_marked(marked: NDArray[np.bool_], indptr: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many of each document's entries, `indptr[d]:indptr[d + 1]`, are marked."""
    return np.diff(np.flatnonzero(marked).searchsorted(indptr))
