"""A user's matrix of counts as a batch."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.kernels import is_clean, merge_repeats
from artm_engine.errors import InputError


def matrix_batch(X: Any) -> tuple[Batch, int]:
    """All rows of a sparse or dense matrix, and its width. Arrays of the right type are not copied."""
    matrix = _as_csr(X)
    n_words = matrix.shape[1]
    indptr = _writable(matrix.indptr, np.int64)
    entries = slice(indptr.item(-1))
    words = _writable(matrix.indices[entries], np.int32)
    with np.errstate(over="ignore"):
        counts = _writable(matrix.data[entries], np.float32)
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


def _writable(values: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """A read-only array is copied, or numba would compile every kernel a second time for it."""
    values = np.ascontiguousarray(values, dtype)
    return values if values.flags.writeable else values.copy()


def _as_csr(X: Any) -> Any:
    try:
        matrix: Any = X if hasattr(X, "tocsr") else np.asarray(X)
    except ValueError:
        raise InputError("the matrix must hold numbers, in rows of one length") from None
    if matrix.ndim != 2:
        raise InputError(
            f"expected a 2D documents × words matrix, got shape {matrix.shape}. Reshape your data"
        )
    if matrix.dtype.kind == "c":
        raise InputError("Complex data not supported: counts must be real numbers")
    if 0 in matrix.shape:
        what = "feature(s)" if matrix.shape[0] else "sample(s)"
        raise InputError(
            f"the matrix is empty: 0 {what} (shape={matrix.shape}) while a minimum of 1 is required."
        )
    if not isinstance(matrix, np.ndarray):
        return matrix.tocsr()
    from scipy import sparse

    try:
        with np.errstate(over="ignore"):
            return sparse.csr_array(matrix.astype(np.float32, copy=False))
    except ValueError as error:
        raise InputError(f"the matrix must hold numbers: {error}") from None
