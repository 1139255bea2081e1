"""The E-step over one block, for training and inference alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Block, Part
from artm_engine.em.device import CardWorkers
from artm_engine.em.e_kernels import Addend, Cuts, count_words, update_documents
from artm_engine.em.hooks import Active, Memos, Regularization, ThetaTerms, ThetaView, ratio
from artm_engine.em.panels import workspace
from artm_engine.em.row_sums import Half
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.slots import layout
from artm_engine.em.slots.step import SlotStep
from artm_engine.em.state import State
from artm_engine.em.tally import Tally
from artm_engine.em.theta_addend import Answers, Parts, Summed, summed
from artm_engine.em.theta_priors import priors_of, word_and_topic_shares
from artm_engine.em.workers import Workers

T = TypeVar("T")
Shares = tuple[Floats, Floats, Floats]

NOTHING = np.zeros(0, np.float32)
NO_SHARES = NOTHING, NOTHING, zeros(0, 1)


class Outcome(NamedTuple):
    """For each document: how many subject topics it keeps, and whether regularization wiped it out."""

    n_used: Floats
    wiped: NDArray[np.bool_]


@dataclass
class EStep:
    state: State
    regularization: Regularization
    corpus: Corpus
    workers: Workers
    training: bool
    collapsed: bool = False
    memos: Memos = field(default_factory=Memos)
    whole: Corpus | None = None
    """If `corpus` is a held-out half: the whole documents, for what a model takes as given, like authors."""
    _slot_step: tuple[object, SlotStep] | None = field(default=None, init=False, repr=False)
    _last_shares: tuple[object, Block, Shares] | None = field(default=None, init=False, repr=False)
    _last_addend: Summed | None = field(default=None, init=False, repr=False)

    def chosen(self) -> "EStep":
        """This one, or the one that a regularizer puts in its place; for inference on a GPU, the GPU's."""
        if isinstance(self.workers, CardWorkers) and not self.training:
            from artm_engine.em.cuda.e_step import CardEStep

            return CardEStep(self, self.workers.card)
        return next((own(self) for own in self.regularization.having("e_step")), self)

    def end_pass(self) -> None:
        """Called in training once every block has been counted, before the last M-step of a pass."""

    def carried(self, block: Block, earlier: Floats | None, packs: bool) -> Floats | None:
        """The Θ to keep for a block, or None if a first dense one is needed.

        If `packs`, a new one is packed, as `slots.layout` says, and only `fit_theta` and `count` may read it.
        """
        state = self.state
        if earlier is not None and not layout.is_packed(earlier, state.width):
            return earlier
        if earlier is not None:
            starts = layout.first_rows(block.by_document.indptr, state.width)
            if layout.fits(earlier, starts, state.width):
                return earlier if packs else layout.unpacked(earlier, starts, state.alpha * (state.n_t > 0))
        return self._slots().first_theta(block) if packs else None

    def fit_theta(self, block: Block, cuts: Cuts, theta: Floats, n_passes: int, restart: bool) -> Outcome:
        """Update the block's Θ in place, `n_passes` times; from uniform if `restart`."""
        state = self.state
        if layout.is_packed(theta, state.width):
            # α keeps every living topic in every document.
            n_used = np.full(len(block), np.count_nonzero(state.n_t[: state.n_topics]), np.float32)
            return Outcome(n_used, self._slots().fit_theta(block, cuts, theta, n_passes))
        outcome = Outcome(np.empty(len(block), np.float32), np.zeros(len(block), np.bool_))
        priors, nothing = priors_of(state), zeros(1, state.width)
        half = Half(block.by_document, theta, state.phi, *self._shares(block), NOTHING, np.zeros(0))
        while n_passes:
            parts, compiled = self._addend(block, theta, priors.start if restart else None)
            steps = n_passes if compiled else 1
            a, e, b, c = [pad(parts[name]) if name in parts else nothing for name in Addend._fields]
            addend = Addend(a, e, nothing[:0] if b is c else b, c)
            self.workers.run(
                update_documents,
                cuts,
                *(half, block.lengths, steps, restart, addend, bool(parts or state.alpha), priors, *outcome),
                own=partial(workspace, state.width, block.longest, 1 if self.collapsed else steps),
            )
            n_passes, restart = n_passes - steps, False
        return outcome

    def count(
        self,
        part: Part,
        theta: Floats,
        tally: Tally,
        n_wt: Floats | None = None,
        earlier: float = 0.0,
        later: float = 1.0,
    ) -> None:
        """Add to the tally, and set any n_wt to `earlier` times itself plus `later` times the counts."""
        phi = self.state.phi
        counts = phi[:0] if n_wt is None else n_wt
        if layout.is_packed(theta, self.state.width):
            self._slots().count(part, theta, tally, counts, earlier, later)
            return
        of_document, of_word, of_topic = self._shares(part.block)
        half = Half(part.by_word, phi, theta, of_word, of_document, of_topic, tally.floors, tally.likelihood)
        self.workers.run(count_words, part.word_cuts, half, counts, earlier, later, own=self._buffer)
        if n_wt is not None:
            for active in self._active("assignments"):
                self._move(active, part.block, theta, n_wt, later)

    def score(self, given: Block, scored: Part, theta: Floats, tally: Tally) -> None:
        """Add the likelihood of a held-out half to the tally. Θ has just been fitted to the other half."""
        self.count(scored, theta, tally)

    @property
    def _version(self) -> object:
        """It changes whenever Φ does."""
        return self.state.passes, self.state.updates, id(self.state.phi)

    def _slots(self) -> SlotStep:
        if self._slot_step is None or self._slot_step[0] != self._version:
            self._slot_step = self._version, SlotStep(self.state, self.corpus.vocabulary, self.workers)
        return self._slot_step[1]

    def _buffer(self) -> Floats:
        return workspace(self.state.width, 0, 1)[0]

    def _shares(self, block: Block) -> Shares:
        """A token's share by document, word and topic. Both halves of the step ask for the same."""
        if not self.collapsed:
            return NO_SHARES
        state, last, version = self.state, self._last_shares, self._version
        if not (last and last[0] == version and last[1] is block):
            of_document = ratio(1, block.lengths + state.alpha * np.count_nonzero(state.n_t))
            shares = of_document.astype(np.float32), *word_and_topic_shares(state, self.corpus.vocabulary)
            self._last_shares = last = version, block, shares
        return last[2]

    def _active(self, hook: str) -> Sequence[Active]:
        # Inference regularizes as the last pass of training did.
        return self.regularization.active(hook, self.state.passes - (not self.training))

    def _addend(self, block: Block, theta: Floats, start: Floats | None = None) -> tuple[Parts, bool]:
        """The parts of the kernel's `Addend` in use, and whether they hold for every document pass.

        The kernel's threads set their own documents to any `start`. That is done here only if a hook looks.
        """

        def current() -> Floats:
            nonlocal start
            if start is not None:
                theta[:], start = start, None
            return theta[:, : state.width]

        state, answers, compiled = self.state, Answers(), True
        for active in self._active("theta"):
            own = active.topics, self.corpus, block.rows, self.training, state, self.memos.of(active)
            terms = active.call(ThetaView(current, block.lengths, state.n_t, *own))
            if not isinstance(terms, ThetaTerms):
                terms, compiled = ThetaTerms(terms), False
            answers.append((active, terms))
        parts: Parts = {}
        if answers:
            self._last_addend = summed(answers, state, block, self._last_addend)
            parts |= self._last_addend.parts
        for active in self._active("assignments"):
            current()
            parts["a"], compiled = parts.get("a", 0) + self._move(active, block, theta, None, 1.0), False
        return parts, compiled

    def _move(
        self, active: Active, block: Block, theta: Floats, by_word: Floats | None, scale: float
    ) -> Floats:
        """Apply an `assignments` hook: add to any n_wt, and give the addend of n_td."""
        # Imported late: few fits need its kernels.
        from artm_engine.em.order.moving import move

        places = self._kept(self.memos.of(active), block, dict[int, Any])
        return move(active, block, self.state, theta, by_word, scale, places)

    def _kept(self, memo: dict[str, Any], block: Block, make: Callable[[], T]) -> T:
        """What `make` derives from a block. Inference never returns to a block, so it keeps only the last."""
        kept = memo.setdefault("by_block", {})
        if id(block) not in kept:
            if not self.training:
                kept.clear()
            kept[id(block)] = block, make()
        return cast(T, kept[id(block)][1])
