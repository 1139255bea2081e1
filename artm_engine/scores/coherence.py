"""How often a topic's top words occur together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.jit import read_only
from artm_engine.scores.kernels import Ints, count_pairs

WINDOW = 10


class Cooccurrence(NamedTuple):
    """`together[t, i, j]` of `n_units` hold words i and j of list t; the diagonal counts single words."""

    together: NDArray[np.int64]
    n_units: int
    listed: NDArray[np.bool_]


def count_together(words: Ints, corpus: Corpus, window: int | None = WINDOW) -> Cooccurrence:
    """Count in sliding windows; in whole documents if `window` is None or the corpus has no word order.

    Each row of `words` is one list of word ids, with −1 for none.
    """
    lists, ranks = np.nonzero(words >= 0)
    order = np.argsort(words[lists, ranks], kind="stable")
    first_place = np.searchsorted(words[lists, ranks][order], np.arange(len(corpus.vocabulary) + 1))
    places = (lists << 32 | ranks)[order]
    covered, together = np.zeros(words.shape, np.int64), np.zeros((*words.shape, words.shape[1]), np.int64)
    n_units = 0
    for batch in corpus.batches:
        text = batch.order if window and batch.order else batch
        size = window if window and batch.order else 0
        indptr, tokens = read_only(text.indptr, text.words)
        n_units = count_pairs(indptr, tokens, size, first_place, places, covered, together, n_units)
    both_orders = together + together.transpose(0, 2, 1) * ~np.eye(words.shape[1], dtype=np.bool_)
    return Cooccurrence(both_orders, n_units, words >= 0)


def npmi(counts: Cooccurrence) -> NDArray[np.float64]:
    """Each list's mean over pairs of ln(p_uv / p_u p_v) / −ln p_uv. A pair never seen together counts −1."""
    p = counts.together / max(1, counts.n_units)
    single = np.diagonal(p, axis1=1, axis2=2)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.log(p / (single[:, :, None] * single[:, None, :])) / -np.log(p)
    return _mean_of_pairs(np.select([p == 0, p == 1], [-1, 0], values), counts.listed, -1)


def _mean_of_pairs(
    values: NDArray[np.float64], listed: NDArray[np.bool_], worst: float
) -> NDArray[np.float64]:
    pairs = np.tril(listed[:, :, None] & listed[:, None, :], -1)
    n_pairs = pairs.sum(axis=(1, 2))
    return np.where(n_pairs, values.sum(axis=(1, 2), where=pairs) / np.maximum(1, n_pairs), worst)
