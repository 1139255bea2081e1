"""What the document kernel needs of a state besides Φ."""

from artm_engine.em.e_kernels import Priors
from artm_engine.em.simd import zeros
from artm_engine.em.state import State


def priors_of(state: State) -> Priors:
    alpha, start, empty, subject = zeros(4, state.width)[:, None]
    alpha[0, : state.width], start[0, : state.width] = state.alpha * (state.n_t > 0), 1 / state.width
    empty[0, : state.width], subject[0, : state.n_topics] = state.shares, 1
    return Priors(alpha, start, empty, subject)
