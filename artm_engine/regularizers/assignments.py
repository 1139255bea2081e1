"""Giving each word, or each sentence, of a document to few topics."""

from typing import Literal

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import AssignmentView, PhiView, ThetaTerms, ThetaView
from artm_engine.em.order.needs import check_order
from artm_engine.em.simd import Floats
from artm_engine.regularizers.base import Regularizer, Topics
from artm_engine.regularizers.trajectory import Strength

# A topic with less of a sentence is gone from it, and its logarithm is left out.
LEAST_COUNT = 1e-12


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


class SparseSegments(Regularizer):
    """R = −Σ_d Σ_s Σ_t ln Σ_w n_sw p(t|d,w), over the sentences s: each keeps few topics.

    Each sentence takes τ tokens from every topic, so an absolute τ carries over between corpora. A relative
    one would go on removing topics for as long as a document had two.
    """

    needs_order = True

    tau: Strength = 0.03
    relative: Literal[False] = False
    topics: Topics = "subject"

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        check_order(corpus, self.name, sentences=True)

    def assignments(self, view: AssignmentView) -> Floats:
        n_sw = view.places.n_sw
        n_st = n_sw @ view.p
        return np.asarray(n_sw.T @ (-1 / np.where(n_st > LEAST_COUNT, n_st, np.float32(np.inf))))
