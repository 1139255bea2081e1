"""The training E-step over blocks that stay on the GPU or, once it is full, stream through it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np

from artm_engine.budget import written
from artm_engine.em.blocks import Block, prepare
from artm_engine.em.cuda.card import OnCard
from artm_engine.em.cuda.e_step import CardEStep, Documents
from artm_engine.em.cuda.streaming import Berth
from artm_engine.em.cuda.tasks import Tasks, most_pieces, tasks_of
from artm_engine.em.inference import SETTLING_PASSES
from artm_engine.em.scratch import Scratch
from artm_engine.em.shard import Plan, Seen, tokens_of
from artm_engine.em.simd import Floats
from artm_engine.em.tally import Tally
from artm_engine.errors import SettingsError

BERTHS = 2

# Fits that run side by side must not count on the same free memory.
_placing = Lock()


@dataclass
class _Load:
    """A block's arrays, on the GPU if it is resident and else on the host."""

    by_document: Tasks
    by_word: Tasks
    lengths: Any
    theta: Any
    resident: bool
    has_theta: bool

    @property
    def arrays(self) -> list[Any]:
        return [*self.by_document[:3], *self.by_word[:3], self.lengths, self.theta]

    def at(self, arrays: Sequence[OnCard]) -> tuple[Tasks, Tasks, Documents]:
        by_document = Tasks(*arrays[:3], *self.by_document[3:])  # type: ignore[call-arg]
        by_word = Tasks(*arrays[3:6], *self.by_word[3:])  # type: ignore[call-arg]
        return by_document, by_word, Documents(len(self.lengths), *arrays[6:])


