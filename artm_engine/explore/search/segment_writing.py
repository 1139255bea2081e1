"""Writing a segment, from new documents or from other segments'."""

import io
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.array_file import ArrayWriter, map_arrays
from artm_engine.corpus.batch import take_rows
from artm_engine.corpus.identity import Hashes
from artm_engine.corpus.kernels import look_up, merge_repeats
from artm_engine.corpus.spill import Spill, spilled
from artm_engine.explore.search import kernels
from artm_engine.explore.search.ids import stacked
from artm_engine.explore.search.kernels import LEVELS, Floats
from artm_engine.explore.search.profiles import Profiler
from artm_engine.explore.search.strings import Strings, write_strings
from artm_engine.explore.search.words import Counts

PREFIX = "segment-"
# A topic lists the documents that give it this share of their subjects.
LISTED_SHARE = 0.01
VALUES_AT_ONCE = 1 << 22
BY_DOCUMENT = {
    "empty": np.bool_,
    "lengths": np.float32,
    "numbered": np.bool_,
    "contents": np.uint64,
    "added": np.float64,
}


@dataclass(frozen=True)
class Part:
    """Documents that are ready to be stored. The fields are those of `Segment`."""

    documents: pl.DataFrame
    numbered: NDArray[np.bool_]
    contents: Hashes
    added: NDArray[np.float64]
    theta: NDArray[Any]
    empty: NDArray[np.bool_]
    lengths: Floats
    counts: Counts
    texts: Callable[[], Iterable[Strings]] | None

    def where(self, kept: NDArray[np.bool_]) -> "Part":
        def texts() -> Iterator[Strings]:
            first = 0
            for group in (self.texts or list)():
                marks = kept[first : (first := first + len(group.bounds) - 1)]
                yield Strings.of(group.take(np.flatnonzero(marks)))

        batches = spilled(take_rows(self.counts.batches, np.flatnonzero(kept)))
        return Part(
            documents=self.documents.filter(kept),
            counts=replace(self.counts, batches=batches),
            texts=self.texts and texts,
            **{name: getattr(self, name)[kept] for name in ("theta", *BY_DOCUMENT)},
        )


def write_segment(parts: Sequence[Part], profiler: Profiler, folder: Path) -> dict[str, Any]:
    """Write one file and return its entry for the manifest. All the parts have texts, or none has."""
    path = folder / f"{PREFIX}{uuid.uuid4().hex[:16]}.bin"
    with path.open("wb") as file, ThreadPoolExecutor(1) as beside:
        topic_lists, table = beside.submit(_topic_lists, parts, profiler), beside.submit(_table, parts)
        out = ArrayWriter(file)
        _write_counts(out, [part.counts for part in parts])
        file.flush()
        _write_word_lists(out, map_arrays(path, out.layout))
        out.add("theta", np.float16, (part.theta[rows] for part in parts for rows in _slices(part)))
        for name, dtype in BY_DOCUMENT.items():
            out.add(name, dtype, (getattr(part, name) for part in parts))
        if sources := [part.texts for part in parts if part.texts]:
            write_strings(out, "texts", chain.from_iterable(texts() for texts in sources))
        _write_lists(out, "by_topic", *topic_lists.result())
        out.add("table", np.uint8, [table.result()])
    return {"file": path.name, "arrays": out.layout}


def _write_counts(out: ArrayWriter, parts: list[Counts]) -> None:
    all_keys = np.concatenate([part.keys for part in parts])
    keys, first, new_ids = np.unique(all_keys, return_index=True, return_inverse=True)
    names = list(chain.from_iterable(part.names for part in parts))
    is_word = np.concatenate([part.is_word for part in parts])[first]
    out.add("keys", np.uint64, [keys])
    out.add("is_word", np.bool_, [is_word])
    write_strings(out, "names", [Strings.of([names[term] for term in first.tolist()])])
    renumberings = np.split(new_ids.astype(np.int32), np.cumsum([len(part.keys) for part in parts])[:-1])
    spill, entries, counts = Spill(), [np.zeros(1, np.int64)], []

    def terms() -> Iterator[NDArray[np.int32]]:
        for part, ids in zip(parts, renumberings, strict=True):
            for each in part.batches:
                renumbered = each.indptr, look_up(ids, each.words), each.counts
                indptr, words, own = merge_repeats(*renumbered, len(keys))
                entries.append(np.diff(indptr))
                counts.append(spill.keep(own))
                yield words

    out.add("terms", np.int32, terms())
    out.add("counts", np.float32, counts)
    out.add("indptr", np.int64, [np.concatenate(entries).cumsum()])


def _write_word_lists(out: ArrayWriter, arrays: dict[str, Any]) -> None:
    rows, is_word = (arrays["indptr"], arrays["terms"], arrays["counts"]), arrays["is_word"]
    sizes, frequencies = np.zeros(len(rows[0]) - 1, np.float32), np.zeros(len(is_word), np.int64)
    kernels.tally(*rows, is_word, sizes, frequencies)
    out.add("sizes", np.float32, [sizes])
    indptr = np.concatenate([[0], frequencies.cumsum()])
    spill, shape = Spill(), (int(indptr[-1]),)
    documents, impacts = spill.zeros(shape, np.uint32), spill.zeros(shape, np.uint8)
    relative = sizes / np.float32(sizes.mean() or 1)
    kernels.invert(*rows, relative, is_word, indptr[:-1].copy(), documents, impacts)
    _write_lists(out, "by_word", indptr, documents, impacts)


def _topic_lists(parts: Sequence[Part], profiler: Profiler) -> tuple[Any, Any, Any]:
    from scipy.sparse import csr_array, vstack

    pieces = []
    for part in parts:
        for rows in _slices(part):
            profiles = profiler(part.theta[rows], part.lengths[rows], part.empty[rows])
            profiles *= LEVELS * (profiles >= LISTED_SHARE**0.5).astype(np.float32)
            pieces.append(csr_array(profiles.round().astype(np.uint8)))
    lists = vstack(pieces, format="csr").tocsc()
    return lists.indptr, lists.indices, lists.data


def _table(parts: Sequence[Part]) -> NDArray[np.uint8]:
    stacked([part.documents for part in parts]).write_parquet(table := io.BytesIO())
    return np.frombuffer(table.getbuffer(), np.uint8)


def _write_lists(out: ArrayWriter, name: str, indptr: Any, documents: Any, impacts: Any) -> None:
    out.add(f"{name}.indptr", np.int64, [indptr])
    out.add(f"{name}.documents", np.uint32, [documents])
    out.add(f"{name}.impacts", np.uint8, [impacts])


def _slices(part: Part) -> list[slice]:
    step = max(1, VALUES_AT_ONCE // part.theta.shape[1])
    return [slice(start, start + step) for start in range(0, len(part.empty), step)]
