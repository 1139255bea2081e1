"""Which fits keep a packed Θ. The answer is the same on every machine."""

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import Regularization
from artm_engine.em.slots.layout import SLOTS, first_rows
from artm_engine.em.state import State

FEWEST_TOPICS = 256
# A slot costs as much as this many topics of the dense E-step.
SLOT_COST = 9
# With more, the topics outside the slots hold too much of a document.
LARGEST_ALPHA = 0.1
# A model with any of these reads or changes every θ_td.
DENSE_HOOKS = "theta", "assignments", "learn", "e_step"


def slots_pay(state: State, regularization: Regularization, corpus: Corpus) -> bool:
    """Whether slots can serve a collapsed fit, and are faster for these documents."""
    if state.width < FEWEST_TOPICS or not 0 < state.alpha <= LARGEST_ALPHA:
        return False
    if any(map(regularization.having, DENSE_HOOKS)):
        return False
    slots = cells = 0
    for batch in corpus.batches:
        slots += SLOTS * int(np.diff(first_rows(batch.indptr, state.width)) @ np.diff(batch.indptr))
        cells += state.width * int(batch.indptr[-1])
    return SLOT_COST * slots < cells
