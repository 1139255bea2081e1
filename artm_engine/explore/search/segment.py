"""Some documents of an index, in a file that never changes."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.array_file import map_arrays
from artm_engine.corpus.batch import Batch
from artm_engine.corpus.identity import Hashes
from artm_engine.explore.search import kernels
from artm_engine.explore.search.kernels import Floats, Places
from artm_engine.explore.search.strings import Strings
from artm_engine.explore.search.words import Keys


class Postings(NamedTuple):
    """List j has the documents `indptr[j]:indptr[j + 1]`, in order, each with a weight in one byte."""

    indptr: Places
    documents: NDArray[np.uint32]
    impacts: NDArray[np.uint8]

    def span(self, j: int) -> slice:
        return slice(self.indptr[j], self.indptr[j + 1])

    def add(self, lists: Places, weights: NDArray[np.float64], scores: Floats) -> float:
        return kernels.add_postings(*self, lists, weights, scores, lists.copy())

    def common(self, lists: Places) -> Places:
        """The documents that are on every one of some lists. It is quickest with the shortest first."""
        common = np.empty(max(0, self.indptr[lists[0] + 1] - self.indptr[lists[0]]), np.int64)
        return common[: kernels.intersect(self.indptr, self.documents, lists, common)]


@dataclass(eq=False)
class Segment:
    """Documents are known by their places in the segment, and terms by their places in `keys`."""

    entry: dict[str, Any]
    """Its part of the manifest."""
    keys: Keys
    is_word: NDArray[np.bool_]
    names: Strings
    counts: Batch
    sizes: Floats
    """Each document's words, whether the model knows them or not."""
    by_word: Postings
    by_topic: Postings
    theta: NDArray[np.float16]
    empty: NDArray[np.bool_]
    lengths: Floats
    numbered: NDArray[np.bool_]
    """The document came without an id."""
    contents: Hashes
    added: NDArray[np.float64]
    """The Unix time at which the document was added by itself; 0 for one that came with the model."""
    texts: Strings | None
    table: memoryview

    @classmethod
    def open(cls, folder: Path, entry: dict[str, Any]) -> "Segment":
        arrays = map_arrays(folder / Path(entry["file"]).name, entry["arrays"])

        def postings(name: str) -> Postings:
            return Postings(*(arrays[f"{name}.{part}"] for part in Postings._fields))

        return cls(
            entry,
            names=Strings.named("names", arrays),
            counts=Batch(arrays["indptr"], arrays["terms"], arrays["counts"]),
            by_word=postings("by_word"),
            by_topic=postings("by_topic"),
            theta=arrays["theta"].reshape(len(arrays["empty"]), -1),
            texts=Strings.named("texts", arrays) if "texts" in arrays else None,
            table=arrays["table"].data,
            **{
                name: arrays[name]
                for name in ("keys", "is_word", "sizes", "empty", "lengths", "numbered", "contents", "added")
            },
        )

    def __len__(self) -> int:
        return len(self.empty)

    @cached_property
    def documents(self) -> pl.DataFrame:
        return pl.read_parquet(io.BytesIO(self.table))
