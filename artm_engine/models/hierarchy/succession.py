"""The upper levels through updates and refits: their ids and names last, as the model's own topics' do."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from artm_engine.em.hooks import ratio
from artm_engine.em.learned import Learned
from artm_engine.models.fitted import Fitted
from artm_engine.models.hierarchy.levels import upper_levels
from artm_engine.models.hierarchy.links import links_of
from artm_engine.models.hierarchy.upper import as_parents
from artm_engine.models.names.naming import with_kept_names
from artm_engine.models.names.roster import Name
from artm_engine.models.names.steady import with_steady_names
from artm_engine.regularizers.hierarchy import PARENTS, PSI

# The share of their tokens that two parents must have in the same descendants to be one topic.
SAME_PARENT = 0.5


def follow_update(fitted: Fitted, earlier: Fitted) -> None:
    """New topics get their parents for good, and the parents take on their children's new words."""
    state, links = fitted.state, links_of(fitted)[-1]
    psi = np.zeros((len(links), state.width), np.float32)
    joint = links * state.n_t[: state.n_topics]
    psi[:, : state.n_topics] = ratio(joint, joint.sum(axis=1, keepdims=True))
    state.learned[PSI] = Learned(psi, ".t")
    n_wt = state.n_wt[:, : state.n_topics] * (state.n_t[: state.n_topics] > 0)
    state.learned[PARENTS] = as_parents((csr_array(links.astype(np.float32)) @ n_wt.T).T)
    _keep_names(fitted, earlier)


def inherit_levels(fitted: Fitted, earlier: Fitted) -> Fitted:
    """For a refit whose last level has taken its ids from `earlier`. Parents go by descendants."""
    if not (fitted.roster.upper and earlier.roster.upper):
        return fitted
    from artm_engine.models.judging.matching import pair_up

    _, ours, theirs = np.intersect1d(fitted.roster.ids, earlier.roster.ids, return_indices=True)
    taken: dict[int, int] = {}
    for new, old in zip(upper_levels(fitted)[::-1], upper_levels(earlier)[::-1], strict=False):
        shares = [
            level.descent.toarray()[: len(level.ids)] * each.state.n_t
            for level, each in ((new, fitted), (old, earlier))
        ]
        a, b = (np.sqrt(ratio(each, each.sum(axis=1, keepdims=True))) for each in shares)
        partners, values = pair_up(a[:, ours] @ b[:, theirs].T)
        pairs = zip(new.ids, partners.tolist(), values, strict=True)
        taken |= {topic: old.ids[t] for topic, t, value in pairs if value >= SAME_PARENT}
    roster = fitted.roster
    names = {topic: name for topic, name in earlier.roster.names.items() if topic in taken.values()}
    names |= {taken.get(topic, topic): name for topic, name in roster.names.items()}
    upper = [[taken.get(topic, topic) for topic in level] for level in roster.upper]
    result = replace(fitted, roster=replace(roster, upper=upper, names=names))
    _keep_names(result, earlier)
    return result


def _keep_names(fitted: Fitted, earlier: Fitted) -> None:
    def keep(names: dict[int, Name]) -> None:
        roster = fitted.roster
        own = {topic: names[topic] for level in roster.upper for topic in level if topic in names}
        fitted.roster = replace(roster, kept_names=roster.kept_names | own)

    for level in upper_levels(earlier):
        keep(with_kept_names(level.fitted).roster.kept_names)
    for level in upper_levels(fitted):
        steady = with_steady_names(level.fitted)[0].roster.kept_names
        keep({topic: steady[topic] for topic in level.ids if topic in steady})
