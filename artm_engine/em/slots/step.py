"""The E-step of a block whose Θ is packed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em import m_kernels
from artm_engine.em.blocks import Block, Part, cut
from artm_engine.em.e_kernels import Cuts
from artm_engine.em.hooks import ratio
from artm_engine.em.m_rows import even_cuts
from artm_engine.em.simd import Floats, pad, padded, zeros
from artm_engine.em.slots import first, kernels, layout
from artm_engine.em.slots.layout import SLOTS, Places
from artm_engine.em.slots.tiles import OPEN_COLUMNS, Model, new_tile
from artm_engine.em.state import State
from artm_engine.em.tally import Tally
from artm_engine.em.theta_priors import word_and_topic_shares
from artm_engine.em.workers import Workers

# A document looks at about this many topics outside its slots in a pass.
WINDOW = 128


@dataclass
class SlotStep:
    """It serves until Φ changes."""

    state: State
    vocabulary: Vocabulary
    workers: Workers

    def __post_init__(self) -> None:
        state = self.state
        sums, ones = np.empty(len(state.phi), np.float32), pad(np.ones((1, state.width)))
        self.workers.run(m_kernels.sum_topics, even_cuts(*state.phi.shape), state.phi, ones, sums)
        shares = word_and_topic_shares(state, self.vocabulary)
        self._model = Model(state.phi, sums, *shares, np.float32(state.alpha))

    def first_theta(self, block: Block) -> Floats:
        starts, cuts = self._starts(block), cut(block.by_document, self.state.width)
        theta = zeros(int(starts[-1]), layout.COLUMNS)
        arguments = *self._leaders, block.by_document, theta, starts
        self.workers.run(first.fill_slots, cuts, *arguments, own=lambda: zeros(3, self.state.width))
        return theta

    @cached_property
    def _leaders(self) -> tuple[Floats, Floats]:
        """With how the tokens that they leave, of all words together, are divided between the topics."""
        phi, n_w = self.state.phi, self.state.n_w
        leaders = zeros(2 * len(phi), SLOTS)
        self.workers.run(first.find_leaders, even_cuts(*phi.shape), self._model, leaders)
        topics, counts = leaders[::2].view(np.int32), leaders[1::2] * n_w[:, None]
        everything = np.einsum("w,wt", ratio(n_w, self._model.sums).astype(np.float32), phi)
        left = (everything - np.bincount(topics.ravel(), counts.ravel(), phi.shape[1])).clip(0)
        return leaders, pad(ratio(left, left.sum())[None, : self.state.width])

    def fit_theta(self, block: Block, cuts: Cuts, theta: Floats, n_passes: int) -> NDArray[np.bool_]:
        """Update Θ in place, and tell the documents in which no token has a topic."""
        starts, windows, wiped = self._starts(block), self._windows(), np.zeros(len(block), np.bool_)
        for turn in range(self.state.passes * n_passes, (self.state.passes + 1) * n_passes):
            self.workers.run(
                kernels.update_documents,
                cuts,
                *(self._model, block.by_document, theta, starts, windows, block.rows + turn, wiped),
                own=lambda: (new_tile(self.state.width), zeros(self.state.width // SLOTS, OPEN_COLUMNS)),
            )
        return wiped & (block.lengths > 0)

    def count(self, part: Part, theta: Floats, tally: Tally, n_wt: Floats, *weights: float) -> None:
        state, starts = self.state, self._starts(part.block)
        opened = zeros(len(theta), OPEN_COLUMNS)
        sizes = np.full(len(part.block), state.alpha * np.count_nonzero(state.n_t), np.float32)
        self.workers.run(
            kernels.open_documents,
            even_cuts(len(sizes), theta.shape[1]),
            self._model,
            theta,
            starts,
            opened,
            sizes,
        )
        self.workers.run(
            kernels.count_words,
            part.word_cuts,
            *(self._model, part.by_word, opened, starts, sizes, tally.floors, tally.likelihood, n_wt),
            *weights,
            own=lambda: new_tile(state.width),
        )

    def _starts(self, block: Block) -> Places:
        return layout.first_rows(block.by_document.indptr, self.state.width)

    def _windows(self) -> Places:
        """The bounds of nearly equal ranges of topics, in whole vectors."""
        width = self.state.width
        n_windows = max(1, round(width / WINDOW))
        inner = np.arange(n_windows) * (width // SLOTS) // n_windows * SLOTS
        return np.append(inner, padded(width))
