"""One numbering of the terms of all an index's segments, and lists of words in it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.kernels import Places
from artm_engine.explore.search.segment import Segment
from artm_engine.explore.search.words import Keys
from artm_engine.jit import kernel


def among(values: NDArray[Any], ordered: NDArray[Any]) -> NDArray[np.bool_]:
    """`np.isin` for a sorted second array, without its fixed cost."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    marks: NDArray[np.bool_] = ordered.take(ordered.searchsorted(values), mode="clip") == values
    return marks


class Weighted(NamedTuple):
    """Distinct terms. `summed`, `joined` and `plus` put them in order."""

    terms: Places
    weights: NDArray[Any]

    @classmethod
    def summed(cls, terms: Places, weights: NDArray[Any]) -> "Weighted":
        """From terms in any order, which may repeat. Negative ones are left out."""
        order = terms.argsort()
        terms, weights = terms[order], weights[order].astype(np.float64, copy=False)
        size = _sum_repeats(terms, weights)
        return cls(terms[:size], weights[:size])

    @classmethod
    def joined(cls, parts: Sequence["Weighted"]) -> "Weighted":
        return cls.summed(*map(np.concatenate, zip(NO_WORDS, *parts, strict=True)))

    def plus(self, other: "Weighted") -> "Weighted":
        return Weighted.joined([self, other])

    def take(self, places: NDArray[np.bool_ | np.int64]) -> "Weighted":
        return Weighted(self.terms[places], self.weights[places])

    def without(self, terms: Places) -> "Weighted":
        return self.take(~among(self.terms, terms)) if len(terms) else self


NO_WORDS = Weighted(np.zeros(0, np.int64), np.zeros(0))


class Glossary:
    """A term is a place in `keys`. One that no live document holds as a word has an `idf` of zero."""

    def __init__(self, segments: Sequence[Segment], frequencies: Sequence[Places], n_documents: int) -> None:
        keys = np.concatenate([segment.keys for segment in segments])
        # A stable sort merges the segments' sorted runs.
        keys.sort(kind="stable")
        self.keys: Keys = np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]])
        self.frequencies = np.zeros(len(self.keys), np.int64)
        self.shared: dict[Segment, NDArray[np.uint32]] = {}
        """The term for each of a segment's own."""
        self.own: dict[Segment, Places] = {}
        """The reverse, with −1 for a term that the segment lacks."""
        for segment, each in zip(segments, frequencies, strict=True):
            own = np.arange(len(each))
            shared = own if len(own) == len(self) else self.keys.searchsorted(segment.keys)
            self.shared[segment], self.own[segment] = shared.astype(np.uint32), np.full(len(self), -1)
            self.own[segment][shared] = own
            self.frequencies[shared] += each
        held = self.frequencies
        self.idf: NDArray[np.float64] = np.log1p((n_documents - held + 0.5) / (held + 0.5)) * (held > 0)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Keys) -> Places:
        """Each key's term, or −1 if no document holds it."""
        _find(keys, self.keys, self.frequencies, terms := np.empty(len(keys), np.int64))
        return terms

    def compounds(self, word: str) -> Places:
        """The words that have this one in them."""
        found = [shared[segment.names.containing(word)] for segment, shared in self.shared.items()]
        terms = np.unique(np.concatenate(found)).astype(np.int64)
        return terms[self.frequencies[terms] > 0]

    def labels(self, terms: NDArray[np.uint32]) -> list[str]:
        labels = np.full(len(terms), "", object)
        for segment, own in reversed(self.own.items()):
            places = own[terms]
            labels[places >= 0] = segment.names.take(places[places >= 0])
        return list(labels)


@kernel
def _sum_repeats(terms: Places, weights: NDArray[np.float64]) -> int:
    size = 0
    for i in range(len(terms)):
        if size and terms[i] == terms[size - 1]:
            weights[size - 1] += weights[i]
        elif terms[i] >= 0:
            terms[size], weights[size] = terms[i], weights[i]
            size += 1
    return size


@kernel
def _find(wanted: Keys, keys: Keys, frequencies: Places, terms: Places) -> None:
    """All the binary searches take each step together, so that their waits for memory overlap."""
    for i in range(len(wanted)):
        terms[i] = 0
    span = len(keys)
    while span > 1:
        half = span // 2
        for i in range(len(wanted)):
            terms[i] += half * (keys[np.uint64(terms[i] + half)] <= wanted[i])
        span -= half
    for i in range(len(wanted)):
        if not (span and keys[terms[i]] == wanted[i] and frequencies[terms[i]]):
            terms[i] = -1
