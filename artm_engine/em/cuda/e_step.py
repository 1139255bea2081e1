"""The E-step on the GPU."""

from dataclasses import fields
from typing import NamedTuple

import numpy as np

from artm_engine.em.blocks import Block, Part
from artm_engine.em.cuda import e_kernels, m_kernels
from artm_engine.em.cuda.card import Bench, Card, OnCard
from artm_engine.em.cuda.e_kernels import COUNTERS, Half
from artm_engine.em.cuda.limits import MOST_TOPICS, check_regularizers, check_width
from artm_engine.em.cuda.tasks import Tasks, tasks_of
from artm_engine.em.e_kernels import Addend, Cuts
from artm_engine.em.e_step import EStep, Outcome
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.tally import Tally
from artm_engine.em.theta_priors import priors_of, word_and_topic_shares


class Documents(NamedTuple):
    """A block on the GPU. The arrays may have more rows than it has documents."""

    size: int
    lengths: OnCard
    theta: OnCard


class CardEStep(EStep):
    """`fit_theta` and `count` take the host's arrays; `update` and `add` do the same on the GPU's."""

    def __init__(self, plain: EStep, card: Card) -> None:
        super().__init__(**{each.name: getattr(plain, each.name) for each in fields(plain) if each.init})
        check_regularizers(self.regularization.regularizers)
        # The cluster start trains twice the model's topics.
        check_width(self.state.width, (1 + self.training) * MOST_TOPICS)
        self.card, self.bench = card, Bench(card, self.state.phi.shape[1])
        self.phi = card.put(self.state.phi)
        self._word_shares = self._floors = card.put(np.zeros(len(self.state.phi), np.float32))

    def fit_theta(self, block: Block, cuts: Cuts, theta: Floats, n_passes: int, restart: bool) -> Outcome:
        if not len(block):
            return Outcome(np.zeros(0, np.float32), np.zeros(0, np.bool_))
        self.begin(block)
        tasks = tasks_of(block.by_document, with_empty=True).moved(self.card.put)
        documents = self._documents(block, theta, blank=restart)
        wiped = self.update(tasks, documents, n_passes, restart)
        self.card.get_into(documents.theta, theta)
        n_used = np.count_nonzero(theta[:, : self.state.n_topics], axis=1).astype(np.float32)
        return Outcome(n_used, self.card.get(wiped)[: len(block)] != 0)

    def count(
        self,
        part: Part,
        theta: Floats,
        tally: Tally,
        n_wt: Floats | None = None,
        earlier: float = 0.0,
        later: float = 1.0,
    ) -> None:
        if not len(part.block):
            return
        self.begin(part.block, tally)
        tasks = tasks_of(part.by_word, with_empty=False).moved(self.card.put)
        documents = self._documents(part.block, theta, blank=False)
        counts = None if n_wt is None else self.card.put(np.zeros_like(n_wt))
        self.add(tasks, documents, counts)
        self.end(tally)
        if n_wt is not None:
            n_wt[:] = earlier * n_wt + later * self.card.get(counts)

    def begin(self, block: Block, tally: Tally | None = None) -> None:
        """Send what holds until Φ changes. The GPU's regularizers answer alike for any block."""
        state, send = self.state, self.bench.send
        parts, _ = self._addend(block, unreadable(len(block), state.width))
        nothing = by_topic = zeros(1, state.width)
        addend = [pad(parts[name]) if name in parts else nothing for name in Addend._fields]
        if self.collapsed:
            by_word, by_topic = word_and_topic_shares(state, self.corpus.vocabulary)
            self._word_shares = send("word shares", by_word)
        ranks = pad(np.arange(state.width, 0, -1)[None])
        self._by_topic = send("by topic", np.concatenate([*priors_of(state), *addend, by_topic, ranks]))
        self._seen = send("seen", np.zeros(2 * COUNTERS, np.int64))
        if tally:
            self._floors = send("floors", tally.floors)
            self._likelihood = send("likelihood", np.zeros_like(tally.floors))

    def end(self, tally: Tally) -> tuple[int, int]:
        """Fill the tally, and give the subject topics kept and the documents wiped out since `begin`."""
        tally.likelihood += self.card.get(self._likelihood)
        used, wiped = self.card.get(self._seen).reshape(2, COUNTERS).sum(axis=1)
        return int(used), int(wiped)

    def update(
        self, tasks: Tasks, documents: Documents, n_passes: int, restart: bool, settling: bool = False
    ) -> OnCard:
        """Gives a flag for each wiped document. Passes that are only `settling` are plain, and not seen."""
        bench, theta = self.bench, documents.theta
        if restart:
            bench.run(
                m_kernels.fill, documents.size, 0, documents.size, theta, self._by_topic, e_kernels.FIRST
            )
        half = self._half(tasks, theta, self.phi, documents, self.collapsed and not settling)
        wiped = bench.at_least("wiped", (documents.size,), np.uint8)
        seen = bench.array("unseen", (2 * COUNTERS,), np.int64) if settling else self._seen
        for k in range(n_passes):
            bench.run(e_kernels.sum_pieces, tasks.end_of_pieces, half, False)
            n_rows = tasks.end - tasks.end_of_pieces
            bench.run(e_kernels.update_documents, n_rows, half, k == 0, k == n_passes - 1, wiped, seen)
        return wiped

    def add(self, tasks: Tasks, documents: Documents, n_wt: OnCard | None) -> None:
        """Add to the likelihood, and to any n_wt."""
        half = self._half(tasks, self.phi, documents.theta, documents, self.collapsed)
        counts = (False, self.phi) if n_wt is None else (True, n_wt)
        self.bench.run(e_kernels.sum_pieces, tasks.end_of_pieces, half, True)
        self.bench.run(
            e_kernels.count_words, tasks.end - tasks.end_of_pieces, half, *counts, self._likelihood
        )

    def _half(self, tasks: Tasks, x: OnCard, y: OnCard, documents: Documents, collapsed: bool) -> Half:
        sums = self.bench.at_least("piece sums", (tasks.end_of_pieces, self.bench.row_length))
        logs = self.bench.at_least("piece logs", (tasks.end_of_pieces,))
        vectors = self._by_topic, documents.lengths, self._word_shares, self._floors
        pseudo_counts = float(self.state.alpha * np.count_nonzero(self.state.n_t))
        return Half(tasks, x, y, *vectors, sums, logs, collapsed, pseudo_counts)

    def _documents(self, block: Block, theta: Floats, blank: bool) -> Documents:
        on_card = self.card.empty(theta.shape) if blank else self.card.put(theta)
        return Documents(len(block), self.card.put(block.lengths), on_card)


def unreadable(*shape: int) -> Floats:
    """Stands in a hook's view for a matrix that is on the GPU. An answer that is made from it is refused."""
    return np.broadcast_to(np.float32(np.nan), shape)
