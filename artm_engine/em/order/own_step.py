"""What the E-steps that assign the main modality's words in their own way have in common."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from artm_engine.em.blocks import Block, Part, prepare
from artm_engine.em.e_kernels import SMALLEST, count_words
from artm_engine.em.e_step import NOTHING, EStep, Outcome
from artm_engine.em.hooks import ratio
from artm_engine.em.learned import Learned
from artm_engine.em.order.places import owners
from artm_engine.em.row_sums import Half, Rows
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.tally import Tally
from artm_engine.jit import read_only

TOKENS = "order_tokens"


@dataclass(kw_only=True)
class OwnStep(EStep):
    """The other modalities are assigned token by token, as ever."""

    _memo: dict[str, Any] = field(default_factory=dict)
    _scratch: Scratch = field(default_factory=Scratch)

    @property
    def _main(self) -> slice:
        return self.corpus.vocabulary.modalities[self.corpus.vocabulary.main]

    def _rows(self, block: Block, main: bool) -> Rows:
        indptr, words, counts = block.by_document
        kept = np.flatnonzero((words < self._main.stop) == main)
        return Rows(
            *read_only(kept.searchsorted(indptr), *(self._scratch.keep(x[kept]) for x in (words, counts)))
        )

    def _others(self, block: Block) -> Part:
        """The block without its main modality."""
        return prepare(
            replace(block, by_document=self._rows(block, False)), self.state.phi.shape, self._scratch
        )

    def _token_weights(self, block: Block, n_tokens: Any) -> Floats:
        """What one token of the main modality weighs in each document."""
        indptr, words, counts = block.by_document
        weighted = np.bincount(owners(indptr), counts * (words < self._main.stop), len(block))
        return ratio(weighted, n_tokens).astype(np.float32)

    def _topic_shares(self) -> Floats:
        """A token's share of each topic's counts, as one row; no rows unless the E-step is collapsed."""
        return pad(ratio(1, self.state.masses[: self.collapsed]))

    def _restart(self, theta: Floats) -> None:
        theta[:, : self.state.width] = 1 / self.state.width

    def _update(self, others: Part, theta: Floats, n_td: Floats, alpha: Any) -> Outcome:
        """Θ's M-step in place, from the main modality's n_td. The rules are those of `update_documents`."""
        state, block, width = self.state, others.block, self.state.width
        if len(block.by_document.index):
            half = Half(block.by_document, theta, state.phi, *self._shares(block), NOTHING, np.zeros(0))
            self.workers.run(count_words, others.document_cuts, half, n_td, 1.0, 1.0, own=self._buffer)
        n, old, parts = n_td[:, :width], theta[:, :width], self._addend(block, theta)[0]
        factors = {"a": 1, "e": block.lengths[:, None], "b": old, "c": n}
        new = n + sum((part * factors[name]).astype(np.float32) for name, part in parts.items())
        new = np.where(new >= 0, new + np.float32(alpha) * (state.n_t > 0), np.float32(0))
        unassigned = ~n.any(axis=1)
        lost = unassigned | ~(new.sum(axis=1) > 1e-30)
        new[lost] = n[lost].argmax(axis=1)[:, None] == np.arange(width)
        new[unassigned] = state.shares
        new /= new.sum(axis=1, keepdims=True)
        old[:] = new * (new > SMALLEST)
        n_used = np.count_nonzero(old[:, : state.n_topics], axis=1).astype(np.float32)
        return Outcome(n_used, lost & (block.lengths > 0))

    def _floors(self) -> Floats:
        if "floors" not in self._memo:
            self._memo["floors"] = Tally(self.state.n_w, self.corpus.vocabulary).floors
        return np.asarray(self._memo["floors"])

    def _earlier_share(self) -> float:
        """How much of what was learned before the state still counts besides this corpus, as in an update."""
        main, learned = self._main, self.state.learned
        own = sum(batch.counts[batch.words < main.stop].sum(dtype=float) for batch in self.corpus.batches)
        besides = self.state.n_w[main].sum() - own
        return min(1.0, besides / learned[TOKENS].values[0]) if besides > 0.5 and TOKENS in learned else 0.0

    def end_pass(self) -> None:
        self.state.learned[TOKENS] = Learned(self.state.n_w[self._main].sum(keepdims=True), ".")

    def _rows_buffer(self) -> Floats:
        return zeros(2, self.state.width)
