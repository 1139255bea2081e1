"""Documents that a regularizer adds to training. They count in n_wt, and in nothing that users see."""

from dataclasses import replace

import numpy as np

from artm_engine.em.blocks import prepare, weigh
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import PseudoDocuments
from artm_engine.em.inference import SETTLING_PASSES, infer_block, uniform_theta
from artm_engine.em.learned import Learned
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, pad
from artm_engine.em.tally import Tally


class PseudoBlock:
    """`e_step` is a plain one, with no regularizers."""

    def __init__(self, documents: PseudoDocuments, e_step: EStep, scratch: Scratch) -> None:
        state, n = e_step.state, documents.batch.n_documents
        self._documents, self._e_step = documents, replace(e_step, collapsed=documents.collapsed)
        block = weigh(documents.batch, np.arange(n), None, None, scratch)
        self._part = prepare(block, state.phi.shape, scratch)
        self._tally = Tally(state.n_w, e_step.corpus.vocabulary)
        self.n_tokens = float(block.lengths.sum(dtype=np.float64))
        kept = state.learned.get(documents.keep_as or "")
        if kept and kept.values.shape == (n, state.width):
            self.theta = pad(kept.values)
        elif documents.keep_as:
            self.theta = infer_block(e_step, block, SETTLING_PASSES)[0]
        else:
            self.theta = uniform_theta(n, state.width)

    def count(self, n_wt: Floats, weight: float, n_passes: int) -> None:
        """Update Θ, and add `weight` times the counts."""
        part, theta, state = self._part, self.theta, self._e_step.state
        documents = self._documents
        if documents.keep_as:
            self._e_step.fit_theta(part.block, part.document_cuts, theta, n_passes, restart=False)
        if documents.adjust:
            documents.adjust(theta[:, : state.width], part.block.lengths)
        self._e_step.count(part, theta, self._tally, n_wt, 1.0, weight)
        if documents.keep_as:
            state.learned[documents.keep_as] = Learned(theta[:, : state.width].copy(), ".t")
