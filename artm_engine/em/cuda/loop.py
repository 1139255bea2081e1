"""The pass loop with Φ, n_wt, Θ and the documents on the GPU."""

from typing import cast

from artm_engine.em.blocks import make_blocks
from artm_engine.em.cuda import m_kernels
from artm_engine.em.cuda.card import OnCard
from artm_engine.em.cuda.e_step import CardEStep
from artm_engine.em.cuda.limits import refuse
from artm_engine.em.cuda.m_step import CardMStep
from artm_engine.em.cuda.shard import CardShard
from artm_engine.em.device import CardWorkers
from artm_engine.em.loop import Loop
from artm_engine.em.shard import Seen
from artm_engine.em.simd import Floats, zeros


class CardLoop(Loop):
    """Offline only. The state's matrices are read once, and are current again only after `collect`."""

    def _take_documents(self) -> None:
        if self._plan.online:
            refuse("algorithm=online")
        state = self.state
        self._card = card = cast(CardWorkers, self._workers).card
        e_step = CardEStep(self._e_step, card)
        self._bench, self._phi, self._n_wt = e_step.bench, e_step.phi, card.put(state.n_wt)
        self._counts = card.empty(state.n_wt.shape) if self._plan.momentum else self._n_wt
        self._stored_on_card = None if self._stored is None else card.put(self._stored)
        self._zero_row = card.put(zeros(1, state.width))
        self._m_step = CardMStep(self._m_step, self._bench, self._phi, self._n_wt)
        blocks = list(make_blocks(self._corpus, state.weighting, self._scratch))
        self.shard = CardShard(e_step, blocks, self._plan, self._scratch)
        self._tokens = self.shard.tokens
        self._phi_at = self._whole_at = state.updates

    def collect_phi(self) -> None:
        if self._phi_at != self.state.updates:
            self._card.get_into(self._phi, self.state.phi)
            self._phi_at = self.state.updates

    def collect(self) -> None:
        self.collect_phi()
        if self._whole_at != self.state.updates:
            self._card.get_into(self._n_wt, self.state.n_wt)
            self.state.thetas = self.shard.collect()
            self._whole_at = self.state.updates

    def close(self) -> None:
        """The GPU's arrays go with the loop, once no kernel uses them."""
        self._card.wait()

    def _count_stored(self, stored: Floats) -> None:
        cast(OnCard, self._counts).copy_to_device(self._stored_on_card, stream=self._card.stream)

    def _sweep(self) -> Seen:
        if self._stored is None:
            n_words = len(self._counts)
            self._bench.run(m_kernels.fill, n_words, 0, n_words, self._counts, self._zero_row, 0)
        return self.shard.sweep(self._counts, self._tally)
