"""An index's segments as one collection, as they stood at one moment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch, Derived
from artm_engine.explore.search import ids, kernels
from artm_engine.explore.search.kernels import Floats, Places
from artm_engine.explore.search.profiles import Profiler
from artm_engine.explore.search.segment import Segment
from artm_engine.explore.search.segment_writing import BY_DOCUMENT, Part
from artm_engine.explore.search.words import Counts, Keys, Weighted

ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Lot:
    """A segment without the documents that later ones replace. Its live ones are the rows from `first` on."""

    segment: Segment
    first: int
    live: Places
    documents: pl.DataFrame
    numbered: NDArray[np.bool_]

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + len(self.live))

    @property
    def is_whole(self) -> bool:
        return len(self.live) == len(self.segment)

    @cached_property
    def replaced_frequency(self) -> Places:
        """How many of the replaced documents hold each term."""
        replaced = np.delete(np.arange(len(self.segment)), self.live)
        return np.bincount(self.segment.counts.take(replaced).words, minlength=len(self.segment.keys))

    def kept(self, values: NDArray[Any]) -> Any:
        """The live documents' values, of those for the whole segment."""
        return values if self.is_whole else values[self.live]

    def slices(self) -> list[slice]:
        return [slice(start, start + ROWS_AT_ONCE) for start in range(0, len(self.live), ROWS_AT_ONCE)]

    def part(self) -> Part:
        """What to write into another segment."""
        segment, texts = self.segment, self.segment.texts
        pieces = [self.live[rows] for rows in self.slices()]
        names = segment.names.take(np.arange(len(segment.keys)))
        counts = Counts(segment.keys, segment.is_word, names, Derived(pieces, segment.counts.take))
        arrays = {name: self.kept(getattr(segment, name)) for name in ("theta", *BY_DOCUMENT)}
        written = (lambda: map(texts.take, pieces)) if texts else None
        arrays["numbered"] = self.numbered
        return Part(self.documents, counts=counts, texts=written, **arrays)


