"""The log-normal prior's addend for a few documents, without a hook's checks on each pass."""

from collections.abc import Callable

import numpy as np

from artm_engine.em.hooks import Active
from artm_engine.em.log_normal.moments import Moments, Prior
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.regularizers.correlation import CorrelateTopics

Pull = Callable[[Floats, Floats, Floats], Callable[[], object]]
"""From a padded Θ, n_d and an array like that Θ: a call that writes the addend of Θ as it then is there."""


def pull_of(active: Active, state: State) -> Pull | None:
    """None unless the hook is that of correlated topics, with a plain τ."""
    own, moments = active.regularizer, Moments.kept(state)
    if type(own) is not CorrelateTopics or own.relative or moments is None:
        return None
    prior = Prior.of(moments, active.topics * (state.n_t > 0), own.sparsity, own.ridge)
    # Whoever keeps the result for as long as the state lives must not thereby keep the state.
    width, alpha = state.width, state.alpha

    def bound(theta: Floats, n_d: Floats, out: Floats) -> Callable[[], object]:
        addend = own.addends(prior, theta[:, :width], n_d, alpha, active.tau)
        return lambda: np.multiply(addend(), active.tau, out)

    return bound
