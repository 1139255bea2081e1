"""A document's subjects as a unit vector, so that a dot product says how alike two are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.state import State
from artm_engine.explore.search.intrinsics import fetch, plus
from artm_engine.explore.search.kernels import Floats, Places
from artm_engine.jit import kernel

# The step of float16 near zero. Every θ that is stored is a whole number of them.
STEP = np.float32(2**-24)


def unit(vector: NDArray[Any]) -> Any:
    """At length 1, unless it is zero."""
    return vector / max(float(vector @ vector) ** 0.5, 1e-30)


@dataclass(frozen=True)
class Profiler:
    """A profile is √p(t|d) over the subject topics; two multiply to their Bhattacharyya coefficient."""

    subjects: NDArray[np.bool_]
    alpha: float

    @classmethod
    def of(cls, state: State) -> "Profiler":
        return cls((np.arange(state.width) < state.n_topics) & (state.n_t > 0), state.alpha)

    def __call__(self, theta: NDArray[Any], lengths: Floats, empty: NDArray[np.bool_]) -> Floats:
        return self._in_place(np.array(theta, np.float32, order="C"), lengths, empty)

    def stored(
        self, theta: NDArray[np.float16], lengths: Floats, empty: NDArray[np.bool_], places: Places
    ) -> Floats:
        """Those of some documents of a segment."""
        shares = np.empty((len(places), theta.shape[1]), np.float32)
        _widen(theta.view(np.uint16), places, shares)
        return self._in_place(shares, lengths[places], empty[places])

    def _in_place(self, shares: Floats, lengths: Floats, empty: NDArray[np.bool_]) -> Floats:
        # What smoothing gives to every topic would make all short texts alike.
        smoothing = self.alpha / np.maximum(lengths + self.alpha * len(self.subjects), 1e-30)
        _roots(shares, shares.view(np.int32), self.subjects, smoothing.astype(np.float32), ~empty)
        return shares


@kernel
def _widen(halves: NDArray[np.uint16], places: Places, shares: Floats) -> None:
    """Some rows of float16 from 0 to 1, given as bits: numba has no such type, and NumPy's cast is slow."""
    width = halves.shape[1]
    for j in range(len(places)):
        for t in range(0, width, 32):
            fetch(halves, places[min(j + 8, len(places) - 1)] * width + t)
        row = np.uint64(places[j])
        for t in range(width):
            bits = np.int32(halves[row, t] & 0x7FFF)
            shift = np.int32(np.maximum(bits >> 10, 1) - 1)
            shares[j, t] = np.float32(np.int32(np.int32(bits - (shift << 10)) << shift)) * STEP


@kernel
def _roots(
    shares: Floats,
    bits: NDArray[np.int32],
    subjects: NDArray[np.bool_],
    smoothing: Floats,
    filled: NDArray[np.bool_],
) -> None:
    """`bits` is a view of `shares`. It has their order, and only integers are compared a vector at a time."""
    for d in range(len(shares)):
        least = np.float32(smoothing[d]).view(np.int32)
        for t in range(len(subjects)):
            least = min(least, np.int32(bits[d, t] | (np.int32(not subjects[t]) * 0x7FFFFFFF)))
        floor, total = np.int32(least).view(np.float32), np.float32(0)
        for t in range(len(subjects)):
            share = (shares[d, t] - floor) * np.float32(subjects[t])
            shares[d, t], total = share, plus(total, share)
        scale = np.float32(filled[d]) / max(total, np.float32(1e-30))
        for t in range(len(subjects)):
            shares[d, t] = np.sqrt(abs(shares[d, t]) * scale)
