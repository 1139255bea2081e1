"""The scores of a state, under the names that users see."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.inference import Inference
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.scores.coherence import count_together, npmi
from artm_engine.scores.topics import shape_scores, top_words

TOP_WORDS = 10


def main_phi(state: State, vocabulary: Vocabulary) -> Floats:
    return state.phi[vocabulary.modalities[vocabulary.main]]


def by_modality(name: str, values: dict[str, float], vocabulary: Vocabulary) -> dict[str, float]:
    """The main modality's value under `name`, and the others' under `name/modality`."""
    return {
        name if modality == vocabulary.main else f"{name}/{modality}": x for modality, x in values.items()
    }


def each_topic(state: State, corpus: Corpus) -> dict[str, NDArray[np.float64]]:
    """Every score that a single topic has, in the main modality."""
    phi = main_phi(state, corpus.vocabulary)
    words = top_words(phi, state.width, TOP_WORDS)
    return {"npmi": npmi(count_together(words, corpus)), **shape_scores(phi, state.shares)}


def topic_scores(state: State, corpus: Corpus) -> dict[str, float]:
    """Means over the living subject topics, or over the dead if there are no others."""
    scores = each_topic(state, corpus)
    dead = scores["sparsity_phi"] == 1
    counted = np.flatnonzero(~dead[: state.n_topics] | dead[: state.n_topics].all())
    means = {name: float(values[counted].mean()) for name, values in scores.items()}
    if state.n_background:
        means["background_ratio"] = float(state.shares[state.n_topics :].sum())
    return means | {"dead_topics": int(dead.sum())}


def document_scores(inference: Inference, n_topics: int) -> dict[str, float]:
    filled = len(inference.empty) - np.count_nonzero(inference.empty)
    zeros = np.count_nonzero(inference.theta[:, :n_topics] == 0, axis=1)[~inference.empty].sum()
    return {
        "sparsity_theta": float(zeros / max(1, filled * n_topics)),
        "wiped_documents": int(inference.wiped.sum()),
        "empty_documents": int(inference.empty.sum()),
    }
