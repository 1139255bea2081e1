"""The E-step over one block, for training and inference alike."""

from collections.abc import Callable, Iterator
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
from artm_engine.em.row_sums import BUFFER_ROWS, Half
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.slots import layout
from artm_engine.em.slots.step import SlotStep, word_and_topic_shares
from artm_engine.em.state import State
from artm_engine.em.tally import Tally
from artm_engine.em.theta_priors import priors_of
from artm_engine.em.workers import Workers

T = TypeVar("T")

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
        # The kernel's threads restart their own documents, unless a hook must see them first.
        if restart and (any(self._active("theta")) or any(self._active("assignments"))):
            theta[:], restart = priors.start, False
        half = Half(block.by_document, theta, state.phi, *self._shares(block), NOTHING, np.zeros(0))
        while n_passes:
            parts, compiled = self._addend(block, theta)
            steps = n_passes if compiled else 1
            addend = Addend(*(pad(parts[name]) if name in parts else nothing for name in Addend._fields))
            if parts.keys().isdisjoint("bc"):
                addend = addend._replace(b=nothing[:0])
            self.workers.run(
                update_documents,
                cuts,
                *(half, block.lengths, steps, restart, addend, bool(parts or state.alpha), priors, *outcome),
                own=partial(workspace, state.width, block.longest, 1 if self.collapsed else steps),
            )
            n_passes -= steps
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

    def _slots(self) -> SlotStep:
        state = self.state
        version = state.passes, state.updates, id(state.phi)
        if self._slot_step is None or self._slot_step[0] != version:
            self._slot_step = version, SlotStep(state, self.corpus.vocabulary, self.workers)
        return self._slot_step[1]

    def _buffer(self) -> Floats:
        return zeros(BUFFER_ROWS, self.state.width)

    def _shares(self, block: Block) -> tuple[Floats, Floats, Floats]:
        """A token's share by document, word and topic."""
        if not self.collapsed:
            return NO_SHARES
        state = self.state
        of_document = ratio(1, block.lengths + state.alpha * np.count_nonzero(state.n_t)).astype(np.float32)
        return of_document, *word_and_topic_shares(state, self.corpus.vocabulary)

    def _active(self, hook: str) -> Iterator[Active]:
        # Inference regularizes as the last pass of training did.
        return self.regularization.active(hook, self.state.passes - (not self.training))

    def _addend(self, block: Block, theta: Floats) -> tuple[dict[str, NDArray[Any]], bool]:
        """The parts of the kernel's `Addend` in use, and whether they hold for every document pass."""
        state = self.state
        parts: dict[str, NDArray[Any]] = {}
        compiled = True
        for active in self._active("theta"):
            view = ThetaView(
                theta[:, : state.width],
                block.lengths,
                state.n_t,
                active.topics,
                self.corpus,
                block.rows,
                self.training,
                state,
                self.memos.of(active),
            )
            terms = active.call(view)
            if not isinstance(terms, ThetaTerms):
                terms, compiled = ThetaTerms(terms), False
            for name, part in self._scaled(active, terms, block).items():
                parts[name] = parts.get(name, 0) + part
        for active in self._active("assignments"):
            compiled = False
            parts["a"] = parts.get("a", 0) + self._move(active, block, theta, None, 1.0)
        return parts, compiled

    def _scaled(self, active: Active, terms: ThetaTerms, block: Block) -> dict[str, NDArray[Any]]:
        """Apply τ. Relative terms that depend on θ_d are measured at θ_d = p(t), to stay compiled."""
        state = self.state
        topics = active.topics * (state.n_t > 0)
        checked = (active.checked(part, len(block), state.width) for part in terms if _given(part))
        names = (name for name, part in zip("abc", terms, strict=True) if _given(part))
        parts = {name: part * topics for name, part in zip(names, checked, strict=True)}
        if not active.regularizer.relative or not parts:
            return {name: active.tau * part for name, part in parts.items()}
        if parts.keys() == {"a"}:
            return {"e": active.tau * ratio(parts["a"], np.abs(parts["a"]).sum(axis=1, keepdims=True))}
        if parts.keys() == {"c"}:
            return {
                "c": active.tau
                * ratio(parts["c"], np.abs(parts["c"] * state.shares).sum(axis=1, keepdims=True))
            }
        n_d = block.lengths[:, None]
        typical = parts.get("a", 0) + (parts.get("b", 0) + parts.get("c", 0) * n_d) * state.shares
        factor = active.tau * ratio(n_d, np.abs(typical).sum(axis=1, keepdims=True))
        return {name: factor * part for name, part in parts.items()}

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


def _given(part: Any) -> bool:
    return not isinstance(part, float) or part != 0
