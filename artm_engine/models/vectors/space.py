"""Tokens as sparse vectors over the topics."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from artm_engine.em.hooks import ratio
from artm_engine.em.simd import Floats
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.fitted import Fitted
from artm_engine.models.names.naming import topic_names
from artm_engine.models.vectors.word2vec import write_word2vec
from artm_engine.text.documents import listing
from artm_engine.text.readers.columns import find_column

CELLS_AT_ONCE = 2**22
SHARED_TOPICS = 3


class WordVectors:
    """The vectors of one modality, as the unit rows of `vectors`, with the most frequent of `words` first.

    A token that no topic holds, such as a banned one, has none. Column t is the topic `topic_ids[t]`.
    """

    def __init__(self, fitted: Fitted, modality: str | None, zeros: float) -> None:
        vocabulary = fitted.encoder.vocabulary
        if not 0 <= zeros < 1:
            raise SettingsError(f"zeros={zeros}: give a share from 0 to below 1")
        name = find_column([modality], list(vocabulary.modalities)) if modality else vocabulary.main
        if name is None:
            raise SettingsError(
                f"there is no modality {modality!r}; there are: {listing(vocabulary.modalities)}"
            )
        self._fitted, self._zeros, self.modality, self.topic_ids = (
            fitted,
            zeros,
            name,
            list(fitted.roster.ids),
        )
        span, state = vocabulary.modalities[name], fitted.delivered
        ids = span.start + np.argsort(-state.n_w[span], kind="stable")
        self._ids = ids[(state.n_w[ids] > 0) & np.any(state.phi, axis=1).take(ids)]
        self.words = [vocabulary.labels[w] for w in self._ids.tolist()]

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return self._id(word, self.modality) is not None

    def __getitem__(self, word: str) -> Floats:
        return np.asarray(self._of([self._require(word, self.modality)])[0])

    @cached_property
    def vectors(self) -> csr_array[Any, Any]:
        step = max(1, CELLS_AT_ONCE // len(self.topic_ids))
        pieces = [csr_array(self._of(self._ids[i : i + step])) for i in range(0, max(1, len(self)), step)]
        return csr_array(vstack(pieces, format="csr"))

    def similarity(self, first: str, second: str) -> float:
        """The cosine, from 0 to 1."""
        return float(self[first] @ self[second])

    def topics(self, word: str) -> pl.DataFrame:
        """The word's coordinates that are not zero, largest first: `id`, `name` and `weight`."""
        table = pl.DataFrame({"id": self.topic_ids, "name": topic_names(self._fitted), "weight": self[word]})
        return table.filter(pl.col("weight") > 0).sort("weight", descending=True, maintain_order=True)

    def neighbours(self, word: str, n: int = 10, *, of: str | None = None) -> pl.DataFrame:
        """`word`, `similarity`, and the `topics` that the two share most. `of` is the word's own modality."""
        own = self._require(
            word, WordVectors(self._fitted, of, self._zeros).modality if of else self.modality
        )
        return self._nearest([own], n).drop("word").rename({"neighbour": "word"})

    def all_neighbours(self, n_words: int, n: int = 10) -> pl.DataFrame:
        """The same for each of the most frequent words, as `word` and `neighbour`."""
        return self._nearest(self._ids[:n_words], n)

    def save(self, path: str | Path) -> None:
        """In word2vec's text format, or its binary one if the name ends in `.bin`."""
        write_word2vec(Path(path), self.words, self.vectors)

    def _nearest(self, ids: Sequence[int] | NDArray[np.intp], n: int) -> pl.DataFrame:
        if n < 1:
            raise SettingsError(f"n={n}: ask for at least 1 neighbour")
        ids, n, step = np.asarray(ids, np.intp), min(n, len(self)), max(1, CELLS_AT_ONCE // max(1, len(self)))
        labels, tables = self._fitted.encoder.vocabulary.labels, []
        for some in np.array_split(ids, -(-len(ids) // step) or 1):
            own = self._of(some)
            cosines = (self.vectors @ own.T).T * (some[:, None] != self._ids)
            best = np.sort(np.argpartition(-cosines, n - 1, axis=1)[:, :n], axis=1)
            values = np.take_along_axis(cosines, best, 1)
            order = np.argsort(-values, axis=1, kind="stable")
            best, values = (np.take_along_axis(x, order, 1).ravel() for x in (best, values))
            shared = self.vectors[best].toarray() * own.repeat(n, axis=0)
            columns = np.argsort(-shared, axis=1, kind="stable")[:, :SHARED_TOPICS]
            topics = np.where(
                np.take_along_axis(shared, columns, 1) > 0, np.array(self.topic_ids)[columns], -1
            )
            table = {
                "word": pl.Series([labels[w] for w in some.repeat(n).tolist()], dtype=pl.String),
                "neighbour": pl.Series([self.words[i] for i in best.tolist()], dtype=pl.String),
                "similarity": values.clip(max=1),
                "topics": pl.Series(topics).arr.to_list().list.filter(pl.element() >= 0),
            }
            tables.append(pl.DataFrame(table).filter(pl.col("similarity") > 0))
        return pl.concat(tables)

    def _of(self, ids: Sequence[int] | NDArray[np.intp]) -> Floats:
        state = self._fitted.delivered
        return sparse_vectors(state.phi[ids, : state.width], state.shares, self._zeros)

    def _id(self, word: str, modality: str) -> int | None:
        encoder, state = self._fitted.encoder, self._fitted.delivered
        known = encoder.vocabulary.ids[modality]
        if modality == encoder.vocabulary.main:
            w = encoder.word_id(word)
        else:
            span = encoder.vocabulary.modalities[modality]
            labels = list(encoder.vocabulary.labels[span])
            label = find_column([word], labels)
            w = known.get(word, None if label is None else span.start + labels.index(label))
        return w if w is not None and state.n_w[w] and state.phi[w].any() else None

    def _require(self, word: str, modality: str) -> int:
        if (w := self._id(word, modality)) is None:
            raise InputError(f"the model has no vector for {word!r} in the modality {modality!r}")
        return w


def sparse_vectors(phi: Floats, shares: NDArray[np.float64], zeros: float) -> Floats:
    """ln(1 + p(t|w)/p(t)), less the largest of the values that are to be zero, at unit length."""
    width = len(shares)
    vectors = np.log1p(phi * ratio(1, phi @ shares).astype(np.float32)[:, None])
    if n_zeros := min(width - 1, int(np.ceil(zeros * width - 1e-9))):
        vectors = np.maximum(
            vectors - np.partition(vectors, n_zeros - 1, axis=1)[:, n_zeros - 1 : n_zeros], 0
        )
    return np.asarray(vectors * ratio(1, np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32))
