"""Sparsity by a rule, in place of a penalty."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from artm_engine.em.hooks import PhiSupport, PhiView
from artm_engine.em.simd import Floats
from artm_engine.regularizers.base import Regularizer, Topics


class FixedSparsity(Regularizer):
    """Keeps the largest regularized counts of each topic or word, and zeroes the rest. τ only turns it on."""

    runs_on_gpu = True

    top: PositiveInt | None = None
    """The number of words that a topic keeps, or of topics that a word keeps."""
    mass: Annotated[float, Field(gt=0, le=1)] | None = None
    """The share of its tokens that a topic or word keeps, in as few entries as hold them."""
    per: Literal["topic", "word"] = "topic"
    topics: Topics = "subject"
    start: NonNegativeInt = 30
    """The number of passes that go without it. The topics must form first: what it drops never returns."""

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if (self.top is None) == (self.mass is None):
            raise ValueError("fixed_sparsity needs one of top and mass")
        return self

    def phi(self, view: PhiView) -> PhiSupport:
        keep = self._largest if self.per == "word" else lambda n_wt: self._largest(n_wt.T).T
        # A share of what is left, taken again on every pass, would wear each topic down to one word.
        once = f"{self.kind} {self.mass} {self.per} {self.topics} {view.modality}" if self.mass else None
        return PhiSupport(keep, once)

    def _largest(self, rows: Floats) -> NDArray[np.bool_]:
        ranked = np.sort(rows, axis=1)[:, ::-1]
        n_kept = np.full((len(rows), 1), min(self.top or 1, rows.shape[1]))
        if self.mass:
            sums = ranked.cumsum(axis=1, dtype=np.float64)
            n_kept += (sums < self.mass * sums[:, -1:]).sum(axis=1, keepdims=True)
        least = np.take_along_axis(ranked, n_kept - 1, axis=1)
        above, tied = rows > least, rows == least
        room = n_kept - above.sum(axis=1, keepdims=True)
        return np.asarray(above | (tied & (tied.cumsum(axis=1) <= room)))
