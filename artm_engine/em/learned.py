"""What a fit learns besides Φ: regression weights, a covariance, the topics of authors."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Learned(NamedTuple):
    """An array of numbers or strings that is saved with the state. It is replaced, never changed in place.

    `axes` has a letter for each axis, by which it follows updates and edits:

    - `w`: the vocabulary's words; a new word gets zeros.
    - `t`: topics, with amounts that add up when topics merge and are shared out when one splits.
    - `m`: topics, with values of which a merge takes the mean, by the topics' sizes.
    - `.`: anything else.

    A topic that comes from no earlier one gets zeros.
    """

    values: NDArray[Any]
    axes: str

    def with_topics(self, parents: list[list[int]], n_t: NDArray[np.float64]) -> "Learned":
        """`parents` has the earlier columns that each topic comes from, and `n_t` has their sizes."""
        descent = np.zeros((len(n_t), len(parents)))
        for t, own in enumerate(parents):
            descent[own, t] = 1
        sized = descent * np.maximum(n_t, 1e-30)[:, None]
        maps = {
            "t": descent / np.maximum(descent.sum(axis=1, keepdims=True), 1),
            "m": sized / np.where(sized.any(axis=0), sized.sum(axis=0), 1),
        }
        values = self.values
        for axis, letter in enumerate(self.axes):
            if letter in maps:
                values = np.moveaxis(np.tensordot(values, maps[letter], (axis, 0)), -1, axis)
        return Learned(values.astype(self.values.dtype, copy=False), self.axes)

    def with_words(self, old_rows: NDArray[np.intp], n_words: int) -> "Learned":
        """Over a grown vocabulary, in which the earlier words are at `old_rows`."""
        if (axis := self.axes.find("w")) < 0:
            return self
        earlier = np.moveaxis(self.values, axis, 0)
        values = np.zeros((n_words, *earlier.shape[1:]), earlier.dtype)
        values[old_rows] = earlier
        return Learned(np.moveaxis(values, 0, axis), self.axes)
