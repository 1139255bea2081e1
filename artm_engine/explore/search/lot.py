"""The documents of a segment that still count."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch, Derived
from artm_engine.corpus.kernels import look_up
from artm_engine.explore.search.kernels import Places
from artm_engine.explore.search.segment import Segment
from artm_engine.explore.search.segment_writing import BY_DOCUMENT, Part
from artm_engine.explore.search.strings import Strings
from artm_engine.explore.search.words import Counts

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

    @property
    def replaced(self) -> Places:
        return np.delete(np.arange(len(self.segment)), self.live)

    def frequencies(self) -> Places:
        """How many of the live documents hold each word of the segment."""
        segment = self.segment
        total = np.diff(segment.by_word.indptr)
        if not self.is_whole:
            replaced = segment.counts.take(self.replaced)
            total -= np.bincount(replaced.words, minlength=len(total)) * segment.is_word
        return total

    def kept(self, values: NDArray[Any]) -> Any:
        """The live documents' values, of those for the whole segment."""
        return values if self.is_whole else values[self.live]

    def slices(self) -> list[slice]:
        return [slice(start, start + ROWS_AT_ONCE) for start in range(0, len(self.live), ROWS_AT_ONCE)]

    def part(self) -> Part:
        """What to write into another segment."""
        segment, texts = self.segment, self.segment.texts
        pieces = [self.live[rows] for rows in self.slices()]
        # A word that only replaced documents held goes with them.
        is_used = np.full(len(segment.keys), self.is_whole)
        for places in () if self.is_whole else pieces:
            is_used[segment.counts.take(places).words] = True
        used, numbers = np.flatnonzero(is_used), is_used.cumsum(dtype=np.int32) - 1

        def batch(places: Places) -> Batch:
            rows = segment.counts.take(places)
            return Batch(rows.indptr, look_up(numbers, rows.words), rows.counts)

        counts = Counts(
            segment.keys[used], segment.is_word[used], segment.names.take(used), Derived(pieces, batch)
        )
        arrays = {name: self.kept(getattr(segment, name)) for name in ("theta", *BY_DOCUMENT)}
        written = (lambda: map(Strings.of, map(texts.take, pieces))) if texts else None
        arrays["numbered"] = self.numbered
        return Part(self.documents, counts=counts, texts=written, **arrays)
