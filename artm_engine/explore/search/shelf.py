"""An index's segments as one collection, as they stood at one moment."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search import documents, ids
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
        for lot in self.lots:
            if len(which := np.flatnonzero((rows >= lot.rows.start) & (rows < lot.rows.stop))):
                yield lot.segment, which, lot.live[rows[which] - lot.first]

    def add_postings(self, lists: Weighted, scores: Floats, *, topics: bool) -> float:
        """Add the listed part of what `scores` gives, to within a byte's precision. Gives Σ|weight|."""
        for lot in self.lots:
            segment = lot.segment
            own = scores[lot.rows] if lot.is_whole else np.zeros(len(segment), np.float32)
            if topics:
                total = segment.by_topic.add(*lists, own)
            else:
                total = segment.by_word.add(self.glossary.own[segment][lists.terms], lists.weights, own)
            if not lot.is_whole:
                scores[lot.rows] += own[lot.live]
        return total

    def holding_all(self, terms: Places) -> Places:
        """The rows that have every one of some words, in order."""
        found, terms = [NO_ROWS], terms[self.glossary.frequencies[terms].argsort()]
        for lot in self.lots if len(terms) else ():
            if len(places := lot.segment.by_word.common(self.glossary.own[lot.segment][terms])):
                rows = places if lot.is_whole else lot.live.searchsorted(places[among(places, lot.live)])
                found.append(lot.first + rows)
        return np.concatenate(found)

    def scores(self, rows: Places, words: Floats, topics: Floats) -> NDArray[np.float64]:
        """BM25 by a weight for every term, plus the profile times `topics`. Either may be empty."""
        scores, shares = np.empty(len(rows)), topics.copy()
        for stored in self._stored:
            documents.score(stored, rows, words, topics, shares, scores)
        return scores

    def profiles(self, rows: Places) -> Floats:
        profiles = np.empty((len(rows), len(self.profiler.subjects)), np.float32)
        for stored in self._stored:
            documents.profiles(stored, rows, profiles)
        return profiles

    def vectors(self, rows: Places) -> Vectors:
        ends = np.add.accumulate(self._entries[rows])
        size = ends[-1] if len(rows) else 0
        vectors = Vectors(ends, np.empty(size, np.uint32), np.empty(size, np.float32))
        for stored in self._stored:
            documents.vectors(stored, rows, *vectors)
        return vectors

    def texts(self, rows: Places) -> list[str]:
        """Empty for a document whose text is not kept."""
        texts = np.full(len(rows), "", object)
        for segment, which, places in self.split(rows):
            if segment.texts:
                texts[which] = segment.texts.take(places)
        return list(texts)

    @cached_property
    def _entries(self) -> Places:
        return np.concatenate([lot.kept(np.diff(lot.segment.counts.indptr)) for lot in self.lots])

    @cached_property
    def _stored(self) -> list[documents.Stored]:
        mean, glossary = np.float32(self.stacked("sizes").mean() or 1), self.glossary
        idf = glossary.idf.astype(np.float32)

        def stored(lot: Lot) -> documents.Stored:
            own = lot.segment
            rows = own.counts.indptr, own.counts.words.view(np.uint32), own.counts.counts
            words = own.sizes / mean, glossary.shared[own], idf
            topics = own.theta.view(np.uint16), own.lengths, own.empty
            return documents.Stored(lot.first, lot.live, *rows, *words, *topics, *self.profiler)

        return list(map(stored, self.lots))
