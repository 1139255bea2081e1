"""A refit takes over the ids, names and edits of the model before it."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import numpy as np

from artm_engine.errors import InputError
from artm_engine.models.edits.bans import banned_rows
from artm_engine.models.edits.columns import Column, with_columns
from artm_engine.models.fitted import Fitted
from artm_engine.models.names.naming import with_kept_names
from artm_engine.models.names.roster import Roster
from artm_engine.models.names.steady import with_steady_names
from artm_engine.models.updates.changes import Changes, commonest, fading

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM


def succeed(model: ARTM, previous: ARTM, threshold: float) -> Fitted:
    """`model`'s fit with other ids and the same columns. A topic like no earlier one gets a new id."""
    from artm_engine.models.judging.matching import pair_up, similarities

    fitted, earlier = model.fitted_, with_kept_names(previous.fitted_)
    state, old, roster = fitted.state, earlier.state, earlier.roster
    # The earlier topics lack the banned words, so the new ones are compared without them too.
    banned = model.__class__()
    banned.fitted_ = replace(fitted, roster=replace(fitted.roster, banned=roster.banned), read_out=None)
    try:
        similarity = similarities(banned, previous, "cosine")
    except InputError:
        similarity = np.zeros((state.n_topics, old.n_topics))
    partners, values = pair_up(similarity * (similarity >= threshold))
    # Background topics have no subject to be known by, and go by their order.
    places = [
        *np.where(values > 0, partners, old.width).tolist(),
        *range(old.n_topics, old.n_topics + state.n_background),
    ]
    unused = iter(roster.new_ids(state.width))
    ids = [roster.ids[t] if t < old.width else next(unused) for t in places]
    columns = [
        Column(topic, (own,), background=t >= state.n_topics)
        for t, (topic, own) in enumerate(zip(ids, fitted.roster.ids, strict=True))
    ]
    result = with_columns(fitted, columns)
    own = _with_edits(result.roster.succeeding(roster), fitted.roster)
    result, moved = with_steady_names(replace(result, roster=own, read_out=None))
    if own.upper:
        from artm_engine.models.hierarchy.succession import inherit_levels

        result = inherit_levels(result, earlier)
    result.progress.changes = asdict(replace(_changes(result, earlier), moved=moved))
    return result


def shares_ids(model: ARTM, other: ARTM, threshold: float) -> bool:
    """Whether most ids that both have mean the same topics in both."""
    from artm_engine.models.judging.matching import similarities

    try:
        similarity = similarities(model, other, "cosine")
    except InputError:
        return False
    ours, theirs = (each.topic_ids_[: each.settings_.n_topics] for each in (model, other))
    alike = [
        similarity[t, theirs.index(topic)] >= threshold for t, topic in enumerate(ours) if topic in theirs
    ]
    return 2 * sum(alike) >= len(alike)


def _with_edits(roster: Roster, own: Roster) -> Roster:
    """Add the edits that the same columns had under their `own` ids."""
    ids = dict(zip([*own.ids, *own.upper_ids], [*roster.ids, *roster.upper_ids], strict=True))
    banned = {
        name: sorted({*roster.banned.get(name, ()), *own.banned.get(name, ())})
        for name in roster.banned | own.banned
    }
    names = roster.names | {ids[topic]: name for topic, name in own.names.items()}
    hidden = sorted({*roster.hidden, *(ids[topic] for topic in own.hidden)})
    return replace(roster, names=names, hidden=hidden, banned=banned)


def _changes(fitted: Fitted, earlier: Fitted) -> Changes:
    state, ids = fitted.state, fitted.roster.ids
    words, old_words = fitted.encoder.vocabulary, earlier.encoder.vocabulary
    known = old_words.ids[old_words.main]
    is_new = np.zeros(len(words), np.bool_)
    is_new[[w for token, w in words.ids[words.main].items() if token not in known]] = True
    is_new[banned_rows(fitted.roster.banned, words)] = False
    new_words = np.flatnonzero(is_new)
    shares = dict(zip(earlier.roster.ids, earlier.state.shares.tolist(), strict=True))
    usual, documents = np.array([shares.get(topic, 0.0) for topic in ids]), fitted.memory.documents
    n_new = len(earlier.memory.unseen(documents))
    return Changes(
        documents=n_new,
        n_new_words=len(new_words),
        new_words=commonest(words, new_words, state.n_w),
        emerging=[topic for topic in ids[: state.n_topics] if topic not in shares],
        fading=[ids[t] for t in fading(usual, state.shares, len(documents)) if t < state.n_topics],
        retired=sorted(shares.keys() - set(ids)),
        earlier_shares=shares,
        recent_shares=dict(zip(ids, state.shares.tolist(), strict=True)),
    )
