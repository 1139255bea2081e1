"""What stands in for a regularizer during an update, and is never saved."""

import numpy as np

from artm_engine.em.simd import Floats


class Unscaled:
    """A subclass adds a `name` and a hook, which acts on every topic with an absolute τ of 1."""

    relative, modalities, last_change = False, None, 0

    def tau_at(self, passes_done: int) -> float:
        return 1.0

    def topic_mask(self, n_topics: int, n_background: int) -> Floats:
        return np.ones(n_topics + n_background, np.float32)
