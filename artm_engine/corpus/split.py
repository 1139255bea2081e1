"""Choosing held-out documents."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.errors import SettingsError


def split_rows(
    batches: Iterable[Batch], share: float, seed: int | None
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Rows to train on and rows to hold out: whole groups of identical documents, and no empty ones."""
    if not 0 <= share < 1:
        raise SettingsError(f"the held-out share must be at least 0 and less than 1, not {share}")
    prints = np.concatenate([np.zeros(0, np.uint64), *map(_fingerprints, batches)])
    filled = np.flatnonzero(prints)
    _, first, group, sizes = np.unique(
        prints[filled], return_index=True, return_inverse=True, return_counts=True
    )
    wanted = round(share * len(filled))
    # Groups are drawn in the order of their first rows, so the split does not depend on word ids.
    drawn = np.random.default_rng(seed).permutation(np.argsort(first))
    drawn = drawn[sizes[drawn] <= wanted]
    chosen = np.zeros(len(sizes), bool)
    chosen[drawn[sizes[drawn].cumsum() <= min(wanted, len(filled) - 1)]] = True
    held_out = np.zeros(len(prints), bool)
    held_out[filled] = chosen[group]
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def _fingerprints(batch: Batch) -> NDArray[np.uint64]:
    """A hash of each row that ignores the order of its words; zero for an empty row."""
    mixed = batch.words.astype(np.uint64)
    mixed <<= np.uint64(32)
    mixed |= batch.counts.view(np.uint32)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        mixed *= np.uint64(multiplier)
        mixed ^= mixed >> np.uint64(31)
    prints = np.zeros(batch.n_documents, np.uint64)
    filled = np.flatnonzero(np.diff(batch.indptr))
    prints[filled] = np.add.reduceat(mixed, batch.indptr[filled])
    return prints
