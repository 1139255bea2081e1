"""Models of every size from one fit: train too many topics, then merge and retrain, a step at a time."""

import numpy as np

from artm_engine.em.blocks import Weighting
from artm_engine.em.cluster_start import (
    SHARED_AFTER_MERGE,
    k_means_start,
    plain_state,
    spread_counts,
    train_briefly,
)
from artm_engine.em.hooks import Regularization
from artm_engine.em.merging import merged_counts
from artm_engine.em.read_out import read_out
from artm_engine.em.simd import pad
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.models.counting.folds import Fold

STEP = 0.7
FIRST_PASSES, STEP_PASSES, INFERENCE_PASSES = 16, 6, 12
# Documents that mix many topics are predicted best with this α, and not with the default fit's.
MIXED_ALPHA = 0.6


class Ladder:
    """One fold's models of up to `top` topics. `patience` multiplies the passes."""

    def __init__(self, fold: Fold, top: int, workers: Workers, patience: int = 1) -> None:
        self.fold, self.top, self._workers, self._patience = fold, top, workers, patience
        self._rng = np.random.default_rng(fold.seed)
        self._states = {top: self._blank(top)}
        self._losses: dict[int, float] = {}
        k_means_start(self._states[top], fold.training, fold.seed, workers)
        train_briefly(self._states[top], fold.training, patience * FIRST_PASSES, workers)
        for size in rungs(top):
            self.state(size)

    def state(self, size: int, keep: bool = True) -> State:
        """The model of this size, merged from the smallest larger one that was kept."""
        if size in self._states:
            return self._states[size]
        larger = self._states[min(each for each in self._states if each > size)]
        state, corpus = self._blank(size), self.fold.training
        state.n_wt[:, :size], n_dt = merged_counts(larger, self.fold.lengths, size)
        # The merged Θ saves fitting a first one, which costs as much as four passes.
        ends = np.cumsum([len(theta) for theta in larger.thetas])
        state.thetas = [pad(part) for part in np.split(n_dt / n_dt.sum(axis=1, keepdims=True), ends[:-1])]
        spread_counts(state, corpus.word_counts.sum(), corpus, SHARED_AFTER_MERGE, self._rng, self._workers)
        train_briefly(state, corpus, self._patience * STEP_PASSES, self._workers)
        if keep:
            self._states[size] = state
        return state

    def delivered(self, size: int, keep: bool = True) -> State:
        state = self.state(size, keep)
        return state.with_phi(read_out(state, self.fold.training.vocabulary, collapsed=True, distinctness=0))

    def loss(self, size: int) -> float:
        """The negative log-likelihood of a held-out token, with the better of two priors for θ."""
        if size not in self._losses:
            model, nothing = self.delivered(size), Regularization([], size, 0)
            values: list[float] = []
            for alpha in (model.alpha, MIXED_ALPHA):
                model.alpha = alpha
                scores = self.fold.held_out.perplexities(model, nothing, INFERENCE_PASSES, self._workers)
                values += scores.values()
            self._losses[size] = float(np.log(min(values)))
        return self._losses[size]

    def forget(self, sizes: set[int]) -> None:
        for size in sizes:
            del self._states[size], self._losses[size]

    def _blank(self, size: int) -> State:
        corpus = self.fold.training
        return plain_state(corpus, size, Weighting({corpus.vocabulary.main: 1.0}, None))


def rungs(top: int) -> list[int]:
    """The sizes that every ladder has, from `top` down to 1."""
    sizes = [top]
    while sizes[-1] > 1:
        sizes.append(min(sizes[-1] - 1, round(sizes[-1] * STEP)))
    return sizes
