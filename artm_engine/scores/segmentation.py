"""How far a segmentation is from the true one. Both scores run from 0, for the same cuts, to 1."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from artm_engine.errors import InputError


def pk(true: ArrayLike, found: ArrayLike, k: int | None = None) -> float:
    """The share of the pairs of sentences `k` apart that only one segmentation has in the same segment.

    `true` and `found` are the lengths of one document's segments. `k` is half the true mean by default.
    """
    return _of_one(true, found, k)[0]


def window_diff(true: ArrayLike, found: ArrayLike, k: int | None = None) -> float:
    """The share of those pairs between which the two have different numbers of cuts."""
    return _of_one(true, found, k)[1]


def errors(
    true: NDArray[np.bool_], found: NDArray[np.bool_], indptr: NDArray[np.int64], k: int | None = None
) -> NDArray[np.float64]:
    """P_k and WindowDiff, 2 × documents, from marks on the sentences that open a segment.

    Document d has the sentences `indptr[d]:indptr[d + 1]`. One with no pair so far apart gets NaN.
    """
    sizes = np.diff(indptr)
    documents = np.repeat(np.arange(len(sizes)), sizes)
    usual = np.floor(sizes / np.maximum(np.bincount(documents, true, len(sizes)), 1) / 2 + 0.5).astype(
        np.int64
    )
    last = np.arange(len(true)) + (k or usual[documents])
    first = np.flatnonzero(last < indptr[1:][documents])
    ours, theirs = (cuts[last[first]] - cuts[first] for cuts in (true.cumsum(), found.cumsum()))
    n_pairs = np.bincount(documents[first], minlength=len(sizes))
    wrong = (ours > 0) != (theirs > 0), ours != theirs
    sums = np.array([np.bincount(documents[first], each, len(sizes)) for each in wrong])
    return np.asarray(sums / np.where(n_pairs, n_pairs, np.nan))


def _of_one(true: ArrayLike, found: ArrayLike, k: int | None) -> list[float]:
    marks = [_openings(lengths) for lengths in (true, found)]
    if len(marks[0]) != len(marks[1]):
        raise InputError(
            f"the true segments hold {len(marks[0]):,} sentences, and the found {len(marks[1]):,}"
        )
    if k is not None and k < 1:
        raise InputError(f"k={k}: give at least 1")
    scores: list[float] = errors(marks[0], marks[1], np.array([0, len(marks[0])]), k)[:, 0].tolist()
    return scores


def _openings(lengths: ArrayLike) -> NDArray[np.bool_]:
    sizes = np.asarray(lengths)
    if sizes.ndim != 1 or sizes.dtype.kind not in "iu" or not len(sizes) or sizes.min() < 1:
        raise InputError(f"give the segments' lengths as whole numbers from 1, not {lengths!r:.60}")
    marks = np.zeros(sizes.sum(), np.bool_)
    marks[sizes.cumsum() - sizes] = True
    return marks
