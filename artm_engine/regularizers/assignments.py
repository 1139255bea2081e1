"""Giving each word of a document to few topics."""

from typing import Literal

import numpy as np

from artm_engine.em.hooks import PhiView, ThetaTerms, ThetaView
from artm_engine.em.simd import Floats
from artm_engine.regularizers.base import Regularizer


class SparseAssignments(Regularizer):
    """R = −(1/T) Σ_dw n_dw Σ_t ln p(t|d,w), over the T living topics: a below-average count shrinks.

    The addends are counts themselves, so an absolute τ carries over between corpora.
    """

    relative: Literal[False] = False
    topics: Literal["all"] = "all"
    modalities: None = None

    def phi(self, view: PhiView) -> Floats:
        n_w = view.n_wt.sum(axis=1, keepdims=True)
        return np.asarray(view.n_wt - n_w / int(np.count_nonzero(view.state.n_t) or 1))

    def theta(self, view: ThetaView) -> ThetaTerms:
        return ThetaTerms(constant=-view.n_d[:, None] / int(np.count_nonzero(view.n_t) or 1), per_count=1.0)
