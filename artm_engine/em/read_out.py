"""The Φ that users get, from the one that training works with."""

from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.bookkeeping.for_read_out import SUMMED_TOGETHER, distinguish, lower
from artm_engine.em.hooks import ratio
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.state import State

# The collapsed E-step does best with a large β, but its counts are smooth and predict best with little.
BETA_KEPT = 0.1


def read_out(state: State, vocabulary: Vocabulary, collapsed: bool, distinctness: float) -> Floats:
    """Take most of a collapsed fit's β back out, and set the subject topics' words apart.

    Training never sees the latter, so no topic is driven to collect the common words.
    """
    if not (collapsed or distinctness):
        return state.phi
    phi, sums = pad(state.phi[:, : state.width]), zeros(len(state.phi) // SUMMED_TOGETHER + 1, state.width)
    for (name, words), masses in zip(vocabulary.modalities.items(), state.masses, strict=True):
        if collapsed:
            lower(phi[words], pad(ratio((1 - BETA_KEPT) * state.beta.get(name, 0.0), masses)[None]), sums)
        if distinctness and name == vocabulary.main:
            distinguish(phi[words], state.n_topics, float(distinctness), sums, zeros(2, state.width))
    return phi
