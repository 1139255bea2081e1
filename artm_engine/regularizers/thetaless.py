"""A model whose only parameter is Φ."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import make_blocks
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import PhiView, Regularization, ratio
from artm_engine.em.inference import infer_block
from artm_engine.em.scratch import Scratch
from artm_engine.errors import SettingsError
from artm_engine.regularizers.base import Regularizer
from artm_engine.regularizers.trajectory import Tau


class Thetaless(Regularizer):
    """The likelihood with θ_td = Σ_w (n_dw/n_d) q_wt, where q_wt = φ_wt/Σ_s φ_ws.

    That θ is one update from a uniform start. The addend is the part of the gradient that passes through it:
    q_wt (h_wt − Σ_s q_ws h_ws), with h_wt = Σ_d n_dw n_td/(n_d θ_td). It is exact at τ = 1.
    """

    tau: Tau = 1.0
    relative: bool = False

    def phi(self, view: PhiView) -> NDArray[np.float64]:
        state = replace(view.state, alpha=0.0)
        e_step = EStep(state, Regularization([], state.width, 0), view.corpus, view.workers, training=True)
        h = np.zeros(view.phi.shape)
        for block in make_blocks(view.corpus, state.weighting, Scratch()):
            # The second update is n_td/n_d.
            theta, second = (infer_block(e_step, block, n)[0][:, : state.width] for n in (1, 2))
            indptr, words, counts = block.by_document
            n_dw = csr_array((counts, words, indptr), shape=(len(block), len(h)))
            h += n_dw.T @ ratio(second, theta).astype(np.float32)
        q = ratio(view.phi, view.phi.sum(axis=1, keepdims=True))
        return np.asarray(q * (h - (q * h).sum(axis=1, keepdims=True)))

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if len(names := corpus.vocabulary.modalities) > 1:
            raise SettingsError(f"{self.name} takes one modality; the corpus has: {', '.join(names)}")
