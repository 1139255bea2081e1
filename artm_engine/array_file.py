"""Named arrays end to end in one file, which is written in pieces and read by mapping it.

Models, corpora and indexes all keep their arrays so. The layout belongs in the folder's manifest.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from artm_engine.budget import mapped
from artm_engine.errors import StorageError

# For each array: its name, type, first byte and length.
Layout = list[tuple[str, str, int, int]]

ALIGNMENT = 64


class ArrayWriter:
    """Fills an empty file."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._end = file, 0
        self.layout: Layout = []

    def add(self, name: str, dtype: DTypeLike, pieces: Iterable[NDArray[Any]]) -> None:
        """One flat array of all the pieces."""
        kind, write = np.dtype(dtype), self._file.write
        start = end = self._end + write(bytes(-self._end % ALIGNMENT))
        for piece in pieces:
            end += write(np.ascontiguousarray(piece, kind).ravel().view(np.uint8).data)
        self.layout.append((name, kind.str, start, (end - start) // kind.itemsize))
        self._end = end


def check_size(path: Path, layout: Layout) -> None:
    _, dtype, start, length = layout[-1]
    if path.stat().st_size != start + length * np.dtype(dtype).itemsize:
        raise StorageError(f"{path} is damaged: it has the wrong size")


def map_arrays(path: Path, layout: Layout, mode: Literal["r", "c"] = "r") -> dict[str, Any]:
    """The arrays by name. In the mode c, copy-on-write, they count as writable."""
    check_size(path, layout)
    # Given a `Path`, NumPy would first resolve it, which takes longer than the mapping.
    with path.open("rb", buffering=0) as file:
        data = mapped(file, mode)
    return {name: np.frombuffer(data, dtype, length, start) for name, dtype, start, length in layout}
