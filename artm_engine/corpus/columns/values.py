"""A column's values as tokens: labels, authors, places or cited documents."""

import numpy as np
import polars as pl

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.columns.base import ColumnModality, Counted
from artm_engine.text.cells import read_values


class Values(ColumnModality):
    """Each distinct value of a document counts once."""

    separator: str | None = None
    """Splits a cell of text into several values."""

    def count(self, values: pl.Series) -> Counted:
        return counted(read_values(values, self.separator), len(values))


def counted(pairs: pl.DataFrame, n_documents: int) -> Counted:
    tokens = pairs["value"].unique().sort()
    words = tokens.search_sorted(pairs["value"]).to_numpy().astype(np.int32)
    indptr = pairs["row"].to_numpy().searchsorted(np.arange(n_documents + 1)).astype(np.int64)
    return Counted(tokens.to_list(), tokens.to_list(), Batch(indptr, words, np.ones(len(words), np.float32)))
