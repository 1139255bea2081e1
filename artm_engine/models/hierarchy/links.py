"""Which topics are whose parents. Links are p(t|s), parents × subject topics, and each column sums to 1."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.hooks import ratio
from artm_engine.em.state import State
from artm_engine.models.declaration import of_kind
from artm_engine.models.fitted import Fitted
from artm_engine.regularizers.catalogue import build
from artm_engine.regularizers.hierarchy import PARENTS, PSI, backbone

# In `State.learned`, with the parents' level after it. The last level's links come from Ψ.
LINKS = "hierarchy/links_"
LEAST_LINK = 0.1
# A child is unclaimed if its share of the parents' tokens is under this part of its share of the documents'.
UNCLAIMED = 0.01

Links = NDArray[np.float64]


def links_of(fitted: Fitted) -> list[Links]:
    """From the top down."""
    learned = fitted.state.learned
    own = map(build, of_kind(fitted.settings, "parent_topics"))
    single = any(getattr(each, "single_parent", False) for each in own)
    upper = [learned[f"{LINKS}{level}"].values for level in range(1, len(fitted.roster.upper))]
    return [*upper, _last_links(fitted.state, single)]


def _last_links(state: State, single_parent: bool) -> Links:
    """Ψ follows merges and splits. A topic that it has no place for goes to the parent most like it."""
    parents, n = state.learned[PARENTS].values, state.n_topics
    sizes = parents.sum(axis=0, dtype=np.float64)
    joint = np.zeros((len(sizes), n))
    if PSI in state.learned:
        joint += state.learned[PSI].values[:, :n] * ratio(sizes, sizes.sum())[:, None]
    unclaimed = np.flatnonzero(joint.sum(axis=0) <= np.maximum(UNCLAIMED * state.shares[:n], 1e-20))
    if len(unclaimed):
        own = np.sqrt(state.n_wt[:, unclaimed].clip(0))
        # A dead topic is like none, and goes to the largest.
        likeness = np.sqrt(parents * ratio(1, sizes)).T @ own + 1e-20 * sizes[:, None]
        joint[:, unclaimed] = np.arange(len(sizes))[:, None] == likeness.argmax(axis=0)
    links = joint / joint.sum(axis=0)
    # No parent is to be left with only a dead child.
    living, kept = state.n_t[:n] > 0, np.arange(len(sizes))[:, None] == links.argmax(axis=0)
    if living.any():
        kept[:, living] = backbone(links[:, living])
    links *= kept if single_parent else kept | ((links >= LEAST_LINK) & living)
    return np.asarray(links / links.sum(axis=0))
