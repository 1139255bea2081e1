"""A document's subjects as a unit vector, so that a dot product says how alike two are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.state import State
from artm_engine.explore.search.kernels import Floats


def unit(vectors: NDArray[Any]) -> Any:
    """Each row at length 1, unless it is zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


@dataclass(frozen=True)
class Profiler:
    """A profile is √p(t|d) over the subject topics; two multiply to their Bhattacharyya coefficient."""

    subjects: NDArray[np.bool_]
    alpha: float

    @classmethod
    def of(cls, state: State) -> "Profiler":
        return cls((np.arange(state.width) < state.n_topics) & (state.n_t > 0), state.alpha)

    def __call__(self, theta: NDArray[Any], lengths: Floats, empty: NDArray[np.bool_]) -> Floats:
        shares = theta.astype(np.float32)
        # What smoothing gives to every topic would make all short texts alike.
        smoothing = self.alpha / np.maximum(lengths + self.alpha * len(self.subjects), 1e-30)
        shares -= np.minimum(shares[:, self.subjects].min(axis=1, initial=1), smoothing)[:, None]
        shares[:, ~self.subjects] = shares[empty] = 0
        np.maximum(shares, 0, out=shares)
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)
        return np.sqrt(shares, out=shares)
