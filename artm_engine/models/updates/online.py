"""Online EM: the new documents' counts are fitted on top of the stored ones."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.identity import CONTENT
from artm_engine.corpus.updates.growth import Growth, grow
from artm_engine.em.blocks import mean_length, weighted_counts
from artm_engine.em.initialisation import admit_words
from artm_engine.em.m_step import MStep
from artm_engine.em.online import firmness, fit_on_top
from artm_engine.em.priors import choose_alpha, choose_beta
from artm_engine.em.shard import Plan
from artm_engine.em.simd import pad, zeros
from artm_engine.em.workers import Workers
from artm_engine.models.edits.bans import without_banned
from artm_engine.models.edits.columns import Column, columns_of, with_columns
from artm_engine.models.extensions import extension_scores, extensions_of
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.models.fitting.beginning import check_size
from artm_engine.models.fitting.recipes import RECIPES
from artm_engine.models.fitting.scoring import carry_scores, measure_fit
from artm_engine.models.fitting.sizing import check_fit
from artm_engine.models.names.naming import with_kept_names
from artm_engine.models.names.steady import with_steady_names
from artm_engine.models.settings import ModelSettings
from artm_engine.models.short_texts.updating import FIRMNESS, blends
from artm_engine.models.updates.changes import Changes, commonest, fading
from artm_engine.models.updates.emergence import emerging_counts
from artm_engine.models.updates.held_addend import update_regularization
from artm_engine.models.updates.latecomers import credit_earlier_uses, note_sightings
from artm_engine.models.updates.row_numbers import without_row_numbers
from artm_engine.models.updates.settings import UpdateSettings
from artm_engine.scores.perplexity import HeldOut
from artm_engine.scores.summary import by_modality

# From a few documents, which only settle into the topics, to as many as shape them.
LEAST_PASSES, MOST_PASSES = 10, 40
DOCUMENT_PASSES = 2


def update(
    earlier: Fitted,
    given: ModelSettings,
    documents: Corpus,
    settings: UpdateSettings,
    workers: Workers,
    on_pass: Callable[[Scores], object] | None = None,
) -> Fitted:
    """A new fit, which has also learned the documents that `earlier` does not know. That one is unchanged."""
    if not documents.vocabulary.named:
        documents = earlier.encoder.encode(documents)
    documents = without_row_numbers(documents, earlier.memory)
    identities, memory = documents.identities, earlier.memory
    rows = memory.unseen(identities)
    repeated = int(identities[:, CONTENT].astype(bool).sum()) - len(rows)
    changes = Changes(len(rows), repeated, int(memory.revised(identities).sum()))
    if not len(rows):
        return replace(earlier, progress=replace(earlier.progress, changes=vars(changes)))
    growth = grow(
        earlier.encoder, memory, documents if len(rows) == len(documents) else documents.subset(rows)
    )
    corpus = without_banned(growth.corpus, earlier.roster.banned)
    fitted = _widened(with_kept_names(earlier), growth, 1 - settings.forgetting)
    if weighted_counts(corpus, fitted.state.weighting.modalities)[corpus.encoder.is_word].any():
        fitted, changes = _learn(fitted, given, corpus, growth, settings, changes, workers, on_pass)
    for extension in extensions_of(fitted.settings):
        extension.updated(fitted, earlier, corpus, workers)
    fitted, moved = with_steady_names(fitted)
    fitted.progress.changes = vars(replace(changes, moved=moved))
    return fitted


def _widened(earlier: Fitted, growth: Growth, kept: float) -> Fitted:
    """A copy over the grown vocabulary, with the share `kept` of its counts."""
    old, encoder = earlier.state, growth.corpus.encoder
    n_words = len(encoder.vocabulary)
    check_size(n_words, old.width)
    check_fit(growth.corpus, old.width, None, "kmeans")
    phi, n_wt, n_w = zeros(n_words, old.width), zeros(n_words, old.width), np.zeros(n_words)
    rows = growth.old_rows
    phi[rows], n_wt[rows], n_w[rows] = old.phi, old.n_wt * np.float32(kept), old.n_w * kept
    counts: dict[str, Any] = {"n_wt": n_wt, "n_w": n_w, "n_t": old.n_t * kept, "masses": old.masses * kept}
    learned = {name: each.with_words(rows, n_words) for name, each in old.learned.items()}
    state = replace(old, phi=phi, thetas=[], assignments=[], losses=[], learned=learned, **counts)
    progress = replace(earlier.progress, last_pass=None, job="", theta_owner="", topic_count={})
    progress.facts = dict(progress.facts)
    return replace(
        earlier,
        settings=copy(earlier.settings),
        encoder=encoder,
        state=state,
        progress=progress,
        roster=replace(earlier.roster, notes=[]),
        memory=growth.memory,
        read_out=None,
    )


def _learn(
    fitted: Fitted,
    given: ModelSettings,
    corpus: Corpus,
    growth: Growth,
    settings: UpdateSettings,
    changes: Changes,
    workers: Workers,
    on_pass: Callable[[Scores], object] | None,
) -> tuple[Fitted, Changes]:
    before, fresh = fitted.state.n_w, corpus.word_counts
    scores = fitted.held_out_scores(HeldOut(corpus, before > 0), workers)
    scores |= extension_scores(fitted, corpus, workers)
    # Regularizers and priors go by the words' counts in all the documents.
    everything = corpus.recoded(corpus.batches, corpus.encoder)
    unseen = credit_earlier_uses(fitted, corpus, growth)
    everything.word_counts = before + unseen + fresh

    # New subjects are sought in the main language, which the documents may lack.
    most = settings.max_new_topics if fresh[corpus.vocabulary.modalities[corpus.vocabulary.main]].any() else 0
    seeds = list(islice(emerging_counts(fitted.state, corpus, before + unseen), most))
    emerging, first_new = fitted.roster.new_ids(len(seeds)), fitted.state.n_topics
    if seeds:
        added = [Column(topic, counts=seed) for topic, seed in zip(emerging, seeds, strict=True)]
        fitted = with_columns(fitted, [*columns_of(fitted), *added])
    state, ids = fitted.state, fitted.roster.ids
    blended = blends(fitted, corpus)
    regularization, sparsing = update_regularization(fitted, everything, workers, blended)
    stored = pad(state.n_wt[:, : state.width])
    stored[:, first_new : state.n_topics] = 0
    earlier_n_t = stored.sum(axis=0, dtype=np.float64)[: state.width]
    new_share = fresh.sum() / everything.word_counts.sum()
    admit_words(state, everything)
    _follow_the_size(fitted, given, corpus, everything, new_share)

    resolved = fitted.settings
    plan = Plan(
        document_passes=DOCUMENT_PASSES if resolved.reuse_theta else resolved.document_passes,
        reuse_theta=resolved.reuse_theta,
        collapsed=resolved.algorithm in ("collapsed", "gibbs"),
        informed_start=True,
    )
    n_passes = settings.update_passes or round(LEAST_PASSES + (MOST_PASSES - LEAST_PASSES) * new_share)
    history: list[Scores] = []
    # After forgetting, the counts understate how long the documents were.
    length = max(mean_length(corpus, {}), state.n_w.sum() / len(fitted.memory.documents))
    power = FIRMNESS if blended else firmness(length)
    for seen in fit_on_top(state, stored, regularization, everything, plan, n_passes, power, workers):
        history.append(
            {"pass": state.passes, **by_modality("perplexity", seen.perplexity, corpus.vocabulary)}
        )
        if on_pass:
            on_pass(dict(history[-1]))
    gained = np.maximum(state.n_wt.sum(axis=0, dtype=np.float64)[: state.width] - earlier_n_t, 0)
    state.applied, state.thetas = [], []
    MStep(state, sparsing, everything, workers)()
    note_sightings(fitted, corpus, growth, workers)

    scores |= {name: value for name, value in history[-1].items() if name != "pass"}
    fitted.progress = replace(fitted.progress, history=history)
    _score(fitted, corpus, scores, gained > earlier_n_t, workers)
    usual, recent = earlier_n_t / (earlier_n_t.sum() or 1), gained / (gained.sum() or 1)
    new_words = np.flatnonzero((before == 0) & (fresh > 0) & corpus.encoder.is_word)
    return fitted, replace(
        changes,
        n_new_words=len(new_words),
        new_words=commonest(corpus.vocabulary, new_words, fresh),
        emerging=emerging,
        fading=[ids[t] for t in fading(usual, recent, len(corpus)) if t < state.n_topics],
        earlier_shares=dict(zip(ids, usual.tolist(), strict=True)),
        recent_shares=dict(zip(ids, recent.tolist(), strict=True)),
    )


def _follow_the_size(
    fitted: Fitted, given: ModelSettings, corpus: Corpus, everything: Corpus, new_share: float
) -> None:
    """Priors that were chosen from the size of the collection are chosen again."""
    state, settings = fitted.state, fitted.settings
    if settings.algorithm != "collapsed":
        return
    weights = settings.modality_weights
    if given.alpha is None:
        state.alpha += new_share * (choose_alpha(corpus, weights, state.width) - state.alpha)
    if given.beta is None and "beta" not in RECIPES[settings.recipe]:
        state.beta = choose_beta(everything, weights, state.width)
    settings.alpha, settings.beta = float(state.alpha), state.beta


def _score(
    fitted: Fitted, corpus: Corpus, scores: Scores, young: NDArray[np.bool_], workers: Workers
) -> None:
    """A few documents say little of a topic's coherence, so it is measured only if they made the topic."""
    progress = fitted.progress
    progress.scores = scores
    carry_scores(fitted, np.arange(fitted.state.width))
    each = {name: np.array(values) for name, values in progress.topic_scores.items()}
    if young.any() or not each:
        for name, values in measure_fit(fitted, corpus, workers, None).each_topic.items():
            each[name] = np.where(young, values, each.get(name, values))
    progress.topic_scores = {name: values.tolist() for name, values in each.items()}
    counted = np.flatnonzero(fitted.state.n_t[: fitted.state.n_topics])
    for name, values in each.items():
        if name not in progress.scores and np.isfinite(values[counted]).any():
            progress.scores[name] = float(np.nanmean(values[counted]))
