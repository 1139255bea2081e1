"""A document's subjects as a unit vector, so that a dot product says how alike two are."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.state import State
from artm_engine.explore.search.kernels import Floats, plus
from artm_engine.jit import inlined, kernel

# The step of float16 near zero. Every θ that is stored is a whole number of them.
STEP = np.float32(2**-24)


def unit(vector: NDArray[Any]) -> Any:
    """At length 1, unless it is zero."""
    return vector / max(float(vector.dot(vector)) ** 0.5, 1e-30)


class Profiler(NamedTuple):
    """A profile is √p(t|d) over the subject topics; two multiply to their Bhattacharyya coefficient."""

    subjects: NDArray[np.bool_]
    alpha: float

    @classmethod
    def of(cls, state: State) -> "Profiler":
        return cls((np.arange(state.width) < state.n_topics) & (state.n_t > 0), float(state.alpha))

    def __call__(self, theta: NDArray[Any], lengths: Floats, empty: NDArray[np.bool_]) -> Floats:
        shares = np.array(theta, np.float32, order="C")
        _profiles(shares, self.subjects, self.alpha, np.array(lengths), np.array(empty))
        return shares


@inlined
def widen(halves: NDArray[np.uint16], shares: Floats) -> None:
    """Float16 from 0 to 1, given as bits: numba has no such type."""
    for t in range(len(halves)):
        bits = np.int32(halves[t] & 0x7FFF)
        shift = np.int32(np.maximum(bits >> 10, 1) - 1)
        shares[t] = np.float32(np.int32(np.int32(bits - (shift << 10)) << shift)) * STEP


@inlined
def make_profile(shares: Floats, subjects: NDArray[np.bool_], alpha: float, length: Any, empty: Any) -> None:
    # What smoothing gives to every topic would make all short texts alike.
    least = np.float32(alpha / max(length + alpha * len(subjects), 1e-30)).view(np.int32)
    for t in range(len(subjects)):
        # Only integers are compared a vector at a time.
        bits = np.float32(shares[t]).view(np.int32)
        least = min(least, np.int32(bits | (np.int32(not subjects[t]) * 0x7FFFFFFF)))
    floor, total = np.int32(least).view(np.float32), np.float32(0)
    for t in range(len(subjects)):
        share = (shares[t] - floor) * np.float32(subjects[t])
        shares[t], total = share, plus(total, share)
    scale = np.float32(not empty) / max(total, np.float32(1e-30))
    for t in range(len(subjects)):
        shares[t] = np.sqrt(abs(shares[t]) * scale)


@kernel
def _profiles(
    shares: Floats, subjects: NDArray[np.bool_], alpha: float, lengths: Floats, empty: NDArray[np.bool_]
) -> None:
    for d in range(len(shares)):
        make_profile(shares[d], subjects, alpha, lengths[d], empty[d])
