"""A user's matrix of counts as a batch."""

from typing import Any

import numpy as np

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.kernels import is_clean, merge_repeats
from artm_engine.errors import InputError


def matrix_batch(X: Any) -> tuple[Batch, int]:
    """All rows of a sparse or dense matrix, and its width. Arrays of the right type are not copied."""
    matrix = _as_csr(X)
    n_words = matrix.shape[1]
    # Read-only arrays are copied, or numba would compile every kernel a second time for them.
    with np.errstate(over="ignore"):
        indptr = np.require(matrix.indptr, np.int64, ["C", "W"])
        words = np.require(matrix.indices[: indptr[-1]], np.int32, ["C", "W"])
        counts = np.require(matrix.data[: indptr[-1]], np.float32, ["C", "W"])
    if is_clean(indptr, words, counts, np.zeros(n_words, np.int32)):
        return Batch(indptr, words, counts), n_words
    if np.isnan(counts).any():
        raise InputError("the matrix contains NaN; counts must be finite numbers")
    if np.isinf(counts).any():
        raise InputError("the matrix contains infinity (inf) or a value too large for float32")
    if (counts < 0).any():
        raise InputError(f"Negative values in data: the matrix holds {counts.min():g}; counts must be >= 0")
    if (np.diff(indptr) < 0).any() or ((words < 0) | (words >= n_words)).any():
        raise InputError("the sparse matrix is damaged: its indices lie outside its shape")
    return Batch(*merge_repeats(indptr, words, counts, n_words)), n_words


def _as_csr(X: Any) -> Any:
    from scipy import sparse

    try:
        matrix: Any = X if sparse.issparse(X) else np.asarray(X)
    except ValueError:
        raise InputError("the matrix must hold numbers, in rows of one length") from None
    if matrix.ndim != 2:
        raise InputError(
            f"expected a 2D documents × words matrix, got shape {matrix.shape}. Reshape your data"
        )
    if matrix.dtype.kind == "c":
        raise InputError("Complex data not supported: counts must be real numbers")
    for size, what in zip(matrix.shape, ("sample(s)", "feature(s)"), strict=True):
        if size == 0:
            raise InputError(
                f"the matrix is empty: 0 {what} (shape={matrix.shape}) while a minimum of 1 is required."
            )
    if not isinstance(matrix, np.ndarray):
        return matrix.tocsr()
    try:
        with np.errstate(over="ignore"):
            return sparse.csr_array(matrix.astype(np.float32, copy=False))
    except ValueError as error:
        raise InputError(f"the matrix must hold numbers: {error}") from None
