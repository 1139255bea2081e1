"""A model with its documents: what the explorer shows and the index stores."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.identity import CONTENT, identify
from artm_engine.errors import InputError
from artm_engine.models.edits.bans import without_banned
from artm_engine.models.inputs import as_corpus, is_documents
from artm_engine.schema import validate
from artm_engine.text.documents import CHUNK_OF, Chunk
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers.memory import read_texts
from artm_engine.text.source import locate

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.em.inference import Inference
    from artm_engine.models.artm import ARTM

Rows = NDArray[np.int64]
Chunks = Callable[[], Iterable[Chunk]]


class InputChangedError(InputError):
    """The texts are not those that the documents were counted from."""


@dataclass(frozen=True, eq=False)
class Collection:
    """Documents in input order, known by their rows. Make one with `of`, or take an index's `collection`."""

    model: ARTM
    documents: pl.DataFrame
    """`id` as a string, then the metadata."""
    theta: NDArray[np.floating[Any]]
    """Documents × the model's columns. It may be a mapped file of float16: take it in pieces."""
    empty: NDArray[np.bool_]
    """The document has no known word, so its θ says nothing."""
    lengths: NDArray[np.float32]
    """How many of each document's tokens are in the model's main modality or its other languages."""
    counted: Callable[[Rows], Corpus]
    written: Callable[[Rows], list[str]] | None

    @classmethod
    def of(cls, model: ARTM, X: Any, *, texts: Any = None, **options: Any) -> Collection:
        """`X` and the other arguments are those of `read`."""
        return read(model, X, texts=texts, **options).collection()

    def __len__(self) -> int:
        return len(self.empty)

    def rows(self, rows: ArrayLike | slice) -> NDArray[np.float32]:
        """Some documents' θ."""
        return np.asarray(self.theta[rows if isinstance(rows, slice) else _numbers(rows)], np.float32)

    def column(self, column: int) -> NDArray[np.float32]:
        """One topic's share of every document."""
        return np.array(self.theta[:, column], np.float32)

    def corpus(self, rows: ArrayLike) -> Corpus:
        """Some documents' counts over the model's vocabulary. Their `order` has offsets into `texts`."""
        return self.counted(_numbers(rows))

    def texts(self, rows: ArrayLike) -> list[str] | None:
        """Some documents as written, if there are texts. A call may read the whole input."""
        return self.written(_numbers(rows)) if self.written else None


@dataclass(frozen=True, eq=False)
class Reading:
    """An input that a model has read. `chunks` goes through it again, if it is still at hand."""

    model: ARTM
    corpus: Corpus
    inference: Inference
    chunks: Chunks | None

    def collection(self) -> Collection:
        corpus, inference = self.corpus, self.inference
        written = self._texts_at if self.has_texts else None
        return Collection(
            self.model,
            corpus.documents,
            inference.theta,
            inference.empty,
            main_lengths(corpus),
            corpus.subset,
            written,
        )

    @property
    def has_texts(self) -> bool:
        return self.chunks is not None and next((c.texts is not None for c in self.chunks() if c.size), False)

    def texts(self) -> Iterator[list[str]]:
        """All the texts, a chunk at a time, each checked against the hash of the one that was counted."""
        counted, first = self.corpus.identities[:, CONTENT], 0
        is_raw = bool((tokens := self.corpus.unfiltered) and tokens.terms.language)
        is_blank = main_lengths(self.corpus) == 0
        for chunk in self.chunks() if self.chunks else ():
            texts, known = chunk.texts or [""] * chunk.size, counted[first : first + chunk.size]
            if len(known) < chunk.size:
                raise InputChangedError(f"there are more texts than the {len(counted):,} documents")
            hashes = identify(chunk)[:, CONTENT]
            # An empty text has no hash, and its document is known by its other tokens.
            same = np.where(hashes == 0, is_blank[first : first + chunk.size], hashes == known)
            if is_raw and not same.all():
                raise InputChangedError(f"text {first + same.argmin():,} is not the one that was counted")
            first += chunk.size
            yield texts
        if first < len(counted):
            raise InputChangedError(f"there are {len(counted):,} documents, but {first:,} texts")

    def _texts_at(self, rows: Rows) -> list[str]:
        wanted, found, first = np.unique(rows), dict[int, str](), 0
        for texts in self.texts():
            low, high = wanted.searchsorted([first, first + len(texts)])
            found |= {row: texts[row - first] for row in wanted[low:high].tolist()}
            first += len(texts)
        return [found[row] for row in rows.tolist()]


def read(
    model: ARTM,
    X: Any,
    *,
    texts: Any = None,
    ids: Iterable[object] | None = None,
    inference: Inference | None = None,
    witness: Callable[[Chunk], Chunk] | None = None,
    **read_options: Any,
) -> Reading:
    """Count and infer `X`: strings, a frame, a path, a `Corpus` or a matrix.

    A `Corpus` and a matrix hold no texts, so `texts` may give the strings, frame or path that they came from.
    `ids` name strings, `read_options` are the `ReadSettings` that the input is read with, and `inference`
    saves inferring Θ again. The chunks of a file go through `witness` on their way to be counted.
    """
    counted = not isinstance(X, str | PathLike) and (isinstance(X, Corpus) or not is_documents(X))
    source = texts if counted else X
    encoder = X.encoder if isinstance(X, Corpus) else model.encoder_
    if isinstance(X, Corpus) and CHUNK_OF in X.documents.columns:
        read_options.setdefault("split_into", encoder.read_settings.split_into)
    chunks = None if source is None else _chunks(encoder, source, ids, validate(ReadSettings, read_options))
    if counted or chunks is None:
        corpus = as_corpus(X, model.encoder_)
    else:
        stream: Any = map(witness, chunks()) if witness and isinstance(X, str | PathLike) else chunks()
        corpus = model.encoder_.encode(stream)
    corpus = without_banned(corpus, model.fitted_.roster.banned)
    return Reading(model, corpus, inference or model.infer(corpus), chunks)


def main_lengths(corpus: Corpus) -> NDArray[np.float32]:
    """Each document's tokens of the main modality, and of any other languages."""
    totals = [row_totals(batch, corpus.encoder.is_word[batch.words]) for batch in corpus.batches]
    return np.concatenate([np.zeros(0, np.float32), *totals])


def row_totals(batch: Batch, marked: NDArray[np.bool_]) -> NDArray[np.float32]:
    """The sum of each document's marked counts."""
    totals, filled = np.zeros(batch.n_documents, np.float32), np.diff(batch.indptr) > 0
    totals[filled] = np.add.reduceat(batch.counts * marked, batch.indptr[:-1][filled])
    return totals


def _chunks(encoder: Encoder, X: Any, ids: Iterable[object] | None, settings: ReadSettings) -> Chunks:
    usual = encoder.usual_columns()
    if not isinstance(X, str | PathLike):
        return partial(iter, list(read_texts(X, ids, settings, usual)))
    return locate(Path(X), settings, usual).chunks


def _numbers(rows: ArrayLike) -> Rows:
    return np.asarray(rows, np.int64).reshape(-1)
