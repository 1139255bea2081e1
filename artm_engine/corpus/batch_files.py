"""Batches on disk: one file each, which holds the arrays end to end and is memory-mapped."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, overload

import numpy as np

from artm_engine.array_file import ArrayWriter, Layout, check_size, map_arrays
from artm_engine.corpus.batch import Batch, TokenOrder, chain_rows
from artm_engine.text.pipeline import on_threads

ORDERS = "order", "wording"
# Every mapping holds a file open, and macOS allows a process 256.
MAX_KEPT_OPEN = 32


def write_batches(batches: Iterable[Batch], folder: Path) -> list[Layout]:
    """Write each batch as it comes. The layouts that this returns belong in the folder's manifest."""
    return write_groups(([batch] for batch in batches), folder)


def write_groups(groups: Iterable[list[Batch]], folder: Path) -> list[Layout]:
    """`write_batches` for the concatenation of each group, which is never made in memory."""
    jobs = (partial(_write, pieces, _path(folder, number)) for number, pieces in enumerate(groups))
    # One batch is written while the next is made.
    return list(on_threads(jobs, 1))


def _write(pieces: list[Batch], path: Path) -> Layout:
    named = list(map(_arrays, pieces))
    with path.open("wb") as file:
        writer = ArrayWriter(file)
        for name in (name for name in named[0] if all(name in arrays for arrays in named)):
            parts = [arrays[name] for arrays in named]
            parts = [chain_rows(parts)] if name.endswith("indptr") else parts
            writer.add(name, parts[0].dtype, parts)
    return writer.layout


class BatchFiles(Sequence[Batch]):
    """The batches in a folder, mapped when they are asked for."""

    def __init__(self, folder: Path, layouts: list[Layout]) -> None:
        self._folder, self._layouts = folder.resolve(), layouts
        self._open: dict[int, Batch] = {}
        for number, layout in enumerate(layouts):
            check_size(_path(folder, number), layout)

    def __len__(self) -> int:
        return len(self._layouts)

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchFiles, (self._folder, self._layouts)

    @overload
    def __getitem__(self, index: int) -> Batch: ...
    @overload
    def __getitem__(self, index: slice) -> list[Batch]: ...
    def __getitem__(self, index: int | slice) -> Batch | list[Batch]:
        number = range(len(self))[index]
        if isinstance(number, range):
            return [self[i] for i in number]
        batch = self._open.get(number) or self._map(number)
        if number < MAX_KEPT_OPEN:
            self._open[number] = batch
        return batch

    def _map(self, number: int) -> Batch:
        # Copy-on-write arrays count as writable, so kernels are compiled once for memory and disk.
        arrays = map_arrays(_path(self._folder, number), self._layouts[number], "c")
        orders = {
            part: TokenOrder(*(arrays.pop(name) for name in list(arrays) if name.startswith(f"{part}.")))
            for part in ORDERS
            if f"{part}.indptr" in arrays
        }
        return Batch(arrays["indptr"], arrays["words"], arrays["counts"], **orders)


def _arrays(batch: Batch) -> dict[str, np.ndarray]:
    arrays: dict[str, Any] = {"indptr": batch.indptr, "words": batch.words, "counts": batch.counts}
    for part in ORDERS:
        if (order := getattr(batch, part)) is not None:
            arrays |= {f"{part}.{field.name}": getattr(order, field.name) for field in fields(TokenOrder)}
    return {name: array for name, array in arrays.items() if array is not None}


def _path(folder: Path, number: int) -> Path:
    return folder / f"batch-{number:05}.bin"
