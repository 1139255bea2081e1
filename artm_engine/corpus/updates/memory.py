"""What a model remembers of its documents besides counts: who they were, and the words that it left out.

Both are hashes, so a shared model gives away no id, text or rare word, though it can confirm a guess at one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.identity import CONTENT, ID, Hashes, hash_strings

# Past this, the rarest words that were not seen lately are forgotten.
MAX_WAITING = 500_000
SIGHTINGS = 4


@dataclass(frozen=True, eq=False)
class Memory:
    documents: Hashes = field(default_factory=lambda: np.zeros((0, 2), np.uint64))
    """The identities of the documents learned from."""
    waiting: Hashes = field(default_factory=lambda: np.zeros(0, np.uint64))
    """The words outside the vocabulary, sorted by hash."""
    frequencies: NDArray[np.uint32] = field(default_factory=lambda: np.zeros(0, np.uint32))
    """The number of documents that held each of them."""
    topics: NDArray[np.uint16] = field(default_factory=lambda: np.zeros((0, SIGHTINGS), np.uint16))
    """For each of them, the largest topic of its last few documents, as 1 + the id; 0 if unknown."""

    def knows(self, identities: Hashes) -> NDArray[np.bool_]:
        """Two documents are one if they have the same id or, unless both have ids, the same content."""
        ours, named = self.documents, identities[:, ID] > 0
        known = among(identities[:, CONTENT], ours[:, CONTENT]) & ~named
        if named.any():
            bare = ours[ours[:, ID] == 0, CONTENT]
            known |= named & (among(identities[:, ID], ours[:, ID]) | among(identities[:, CONTENT], bare))
        return known

    def unseen(self, identities: Hashes) -> NDArray[np.intp]:
        """The rows that have words, and are neither known nor the same document as another of those."""
        rows = np.flatnonzero(~self.knows(identities) & (identities[:, CONTENT] > 0))
        named, bare = rows[identities[rows, ID] > 0], rows[identities[rows, ID] == 0]
        named = named[np.unique(identities[named, ID], return_index=True)[1]]
        bare = bare[np.unique(identities[bare, CONTENT], return_index=True)[1]]
        bare = bare[~among(identities[bare, CONTENT], identities[named, CONTENT])]
        return np.sort(np.concatenate([named, bare]))

    def revised(self, identities: Hashes) -> NDArray[np.bool_]:
        """Which documents have a known id and other content than it was learned with."""
        named = (identities > 0).all(axis=1) & among(identities[:, ID], self.documents[:, ID])
        if not named.any():
            return named
        return named & ~among(identities.sum(axis=1), self.documents.sum(axis=1))

    def recall(self, words: Hashes) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
        """The `frequencies` and `topics` of these words; zeros for one never met."""
        frequencies, topics = np.zeros(len(words), np.int64), np.zeros((len(words), SIGHTINGS), np.uint16)
        met, places = self._find(words)
        frequencies[met], topics[met] = self.frequencies[places], self.topics[places]
        return frequencies, topics

    def with_documents(self, identities: Hashes) -> Memory:
        return replace(
            self, documents=np.concatenate([self.documents, identities[identities[:, CONTENT] > 0]])
        )

    def with_words(self, words: Hashes, frequencies: NDArray[Any]) -> Memory:
        """With new totals for these distinct words. One whose total is zero is forgotten."""
        (met, places), others = self._find(words), np.ones(len(self.waiting), np.bool_)
        others[places] = False
        waiting = np.concatenate([words, self.waiting[others]])
        totals = np.concatenate([frequencies, self.frequencies[others]]).astype(np.int64)
        topics = np.zeros((len(waiting), SIGHTINGS), np.uint16)
        topics[met], topics[len(words) :] = self.topics[places], self.topics.compress(others, axis=0)
        kept = np.flatnonzero(totals)
        if len(kept) > MAX_WAITING:
            kept = np.argsort(-totals, kind="stable")[:MAX_WAITING]
        kept = kept[np.argsort(waiting[kept], kind="stable")]
        return Memory(
            self.documents, waiting[kept], totals[kept].astype(np.uint32), topics.take(kept, axis=0)
        )

    def with_sightings(self, words: Hashes, ids: NDArray[np.int64]) -> Memory:
        """`words[i]`, whose frequency has counted it already, was in a document mostly of topic `ids[i]`."""
        order = np.argsort(words, kind="stable")
        met, places = self._find(words[order])
        later = places.searchsorted(places, "right") - np.arange(len(places))
        codes, topics = ids[order][met] + 1, self.topics.copy()
        topics[places, (self.frequencies[places] - later) % SIGHTINGS] = codes * (codes < 2**16)
        return replace(self, topics=topics)

    def _find(self, words: Hashes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        places = self.waiting.searchsorted(words)
        met = np.flatnonzero(places < len(self.waiting))
        met = met[self.waiting[places[met]] == words[met]]
        return met, places[met]


def hash_terms(names: Sequence[str], modality: NDArray[Any], tokens: Sequence[str]) -> Hashes:
    """Of the token `tokens[i]` in the modality `names[modality[i]]`."""
    return np.asarray(hash_strings(tokens) + hash_strings(names)[modality] * np.uint64(3))


def among(values: Hashes, others: Hashes) -> NDArray[np.bool_]:
    """`np.isin`, which sorts both arrays together and is several times slower."""
    ranked = np.sort(others)
    if not len(ranked):
        return np.zeros(len(values), np.bool_)
    return np.asarray(ranked.take(ranked.searchsorted(values), mode="clip") == values)
