"""The topics that are not hidden, by column for the matrices and by id for the reader."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.models.artm import ARTM
from artm_engine.scores.topics import top_words


@dataclass(frozen=True)
class Shown:
    columns: NDArray[np.intp]
    ids: NDArray[np.int64]

    @classmethod
    def of(cls, model: ARTM) -> "Shown":
        ids = np.array(model.topic_ids_, np.int64)
        columns = np.flatnonzero(~np.isin(ids, model.fitted_.roster.hidden))
        return cls(columns, ids[columns])

    def largest(self, shares: NDArray[Any], most: int, least: float) -> list[list[float]]:
        """For each row over all the columns, its largest topics: an id, its share, the next id, ..."""
        kept = shares.take(self.columns, axis=1).astype(np.float32, copy=False)
        if not kept.size:
            return [[] for _ in kept]
        kept[~(kept >= least)] = 0
        order = top_words(np.ascontiguousarray(kept.T), len(kept), most)
        rows, places = np.nonzero(order >= 0)
        chosen = order[rows, places]
        flat: list[float] = [0] * (2 * len(rows))
        flat[::2], flat[1::2] = self.ids[chosen].tolist(), kept[rows, chosen].astype(float).round(3).tolist()
        ends = (2 * (order >= 0).sum(axis=1).cumsum()).tolist()
        return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]
