"""Fitting new documents on top of stored counts.

Simply adding their counts would lock each word to the topics that it first met, which few documents chose.
So the new documents see softened counts, and then weigh more in how a word is divided between topics.
The totals of words, and nearly those of topics, stay the plain sums.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import Regularization, ratio
from artm_engine.em.loop import Pass, loop_for
from artm_engine.em.shard import Plan
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State
from artm_engine.em.workers import Workers

HALF_FIRM_LENGTH, LEAST_FIRMNESS = 20, 0.2
RECENCY = 8
"""Stored counts weigh this power of their share of the tokens: their topic's or all, whichever is more."""
BALANCING_ROUNDS = 2
TINY = np.finfo(np.float32).tiny
FULL_SIZE = 0.5
"""Of an even share: a topic that is smaller gets less than the whole β."""


def firmness(mean_length: float) -> float:
    """The power that stored counts are raised to. A short document was weak evidence of its words' topics."""
    return max(LEAST_FIRMNESS, mean_length / (mean_length + HALF_FIRM_LENGTH))


def fit_on_top(
    state: State,
    stored: Floats,
    regularization: Regularization,
    corpus: Corpus,
    plan: Plan,
    n_passes: int,
    power: float,
    workers: Workers,
) -> Iterator[Pass]:
    """Yield each pass. At the end, n_wt is `stored` with the documents' counts, and awaits an M-step."""
    alpha, (stored_w, stored_t) = state.alpha, _totals(stored)
    # The power of zero takes a slow path.
    softened = np.power(np.maximum(stored, TINY), np.float32(power), out=zeros(len(stored), state.width))
    softened *= stored > 0
    _scale_words(softened, stored_w)
    # Softer topics would give flatter θ, unless it is smoothed less.
    state.alpha, beta = alpha * power, state.beta
    # With the same β as the others a small topic is flat, and would be taken over by any new subject.
    sizes = np.minimum(1, ratio(state.n_t, FULL_SIZE * state.n_t.mean())).astype(np.float32)
    for name, words in corpus.vocabulary.modalities.items():
        if state.weighting.modalities.get(name, 1):
            softened[words, : state.width] += beta.get(name, 0.0) * sizes
    state.beta = {}
    loop = loop_for(workers)(state, regularization, corpus, plan, workers, softened)
    for _ in range(n_passes):
        yield loop.advance()
    loop.collect()
    state.alpha, state.beta, n_wt = alpha, beta, state.n_wt
    n_wt -= softened
    fresh_w, fresh_t = _totals(np.maximum(n_wt, 0, out=n_wt))
    share = np.maximum(ratio(stored_t, stored_t + fresh_t), stored_t.sum() / (stored_t + fresh_t).sum())
    n_wt += stored * (share**RECENCY).clip(1e-3).astype(np.float32)
    for _ in range(BALANCING_ROUNDS):
        _scale_words(n_wt, stored_w + fresh_w)
        n_wt *= ratio(stored_t + fresh_t, n_wt.sum(axis=0, dtype=np.float64)).astype(np.float32)
    _scale_words(n_wt, stored_w + fresh_w)


def _totals(n_wt: Floats) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return _word_totals(n_wt).astype(np.float64), n_wt.sum(axis=0, dtype=np.float64)


def _word_totals(n_wt: Floats) -> Floats:
    """`sum` is several times slower on short rows."""
    return np.asarray(np.einsum("wt->w", n_wt))


def _scale_words(n_wt: Floats, n_w: NDArray[np.float64]) -> None:
    n_wt *= ratio(n_w, _word_totals(n_wt)).astype(np.float32)[:, None]
