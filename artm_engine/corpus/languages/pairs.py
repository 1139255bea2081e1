"""Words that translate each other."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from artm_engine.corpus.identity import Hashes
from artm_engine.corpus.updates.memory import hash_terms
from artm_engine.corpus.vocabulary import Vocabulary


def word_hashes(vocabulary: Vocabulary) -> Hashes:
    """Pairs are stored as these, so that they still hold when the vocabulary has grown."""
    return hash_terms(list(vocabulary.modalities), modality_numbers(vocabulary), vocabulary.tokens)


def words_of(hashes: Hashes, vocabulary: Vocabulary) -> NDArray[np.intp]:
    """The id of each hash, or −1."""
    known = word_hashes(vocabulary)
    order = known.argsort()
    found = order.take(known[order].searchsorted(hashes), mode="clip")
    return np.where(known[found] == hashes, found, -1)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Word `u[j]` is a translation of `w[j]`. Each pair is here both ways, sorted by u and then w."""

    u: NDArray[np.intp]
    w: NDArray[np.intp]
    bounds: NDArray[np.intp]
    """Of the groups: the pairs of one u with the words of one language."""
    reverse: NDArray[np.intp]
    """Where each pair's other direction is."""
    keys: Hashes
    """Name the pairs whatever the vocabulary."""
    n_words: int

    @classmethod
    def of(cls, hashes: Hashes, vocabulary: Vocabulary, banned: ArrayLike = ()) -> Pairs:
        """Those of the stored pairs, a row each, whose words are both in the vocabulary."""
        words, n = words_of(hashes, vocabulary), len(vocabulary)
        known = ((words >= 0) & ~np.isin(words, banned)).all(axis=1)
        words = np.concatenate([words[known], words[known, ::-1]])
        hashes = np.concatenate([hashes[known], hashes[known, ::-1]])
        cells, first = np.unique(words[:, 0] * n + words[:, 1], return_index=True)
        u, w = np.divmod(cells, n)
        groups = u * len(vocabulary.modalities) + modality_numbers(vocabulary)[w]
        bounds = np.append(np.flatnonzero(np.diff(groups, prepend=-1)), len(u))
        keys = hashes[first, 0] + hashes[first, 1] * np.uint64(3)
        return cls(u, w, bounds, cells.searchsorted(w * n + u), keys, n)

    def __len__(self) -> int:
        return len(self.u)

    def within_groups(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """Each pair's share of its group's values."""
        group = np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))
        return np.asarray(values / np.maximum(np.bincount(group, values), 1e-300)[group])

    def matrix(self, values: NDArray[Any]) -> Any:
        """Sparse, with a row for each w and a column for each u."""
        from scipy.sparse import csr_array

        return csr_array((values.astype(np.float32), (self.w, self.u)), (self.n_words, self.n_words))

    @cached_property
    def by_w(self) -> Any:
        """The sparse matrix that sums the pairs' values for each w."""
        from scipy.sparse import csr_array

        ones = np.ones(len(self), np.float32)
        return csr_array((ones, (self.w, np.arange(len(self)))), (self.n_words, len(self)))


def modality_numbers(vocabulary: Vocabulary) -> NDArray[np.intp]:
    sizes = [ids.stop - ids.start for ids in vocabulary.modalities.values()]
    return np.repeat(np.arange(len(sizes)), sizes)
