"""An index's segments as one collection, as they stood at one moment."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search import ids, kernels
from artm_engine.explore.search.glossary import Glossary, Weighted, among
from artm_engine.explore.search.kernels import Floats, Places
from artm_engine.explore.search.lot import Lot
from artm_engine.explore.search.profiles import Profiler
from artm_engine.explore.search.segment import Segment
from artm_engine.explore.search.vectors import Vectors

NO_ROWS = np.zeros(0, np.int64)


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
        self.is_plain = len(self.lots) == 1 and self.lots[0].is_whole
        """One segment has the rows, and no others."""
        self.documents = ids.stacked([lot.documents for lot in self.lots])
        sizes = self.stacked("sizes")
        self._relative_lengths: Floats = sizes / np.float32(sizes.mean() or 1)

    def __len__(self) -> int:
        return self._size

    def stacked(self, name: str) -> Any:
        """One of the segments' arrays for all the rows; mapped, if one segment has them all."""
        arrays = [lot.kept(getattr(lot.segment, name)) for lot in self.lots]
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    @cached_property
    def glossary(self) -> Glossary:
        lots = self.lots
        return Glossary([lot.segment for lot in lots], [lot.frequencies() for lot in lots], len(self))

    @cached_property
    def topic_frequencies(self) -> Places:
        """The length of each topic's lists."""
        return np.asarray(sum(np.diff(lot.segment.by_topic.indptr) for lot in self.lots))

    def split(self, rows: Places) -> Iterator[tuple[Segment, Places, Places]]:
        """For each segment with some of the rows: where those are among `rows`, and in the segment."""
        if len(rows) and self.is_plain:
            yield self.lots[0].segment, np.arange(len(rows)), rows
            return
        for lot in self.lots:
            if len(which := np.flatnonzero((rows >= lot.rows.start) & (rows < lot.rows.stop))):
                yield lot.segment, which, lot.live[rows[which] - lot.first]

    def add_postings(self, lists: Weighted, scores: Floats, *, topics: bool = False) -> None:
        """Add, to within a byte's precision, what `bm25` gives, or else the listed part of the profiles."""
        for lot in self.lots:
            segment = lot.segment
            own = scores[lot.rows] if lot.is_whole else np.zeros(len(segment), np.float32)
            if topics:
                segment.by_topic.add(*lists, own)
            else:
                segment.by_word.add(self.glossary.own[segment][lists.terms], lists.weights, own)
            if not lot.is_whole:
                scores[lot.rows] += own[lot.live]

    def holding_all(self, terms: Places) -> Places:
        """The rows that have every one of some words, in order."""
        found = [NO_ROWS]
        for lot in self.lots if len(terms) else ():
            places = lot.segment.by_word.common(self.glossary.own[lot.segment][terms])
            if not lot.is_whole:
                places = lot.live.searchsorted(places[among(places, lot.live)])
            found.append(lot.first + places)
        return np.concatenate(found)

    def bm25(self, rows: Places, words: Weighted) -> NDArray[np.float64]:
        """The sum of the weights of each document's words, times their saturated counts."""
        scores = np.zeros(len(rows))
        for segment, which, places in self.split(rows) if len(words.terms) else ():
            # The last place takes the words that the segment lacks.
            weights, sums = np.zeros(len(segment.keys) + 1, np.float32), np.empty(len(places))
            weights[self.glossary.own[segment][words.terms]] = words.weights
            counts, lengths = segment.counts, self._relative_lengths[rows[which]]
            kernels.sum_terms(counts.indptr, counts.words, counts.counts, places, lengths, weights, sums)
            scores[which] = sums
        return scores

    def profiles(self, rows: Places) -> Floats:
        profiles = np.empty((len(rows), len(self.profiler.subjects)), np.float32)
        for segment, which, places in self.split(rows):
            profiles[which] = self.profiler.stored(segment.theta, segment.lengths, segment.empty, places)
        return profiles

    def vectors(self, rows: Places) -> Vectors:
        """Some documents' words."""
        lengths = self._relative_lengths[rows]
        return Vectors.joined([Vectors.of(*each, lengths, self.glossary) for each in self.split(rows)])

    def texts(self, rows: Places) -> list[str]:
        """Empty for a document whose text is not kept."""
        texts = np.full(len(rows), "", object)
        for segment, which, places in self.split(rows):
            if segment.texts:
                texts[which] = segment.texts.take(places)
        return list(texts)
