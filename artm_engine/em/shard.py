"""The training E-step over some blocks: all of them on one machine, or a worker's share."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import add
from typing import NamedTuple

import numpy as np

from artm_engine.em.blocks import Block, Part, prepare
from artm_engine.em.bookkeeping.for_e_step import count_seen
from artm_engine.em.e_step import EStep
from artm_engine.em.inference import SETTLING_PASSES, infer_block, uniform_theta
from artm_engine.em.row_sums import Rows
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.tally import Tally


@dataclass(frozen=True)
class Online:
    """Update Φ after each block of `size` documents; update k has the weight (offset + k)^−decay."""

    size: int
    offset: float
    decay: float


@dataclass(frozen=True)
class Plan:
    document_passes: int = 1
    reuse_theta: bool = True
    collapsed: bool = False
    momentum: float = 0.0
    online: Online | None = None
    seed: int = 0
    informed_start: bool = False
    """Whether Φ means something before the first pass, so that Θ should be fitted to it."""
    packs: bool = False
    """Whether a kept Θ holds only each document's main topics. The loop decides it for the whole corpus."""


class Seen(NamedTuple):
    """Sums over the documents that are not empty."""

    topics_used: int = 0
    wiped: int = 0
    documents: int = 0

    def plus(self, other: "Seen") -> "Seen":
        return Seen(*map(add, self, other))


class Shard:
    """If it `keeps` Θ, that is in the E-step's state, where any earlier one is taken from."""

    def __init__(self, e_step: EStep, blocks: Iterable[Block], plan: Plan, keeps: bool, scratch: Scratch):
        self.e_step, self._plan = e_step, plan
        state = e_step.state
        self.parts = [prepare(block, state.phi.shape, scratch) for block in blocks]
        self.tokens = {
            name: sum(tokens_of(part.by_word, words) for part in self.parts)
            for name, words in e_step.corpus.vocabulary.modalities.items()
        }
        if keeps:
            earlier: list[Floats | None] = [*state.thetas] or [None] * len(self.parts)
            state.thetas = [scratch.keep(theta) for theta in map(self._first_theta, self.parts, earlier)]
        else:
            state.thetas = []
            self._cold_theta = zeros(max(len(part.block) for part in self.parts), state.width)

    def _first_theta(self, part: Part, earlier: Floats | None) -> Floats:
        state = self.e_step.state
        if (carried := self.e_step.carried(part.block, earlier, self._plan.packs)) is not None:
            return carried
        if state.passes or self._plan.informed_start:
            return infer_block(replace(self.e_step, collapsed=False), part.block, SETTLING_PASSES)[0]
        return uniform_theta(len(part.block), state.width)

    def fit(self, i: int) -> tuple[Floats, Seen]:
        """Update block i's Θ."""
        part, plan, kept = self.parts[i], self._plan, self.e_step.state.thetas
        theta = kept[i] if kept else self._cold_theta[: len(part.block)]
        outcome = self.e_step.fit_theta(
            part.block, part.document_cuts, theta, plan.document_passes, restart=not plan.reuse_theta
        )
        return theta, Seen(*count_seen(part.block.lengths, *outcome))

    def sweep(self, n_wt: Floats, tally: Tally, adding: bool = False) -> Seen:
        """Update every block's Θ, and put the counts in `n_wt`, or add them."""
        seen = Seen()
        for i, part in enumerate(self.parts):
            theta, own = self.fit(i)
            self.e_step.count(part, theta, tally, n_wt, float(i > 0 or adding))
            seen = seen.plus(own)
        return seen


def tokens_of(by_word: Rows, words: slice) -> float:
    return float(
        by_word.counts[by_word.indptr[words.start] : by_word.indptr[words.stop]].sum(dtype=np.float64)
    )
