"""Arrays that grow with the collection: in memory while they are few, then mapped from disk."""

import math
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import repeat
from typing import IO, Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from artm_engine import budget
from artm_engine.array_file import ALIGNMENT
from artm_engine.corpus.batch import Batch, TokenOrder
from artm_engine.errors import StorageError

A = TypeVar("A", bound=NDArray[Any])

# Several spills are alive at once, beside the model.
SHARE_OF_BUDGET = 1 / 32
# Every mapping holds a file open, so arrays share files, each of which is a good part of all before it.
SMALLEST_FILE, FILE_GROWTH = 2**26, 0.25
ZEROS_AT_ONCE = 2**22


class Spill:
    """Holds its share of the budget in memory, and maps the rest from nameless temporary files."""

    def __init__(self, most: float = math.inf) -> None:
        self._file: IO[bytes] | None = None
        self._room, self._held = min(most, SHARE_OF_BUDGET * budget.current().size), 0
        self._folder = budget.working_folder()

    def keep(self, array: A) -> A:
        """The array itself, or an equal one whose pages the operating system can set aside."""
        if self._fits(array.nbytes):
            return array
        start = self._write([np.ascontiguousarray(array).data], array.nbytes)
        return cast(A, np.ndarray(array.shape, array.dtype, self._mapping, start))

    def zeros(self, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """An array to fill, which is never all in memory if it is large."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if self._fits(size):
            return np.zeros(shape, dtype)
        times, rest = divmod(size, ZEROS_AT_ONCE)
        start = self._write([*repeat(bytes(ZEROS_AT_ONCE), times), bytes(rest)], size)
        return np.ndarray(shape, dtype, self._mapping, start)

    def _fits(self, size: int) -> bool:
        self._held += size
        return self._held <= self._room or not size

    def _write(self, pieces: Iterable[bytes | memoryview], size: int) -> int:
        """Gives the first byte's place in `_mapping`."""
        try:
            if self._file is None or self._end + size > len(self._mapping):
                self._close()
                self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                self._file.truncate(max(size, SMALLEST_FILE, int(FILE_GROWTH * self._held)))
                self._mapping: NDArray[np.uint8] = budget.mapped(self._file, "r+")
                self._end: int = 0
            # Writing, unlike filling a mapping, reports a full disk as an ordinary error.
            start = self._file.seek(self._end)
            self._file.writelines(pieces)
            self._file.flush()
        except OSError as error:
            cause = error.strerror or error
            raise StorageError(f"cannot write working files to {self._folder}: {cause}") from None
        self._end += size + -size % ALIGNMENT
        return start

    def _close(self) -> None:
        """A mapping outlives its file object."""
        if self._file:
            with suppress(OSError):  # A full disk has been reported already.
                self._file.close()

    __del__ = _close


def spilled(batches: Iterable[Batch]) -> list[Batch]:
    """`list(batches)`, for any number of them."""
    keep = Spill().keep

    def order(tokens: TokenOrder | None) -> TokenOrder | None:
        return tokens and TokenOrder(keep(tokens.indptr), *map(keep, tokens.columns))

    def batch(each: Batch) -> Batch:
        counts = Batch(keep(each.indptr), keep(each.words), keep(each.counts))
        return replace(counts, order=order(each.order), wording=order(each.wording))

    return list(map(batch, batches))
