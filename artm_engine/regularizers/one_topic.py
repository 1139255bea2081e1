"""A short text is about one thing."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.e_kernels import SMALLEST
from artm_engine.em.hooks import PhiTerms, PhiView, ratio
from artm_engine.em.learned import Learned
from artm_engine.em.mixture.kernel import TILE, Mixture, count_mixture
from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State
from artm_engine.jit import read_only
from artm_engine.regularizers.base import Regularizer, Topics
from artm_engine.regularizers.trajectory import Strength

TOPICS, SHARES = "one_topic_topics", "one_topic_shares"
# Of each document's p(t|d), which is nearly all in these.
N_KEPT = 2


class OneTopic(Regularizer):
    """R = Σ_d ln Σ_t π_t Π_w φ_wt^n_dw, with π_t = n_t/n, in the main modality: a mixture of unigrams."""

    may_alternate: ClassVar[bool] = True
    """Texts are assigned all at once, so the loss can go up and down in turn for many passes."""

    tau: Strength = 3.0
    topics: Topics = "subject"
    modalities: None = None
    collapsed: bool = True
    """Whether a document is assigned by the counts that are left without it."""

    def phi(self, view: PhiView) -> Floats | PhiTerms:
        n_t = view.n_t * view.topics
        if view.modality != view.corpus.vocabulary.main or not n_t.any():
            return PhiTerms()
        return self.count(view.state, view.corpus, n_t, 1 + self.tau_at(view.state.passes))

    def count(self, state: State, corpus: Corpus, n_t: NDArray[np.float64], weight: float) -> Floats:
        """Σ_d n_dw p(t|d) for the main modality. A token has this `weight` in the counts behind Φ."""
        main = corpus.vocabulary.main
        phi = state.phi[corpus.vocabulary.modalities[main]]
        by_mass, smallest = ratio(1, state.masses[0]).astype(np.float32), np.float32(SMALLEST)
        log_pi = np.full((1, phi.shape[1]), -np.inf, np.float32)
        log_pi[0, np.flatnonzero(n_t > 0)] = np.log(n_t[n_t > 0])
        mixture = Mixture(
            phi,
            np.log(np.maximum(phi, smallest)),
            log_pi,
            by_mass * np.float32(self.collapsed * weight),
            np.maximum(by_mass * np.float32(state.beta.get(main, 0)), smallest),
        )
        shape = len(corpus), N_KEPT
        topics, shares = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        # There are no losses after an edit, or on other documents: then what was kept no longer holds.
        if state.losses and TOPICS in state.learned and state.learned[TOPICS].values.shape == shape:
            topics[:], shares[:] = state.learned[TOPICS].values % state.width, state.learned[SHARES].values
        n_wt, buffer, first = zeros(len(phi), state.width), zeros(TILE, state.width), 0
        for batch in corpus.batches:
            rows = slice(first, first := first + batch.n_documents)
            documents = Rows(*read_only(batch.indptr, batch.words, batch.counts))
            count_mixture(documents, mixture, topics[rows], shares[rows], n_wt, buffer)
        state.learned |= {TOPICS: Learned(topics, ".."), SHARES: Learned(shares, "..")}
        n_wt *= phi > 0
        return n_wt[:, : state.width]
