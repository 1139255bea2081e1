"""A collection of documents, ready for training or inference.

Training needs only NumPy and numba of it, so whatever reads text or settings is imported on use.
"""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from artm_engine.corpus import identity
from artm_engine.corpus.batch import Batch, recut, take_rows
from artm_engine.corpus.kernels import add_counts
from artm_engine.corpus.matrix import matrix_batch
from artm_engine.corpus.spill import Spill, spilled
from artm_engine.corpus.split import split_rows
from artm_engine.corpus.updates.memory import Memory, hash_terms
from artm_engine.corpus.vocabulary import ColumnNumbers, Vocabulary
from artm_engine.errors import InputError
from artm_engine.text.days import Order
from artm_engine.text.metadata import DocumentTable

if TYPE_CHECKING:
    import polars as pl
    from scipy.sparse import csr_array

    from artm_engine.corpus.encoder import Encoder
    from artm_engine.corpus.tokens import Tokens


class Corpus:
    """Documents in input order, as batches of word counts over one vocabulary.

    Make one with `read`, `from_texts`, `from_matrix` or `open`. `notes` is what the user should be told
    about the reading. `unfiltered` gives the documents' words before the frequency limits, if still at hand.
    """

    def __init__(
        self,
        batches: Sequence[Batch],
        encoder: Encoder,
        documents: Callable[[], pl.DataFrame],
        *,
        notes: Iterable[str] = (),
        key: str | None = None,
        unfiltered: Callable[[], Tokens | None] | None = None,
        identities: Callable[[], identity.Hashes] | None = None,
    ) -> None:
        self.batches = batches
        self.encoder = encoder
        self.notes = list(notes)
        self._documents, self._key, self._unfiltered = documents, key, unfiltered
        self._identities = identities
        self._size = sum(batch.n_documents for batch in batches)

    @classmethod
    def read(cls, path: str | Path, *, cache: str | Path | None = None, **options: Any) -> Corpus:
        """Read a file, a folder, an archive or a glob. `options` are `ReadSettings` and `TextSettings`.

        With `cache`, batches are streamed to that folder and reused while the input stays the same.
        """
        from artm_engine.corpus import build

        return build.from_path(Path(path), options, None if cache is None else Path(cache))

    @classmethod
    def from_texts(cls, texts: Any, *, ids: Iterable[object] | None = None, **options: Any) -> Corpus:
        """Preprocess documents in memory; None and NaN are empty. `options` are those of `read`.

        `texts` is a pandas or polars frame, or any iterable of strings, of lists of tokens or of dicts.
        """
        from artm_engine.corpus import build

        return build.from_texts(texts, ids, options)

    @classmethod
    def from_matrix(cls, X: Any, tokens: Iterable[object] | None = None) -> Corpus:
        """Use a sparse or dense documents × words matrix as it is; `tokens` names its columns."""
        from artm_engine.corpus.encoder import Encoder

        batch, n_words = matrix_batch(X)
        names: Sequence[str] = ColumnNumbers(n_words)
        if tokens is not None:
            names = list(map(str, tokens))
            if len(names) != n_words:
                raise InputError(f"the matrix has {n_words} columns, but there are {len(names)} tokens")
            if len(set(names)) < n_words:
                raise InputError(f"the token {Counter(names).most_common(1)[0][0]!r} names several columns")
        table = DocumentTable(batch.n_documents)
        return cls(list(recut([batch])), Encoder(Vocabulary(names)), table.frame)

    @classmethod
    def open(cls, folder: str | Path) -> Corpus:
        """Map a saved corpus into memory."""
        from artm_engine.corpus.stored import open_corpus

        return open_corpus(folder)

    def save(self, folder: str | Path) -> None:
        """Write a folder that `open` reads and that depends on no other."""
        from artm_engine.corpus.stored import save_corpus

        save_corpus(self, folder)

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"Corpus({len(self)} documents, {self.vocabulary!r})"

    @property
    def vocabulary(self) -> Vocabulary:
        """The words that the batches count: their `tokens`, `labels` and `modalities`."""
        return self.encoder.vocabulary

    @cached_property
    def documents(self) -> pl.DataFrame:
        """A row per document: `id` as a string, then the metadata."""
        return self._documents()

    @cached_property
    def unfiltered(self) -> Tokens | None:
        return self._unfiltered() if self._unfiltered else None

    @cached_property
    def identities(self) -> identity.Hashes:
        """A row per document, as in `corpus.identity`."""
        from artm_engine.corpus.tokens import Terms, Tokens

        known = np.array(self._identities()) if self._identities else np.zeros((len(self), 2), np.uint64)
        open_rows = known[:, identity.CONTENT] == 0
        if open_rows.any() and self.batches:
            tokens = self.unfiltered or Tokens(Terms.of(self.vocabulary), self.batches)
            terms = tokens.terms
            if self.vocabulary.named:
                hashes = hash_terms(terms.names, np.array(terms.modality, np.intp), terms.tokens)
            else:
                hashes = np.arange(len(terms.tokens), dtype=np.uint64) << np.uint64(32)
            bags = np.concatenate([identity.hash_bags(batch, hashes) for batch in tokens.batches])
            known[open_rows, identity.CONTENT] = bags[open_rows]
        return known

    @cached_property
    def memory(self) -> Memory:
        """What a model that is fitted to these documents remembers of them."""
        from artm_engine.corpus.updates.growth import remember

        return remember(self)

    @cached_property
    def key(self) -> str:
        """A hash of the content."""
        if self._key is not None:
            return self._key
        words = self.vocabulary
        digest = hashlib.sha256(json.dumps([repr(words), words.named and list(words.tokens)]).encode())
        for batch in self.batches:
            for array in (batch.indptr, batch.words, batch.counts):
                digest.update(array.data)
        return digest.hexdigest()[:32]

    @cached_property
    def word_counts(self) -> NDArray[np.float64]:
        """n_w: each word's count in the whole corpus."""
        total = np.zeros(len(self.vocabulary))
        for batch in self.batches:
            add_counts(batch.words, batch.counts, total)
        return total

    @cached_property
    def n_nonzeros(self) -> int:
        """Each document's distinct words, added up: what a pass costs."""
        return sum(len(batch.words) for batch in self.batches)

    def matrix(self) -> csr_array[Any, Any]:
        """A copy of the counts as a documents × words matrix, on disk if it is large."""
        from scipy.sparse import csr_array

        matrix: Any = csr_array((len(self), len(self.vocabulary)), dtype=np.float32)
        size, spill = self.n_nonzeros, Spill()
        places = np.int32 if size < 2**31 else np.int64
        # They are set here because the constructor would copy mapped arrays.
        matrix.data, matrix.indices = spill.zeros((size,), np.float32), spill.zeros((size,), places)
        matrix.indptr, row = np.zeros(len(self) + 1, places), 0
        for batch in self.batches:
            entries = slice(first := int(matrix.indptr[row]), first + len(batch.words))
            matrix.data[entries], matrix.indices[entries] = batch.counts, batch.words
            matrix.indptr[row : (row := row + batch.n_documents) + 1] = first + batch.indptr
        matrix.sort_indices()
        return cast("csr_array[Any, Any]", matrix)

    def subset(self, rows: ArrayLike) -> Corpus:
        """The documents with these numbers, or under this mask, with the same vocabulary."""
        try:
            numbers = np.arange(len(self))[np.asarray(rows, None if np.size(rows) else np.int64)]
        except IndexError as error:
            raise InputError(f"cannot choose these rows of {len(self)} documents: {error}") from None
        return Corpus(
            spilled(take_rows(self.batches, numbers)),
            self.encoder,
            partial(self._documents_at, numbers),
            unfiltered=partial(self._unfiltered_at, numbers),
            identities=partial(self._identities_at, numbers),
        )

    def bags(self, rows: NDArray[np.int64]) -> Corpus:
        """A `subset` with the counts alone, which are a quarter of the whole."""
        counts = (Batch(batch.indptr, batch.words, batch.counts) for batch in self.batches)
        return Corpus(spilled(take_rows(counts, rows)), self.encoder, partial(self._documents_at, rows))

    def split(
        self,
        share: float,
        seed: int | None,
        by: str | None = None,
        latest: str | None = None,
        date_order: Order | None = None,
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Sorted rows to train on, and about `share` of the non-empty ones to hold out.

        Identical documents, pieces of one document, and those that agree in the column `by` stay on one
        side, so a small or repetitive corpus may have none held out. `latest` holds out the last by a column.
        """
        # A matrix has no columns to go by, and its table would cost the import of polars.
        documents = self.documents if self.vocabulary.named or by or latest else None
        n_words = len(self.encoder.read_vocabulary)
        return split_rows(self.batches, share, seed, documents, by, latest, n_words, date_order)

    def recoded(self, batches: Sequence[Batch], encoder: Encoder) -> Corpus:
        """The same documents, counted over another encoder's vocabulary."""
        return Corpus(
            batches,
            encoder,
            self._documents,
            notes=self.notes,
            unfiltered=self._unfiltered,
            identities=partial(self._identities_at, slice(None)),
        )

    def _identities_at(self, rows: NDArray[np.int64] | slice) -> identity.Hashes:
        return self.identities[rows]

    def _documents_at(self, rows: NDArray[np.int64]) -> pl.DataFrame:
        return self.documents[rows]

    def _unfiltered_at(self, rows: NDArray[np.int64]) -> Tokens | None:
        return self.unfiltered and self.unfiltered.subset(rows)
