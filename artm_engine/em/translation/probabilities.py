"""π_uwt = p(u|w,t): how likely each translation of a word is, in each topic."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.languages.pairs import Pairs
from artm_engine.em.learned import Learned
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.em.translation import kernels

# Names in `State.learned`.
DICTIONARY, PI, PI_KEYS = "dictionary", "translation_probabilities", "translation_keys"
# The tokens by which π_uwt leans to the word's translations in all topics.
PRIOR_TOKENS = 1.0
ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Translator:
    pairs: Pairs
    n_w: NDArray[np.float64]

    @cached_property
    def usual(self) -> Floats:
        """p(u|w) whatever the topic: a few steps of the same EM, on the words' frequencies."""
        pairs, n_w = self.pairs, self.n_w + 1e-9
        pi = pairs.within_groups(np.ones(len(pairs)))[pairs.reverse]
        for _ in range(ROUNDS):
            counts = n_w[pairs.u] * pairs.within_groups(pi * n_w[pairs.w])
            pi = pairs.within_groups(counts[pairs.reverse])[pairs.reverse]
        return pi.astype(np.float32)

    def current(self, state: State) -> Floats:
        """The stored π. A pair or a topic that is new has the usual one."""
        stored, keys = state.learned.get(PI), state.learned.get(PI_KEYS)
        if stored and keys and np.array_equal(keys.values, self.pairs.keys) and stored.values[:1].all():
            return np.ascontiguousarray(stored.values)
        pi = np.repeat(self.usual[:, None], state.width, axis=1)
        if stored and keys:
            _, ours, theirs = np.intersect1d(self.pairs.keys, keys.values, return_indices=True)
            pi[ours] = np.where(stored.values[theirs] > 0, stored.values[theirs], pi[ours])
        return pi

    def attributed(self, state: State) -> Floats:
        """n_ut·π_wut for each pair: the uses of u in the topic that are taken for translations of w."""
        pairs, pi = self.pairs, self.current(state)
        z, out = np.empty(state.width, np.float32), np.empty_like(pi)
        kernels.attribute(pairs.bounds, pairs.u, pairs.w, pi, state.phi, state.n_wt, z, out)
        return out

    def estimated(self, state: State) -> Floats:
        """π after one more step."""
        pi, prior = self.attributed(state), np.float32(PRIOR_TOKENS) * self.usual + np.float32(1e-9)
        kernels.normalise(self.pairs.bounds, self.pairs.reverse, prior, np.empty(state.width, np.float32), pi)
        return pi

    def learn(self, state: State) -> None:
        state.learned[PI] = Learned(self.estimated(state), ".m")
        state.learned[PI_KEYS] = Learned(self.pairs.keys, ".")
