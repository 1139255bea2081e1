"""A hierarchy as users get it. Each parent is made from its children, so the levels always agree."""

from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import block_diag, csr_array, eye_array

from artm_engine.em.hooks import ratio
from artm_engine.em.read_out import read_out
from artm_engine.em.simd import Floats, pad
from artm_engine.em.state import State
from artm_engine.errors import SettingsError
from artm_engine.models.fitted import Fitted
from artm_engine.models.hierarchy.links import Links, links_of
from artm_engine.regularizers.hierarchy import PSI

# Times the model's distinctness. The words that all of a parent's children have include the common ones;
# and no θ is inferred from an upper level, so playing them down costs no perplexity.
MORE_DISTINCT = 5

_made: WeakKeyDictionary[State, tuple[tuple[object, ...], list["Level"]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Level:
    """A level above the model's own. Its columns are its topics, then the model's background topics."""

    number: int
    """From 1, at the top."""
    fitted: Fitted
    """The level as a flat model, to be named and scored."""
    links: Links
    """p(t|s), its subject topics × those of the next level."""
    descent: csr_array
    """p(t|s), its columns × the model's."""

    @property
    def ids(self) -> list[int]:
        """Of its subject topics."""
        return self.fitted.roster.ids[: len(self.links)]

    def theta(self, theta: NDArray[Any]) -> Floats:
        """p(t|d) = Σ_s p(t|s) θ_sd, from the model's Θ."""
        return np.ascontiguousarray((self.descent @ theta.T).T, np.float32)


def upper_levels(fitted: Fitted) -> list[Level]:
    """From the top down; none for a flat model. A topic with no descendant is left out."""
    if not fitted.roster.upper:
        return []
    state = fitted.delivered
    sources = fitted.roster, state.learned.get(PSI)
    if state not in _made or any(a is not b for a, b in zip(_made[state][0], sources, strict=True)):
        _made[state] = sources, _levels(fitted)
    return _made[state][1]


def level_of(fitted: Fitted, number: int) -> Level | None:
    """None stands for the last level, which is the model itself."""
    levels = [*required_levels(fitted), None]
    if number not in range(1, len(levels) + 1):
        raise SettingsError(f"level={number!r:.40}: the levels are 1, at the top, to {len(levels)}")
    return levels[int(number) - 1]


def required_levels(fitted: Fitted) -> list[Level]:
    if not (levels := upper_levels(fitted)):
        raise SettingsError("this model has no hierarchy: fit it with levels, as in levels=[5, 20]")
    return levels


def _levels(fitted: Fitted) -> list[Level]:
    state, levels = fitted.state, list[Level]()
    descent, below = eye_array(state.width, format="csr"), np.arange(state.n_topics)
    for number, all_links in reversed(list(enumerate(links_of(fitted), start=1))):
        kept = np.flatnonzero(all_links[:, below].any(axis=1))
        links, below = all_links[np.ix_(kept, below)], kept
        descent = csr_array(block_diag([csr_array(links), eye_array(state.n_background)]) @ descent)
        ids = [fitted.roster.upper[number - 1][t] for t in kept]
        levels.insert(0, Level(number, _flat(fitted, ids, descent), links, descent))
    return levels


def _flat(fitted: Fitted, ids: list[int], descent: csr_array) -> Fitted:
    own, roster, vocabulary = fitted.delivered, fitted.roster, fitted.encoder.vocabulary
    distinctness = MORE_DISTINCT * fitted.settings.distinctness
    # Mixing the roots puts what the children share before any one child's own words.
    power, weights = 2 if distinctness else 1, descent.multiply(own.n_t / (own.n_t.sum() or 1))
    phi = pad((weights.astype(np.float32).tocsr() @ own.phi[:, : own.width].T ** (1 / power)).T ** power)
    for words in vocabulary.modalities.values():
        phi[words] *= ratio(1, phi[words].sum(axis=0, dtype=np.float64)).astype(np.float32)
    masses = (descent @ own.masses.T).T
    state = replace(own, n_topics=len(ids), phi=phi, n_t=descent @ own.n_t, masses=masses, learned={})
    ids = [*ids, *roster.ids[own.n_topics :]]
    visible = descent @ np.isin(roster.ids, roster.hidden, invert=True)
    hidden = [topic for topic, seen in zip(ids, visible, strict=True) if not seen]
    flat = replace(roster, ids=ids, hidden=hidden, upper=[])
    delivered = state.with_phi(read_out(state, vocabulary, False, distinctness))
    return replace(fitted, state=state, roster=flat, read_out=delivered)
