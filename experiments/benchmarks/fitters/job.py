"""What passes between a benchmark and a library's process. Needs only NumPy and SciPy."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import scipy.sparse
from numpy.typing import NDArray


@dataclass
class Arrays:
    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**{name: arrays[name][()] for name in arrays})


@dataclass
class Documents(Arrays):
    """Document d is `tokens[indptr[d]:indptr[d + 1]]`, as positions in `words`."""

    indptr: NDArray[np.int64]
    tokens: NDArray[np.int32]
    words: NDArray[np.str_]
    labels: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def rows(self) -> list[NDArray[np.int32]]:
        return np.split(self.tokens, self.indptr[1:-1])

    def texts(self) -> list[list[str]]:
        """Each token as its number, which no library's tokenizer alters."""
        return [[str(token) for token in row.tolist()] for row in self.rows()]

    def take(self, chosen: NDArray[np.int64]) -> "Documents":
        rows = self.rows()
        indptr = np.cumsum([0, *np.diff(self.indptr)[chosen]])
        return Documents(indptr, np.concatenate([rows[d] for d in chosen]), self.words, self.labels[chosen])

    def matrix(self) -> Any:
        counts = np.ones(len(self.tokens), np.float32)
        shape = len(self), len(self.words)
        matrix = scipy.sparse.csr_array((counts, self.tokens.copy(), self.indptr.astype(np.int32)), shape)
        matrix.sum_duplicates()
        return matrix.copy()


@dataclass
class Result(Arrays):
    """Φ as topics × words, the fit's wall time, and its peak memory above that after imports."""

    phi: NDArray[np.float32] = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    seconds: float = float("inf")
    megabytes: float = 0.0


class Job:
    """The job in the current folder: its documents, its options, and the result so far."""

    def __init__(self) -> None:
        self.options: dict[str, Any] = json.loads(Path("options.json").read_text())
        self.documents = Documents.load(Path("documents.npz"))
        self.result = Result()

    @contextmanager
    def measure(self) -> Iterator[None]:
        """Time the block, keeping the best of several, and note how far memory rose in the first (Linux)."""
        Path("/proc/self/clear_refs").write_text("5")
        resident, start = _megabytes("VmRSS"), time.perf_counter()
        yield
        self.result.seconds = min(self.result.seconds, time.perf_counter() - start)
        self.result.megabytes = self.result.megabytes or _megabytes("VmHWM") - resident

    def finish(self, phi: NDArray[Any], columns: Any = slice(None)) -> None:
        """Store Φ, whose columns are the words with the given numbers."""
        self.result.phi = np.zeros((len(phi), len(self.documents.words)), np.float32)
        self.result.phi[:, columns] = phi
        self.result.save(Path("result.npz"))


def _megabytes(name: str) -> float:
    return int(re.findall(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
