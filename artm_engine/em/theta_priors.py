"""What the E-step's kernels need of a state besides Φ."""

import numpy as np

from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.bookkeeping.for_e_step import fill_priors, fill_shares
from artm_engine.em.e_kernels import Priors
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State


def priors_of(state: State) -> Priors:
    rows = zeros(4, state.width)
    fill_priors(np.array(state.n_t, np.float64), float(state.alpha), state.n_topics, rows)
    return Priors(rows[0:1], rows[1:2], rows[2:3], rows[3:4])


def word_and_topic_shares(state: State, vocabulary: Vocabulary) -> tuple[Floats, Floats]:
    """A token's share of the counts behind φ_wt is their product. Topics count as alike in every modality."""
    by_modality, by_topic = np.empty(len(state.masses), np.float32), zeros(1, state.width)
    fill_shares(np.array(state.masses, np.float64, order="C"), by_modality, by_topic)
    return by_modality.repeat(
        [words.stop - words.start for words in vocabulary.modalities.values()]
    ), by_topic
