"""The distinct written forms of a chunk's words. Only those that are asked for become strings."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import kernel
from artm_engine.text.scanning.codes import Codes, span_codes
from artm_engine.text.scanning.points import Points

# It is no character, so any form can be followed by it.
END = "\U0010ffff"
_END = ord(END)


@dataclass(frozen=True)
class Forms:
    """Form i has the code `codes[i]`, and the code points `spelt[bounds[i]:bounds[i + 1]]` with an END."""

    codes: Codes
    spelt: NDArray[np.uint32]
    bounds: NDArray[np.int64]

    @classmethod
    def of(cls, forms: list[str]) -> Self:
        points = Points([form.replace(END, "\ufffd") for form in forms], END)
        bounds = points.bounds
        return cls(span_codes(points.values, bounds[:-1], bounds[1:] - 1), points.values, bounds)

    @classmethod
    def copied(
        cls, codes: Codes, values: NDArray[np.uint32], starts: NDArray[Any], ends: NDArray[Any]
    ) -> Self:
        """From their spans in some code points."""
        bounds = np.zeros(len(starts) + 1, np.int64)
        np.add.accumulate(ends - starts + 1, out=bounds[1:])
        spelt = np.empty(bounds[-1], np.uint32)
        _copy(values, starts.astype(np.int64), bounds, spelt)
        return cls(codes, spelt, bounds)

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[str]:
        return iter(self.strings)

    @cached_property
    def strings(self) -> list[str]:
        return str(self.spelt[: self.bounds[-1]].data, "utf-32-le", "surrogatepass").split(END)[:-1]

    @property
    def initials(self) -> NDArray[np.str_]:
        return self.spelt[self.bounds[:-1]].view("U1")

    def take(self, places: NDArray[np.int32]) -> Self:
        return self.copied(self.codes[places], self.spelt, self.bounds[places], self.bounds[places + 1] - 1)


@kernel
def _copy(
    values: NDArray[np.uint32],
    starts: NDArray[np.int64],
    bounds: NDArray[np.int64],
    spelt: NDArray[np.uint32],
) -> None:
    for i in range(len(starts)):
        start, place = np.uint64(starts[i]), np.uint64(bounds[i])
        length = np.uint64(bounds[i + 1] - bounds[i] - 1)
        for j in range(length):
            spelt[place + j] = values[start + j]
        spelt[place + length] = _END
