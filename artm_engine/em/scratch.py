"""Working arrays that grow with the collection: in memory while they are few, then mapped from disk."""

import tempfile
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

A = TypeVar("A", bound=NDArray[Any])

MEMORY_LIMIT = 2**30


class Scratch:
    """Holds the first `MEMORY_LIMIT` bytes in memory, and maps the rest from one nameless temporary file."""

    def __init__(self) -> None:
        self._held = 0
        self._file: Any = None

    def keep(self, array: A) -> A:
        """The array itself, or an equal one whose pages the operating system can set aside."""
        self._held += array.nbytes
        if self._held <= MEMORY_LIMIT or not array.size:
            return array
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        # Writing, unlike filling a mapping, reports a full disk as an ordinary error.
        offset = self._file.seek(-self._file.seek(0, 2) % 64, 2)
        self._file.write(array.data)
        self._file.flush()
        return cast(A, np.asarray(np.memmap(self._file, array.dtype, "r+", offset, array.shape)))

    def __del__(self) -> None:
        if self._file:
            self._file.close()
