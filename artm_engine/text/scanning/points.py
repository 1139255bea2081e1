"""Texts as one array of code points, which is what the kernels read."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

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

    def write(self, place: int, text: str) -> None:
        """Put other characters, and as many, in `values` for one of the texts."""
        start = 4 * self.bounds.item(place)
        self.values.data.cast("B")[start : start + 4 * len(text)] = text.encode("utf-32-le", "surrogatepass")