class CardShard:
    """The result is the same whichever blocks are resident. `state.thetas` is current after `collect`."""

    def __init__(self, e_step: CardEStep, blocks: Sequence[Block], plan: Plan, scratch: Scratch) -> None:
        self._e_step, self._blocks, self._plan, self._scratch = e_step, blocks, plan, scratch
        self._n_filled = sum(int(np.count_nonzero(block.lengths > 0)) for block in blocks)
        self._is_informed = plan.reuse_theta and bool(e_step.state.passes or plan.informed_start)
        self.tokens = dict.fromkeys(e_step.corpus.vocabulary.modalities, 0.0)
        earlier: list[Floats | None] = [*e_step.state.thetas] or [None] * len(blocks)
        self._thetas: list[Floats | None] = []
        with _placing:
            self.n_resident = len(blocks[: self._n_fitting()][: e_step.card.most_resident])
            loads = enumerate(zip(blocks, self._tasks(), earlier, strict=True))
            self._loads = [self._load(*each, i < self.n_resident) for i, each in loads]
            streamed = [load.arrays for load in self._loads[self.n_resident :]]
            self._berths = [Berth(e_step.card, streamed) for _ in range(BERTHS if streamed else 0)]

    def sweep(self, n_wt: OnCard, tally: Tally) -> Seen:
        """Update every block's Θ, and add the counts to `n_wt`."""
        self._e_step.begin(self._blocks[0], tally)
        for i, load in enumerate(self._loads):
            if load.resident:
                self._work(load, load.arrays, n_wt)
                continue
            with self._berths[i % BERTHS].holding(
                load.arrays, load.has_theta, self._plan.reuse_theta
            ) as arrays:
                self._work(load, arrays, n_wt)
        for berth in self._berths:
            berth.clear()
        return Seen(*self._e_step.end(tally), self._n_filled)

    def collect(self) -> list[Floats]:
        """Each block's Θ, after a sweep."""
        if not self._plan.reuse_theta:
            return []
        for i, load in enumerate(self._loads[: self.n_resident]):
            kept = self._thetas[i]
            self._thetas[i] = self._e_step.card.get_into(load.theta, self._blank(i) if kept is None else kept)
        return [theta for theta in self._thetas if theta is not None]

    def _work(self, load: _Load, arrays: Sequence[OnCard], n_wt: OnCard) -> None:
        e_step, (by_document, by_word, documents) = self._e_step, load.at(arrays)
        settles = self._is_informed and not load.has_theta
        if settles:
            e_step.update(by_document, documents, SETTLING_PASSES, restart=True, settling=True)
        e_step.update(by_document, documents, self._plan.document_passes, not (settles or load.has_theta))
        e_step.add(by_word, documents, n_wt)
        load.has_theta = self._plan.reuse_theta

    def _load(
        self, block: Block, tasks: tuple[Tasks, Tasks], earlier: Floats | None, resident: bool
    ) -> _Load:
        card, keep = self._e_step.card, self._scratch.keep
        theta = self._e_step.carried(block, earlier, packs=False) if self._plan.reuse_theta else None
        has_theta, shape = theta is not None, (len(block), self._e_step.bench.row_length)
        if theta is not None:
            theta = keep(theta)
        elif not resident:
            theta = self._blank(len(self._thetas)) if self._plan.reuse_theta else np.empty(shape, np.float32)
        self._thetas.append(theta)
        by_document, by_word = tasks
        if not resident:
            by_document = by_document._replace(table=keep(by_document.table))
            return _Load(by_document, by_word.moved(keep), block.lengths, theta, False, has_theta)
        on_card = card.empty(shape) if theta is None else card.put(theta)
        by_document, by_word = by_document.moved(card.put), by_word.moved(card.put)
        return _Load(by_document, by_word, card.put(block.lengths), on_card, True, has_theta)

    def _blank(self, i: int) -> Floats:
        return self._scratch.zeros((len(self._blocks[i]), self._e_step.bench.row_length), np.float32)

    def _tasks(self) -> Iterator[tuple[Tasks, Tasks]]:
        """Made on all the threads, which takes longer than many passes do."""
        e_step, n_threads = self._e_step, self._e_step.workers.n_threads

        def make(block: Block, scratch: Scratch) -> tuple[Tasks, Tasks, list[float]]:
            by_word = prepare(block, e_step.state.phi.shape, scratch).by_word
            tokens = [tokens_of(by_word, words) for words in modalities.values()]
            return tasks_of(block.by_document, with_empty=True), tasks_of(by_word, with_empty=False), tokens

        modalities = e_step.corpus.vocabulary.modalities
        with ThreadPoolExecutor(n_threads) as pool:
            for first in range(0, len(self._blocks), n_threads):
                some = self._blocks[first : first + n_threads]
                for by_document, by_word, tokens in pool.map(make, some, [Scratch() for _ in some]):
                    for name, n in zip(modalities, tokens, strict=True):
                        self.tokens[name] += n
                    yield by_document, by_word

    def _n_fitting(self) -> int:
        """The first blocks stay, as many as leave room for the berths."""
        n_words, length = self._e_step.state.phi.shape

        def size(n_documents: int, n_nonzeros: int) -> int:
            n_tasks = n_documents + min(n_words, n_nonzeros) + 2 * most_pieces(n_nonzeros)
            return int(16 * (n_nonzeros + n_tasks) + 4 * (length + 1) * n_documents)

        shapes = np.array([(len(block), len(block.by_document.index)) for block in self._blocks])
        sizes, largest = np.cumsum([size(*each) for each in shapes]), shapes.max(axis=0)
        # The pieces' sums are shared by all the blocks.
        working, room = 4 * (length + 1) * most_pieces(largest[1]), self._e_step.card.room()
        if sizes[-1] + working <= room:
            return len(sizes)
        if (needed := working + BERTHS * size(*largest)) > room:
            raise SettingsError(
                f"the documents need {written(needed)} of the GPU's memory beside the model, and "
                f"{written(room)} is free; use fewer topics or words, or device=cpu"
            )
        return int(np.searchsorted(sizes, room - needed, "right"))
