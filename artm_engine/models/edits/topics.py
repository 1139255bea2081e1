"""Merging, splitting and hiding topics."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.edits.columns import Column, columns_of, with_columns
from artm_engine.models.fitted import Fitted
from artm_engine.models.fitting.training import Training
from artm_engine.models.settings import ModelSettings
from artm_engine.scores.summary import slices

MOST_DOCUMENTS = 20_000
LEAST_THETA = 0.05
LEAST_ASSIGNED = 0.3
"""The p(t|d,w) from which a document's word is taken as the topic's."""


def merged(fitted: Fitted, group: Sequence[int]) -> Fitted:
    """The first topic takes in the others. It keeps a name from the user, and is hidden if all were."""
    first, *others = group = list(dict.fromkeys(group))
    t, *_ = map(fitted.roster.column, group)
    columns = columns_of(fitted)
    columns[t] = columns[t]._replace(parents=group)
    result = with_columns(fitted, [column for column in columns if column.id not in others])
    roster, all_hidden = result.roster, set(group) <= set(fitted.roster.hidden)
    result.roster = replace(
        roster.inherited(others, [first]),
        hidden=[topic for topic in roster.hidden if topic != first or all_hidden],
        kept_names={topic: name for topic, name in roster.kept_names.items() if topic != first},
    )
    return result


def split(fitted: Fitted, topic: int, n_parts: int, corpus: Corpus, workers: Workers) -> Fitted:
    """Fit a small model to the topic's own tokens, and share out its counts as that model does.

    The parts come last among the topics of their kind, the largest first.
    """
    t = fitted.roster.column(topic)
    counts = _own_tokens(fitted, t, corpus, workers)
    main = corpus.vocabulary.modalities[corpus.vocabulary.main]
    if min(np.count_nonzero(counts[:, main].sum(axis=axis)) for axis in (0, 1)) < n_parts:
        raise InputError(f"topic {topic} has too few of these documents or words to be split in {n_parts}")
    used = np.unique(counts.indices)
    settings = ModelSettings(n_topics=n_parts, random_state=fitted.settings.random_state)
    small = Training(settings, Corpus.from_matrix(counts[:, used]), workers).fit(0.0).state
    if not small.n_t.all():
        raise InputError(f"topic {topic} does not fall into {n_parts} parts in these documents")
    # One token's worth of the parts' sizes decides for the words that the small model did not see.
    weights = np.tile(small.shares, (len(corpus.vocabulary), 1))
    weights[used] += small.n_wt[:, :n_parts]
    parts = (weights / weights.sum(axis=1, keepdims=True) * fitted.state.n_wt[:, [t]]).T
    columns, ids = columns_of(fitted), fitted.roster.new_ids(n_parts)
    background = columns.pop(t).background
    by_size = parts[np.argsort(-parts.sum(axis=1), kind="stable")]
    columns += [Column(new, (topic,), part, background) for new, part in zip(ids, by_size, strict=True)]
    result = with_columns(fitted, columns)
    result.roster = result.roster.inherited([topic], ids)
    return result


def with_hidden(fitted: Fitted, hide: Sequence[int], unhide: Sequence[int]) -> Fitted:
    roster = fitted.roster
    for topic in (*hide, *unhide):
        roster.column(topic)
    hidden = {*roster.hidden, *hide} - {*unhide}
    if hidden >= set(roster.ids[: fitted.state.n_topics]):
        raise SettingsError("at least one subject topic must stay visible")
    return replace(fitted, roster=replace(roster, hidden=sorted(hidden)))


def _own_tokens(fitted: Fitted, t: int, corpus: Corpus, workers: Workers) -> csr_array:
    """Documents × words: the counts that are mostly the topic's. They stay whole for the collapsed fit."""
    theta, phi = fitted.infer(corpus, workers).theta, fitted.delivered.phi[:, : fitted.state.width]
    rows = np.flatnonzero(theta[:, t] >= min(LEAST_THETA, theta[:, t].max(initial=0) / 2))
    rows = np.sort(rows[np.argsort(-theta[rows, t], kind="stable")[:MOST_DOCUMENTS]])
    counts = corpus.subset(rows).matrix()
    documents: NDArray[np.intp] = np.repeat(rows, np.diff(counts.indptr))
    for part in slices(counts.nnz, phi.shape[1]):
        joint = phi[counts.indices[part]] * theta[documents[part]]
        counts.data[part] *= joint[:, t] > LEAST_ASSIGNED * joint.sum(axis=1)
    counts.eliminate_zeros()
    return counts
