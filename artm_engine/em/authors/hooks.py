"""The hooks of regularizers on Ψ and Π, and how their answers are applied."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.authors.bylines import Shares, entry_documents, normalised
from artm_engine.em.e_kernels import SMALLEST
from artm_engine.em.hooks import Active, ratio
from artm_engine.em.simd import Floats


@dataclass(frozen=True)
class PsiView:
    """The authors, as Ψ is about to be updated. Matrices are authors × topics."""

    psi: Floats
    n_tc: Floats
    topics: Floats
    """1 for each topic that the regularizer acts on, and 0 for the others."""


@dataclass(frozen=True)
class PiView:
    """A block of documents, with an entry for each author of each."""

    pi: Floats
    n_cd: Floats
    documents: NDArray[np.int64]
    """Each entry's document, as its place in the corpus."""
    authors: NDArray[np.int64]
    """Each entry's author, as a row of Ψ."""


def next_psi(psi: Floats, n_tc: Floats, moved: Floats, prior: Floats, hooks: Iterable[Active]) -> Floats:
    """ψ_tc = norm_t(n_tc + ψ_tc ∂R/∂ψ_tc). `moved` is the part of that which comes through Θ."""
    n_c, counts = n_tc.sum(axis=1, keepdims=True), n_tc + moved
    for active in hooks:
        answer = active.checked(active.call(PsiView(psi, n_tc, active.topics)), *psi.shape)
        r = answer * (active.topics * n_tc.any(axis=0))
        size = ratio(n_c, np.abs(r).sum(axis=1, keepdims=True)) if active.regularizer.relative else 1
        counts += np.asarray(active.tau * size, np.float32) * r
    # An author who is given no token, as by sparsing of Π, keeps the topics of before.
    return np.where(n_c > 0, normalised(counts, prior, n_tc)[0], psi)


def next_pi(pi: Shares, n_cd: Floats, rows: NDArray[np.int64], hooks: Iterable[Active]) -> Floats:
    """π_cd = norm_c(n_cd + π_cd ∂R/∂π_cd). A document left with no author keeps its main one."""
    documents, counts = entry_documents(pi), n_cd.astype(np.float64)

    def total(values: NDArray[np.floating]) -> NDArray[np.float64]:
        return np.asarray(np.bincount(documents, values, len(rows))[documents], np.float64)

    for active in hooks:
        view = PiView(pi.data, n_cd, rows[documents], pi.indices.astype(np.int64))
        r = np.broadcast_to(active.checked(active.call(view), len(counts)), counts.shape)
        counts += (
            active.tau * r * (ratio(total(n_cd), total(np.abs(r))) if active.regularizer.relative else 1)
        )
    sums = total(counts := counts.clip(0))
    shares = ratio(counts, sums)
    if len(left := np.flatnonzero(~(sums > 1e-30))):
        ranked = left[np.lexsort((-n_cd[left], documents[left]))]
        shares[ranked[np.unique(documents[ranked], return_index=True)[1]]] = 1
        # With no token to go by, the shares stay as they were.
        shares = np.where(total(np.abs(n_cd)) > 0, shares, pi.data)
    return np.asarray(shares * (shares > SMALLEST), np.float32)
