"""One model from several seeds: match their topics, average the counts, and train on from there."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import ratio
from artm_engine.em.initialisation import take_counts
from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError
from artm_engine.models.artm import ARTM, OnPass
from artm_engine.models.extensions import never_held_out, prepared
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.models.fitting.holdout import Holdout, check_holdout, hold_out
from artm_engine.models.fitting.resolved import Resolved
from artm_engine.models.fitting.training import Training
from artm_engine.models.inputs import as_corpus
from artm_engine.models.judging.defaults import MAX_SEEDS
from artm_engine.models.judging.matching import Matrix, pair_up, similarities
from artm_engine.models.judging.stability import Stability, stability

ROUNDS = 3


@dataclass(frozen=True)
class Consensus:
    model: ARTM
    """An ordinary fitted model. Its scores add `stability`, and `seeds_heldout_perplexity` with a holdout."""
    members: list[ARTM]
    """The seeds' own models, which have not seen the held-out documents."""
    stability: Stability


def fit_consensus(
    model: ARTM,
    X: Any,
    seeds: int = 5,
    *,
    holdout: Holdout = 0.0,
    on_pass: OnPass | None = None,
    on_seed_pass: Callable[[int, Scores], object] | None = None,
    checkpoint: str | Path | None = None,
) -> Consensus:
    """Fit with `model`'s options and seed, and with the seeds that follow it. `model` is left as it is.

    The options are those of `ARTM.fit`, and so is the split, which all the seeds share. `on_seed_pass` gets
    the member's place, from 0, and its scores. `checkpoint` gets a folder for each fit.
    """
    if not (isinstance(seeds, int) and 2 <= seeds <= MAX_SEEDS):
        raise SettingsError(f"seeds={seeds!r}: a consensus takes from 2 to {MAX_SEEDS}")
    given = model._given()
    corpus = prepared(given, as_corpus(X, None, given.recipe))
    first = secrets.randbits(32) if given.random_state is None else given.random_state
    given = replace(given, random_state=first)

    def folder(name: str) -> Path | None:
        return None if checkpoint is None else Path(checkpoint, name)

    with Workers(given.n_jobs) as workers:
        needed = never_held_out(given, corpus)
        kept, held_out = hold_out(corpus, check_holdout(holdout, len(corpus)), first, needed)
        members: list[ARTM] = []
        counted = given
        for place in range(seeds):
            seed = (first + place) % 2**32
            member = type(model)(**vars(replace(counted, random_state=seed)))
            watch = on_seed_pass and partial(on_seed_pass, place)
            members.append(member.fit(kept, on_pass=watch, checkpoint=folder(f"seed-{seed}")))
            # With auto, the first seed chooses the number for all.
            counted = replace(given, n_topics=member.settings_.n_topics)
        # With any start but "random", the first Θ is fitted to the starting Φ.
        informed, own_folder = replace(counted, init="clusters"), folder(f"consensus-{first}-{seeds}")
        result = type(model)(**vars(given))
        result.fitted_ = _FromMembers(informed, corpus, workers, on_pass, own_folder, members=members).fit(
            holdout
        )
        result.settings_.init = members[0].settings_.init
        if held_out and "heldout_perplexity" in result.scores_:
            each = [member.fitted_.held_out_scores(held_out, workers) for member in members]
            result.fitted_.progress.scores["seeds_heldout_perplexity"] = float(
                np.mean([s["heldout_perplexity"] for s in each])
            )
    agreement = stability(members, result)
    result.fitted_.progress.scores["stability"] = agreement.overall
    return Consensus(result, members, agreement)


@dataclass
class _FromMembers(Training):
    members: list[ARTM] = field(default_factory=list)

    def _start(self, settings: Resolved, corpus: Corpus) -> Fitted:
        fitted = super()._start(replace(settings, init="random"), corpus)
        fitted.settings, fitted.progress.topic_count = settings, self.members[0].fitted_.progress.topic_count
        fitted.state.n_wt[:, : fitted.state.width] = mean_counts(self.members)
        take_counts(fitted.state, corpus, self.workers)
        return fitted


def mean_counts(members: Sequence[ARTM]) -> Matrix:
    """n_wt averaged over matched topics, which are numbered as in the member most like the others.

    Each round matches every member to the last round's mean. Background topics stay in their places.
    """
    likeness = np.zeros(len(members))
    for i, j in combinations(range(len(members)), 2):
        likeness[[i, j]] += pair_up(similarities(members[i], members[j]))[1].sum()
    n_topics = members[0].settings_.n_topics
    mean = _counts(members[int(likeness.argmax())])
    for _ in range(ROUNDS):
        centres, mean = _roots(mean[:, :n_topics]), np.zeros_like(mean)
        for member in members:
            counts = _counts(member)
            counts[:, :n_topics] = counts[:, pair_up(centres.T @ _roots(counts[:, :n_topics]))[0]]
            mean += counts / len(members)
    return mean


def _counts(member: ARTM) -> Matrix:
    state = member.fitted_.state
    return np.maximum(state.n_wt[:, : state.width], 0, dtype=np.float64)


def _roots(counts: Matrix) -> NDArray[np.float64]:
    return np.sqrt(ratio(counts, counts.sum(axis=0)))
