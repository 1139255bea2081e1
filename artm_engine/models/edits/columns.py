"""A fit with other topics: some added, dropped, merged or renumbered, and all the rest kept in step."""

from collections.abc import Sequence
from copy import copy, deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.e_kernels import SMALLEST
from artm_engine.em.hooks import ratio
from artm_engine.em.simd import zeros
from artm_engine.em.state import State
from artm_engine.errors import SettingsError
from artm_engine.models.fitted import Fitted
from artm_engine.models.fitting.scoring import carry_scores
from artm_engine.models.settings import MAX_TOPICS, ModelSettings


class Column(NamedTuple):
    """One topic of the new fit."""

    id: int
    parents: Sequence[int] = ()
    """The ids of the earlier topics that it comes from. A regularizer that named one will name this."""
    counts: NDArray[Any] | None = None
    """Its n_wt, over the whole vocabulary. By default, the sum of its parents'."""
    background: bool = False


def columns_of(fitted: Fitted) -> list[Column]:
    """The topics as they are: a list to change, and then give to `with_columns`."""
    return [
        Column(topic, (topic,), background=t >= fitted.state.n_topics)
        for t, topic in enumerate(fitted.roster.ids)
    ]


def with_columns(fitted: Fitted, columns: Sequence[Column]) -> Fitted:
    """A new fit with these topics, in this order but with the background ones last. `fitted` is unchanged.

    A topic with one parent and no counts is copied exactly, with its scores. Names go by id.
    """
    columns = sorted(columns, key=lambda column: column.background)
    n_background = sum(column.background for column in columns)
    n_topics = len(columns) - n_background
    if not 1 <= n_topics <= MAX_TOPICS:
        raise SettingsError(f"a model needs from 1 to {MAX_TOPICS:,} subject topics, not {n_topics:,}")
    if (upper := fitted.roster.upper) and n_topics <= len(upper[-1]):
        raise SettingsError(f"the last level must keep more topics than the {len(upper[-1])} above it")
    place = {topic: t for t, topic in enumerate(fitted.roster.ids)}
    parents = [[place[topic] for topic in column.parents] for column in columns]
    origins = np.array(
        [
            own[0] if len(own) == 1 and c.counts is None else -1
            for c, own in zip(columns, parents, strict=True)
        ]
    )
    renumbered = n_topics == fitted.state.n_topics and np.array_equal(origins, np.arange(fitted.state.width))
    state = fitted.state.copy() if renumbered else _copied(fitted.state, origins, n_topics)
    for t in np.flatnonzero(origins < 0).tolist():
        _fill(state, t, fitted, parents[t], columns[t].counts)
    state.learned = {
        name: each.with_topics(parents, fitted.state.n_t) for name, each in state.learned.items()
    }

    settings = copy(fitted.settings)
    settings.n_topics, settings.n_background = n_topics, n_background
    settings.levels = settings.levels and [*settings.levels[:-1], n_topics]
    settings.regularizers = _following(settings.regularizers, columns)
    progress = deepcopy(fitted.progress)
    progress.job = ""
    progress.theta_owner = progress.theta_owner if renumbered else ""
    roster, ids = fitted.roster, [column.id for column in columns]
    if not set(ids).isdisjoint(roster.upper_ids):
        # A refit is taking another model's ids.
        roster = roster.with_upper_from(max(ids) + 1)
    roster = roster.with_ids(ids)
    result = replace(fitted, settings=settings, state=state, progress=progress, roster=roster, read_out=None)
    if not renumbered:
        carry_scores(result, origins)
    return result


def follow_columns(given: ModelSettings, earlier: Fitted, fitted: Fitted) -> None:
    """Bring an estimator's own options in line with its new topics, so that it can train on."""
    if fitted.state.n_topics != earlier.state.n_topics:
        given.n_topics, given.levels = fitted.state.n_topics, fitted.settings.levels
    if fitted.state.n_background != earlier.state.n_background:
        given.n_background = fitted.state.n_background
    if given.regularizers and fitted.settings.regularizers != earlier.settings.regularizers:
        given.regularizers = list(fitted.settings.regularizers)


def _copied(old: State, origins: NDArray[np.intp], n_topics: int) -> State:
    """What is kept for each document no longer fits, and is inferred again when training goes on."""
    width = len(origins)
    phi, n_wt = zeros(len(old.phi), width), zeros(len(old.phi), width)
    phi[:, :width], n_wt[:, :width] = old.phi[:, origins], old.n_wt[:, origins]
    return replace(
        old,
        n_topics=n_topics,
        n_background=width - n_topics,
        phi=phi,
        n_wt=n_wt,
        n_t=old.n_t[origins],
        masses=np.ascontiguousarray(old.masses[:, origins]),
        thetas=[],
        assignments=[],
        losses=[],
    )


def _fill(state: State, t: int, fitted: Fitted, parents: list[int], counts: NDArray[Any] | None) -> None:
    old = fitted.state
    state.n_wt[:, t] = old.n_wt[:, parents].sum(axis=1) if counts is None else counts
    for m, (name, words) in enumerate(fitted.encoder.vocabulary.modalities.items()):
        beta = state.beta.get(name, 0.0)
        if counts is None:
            # The parents' regularized counts, so that what sparsing zeroed stays zero; β is added only once.
            own = old.phi[words, parents] * old.masses[m, parents]
            regularized = np.maximum(own - beta, 0).sum(axis=1) + beta * own.any(axis=1)
        else:
            regularized = counts[words].astype(np.float64) + beta * counts[words].any()
        state.masses[m, t] = regularized.sum()
        phi = regularized * ratio(1, state.masses[m, t])
        state.phi[words, t] = phi * (phi > SMALLEST)
    n_t = old.n_t[parents].sum() if counts is None else counts.sum(dtype=np.float64)
    state.n_t[t] = n_t * state.masses[:, t].any()


def _following(regularizers: list[Any], columns: Sequence[Column]) -> list[Any]:
    """A regularizer passes to the heirs of the topics that it named, and goes if it has none to act on."""
    result = []
    for each in regularizers:
        described = isinstance(each, dict)
        topics = each.get("topics", "all") if described else each.topics
        if topics == "background" and not columns[-1].background:
            continue
        if not isinstance(topics, str):
            heirs = [column.id for column in columns if not set(topics).isdisjoint(column.parents)]
            if not heirs:
                continue
            if set(heirs) != set(topics):
                each = (
                    each | {"topics": heirs} if described else each.model_copy(update={"topics": (*heirs,)})
                )
        result.append(each)
    return result
