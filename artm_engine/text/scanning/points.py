"""Texts as one array of code points, which is what the kernels read."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

# Follows every text, so that looking a few characters ahead never reaches the next one.
PADDING = "   "


class Points:
    """Text d is `values[bounds[d]:bounds[d + 1]]`, with its padding. `joined` is the same as a string."""

    def __init__(self, texts: Sequence[str], padding: str = PADDING) -> None:
        self.texts, self.joined = texts, padding.join([*texts, ""])
        self.values = np.array([self.joined], f"U{len(self.joined) or 1}").view(np.uint32)
        self.bounds = np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)
        if padding:
            self.bounds += np.arange(0, len(padding) * len(self.bounds), len(padding))

    def replaced(self, others: dict[int, str]) -> NDArray[np.uint32]:
        """`values` with other texts, each as long as the one at its place."""
        values = self.values.copy()
        data = values.data.cast("B")
        for place, text in others.items():
            start = 4 * self.bounds.item(place)
            data[start : start + 4 * len(text)] = text.encode("utf-32-le", "surrogatepass")
        return values
