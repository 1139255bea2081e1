"""The UCI bag of words: a `docword` file of `document word count` lines, and a `vocab` file beside it."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from artm_engine.errors import InputError
from artm_engine.text.documents import Bags, Chunk
from artm_engine.text.files import malformed, plain_name, read_lines
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers.counts import MAX_COUNT, modality_name, parse_count

DOCWORD = "docword"
BLOCK_LINES = 100_000
MAX_EMPTY_DOCUMENTS = 10_000_000

Lines = Iterator[tuple[int, str]]


def vocabulary_file(docword: Path) -> Path:
    """The file that is named like `docword` with 'vocab' in its place, or else a plain vocab.txt."""
    name = plain_name(docword).name
    wanted = name.replace(DOCWORD, "vocab") if DOCWORD in name else "vocab.txt"
    beside = {plain_name(path).name: path for path in sorted(docword.parent.iterdir(), reverse=True)}
    found = [wanted] if wanted in beside else [other for other in beside if Path(other).stem == "vocab"]
    if not found:
        raise InputError(f"{docword} needs its vocabulary beside it, in a file called {wanted}")
    return beside[found[0]]


def read(docword: Path, vocab: Path, settings: ReadSettings, notes: list[str]) -> Iterator[Chunk]:
    lines = _filled_lines(docword, settings, notes)
    n_documents, n_words, n_entries = _header(docword, lines)
    terms = [_term(vocab, *item) for item in _filled_lines(vocab, settings, notes)]
    if len(terms) != n_words:
        raise InputError(
            f"{vocab} has {len(terms):,} words, but the header of {docword.name} says {n_words:,}"
        )
    blocks = [(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.float32))]
    while block := list(islice(lines, BLOCK_LINES)):
        table = _entries(docword, block, n_documents, n_words)
        blocks.append(
            (
                table[:, 0].astype(np.int32) - 1,
                table[:, 1].astype(np.int32) - 1,
                table[:, 2].astype(np.float32),
            )
        )
    documents, words, counts = map(np.concatenate, zip(*blocks, strict=True))
    del blocks
    if len(words) != n_entries:
        raise InputError(f"{docword} has {len(words):,} entries, but its header says {n_entries:,}")
    if n_documents:
        # A document's lines may be anywhere in the file.
        by_document = np.argsort(documents, kind="stable")
        indptr = np.concatenate([[0], np.bincount(documents, minlength=n_documents).cumsum()])
        ids: list[str | None] = [str(number) for number in range(1, n_documents + 1)]
        yield Chunk(n_documents, ids, bags=Bags(indptr, words[by_document], counts[by_document], terms))


def _filled_lines(path: Path, settings: ReadSettings, notes: list[str]) -> Lines:
    return (item for item in enumerate(read_lines(path, settings.encoding, notes), 1) if item[1].strip())


def _header(path: Path, lines: Lines) -> list[int]:
    sizes: list[int] = []
    for what in ("documents", "words", "entries"):
        number, line = next(lines, (len(sizes) + 1, ""))
        if not line.strip().isdecimal() or len(line.strip()) > 18:
            raise malformed(path, number, f"expected the number of {what}, found {line.strip()[:40]!r}")
        sizes.append(int(line))
    if sizes[0] > sizes[2] + MAX_EMPTY_DOCUMENTS:
        raise InputError(f"the header of {path} is over the limit of {MAX_EMPTY_DOCUMENTS:,} empty documents")
    return sizes


def _term(path: Path, number: int, line: str) -> tuple[str, str]:
    token, *rest = line.split()
    if len(rest) > 1:
        raise malformed(path, number, f"expected a token and perhaps a modality, found {line.strip()[:40]!r}")
    return modality_name(rest[0] if rest else ""), token


def _entries(path: Path, lines: list[tuple[int, str]], n_documents: int, n_words: int) -> NDArray[np.float64]:
    """A row of three numbers for each line; a block with a fault is halved until the line is found."""
    try:
        table = np.loadtxt([line.rstrip() for _, line in lines], comments=None, ndmin=2)
        if (
            table.shape[1] == 3
            and ((table >= [1, 1, 0]) & (table <= [n_documents, n_words, MAX_COUNT])).all()
            and not (table[:, :2] % 1).any()
        ):
            return table
    except ValueError:
        pass
    if len(lines) > 1:
        halves = lines[: len(lines) // 2], lines[len(lines) // 2 :]
        return np.concatenate([_entries(path, half, n_documents, n_words) for half in halves])
    number, line = lines[0]
    try:
        for count in line.split()[2:3]:
            parse_count(count)
    except ValueError as error:
        raise malformed(path, number, str(error)) from None
    expected = f"a document from 1 to {n_documents}, a word from 1 to {n_words} and a count"
    raise malformed(path, number, f"expected {expected}, found {line.strip()[:40]!r}")
