"""Perplexity on documents that the model has not seen."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch, TokenOrder
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Weighting, make_blocks, prepare
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import Regularization
from artm_engine.em.inference import infer_block
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, pad
from artm_engine.em.state import State
from artm_engine.em.tally import Tally
from artm_engine.em.workers import Workers


class HeldOut:
    """Documents cut at random into two halves: one gives θ, and the other is scored.

    Words that training never saw are in neither half; `unknown_share` is their share of the tokens.
    Phrases, n-grams and the like that are counted beside the words never give θ: they spell out scored words.
    """

    def __init__(self, corpus: Corpus, known: NDArray[np.bool_], seed: int = 0) -> None:
        self.whole, rng = corpus, np.random.default_rng(seed)
        self._seed, self._dealt = seed, dict[int, NDArray[np.int8]]()
        first, second, telling = [], [], np.ones(len(known), np.bool_)
        for name, words in list(corpus.vocabulary.modalities.items())[1:]:
            telling[words] = not corpus.encoder.text_settings.adds_modality(name)
        scratch = Scratch()
        for batch in corpus.batches:
            counts = batch.counts * known[batch.words]
            whole = np.floor(counts)
            half = rng.binomial(whole.astype(np.int64), 0.5) + (counts - whole) * rng.integers(
                0, 2, len(counts)
            )
            first.append(_with_counts(batch, half.astype(np.float32) * telling[batch.words], scratch))
            second.append(_with_counts(batch, (counts - half).astype(np.float32), scratch))
        self.given, self.scored = (corpus.recoded(half, corpus.encoder) for half in (first, second))
        self.unknown_share = float(corpus.word_counts[~known].sum() / (corpus.word_counts.sum() or 1))

    def perplexities(
        self,
        state: State,
        regularization: Regularization,
        n_passes: int,
        workers: Workers,
        given_theta: Floats | None = None,
    ) -> dict[str, float]:
        """Each modality's perplexity, with every token weighing the same.

        EM infers the Θ of `given`, unless that comes as `given_theta`.
        """
        corpus = self.given
        e_step = EStep(state, regularization, corpus, workers, training=False, whole=self.whole).chosen()
        tally, scratch = Tally(state.n_w, corpus.vocabulary), Scratch()
        scored = make_blocks(self.scored, Weighting({}, None), scratch)
        for i, halves in enumerate(zip(make_blocks(corpus, state.weighting, scratch), scored, strict=True)):
            given, block = (replace(half, order=partial(self._order, i, k)) for k, half in enumerate(halves))
            if given_theta is None:
                theta, _ = infer_block(e_step, given, n_passes)
            else:
                theta = pad(given_theta[given.rows])
            e_step.score(given, prepare(block, state.phi.shape, scratch), theta, tally)
        tokens = {
            name: float(self.scored.word_counts[words].sum())
            for name, words in corpus.vocabulary.modalities.items()
            if state.weighting.modalities.get(name, 1)
        }
        return tally.perplexities(tokens)

    def _order(self, batch: int, half: int) -> TokenOrder | None:
        """A half's words in their places. The halves are the same for every model, so scores compare."""
        from artm_engine.em.order.places import deal

        if (order := self.whole.batches[batch].order) is None:
            return None
        if batch not in self._dealt:
            halves = self.given.batches[batch], self.scored.batches[batch]
            self._dealt[batch] = deal(order, *halves, len(self.whole.vocabulary), [self._seed, batch])
        return replace(order, words=np.where(self._dealt[batch] == half, order.words, np.int32(-1)))


def _with_counts(batch: Batch, counts: Floats, scratch: Scratch) -> Batch:
    kept = np.flatnonzero(counts > 0)
    return Batch(kept.searchsorted(batch.indptr), scratch.keep(batch.words[kept]), scratch.keep(counts[kept]))
