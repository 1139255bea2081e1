"""Which documents belong together, by their columns. A key is a table of `row` and `value`."""

from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from artm_engine.corpus.corpus import Corpus
from artm_engine.text.cells import column_of, find, read_values
from artm_engine.text.dates import dates_of
from artm_engine.text.days import Order
from artm_engine.text.intervals import NOWHERE, Step
from artm_engine.text.readers.columns import find_column


def values(corpus: Corpus, name: str, strict: bool) -> pl.DataFrame:
    """Of a modality or a column. Unless `strict`, the documents may have neither."""
    modalities = corpus.vocabulary.modalities
    if modality := find_column([name], list(modalities)[1:]):
        return _key(*corpus.matrix()[:, modalities[modality]].nonzero())
    if not strict and find(corpus.documents, name) is None:
        return _key([], [])
    return read_values(column_of(corpus.documents, name, "pool_by"))


def periods(corpus: Corpus, name: str, step: str, order: Order | None, strict: bool) -> pl.DataFrame:
    if not strict and find(corpus.documents, name) is None:
        return _key([], [])
    places = Step.of(step).places(dates_of(column_of(corpus.documents, name, "pool_time"), order))
    rows = np.flatnonzero(places != NOWHERE)
    return _key(rows, places[rows])


def membership(keys: list[pl.DataFrame], n_documents: int) -> Any:
    """Pools × documents, sparse. Every column sums to 1: a document that a key lacks is a pool by itself."""
    pairs, *others = keys
    for i, key in enumerate(others):
        pairs = pairs.join(key, on="row", suffix=str(i), maintain_order="left")
    rows = pairs["row"].to_numpy()
    pools = pairs.select(pl.struct(pl.exclude("row")).rank("dense") - 1).to_series().to_numpy()
    n_own, n_pools = np.bincount(rows, minlength=n_documents), int(pools.max()) + 1 if len(pools) else 0
    alone = np.flatnonzero(n_own == 0)
    rows, pools = np.append(rows, alone), np.append(pools, n_pools + np.arange(len(alone)))
    shares = (1 / np.maximum(n_own, 1)).astype(np.float32)[rows]
    return csr_array((shares, (pools, rows)), (n_pools + len(alone), n_documents))


def _key(rows: Any, places: Any) -> pl.DataFrame:
    return pl.DataFrame({"row": rows, "value": places}, {"row": pl.UInt32, "value": pl.Int64})
