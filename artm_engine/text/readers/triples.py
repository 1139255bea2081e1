"""The `document word count` lines of UCI and Matrix Market files, which may come in any order."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from artm_engine.budget import working_folder
from artm_engine.errors import InputError
from artm_engine.text.documents import CHUNK_DOCUMENTS, Bags, Chunk, LimitError
from artm_engine.text.files import File, library_errors, malformed
from artm_engine.text.readers.counts import MAX_COUNT, parse_count
from artm_engine.text.settings import MAIN_MODALITY

BLOCK_LINES = 100_000
CHUNK_ENTRIES = 1 << 20
MAX_UNUSED = 10_000_000
ENTRY = np.dtype([("document", np.int32), ("word", np.int32), ("count", np.float32)])

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class Shape:
    """What a header declares. In a `transposed` file the word comes first."""

    documents: int
    words: int
    entries: int
    transposed: bool = False


def is_size(typed: str) -> bool:
    return typed.isascii() and typed.isdecimal() and len(typed) <= 18


def read_triples(
    file: File, lines: Lines, shape: Shape, terms: list[tuple[str, str]] | None
) -> Iterator[Chunk]:
    """Entries wait in a temporary file, and are all in memory at once only if they have to be sorted.

    Without `terms`, words are called by their numbers.
    """
    if max(shape.documents, 0 if terms else shape.words) > min(shape.entries + MAX_UNUSED, 2**31 - 1):
        raise LimitError(f"the header of {file} is over the limit of {MAX_UNUSED:,} empty rows or columns")
    with library_errors(file), tempfile.TemporaryFile(dir=working_folder()) as spool:
        size = last = 0
        in_order = True
        runs = []
        while block := list(islice(lines, BLOCK_LINES)):
            table = _table(file, block, shape)
            entries = np.empty(len(table), ENTRY)
            entries["document"], entries["word"], entries["count"] = (table - [1, 1, 0]).T
            in_order &= bool((np.diff(entries["document"], prepend=last) >= 0).all())
            size, last = size + len(entries), entries["document"][-1]
            runs.append(np.unique(entries["document"], return_counts=True))
            spool.write(entries.data)
        if size != shape.entries:
            raise InputError(f"{file} has {size:,} entries, but its header says {shape.entries:,}")
        indptr = np.zeros(shape.documents + 1, np.int64)
        for documents, lengths in runs:
            indptr[documents + 1] += lengths
        indptr = indptr.cumsum()
        if not in_order:
            spool.seek(0)
            entries = np.frombuffer(spool.read(), ENTRY)
            spool.seek(0)
            spool.write(entries[np.argsort(entries["document"], kind="stable")].data)
        spool.seek(0)
        terms = terms or [(MAIN_MODALITY, str(word)) for word in range(1, shape.words + 1)]
        start = 0
        while start < shape.documents:
            stop = int(indptr.searchsorted(indptr[start] + CHUNK_ENTRIES))
            stop = min(stop, start + CHUNK_DOCUMENTS, shape.documents)
            rows = indptr[start : stop + 1] - indptr[start]
            entries = np.frombuffer(spool.read(int(rows[-1]) * ENTRY.itemsize), ENTRY)
            bags = Bags(rows, entries["word"].copy(), entries["count"].copy(), terms)
            yield Chunk(stop - start, [str(number + 1) for number in range(start, stop)], bags=bags)
            start = stop


def _table(file: File, lines: list[tuple[int, str]], shape: Shape) -> NDArray[np.float64]:
    """A row of three numbers for each line; a block with a fault is halved until the line is found."""
    try:
        table = np.loadtxt([line.rstrip() for _, line in lines], comments=None, ndmin=2)
        if table.shape == (len(lines), 3):
            table = table[:, [1, 0, 2]] if shape.transposed else table
            inside = (table >= [1, 1, 0]) & (table <= [shape.documents, shape.words, MAX_COUNT])
            if inside.all() and not (table[:, :2] % 1).any():
                return table
    except ValueError:
        pass
    if len(lines) > 1:
        halves = lines[: len(lines) // 2], lines[len(lines) // 2 :]
        return np.concatenate([_table(file, half, shape) for half in halves])
    number, line = lines[0]
    try:
        for count in line.split()[2:3]:
            parse_count(count)
    except ValueError as error:
        raise malformed(file, number, str(error)) from None
    places = [f"a document from 1 to {shape.documents}", f"a word from 1 to {shape.words}"]
    expected = ", ".join(places[::-1] if shape.transposed else places)
    raise malformed(file, number, f"expected {expected} and a count, found {line.strip()[:40]!r}")