class Shelf:
    """Rows number the live documents in the order of their addition."""

    def __init__(self, segments: Sequence[Segment], profiler: Profiler) -> None:
        self.profiler, self.lots, size = profiler, list[Lot](), 0
        tables = ids.reconcile([each.documents for each in segments], [each.numbered for each in segments])
        for segment, (table, numbered, alive) in zip(segments, tables, strict=True):
            if alive.any():
                table = table if alive.all() else table.filter(alive)
                self.lots.append(Lot(segment, size, np.flatnonzero(alive), table, numbered[alive]))
                size += len(table)
        self._size = size
        self.documents = ids.stacked([lot.documents for lot in self.lots])
        sizes = self.stacked("sizes")
        self._relative_lengths: Floats = sizes / np.float32(sizes.mean() or 1)

    def __len__(self) -> int:
        return self._size

    def stacked(self, name: str) -> Any:
        """One of the segments' arrays for all the rows; mapped, if one segment has them all."""
        arrays = [lot.kept(getattr(lot.segment, name)) for lot in self.lots]
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    def split(self, rows: Places) -> Iterator[tuple[Segment, Places, Places]]:
        """For each segment with some of the rows: where those are among `rows`, and in the segment."""
        for lot in self.lots:
            if len(which := np.flatnonzero((rows >= lot.rows.start) & (rows < lot.rows.stop))):
                yield lot.segment, which, lot.live[rows[which] - lot.first]

    def frequencies(self, keys: Keys) -> Places:
        """How many documents hold each word."""
        total = np.zeros(len(keys), np.int64)
        for lot in self.lots:
            present, terms = lot.segment.find(keys)
            indptr = lot.segment.by_word.indptr
            total[present] += indptr[terms + 1] - indptr[terms]
            if not lot.is_whole:
                total[present] -= lot.replaced_frequency[terms]
        return total

    def idf(self, keys: Keys) -> NDArray[np.float64]:
        frequencies = self.frequencies(keys)
        return np.log1p((len(self) - frequencies + 0.5) / (frequencies + 0.5))

    def add_postings(self, words: Weighted | None, topics: NDArray[Any] | None, scores: Floats) -> None:
        """Add, to within a byte's precision, what `bm25` gives and the listed part of the profiles."""
        for lot in self.lots:
            segment = lot.segment
            own = scores[lot.rows] if lot.is_whole else np.zeros(len(segment), np.float32)
            if words is not None:
                present, terms = segment.find(words.keys)
                segment.by_word.add(terms, words.weights[present], own)
            if topics is not None:
                segment.by_topic.add(np.flatnonzero(topics), topics[topics != 0], own)
            if not lot.is_whole:
                scores[lot.rows] += own[lot.live]

    def holding_all(self, keys: Keys) -> NDArray[np.bool_]:
        marks = np.zeros(len(self), bool)
        for lot in self.lots:
            own = np.zeros(len(lot.segment), bool)
            own[lot.segment.holding_all(keys)] = True
            marks[lot.rows] = lot.kept(own)
        return marks

    def bm25(self, rows: Places, words: Weighted) -> Floats:
        """The sum of the weights of each document's words, times their saturated counts."""
        scores = np.zeros(len(rows), np.float32)
        for segment, which, places in self.split(rows):
            present, terms = segment.find(words.keys)
            weights, sums = np.zeros(len(segment.keys), np.float32), np.empty(len(places), np.float32)
            weights[terms] = words.weights[present]
            counts, lengths = segment.counts, self._relative_lengths[rows[which]]
            kernels.sum_terms(counts.indptr, counts.words, counts.counts, places, lengths, weights, sums)
            scores[which] = sums
        return scores

    def profiles(self, rows: Places) -> Floats:
        profiles = np.empty((len(rows), len(self.profiler.subjects)), np.float32)
        for segment, which, at in self.split(rows):
            profiles[which] = self.profiler(segment.theta[at], segment.lengths[at], segment.empty[at])
        return profiles

    def words(self, rows: Places) -> tuple[Keys, Any]:
        """The words of some documents, and the documents × those words of BM25's weights, at unit length."""
        from scipy.sparse import csr_array

        found = [(np.zeros(0, np.int64), np.zeros(0, np.uint64), np.zeros(0, np.float32))]
        for segment, which, places in self.split(rows):
            batch: Batch = segment.counts.take(places)
            kept = segment.is_word[batch.words]
            owners = which.repeat(np.diff(batch.indptr))
            found.append((owners[kept], segment.keys[batch.words[kept]], batch.counts[kept]))
        owners, keys, counts = map(np.concatenate, zip(*found, strict=True))
        keys, columns = np.unique(keys, return_inverse=True)
        saturated = kernels.saturated.py_func  # type: ignore[attr-defined]
        weights = self.idf(keys)[columns] * saturated(counts, self._relative_lengths[rows[owners]])
        weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
        return keys, csr_array((weights, (owners, columns)), shape=(len(rows), len(keys)))

    def compounds(self, word: str) -> Keys:
        """The words that have this one in them."""
        found = [lot.segment.keys[lot.segment.names.containing(word)] for lot in self.lots]
        keys = np.unique(np.concatenate(found))
        return keys[self.frequencies(keys) > 0]

    def labels(self, keys: Keys) -> list[str]:
        labels = np.full(len(keys), "", object)
        for lot in reversed(self.lots):
            present, terms = lot.segment.find(keys)
            labels[present] = lot.segment.names.take(terms)
        return list(labels)

    def texts(self, rows: Places) -> list[str]:
        """Empty for a document whose text is not kept."""
        texts = np.full(len(rows), "", object)
        for segment, which, places in self.split(rows):
            if segment.texts:
                texts[which] = segment.texts.take(places)
        return list(texts)
