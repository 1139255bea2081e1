"""The documents that each one cites, as tokens."""

from typing import Self

import numpy as np
import polars as pl

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.columns.base import ColumnModality, Counted
from artm_engine.corpus.graphs.names import split_names
from artm_engine.errors import InputError


class Citations(ColumnModality):
    """A cited document need not be in the collection. Each citation counts, repeated ones too."""

    separator: str | None = None
    least: int = 1
    """The training documents that must cite a document for it to be a token."""

    def count(self, values: pl.Series) -> Counted:
        return counted_names(split_names(values, self.separator), len(values))

    def learn(self, values: pl.Series) -> tuple[Self, Counted]:
        pairs = split_names(values, self.separator)
        kept = pairs.filter(pl.col("row").n_unique().over("value") >= self.least)
        if kept.is_empty() and len(pairs):
            raise InputError(
                f"no document in '{self.column}' is cited by {self.least} others; lower min_citations"
            )
        return self, counted_names(kept, len(values))


def counted_names(pairs: pl.DataFrame, n_documents: int) -> Counted:
    """From `row`, `value` and any `label`."""
    label = "label" if "label" in pairs.columns else "value"
    tokens = pairs.select("value", label=label).unique("value", keep="first").sort("value")
    counts = pairs.group_by("row", "value").len().sort("row", "value")
    words = tokens["value"].search_sorted(counts["value"]).to_numpy().astype(np.int32)
    indptr = counts["row"].to_numpy().searchsorted(np.arange(n_documents + 1)).astype(np.int64)
    batch = Batch(indptr, words, counts["len"].to_numpy().astype(np.float32))
    return Counted(tokens["value"].to_list(), tokens["label"].to_list(), batch)
