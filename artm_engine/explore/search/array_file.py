"""Named arrays end to end in one file, which is written in pieces and read by mapping it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from artm_engine.budget import mapped
from artm_engine.corpus.batch_files import ALIGNMENT, Layout
from artm_engine.errors import StorageError

# Half of a surrogate pair can come from JSON.
ENCODING = "utf-8", "surrogatepass"


class ArrayWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.layout: Layout = []

    def add(self, name: str, dtype: DTypeLike, pieces: Iterable[NDArray[Any]]) -> None:
        file, kind = self._file, np.dtype(dtype)
        file.write(bytes(-file.tell() % ALIGNMENT))
        start = file.tell()
        for piece in pieces:
            file.write(np.ascontiguousarray(piece, kind).reshape(-1).data)
        self.layout.append((name, kind.str, start, (file.tell() - start) // kind.itemsize))

    def add_strings(self, name: str, groups: Iterable[list[str]]) -> None:
        sizes = [np.zeros(1, np.int64)]

        def pieces() -> Iterator[NDArray[np.uint8]]:
            for group in map(Strings.of, groups):
                sizes.append(np.diff(group.bounds))
                yield np.frombuffer(group.data, np.uint8)

        self.add(name, np.uint8, pieces())
        self.add(f"{name}.bounds", np.int64, [np.concatenate(sizes).cumsum()])


@dataclass(frozen=True)
class Strings:
    data: memoryview
    bounds: NDArray[np.int64]

    @classmethod
    def of(cls, texts: list[str]) -> "Strings":
        encoded = [text.encode(*ENCODING) for text in texts]
        return cls(memoryview(b"".join(encoded)), np.cumsum([0, *map(len, encoded)], dtype=np.int64))

    @classmethod
    def named(cls, name: str, arrays: dict[str, Any]) -> "Strings":
        return cls(arrays[name].data, arrays[f"{name}.bounds"])

    def take(self, places: NDArray[np.integer[Any]]) -> list[str]:
        spans = zip(self.bounds[places].tolist(), self.bounds[places + 1].tolist(), strict=True)
        return [str(self.data[start:end], *ENCODING) for start, end in spans]

    def containing(self, text: str) -> NDArray[np.int64]:
        """The places of the strings that have `text` in them."""
        wanted = text.encode(*ENCODING)
        starts = np.array([found.start() for found in re.finditer(re.escape(wanted), self.data)], np.int64)
        places = self.bounds.searchsorted(starts, "right") - 1
        return np.unique(places[starts + len(wanted) <= self.bounds[places + 1]])


def map_arrays(path: Path, layout: Layout) -> dict[str, Any]:
    _, dtype, start, length = layout[-1]
    if path.stat().st_size != start + length * np.dtype(dtype).itemsize:
        raise StorageError(f"{path} is damaged: it has the wrong size")
    data = mapped(path, "r")
    return {name: np.frombuffer(data, dtype, length, start) for name, dtype, start, length in layout}
