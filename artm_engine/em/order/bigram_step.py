"""The E-step of the bigram topic model."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from artm_engine.corpus.batch import TokenOrder
from artm_engine.em.blocks import Block, Part
from artm_engine.em.e_kernels import Cuts
from artm_engine.em.e_step import Outcome
from artm_engine.em.hooks import ratio
from artm_engine.em.order import bigram_kernels
from artm_engine.em.order.bigram_kernels import Chain, Following
from artm_engine.em.order.needs import require_order
from artm_engine.em.order.own_step import OwnStep
from artm_engine.em.order.pairs import N_VWT, Pairs, keys_of, words_before
from artm_engine.em.order.places import Ints, owners
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State
from artm_engine.em.tally import Tally
from artm_engine.em.theta_priors import priors_of
from artm_engine.errors import SettingsError
from artm_engine.jit import read_only

NAME = "the bigram model"
MOST_CELLS = 2**29

_for_inference: WeakKeyDictionary[State, tuple[object, object, dict[str, Any]]] = WeakKeyDictionary()


class _Linked(NamedTuple):
    chain: Chain
    others: Part


@dataclass(kw_only=True)
class BigramStep(OwnStep):
    """n_wt counts every token, so Φ stays each topic's words whatever comes before them."""

    min_count: int
    discount: float
    backoff: float

    def __post_init__(self) -> None:
        if self._memo:
            return
        if not self.training:
            self._recall()
            return
        pairs, share = Pairs.stored(self.state), self._earlier_share()
        keys = np.union1d(self._repeated(), pairs.keys[: len(pairs.keys) if share else 0])
        if len(keys) * self.state.width > MOST_CELLS:
            raise SettingsError(
                f"{len(keys):,} word pairs × {self.state.width:,} topics is past the limit of "
                f"{MOST_CELLS:,} cells; raise the min_count of bigram_topics"
            )
        self._memo["stored"] = pairs.over(keys, self.state, share) if share else None
        self._take(pairs.over(keys, self.state))

    def fit_theta(self, block: Block, cuts: Cuts, theta: Floats, n_passes: int, restart: bool) -> Outcome:
        chain, others = self._kept(self._memo, block, lambda: self._link(block, self._order(block)))
        if restart:
            self._restart(theta)
        # With no other counts and no addend, the kernel makes all the passes but the last by itself.
        alone = not (len(others.block.by_document.index) or any(self._active("theta")))
        n_updates = n_passes - 1 if alone and not any(self._active("assignments")) else 0
        fixed = chain, self._model(), theta, self._own_shares(block), n_updates, priors_of(self.state).alpha
        for _ in range(n_passes - n_updates):
            n_td = zeros(len(block), self.state.width)
            self.workers.run(bigram_kernels.count_documents, cuts, *fixed, n_td, own=self._rows_buffer)
            outcome = self._update(others, theta, n_td, self.state.alpha)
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
        linked = self._kept(self._memo, part.block, lambda: self._link(part.block, self._order(part.block)))
        self._count(linked, theta, tally, n_wt, earlier)

    def score(self, given: Block, scored: Part, theta: Floats, tally: Tally) -> None:
        """A scored word follows the one before it, of either half; Θ was fitted without the scored ones."""
        order = self._order(scored.block)
        whole = replace(order, words=np.maximum(order.words, self._order(given).words))
        self._count(self._link(scored.block, order, whole), theta, tally, None, 0.0)

    def end_pass(self) -> None:
        self._take(self._memo["fresh"])
        self._memo["pairs"].store(self.state)
        super().end_pass()

    def _recall(self) -> None:
        """Smoothing takes longer than inferring a document, so a state's tables are made once."""
        source, settings = self.state.learned.get(N_VWT), (self.discount, self.backoff)
        known = _for_inference.get(self.state)
        if known and known[0] is source and known[1] == settings:
            self._memo |= known[2]
        else:
            self._take(Pairs.stored(self.state))
            # Inference asks the pairs only for their rows.
            self._memo["pairs"] = replace(self._memo["fresh"], keys=self._memo["pairs"].keys)
            _for_inference[self.state] = source, settings, dict(self._memo)

    def _take(self, pairs: Pairs) -> None:
        self._memo |= {"pairs": pairs, "smoothed": pairs.smoothed(self.discount, self.backoff)}
        fresh = self._memo["fresh"] = Pairs.blank(pairs.keys[: len(pairs.keys) * self.training], self.state)
        if stored := self._memo.get("stored"):
            fresh.n_vwt[:], fresh.n_vt[:] = stored.n_vwt, stored.n_vt

    def _count(
        self, linked: _Linked, theta: Floats, tally: Tally, n_wt: Floats | None, earlier: float
    ) -> None:
        super().count(linked.others, theta, tally, n_wt, earlier)
        fresh, shares = self._memo["fresh"], self._own_shares(linked.others.block)
        counts = self.state.phi[:0] if n_wt is None else n_wt, fresh.n_vt, fresh.n_vwt
        tally.likelihood[self._main.start] += bigram_kernels.count_tokens(
            linked.chain, self._model(), theta, shares, tally.floors, *counts, self._rows_buffer()
        )

    def _model(self) -> Following:
        kept, spare, totals = self._memo["smoothed"]
        return Following(kept, spare, totals, self.state.phi, self._topic_shares())

    def _own_shares(self, block: Block) -> Floats:
        return ratio(1, block.lengths + self.state.alpha * self.state.width).astype(np.float32)

    def _order(self, block: Block) -> TokenOrder:
        return require_order(block.order(), NAME, sentences=False)

    def _link(self, block: Block, order: TokenOrder, context: TokenOrder | None = None) -> _Linked:
        before = words_before(context or order)
        pairs = self._memo["pairs"].rows(keys_of(before, order.words))
        weights = self._token_weights(block, np.bincount(owners(order.indptr), order.words >= 0, len(block)))
        arrays = read_only(order.indptr, order.words, self._scratch.keep(before), self._scratch.keep(pairs))
        return _Linked(Chain._make([*arrays, weights]), self._others(block))

    def _repeated(self) -> Ints:
        orders = (require_order(batch.order, NAME, sentences=False) for batch in self.corpus.batches)
        keys = np.concatenate([keys_of(words_before(order), order.words) for order in orders])
        keys.sort()
        keys = keys[keys.searchsorted(0) :]
        later = keys[self.min_count - 1 :]
        return np.unique(later[later == keys[: len(later)]])
