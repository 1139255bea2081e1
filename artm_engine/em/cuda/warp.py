"""What a kernel can do with rows of topics, and the same in NumPy for numba's CUDA simulator.

On the GPU a row is dealt out to the *lanes* of a warp, four neighbouring topics at a time, and stays in
their registers. Values are *tiles*, which broadcast as NumPy's matrices do: a row is 1 × topics, a group of
rows is group × topics, and a number for each of those is group × 1.

The simulator has neither warps nor vector loads, so there one lane holds a whole row.
"""

from typing import Any, NamedTuple

import numpy as np

WARP, QUAD = 32, 4
# A group's rows are fetched together, and may take this many of a lane's registers.
GROUP_REGISTERS, LARGEST_GROUP = 32, 4


class Layout(NamedTuple):
    lanes: int
    """The threads that share a row. With fewer than 32, a warp has several rows."""
    quads: int
    """Each holds this many times four topics."""
    group: int

    @classmethod
    def of(cls, row_length: int) -> "Layout":
        n_quads = row_length // QUAD
        lanes = min(WARP, 1 << (n_quads - 1).bit_length())
        quads = -(-n_quads // lanes)
        return cls(lanes, quads, min(LARGEST_GROUP, max(1, GROUP_REGISTERS // (QUAD * quads))))

    @classmethod
    def simulated(cls, row_length: int) -> "Layout":
        return cls(1, row_length // QUAD, WARP)


class Warp:
    """`warp_ir` compiles the same operations for the GPU."""

    def __init__(self, layout: Layout) -> None:
        self.lanes, self.group = layout.lanes, layout.group
        self._columns, self._steps = QUAD * layout.quads, np.arange(layout.group)

    def zero(self) -> Any:
        return np.zeros((1, self._columns), np.float32)

    def zero_values(self) -> Any:
        return np.zeros((self.group, 1), np.float32)

    def load(self, matrix: Any, i: int) -> Any:
        return matrix[i].copy_to_host()[None]

    def store(self, matrix: Any, i: int, row: Any) -> None:
        matrix[i] = row[0]

    def pick(self, index: Any, j: int, last: int) -> Any:
        """A group of `index` from j on, with `index[last]` for any after that."""
        return index[np.minimum(j + self._steps, last)].copy_to_host()

    def take(self, values: Any, j: int, last: int) -> Any:
        """A group of `values` from j on, with zeros after `last`."""
        return (self.pick(values, j, last) * (j + self._steps <= last))[:, None]

    def gather(self, matrix: Any, picks: Any) -> Any:
        return matrix[picks].copy_to_host()

    def gather_values(self, values: Any, picks: Any) -> Any:
        return values[picks].copy_to_host()[:, None]

    def total(self, x: Any) -> Any:
        """Each row's sum over topics. All the lanes must call it together, and get the same."""
        return x.sum(axis=1, keepdims=True)

    def peak(self, x: Any) -> Any:
        """Likewise, each row's largest entry."""
        return x.max(axis=1, keepdims=True)

    def added(self, x: Any) -> Any:
        """The sum of the rows."""
        return x.sum(axis=0, keepdims=True)

    def number(self, x: Any) -> Any:
        return x[0, 0]

    def log(self, x: Any) -> Any:
        return np.log(x)

    def inverse(self, x: Any) -> Any:
        """Of a tile or a number."""
        return 1 / x


# The functions of `simd` that the shared formulas use.
LANEWISE = {
    "maximum": np.fmax,
    "minimum": np.fmin,
    "where_not_negative": lambda x, y: np.where(x >= 0, y, np.float32(0)),
    "above": lambda x, limit: np.where(x > limit, x, np.float32(0)),
    "below": lambda x, limit: np.where(x < limit, x, np.float32(0)),
}

warp = Warp(Layout(1, 1, 1))
"""What kernels are written against. Each is compiled with the one for its rows' length in this place."""
