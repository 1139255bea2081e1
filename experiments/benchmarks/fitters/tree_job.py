"""What a two-level model hands to the hierarchy benchmark. Needs only NumPy."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from experiments.benchmarks.fitters.job import Arrays


@dataclass
class Tree(Arrays):
    """Φ of both levels as topics × words, each document's largest topic in both, and each child's parent."""

    upper_phi: NDArray[np.float32]
    lower_phi: NDArray[np.float32]
    upper: NDArray[np.int64]
    lower: NDArray[np.int64]
    parents: NDArray[np.int64]
    seconds: float
    """CPU time on one thread."""
