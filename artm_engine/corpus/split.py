"""Choosing held-out documents."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.errors import InputError, SettingsError
from artm_engine.text.days import Order
from artm_engine.text.documents import CHUNK_OF

if TYPE_CHECKING:
    import polars as pl

Rows = NDArray[np.int64]


def split_rows(
    batches: Sequence[Batch],
    share: float,
    seed: int | None,
    documents: pl.DataFrame | None = None,
    by: str | None = None,
    latest: str | None = None,
    n_words: int | None = None,
    date_order: Order | None = None,
) -> tuple[Rows, Rows]:
    """Rows to train on and rows to hold out, which are never empty documents.

    A document's chunks and its duplicates stay on one side, and so do those that agree in the column `by`.
    They are drawn at random, or are the last by the column `latest`. Only the first `n_words` words count:
    a copy with another label or date is still a duplicate.
    """
    if not 0 <= share < 1:
        raise SettingsError(f"the held-out share must be at least 0 and less than 1, not {share}")
    prints = np.concatenate([np.zeros(0, np.uint64), *(fingerprints(batch, n_words) for batch in batches)])
    filled = np.flatnonzero(prints)
    prints, keys = prints[filled], []
    if documents is not None and CHUNK_OF in documents.columns:
        keys.append(_numbered(documents[CHUNK_OF][filled]))
        # Whole documents are compared, or one stock paragraph would tie them all together.
        wholes = np.zeros(len(filled), np.uint64)
        np.add.at(wholes, keys[0], prints)
        prints = wholes[keys[0]]
    if by:
        keys.append(_numbered(_column(documents, by)[filled]))
    group = _linked([np.unique(prints, return_inverse=True)[1], *keys])
    sizes, wanted = np.bincount(group), round(share * len(filled))
    if latest:
        chosen = _latest(group, _moments(_column(documents, latest)[filled], date_order), wanted)
    else:
        chosen = _drawn(sizes, min(wanted, len(filled) - 1), seed, at_least_one=bool(by and share))
    if share and (by or latest) and not chosen.any():
        raise InputError(f"no documents can be held out by '{latest or by}': its values do not set any apart")
    held_out = np.zeros(sum(batch.n_documents for batch in batches), bool)
    held_out[filled] = chosen[group]
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def _drawn(sizes: Rows, wanted: int, seed: int | None, at_least_one: bool) -> NDArray[np.bool_]:
    drawn = np.random.default_rng(seed).permutation(len(sizes))
    fitting = drawn[sizes[drawn] <= wanted]
    chosen = np.zeros(len(sizes), bool)
    chosen[fitting[sizes[fitting].cumsum() <= wanted]] = True
    if at_least_one and len(sizes) > 1 and not chosen.any():
        chosen[drawn[sizes[drawn].argmin()]] = True
    return chosen


def _latest(group: Rows, moments: NDArray[np.float64], wanted: int) -> NDArray[np.bool_]:
    """A group is as old as its oldest row. One moment is never divided, and undated rows are trained on."""
    first = np.full(group.max(initial=-1) + 1, np.inf)
    np.minimum.at(first, group, moments)
    times, counts = np.unique(first[group], return_counts=True)
    later = times[times > -np.inf][1:]
    if not (wanted and len(later)):
        return np.zeros(len(first), bool)
    n_times = max(1, int(np.searchsorted(counts[::-1].cumsum(), wanted, "right")))
    return np.asarray(first >= later[-n_times:][0])


def _linked(keys: list[Rows]) -> Rows:
    """Number the sets of rows that any key joins, by their first rows, so as not to depend on word ids."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n = len(keys[0])
    leaders = [np.unique(key, return_index=True)[1][key] for key in keys]
    links = coo_array(
        (np.ones(n * len(keys)), (np.tile(np.arange(n), len(keys)), np.concatenate(leaders))), (n, n)
    )
    return np.asarray(connected_components(links, directed=False)[1], np.int64)


def _column(documents: pl.DataFrame | None, name: str) -> pl.Series:
    names = documents.columns if documents is not None else []
    found = [each for each in names if each == name] or [
        each for each in names if each.lower() == name.lower()
    ]
    if documents is None or not found:
        raise InputError(
            f"there is no column '{name}' to hold documents out by; there are: {', '.join(names)}"
        )
    if documents[found[0]].dtype.is_nested():
        raise InputError(f"the column '{name}' holds lists; holding out by it needs one value a document")
    return documents[found[0]]


def _cells(column: pl.Series) -> pl.Series:
    return column.cast(str).str.strip_chars().replace("", None)


def _numbered(column: pl.Series) -> Rows:
    """Equal values get one number, from 0 up with no gaps; each missing one gets its own."""
    ranks = _cells(column).rank("dense").fill_null(0).to_numpy().astype(np.int64)
    return np.unique(np.where(ranks, ranks, -np.arange(len(ranks))), return_inverse=True)[1]


def _moments(column: pl.Series, order: Order | None) -> NDArray[np.float64]:
    """Numbers, such as years, are in their own order. A missing date is −∞."""
    from artm_engine.text.dates import dates_of

    cells = _cells(column)
    numbers = cells.cast(float, strict=False)
    if numbers.null_count() == cells.null_count():
        return numbers.fill_nan(None).fill_null(-np.inf).to_numpy()
    times = dates_of(column, order).utc
    return np.where(np.isnat(times), -np.inf, times.astype(np.int64) / 1e6)


def fingerprints(batch: Batch, n_words: int | None = None) -> NDArray[np.uint64]:
    """A hash of each row that ignores the order of its words; zero for an empty row."""
    mixed = batch.words.astype(np.uint64)
    mixed <<= np.uint64(32)
    mixed |= batch.counts.view(np.uint32)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        mixed *= np.uint64(multiplier)
        mixed ^= mixed >> np.uint64(31)
    if n_words is not None:
        mixed[batch.words >= n_words] = 0
    prints = np.zeros(batch.n_documents, np.uint64)
    filled = np.flatnonzero(np.diff(batch.indptr))
    prints[filled] = np.add.reduceat(mixed, batch.indptr[filled])
    return prints
