"""The regularizers of an update."""

from collections.abc import Sequence

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import PhiView, Regularization, Regularizer, ratio
from artm_engine.em.m_step import MStep
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted
from artm_engine.models.short_texts.updating import Blend
from artm_engine.models.updates.unscaled import Unscaled
from artm_engine.regularizers import FixedSparsity, SparsePhi
from artm_engine.regularizers.coherence import Coherence
from artm_engine.regularizers.one_topic import OneTopic
from artm_engine.regularizers.pair_counts import CountsPairs
from artm_engine.regularizers.pools import POOLS
from artm_engine.regularizers.word_pairs import Biterms, WordNetwork


def update_regularization(
    fitted: Fitted, corpus: Corpus, workers: Workers, blended: bool
) -> tuple[Regularization, Regularization]:
    """Those of the passes, and those of the last M-step.

    What is zeroed in Φ never returns, so sparsing waits until the new documents have had their say.
    """
    state, regularizers = fitted.state, _with_pairs_held(fitted, corpus, workers)
    # The new documents have other pools.
    state.learned.pop(POOLS, None)
    gentle = [each for each in regularizers if not isinstance(each, FixedSparsity | SparsePhi)]
    # It goes first, or `sharp_theta` would choose the E-step.
    gentle = [Blend(), *gentle] if blended else gentle
    shape = state.n_topics, state.n_background
    return Regularization(gentle, *shape), Regularization(regularizers, *shape)


def _with_pairs_held(fitted: Fitted, corpus: Corpus, workers: Workers) -> Sequence[Regularizer]:
    """Word pairs would be counted in the new documents alone, or in a file that may be gone.

    So the last addend stands in for them. `one_topic` and the documents' own biterms need none: the stored
    counts were assigned under them, and holding so large an addend would freeze the topics. A word network's
    counts are in n_wt, and only the new documents' pairs are added.
    """
    state, regularizers = fitted.state, fitted.regularizers()
    others = [each for each in regularizers if not isinstance(each, CountsPairs | OneTopic)]
    networks = [each for each in regularizers if isinstance(each, WordNetwork) and not each.corpus]
    if not any(
        isinstance(each, Coherence) or (isinstance(each, Biterms) and each.corpus) for each in regularizers
    ):
        return [*others, *networks]
    without = state.copy()
    MStep(without, Regularization(others, state.n_topics, state.n_background), corpus, workers)()
    main = corpus.vocabulary.modalities[corpus.vocabulary.main]

    def regularized(state: State) -> Floats:
        return state.phi[main, : state.width] * state.masses[0, : state.width].astype(np.float32)

    addend = np.maximum(regularized(state) - regularized(without), 0)
    addend *= ratio(1, state.n_wt[main, : state.width].sum(axis=0, dtype=np.float64)).astype(np.float32)
    return [*others, *networks, _Held(addend)]


class _Held(Unscaled):
    """An addend that keeps its size against each topic's tokens."""

    name = "cohere"

    def __init__(self, per_token: Floats) -> None:
        self._per_token = per_token

    def phi(self, view: PhiView) -> Floats | float:
        is_main = view.modality == view.corpus.vocabulary.main
        return self._per_token * view.n_t.astype(np.float32) if is_main else 0.0
