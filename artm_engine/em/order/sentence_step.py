"""The E-step of the sentence models (Theorem 4)."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine.corpus.kernels import merge_repeats
from artm_engine.em.blocks import Block, Part, cut, prepare
from artm_engine.em.e_kernels import Cuts
from artm_engine.em.e_step import Outcome
from artm_engine.em.hooks import ratio
from artm_engine.em.order import sentence_kernels
from artm_engine.em.order.needs import require_order
from artm_engine.em.order.own_step import OwnStep
from artm_engine.em.order.places import Ints, Sentences, owners
from artm_engine.em.order.priors import SharedPriors
from artm_engine.em.order.sentence_kernels import Drawing
from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.tally import Tally
from artm_engine.jit import read_only


class _Units(NamedTuple):
    """A block's sentences, or its messages."""

    words: Rows
    cuts: Cuts
    documents: Ints
    weights: Floats
    by_document: Any
    """Documents × units: the weights as a sparse matrix."""
    n_units: Floats
    n_tokens: Floats
    """Weighted, for each document."""
    others: Part
    """Its lengths count a unit as one token, which is how n_td does."""


class _Drawn(NamedTuple):
    drawing: Drawing
    p: Floats
    common: Floats
    likelihood: NDArray[np.float64]


@dataclass(kw_only=True)
class SentenceStep(OwnStep):
    shared: bool
    """Whether topics are drawn from one vector, or from an author's, in place of the document's θ."""
    author: str | None

    def fit_theta(self, block: Block, cuts: Cuts, theta: Floats, n_passes: int, restart: bool) -> Outcome:
        state, units = self.state, self._kept(self._memo, block, lambda: self._units(block))
        if restart:
            self._restart(theta)
        # α is chosen for tokens, and would drown a few sentences.
        alpha = state.alpha * ratio(units.others.block.lengths, block.lengths)[:, None]
        for step in range(n_passes):
            if not (step and self.shared):
                drawn = self._memo["drawn"] = self._draw(block, units, theta)
            n_td, common = zeros(len(block), state.width), units.by_document @ drawn.common
            common *= ratio(1, units.n_tokens)[:, None]
            n_td[:] = (units.by_document @ drawn.p) * np.maximum(1 - common.sum(axis=1, keepdims=True), 0)
            n_td[:, state.n_topics : state.width] = common * units.n_units[:, None]
            outcome = self._update(units.others, theta, n_td, alpha)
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
        units = self._kept(self._memo, part.block, lambda: self._units(part.block))
        drawn: _Drawn = self._memo.pop("drawn")
        super().count(units.others, theta, tally, n_wt, earlier, later)
        tally.likelihood[self._main.start] += drawn.likelihood.sum()
        if n_wt is not None:
            sentence_kernels.count(drawn.drawing, drawn.p, n_wt, later)
        if self.shared:
            self._priors.add(part.block.rows, theta[:, : self.state.width] * units.n_units[:, None])

    def score(self, given: Block, scored: Part, theta: Floats, tally: Tally) -> None:
        """A scored word is predicted from the topic that its sentence's given words point to."""
        state, units = self.state, self._units(scored.block)
        drawing, mixtures, *_ = self._memo.pop("drawn")
        common = drawing.priors[drawing.sources, state.n_topics :]
        mixtures *= np.maximum(1 - common.sum(axis=1, keepdims=True), 0)
        mixtures[:, state.n_topics :] = common
        sentences = Block(units.documents, units.words, units.weights)
        super().count(prepare(sentences, state.phi.shape, self._scratch), mixtures, tally)
        super().count(units.others, theta, tally)

    def end_pass(self) -> None:
        if self.shared:
            self._priors.end_pass()
        super().end_pass()

    @property
    def _priors(self) -> SharedPriors:
        if "priors" not in self._memo:
            earlier = self._earlier_share() if self.training else None
            self._memo["priors"] = SharedPriors(self.state, self.corpus, self.author, earlier)
        priors: SharedPriors = self._memo["priors"]
        return priors

    def _draw(self, block: Block, units: _Units, theta: Floats) -> _Drawn:
        state, n = self.state, len(units.documents)
        sizes: NDArray[Any]
        if self.shared:
            rows, priors, sizes = self._priors.of(block.rows)
            sources = rows[units.documents]
        else:
            sources, priors, sizes = units.documents, theta, units.others.block.lengths
        priors = pad(priors[:, : state.width] * (state.n_t > 0))
        drawing = Drawing(
            units.words, units.weights, sources, priors, state.phi, state.n_topics, state.n_background
        )
        drawn = _Drawn(
            drawing, zeros(n, state.width), np.empty((n, state.n_background), np.float32), np.empty(n)
        )
        shares = self._topic_shares(), ratio(1, sizes).astype(np.float32)
        self.workers.run(
            sentence_kernels.assign,
            units.cuts,
            drawing,
            self._floors(),
            *shares,
            *drawn[1:],
            own=self._rows_buffer,
        )
        return drawn

    def _units(self, block: Block) -> _Units:
        if self.author:
            words, indptr = self._rows(block, True), np.arange(len(block) + 1)
        else:
            order = require_order(block.order(), "a sentence model", sentences=True)
            indptr, bounds = Sentences.of(order)
            ones = np.ones(len(order.words), np.float32)
            bags: Any = merge_repeats(bounds, np.array(order.words), ones, len(self.state.phi))
            words = Rows(*read_only(*map(self._scratch.keep, bags)))
        documents = owners(indptr)
        sizes = np.bincount(owners(words.indptr), words.counts, len(documents))
        each = self._token_weights(block, np.bincount(documents, sizes, len(block)))
        weights = each[documents] * (sizes > 0)
        arrays: Any = weights, np.arange(len(documents)), indptr
        by_document = csr_array(arrays, shape=(len(block), len(documents)))
        n_units, n_tokens = ((by_document @ x).astype(np.float32) for x in (np.ones(len(sizes)), sizes))
        others = self._others(replace(block, lengths=np.maximum(block.lengths - n_tokens, 0) + n_units))
        cuts = cut(words, self.state.phi.shape[1])
        return _Units(words, cuts, documents, weights, by_document, n_units, n_tokens, others)
