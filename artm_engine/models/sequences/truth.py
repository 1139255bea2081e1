"""Scoring a model's segments against a column of true ones."""

import numpy as np
import polars as pl

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.order.places import Ints, owners
from artm_engine.em.workers import Workers
from artm_engine.errors import InputError
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.models.sequences.cutting import cut_up
from artm_engine.scores.segmentation import errors
from artm_engine.text.cells import NO_NUMBER, read_values

OFFSET_BITS = 32


def read_offsets(column: pl.Series) -> tuple[Ints, Ints]:
    """Rows and offsets, from lists of numbers or from cells such as `0; 120; 415` and `[0, 120, 415]`."""
    value = pl.col("value")
    pairs = read_values(column).filter(~value.str.to_lowercase().is_in(NO_NUMBER))
    pairs = pairs.with_columns(value.str.extract_all(r"[^\s,;|\[\]()]+")).explode("value").drop_nulls()
    if len(bad := pairs.filter(~value.str.contains(r"^[0-9]{1,9}(\.0)?$"))):
        raise InputError(f"the column '{column.name}' holds {bad['value'][0]!r:.60}, which is not an offset")
    return pairs["row"].cast(pl.Int64).to_numpy(), pairs["value"].cast(pl.Float64).cast(pl.Int64).to_numpy()


def segment_scores(fitted: Fitted, corpus: Corpus, column: pl.Series, workers: Workers) -> Scores:
    """Means over the documents that have offsets, counted in the sentences that have a known word."""
    rows, offsets = read_offsets(column)
    theta, each = fitted.infer(corpus, workers).theta, [np.zeros((2, 0))]
    for cut in cut_up(fitted.delivered, corpus, theta, fitted.settings, workers):
        documents = cut.first + owners(cut.indptr)
        middles = documents << OFFSET_BITS | (cut.starts.astype(np.int64) + cut.ends) // 2
        true = np.append(np.diff(documents, prepend=-1) > 0, False)
        # An offset past a document's last sentence lands on the next one's first, which opens anyway.
        true[middles.searchsorted(rows << OFFSET_BITS | offsets)] = True
        told = np.isin(cut.first + np.arange(len(cut.indptr) - 1), rows)
        each.append(errors(true[:-1], cut.opens, cut.indptr)[:, told])
    values = np.hstack(each)
    if np.isnan(values).all():
        return {}
    return dict(zip(("heldout_pk", "heldout_window_diff"), np.nanmean(values, axis=1).tolist(), strict=True))
