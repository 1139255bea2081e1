"""A short text is about one thing."""

import numpy as np

from artm_engine.em.e_kernels import SMALLEST
from artm_engine.em.hooks import PhiTerms, PhiView, ratio
from artm_engine.em.learned import Learned
from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats
from artm_engine.jit import read_only
from artm_engine.regularizers.base import Regularizer, Topics
from artm_engine.regularizers.trajectory import Strength

TOPICS, SHARES = "one_topic_topics", "one_topic_shares"
# Of each document's p(t|d), which is nearly all in these.
N_KEPT = 2


class OneTopic(Regularizer):
    """R = Σ_d ln Σ_t π_t Π_w φ_wt^n_dw, with π_t = n_t/n, in the main modality: a mixture of unigrams."""

    tau: Strength = 3.0
    topics: Topics = "subject"
    modalities: None = None
    collapsed: bool = True
    """Whether a document is assigned by the counts that are left without it."""

    def phi(self, view: PhiView) -> Floats | PhiTerms:
        from artm_engine.em.mixture.kernel import Mixture, count_mixture

        state, corpus = view.state, view.corpus
        pi = ratio(view.n_t * view.topics, view.n_t.sum())
        if view.modality != corpus.vocabulary.main or not pi.any():
            return PhiTerms()
        phi, by_mass = view.phi.copy(), ratio(1, state.masses[0]).astype(np.float32)
        mixture = Mixture(
            phi,
            np.log(np.maximum(phi, np.float32(SMALLEST))),
            np.log(pi, out=np.full(len(pi), -np.inf), where=pi > 0).astype(np.float32),
            by_mass * np.float32(self.collapsed * (1 + self.tau_at(state.passes))),
            np.maximum(by_mass * np.float32(state.beta.get(view.modality, 0)), np.float32(SMALLEST)),
        )
        topics, shares = (
            np.zeros((len(corpus), N_KEPT), np.int32),
            np.zeros((len(corpus), N_KEPT), np.float32),
        )
        # There are no losses after an edit, or on other documents: then what was kept no longer holds.
        if state.losses and TOPICS in state.learned and state.learned[TOPICS].values.shape == topics.shape:
            topics[:], shares[:] = state.learned[TOPICS].values % len(pi), state.learned[SHARES].values
        addend, buffer, first = np.zeros_like(phi), np.empty(len(pi), np.float32), 0
        for batch in corpus.batches:
            rows = slice(first, first := first + batch.n_documents)
            documents = Rows(*read_only(batch.indptr, batch.words, batch.counts))
            count_mixture(documents, mixture, topics[rows], shares[rows], addend, buffer)
        state.learned |= {TOPICS: Learned(topics, ".."), SHARES: Learned(shares, "..")}
        addend *= phi > 0
        return addend
