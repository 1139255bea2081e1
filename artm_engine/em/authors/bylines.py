"""Who wrote what, and the authors' topics as a state keeps them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.e_kernels import SMALLEST
from artm_engine.em.hooks import ratio
from artm_engine.em.simd import Floats
from artm_engine.em.state import State

Shares: TypeAlias = "csr_array[Any, Any]"
"""Π, documents × authors. A share that has fallen to zero keeps its entry."""

PSI, COUNTS = "author_topics", "author_counts"
CELLS_AT_ONCE = 2**20


def even_shares(corpus: Corpus, modality: str, among: NDArray[np.bool_] | None = None) -> Shares:
    """Each document shared equally by its authors, or by those of them that are marked in `among`."""
    span = corpus.vocabulary.modalities[modality]
    wanted = np.zeros(len(corpus.vocabulary), np.bool_)
    wanted[span] = True if among is None else among
    authors, sizes = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
    for batch in corpus.batches:
        entries = np.flatnonzero(wanted[batch.words])
        authors.append(batch.words[entries] - span.start)
        sizes.append(np.diff(entries.searchsorted(batch.indptr)))
    size = np.concatenate(sizes)
    shares = np.repeat(ratio(1, size).astype(np.float32), size)
    arrays: Any = shares, np.concatenate(authors), np.append(0, size.cumsum())
    result: Shares = csr_array(arrays, shape=(len(corpus), span.stop - span.start))
    result.sort_indices()
    return result


def entry_documents(pi: Shares) -> NDArray[np.intp]:
    return np.repeat(np.arange(pi.shape[0]), np.diff(pi.indptr))


def by_author(state: State, name: str, n_authors: int) -> Floats:
    """Ψ or its counts, authors × topics. An author whom training has not met has zeros."""
    kept = state.learned[name].values if name in state.learned else np.zeros((0, state.width), np.float32)
    return kept if len(kept) == n_authors else np.pad(kept, ((0, n_authors - len(kept)), (0, 0)))


def living_psi(state: State, n_authors: int) -> tuple[Floats, NDArray[np.bool_]]:
    """Ψ over the topics that are not dead, and the authors who have any."""
    psi = by_author(state, PSI, n_authors) * (state.n_t > 0)
    sums = psi.sum(axis=1)
    return (psi * ratio(1, sums)[:, None]).astype(np.float32), sums > 0


def share_counts(pi: Shares, psi: Floats, r_td: Floats) -> Floats:
    """n_cd = π_cd Σ_t ψ_tc r_td for each entry of Π, where r_td = n_td / Σ_c ψ_tc π_cd."""
    documents, counts = entry_documents(pi), np.array(pi.data, np.float32)
    step = max(1, CELLS_AT_ONCE // psi.shape[1])
    for first in range(0, len(counts), step):
        entries = slice(first, first + step)
        counts[entries] *= np.einsum("et,et->e", psi[pi.indices[entries]], r_td[documents[entries]])
    return counts


def normalised(counts: Floats, prior: Any, rescue: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Rows that sum to 1, and those that regularization wiped out, which keep their largest in `rescue`.

    As everywhere, the prior goes only to what the regularizers leave. A row with no counts stays zero.
    """
    result = counts + prior
    if counts.min(initial=0) < 0:
        result[counts < 0] = 0
    sums = np.einsum("dt->d", result)
    wiped = ~(sums > 1e-30)
    if len(rows := np.flatnonzero(wiped)):
        result[rows], sums[rows] = 0, 1
        result[rows, rescue[rows].argmax(axis=1)] = rescue[rows].any(axis=1)
    result /= sums[:, None]
    result *= result > SMALLEST
    return result, wiped
