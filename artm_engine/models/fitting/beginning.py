"""What a fit begins with: its settings decided for a corpus, and a first state or an earlier fit's."""

from dataclasses import replace
from typing import cast

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Weighting, mean_length
from artm_engine.em.cluster_start import Once, cluster_start, k_means_start
from artm_engine.em.initialisation import blank_state, random_start
from artm_engine.em.staged_start import staged_start
from artm_engine.em.workers import Workers
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.counting.choice import bounds
from artm_engine.models.extensions import extensions_of
from artm_engine.models.fitted import Fitted, Progress
from artm_engine.models.fitting.gibbs_options import check_gibbs
from artm_engine.models.fitting.recipes import resolve
from artm_engine.models.fitting.resolved import Resolved
from artm_engine.models.names.roster import Roster
from artm_engine.models.settings import ModelSettings

MAX_FLOATS = 2**34
TRAINING_HOOKS = {"phi", "learn", "pseudo_documents"}
STARTS = {"clusters": cluster_start, "kmeans": k_means_start, "stages": staged_start}


def decide(given: ModelSettings, corpus: Corpus, earlier: Fitted | None = None) -> Resolved:
    """With auto, the number is the earlier fit's; or else the lowest allowed, until one is chosen."""
    vocabulary = corpus.vocabulary
    if given.n_topics == "auto":
        given = replace(given, n_topics=earlier.state.n_topics if earlier else bounds(given)[0])
    if not corpus.word_counts[vocabulary.modalities[vocabulary.main]].any():
        raise InputError("there is nothing to learn from: no document has a known word")
    settings = cast(Resolved, resolve(given, corpus, earlier.settings if earlier else None))
    check_size(len(vocabulary), settings.n_topics + settings.n_background)
    if given.random_state is None and earlier:
        settings.random_state = earlier.settings.random_state
    if settings.algorithm == "gibbs":
        check_gibbs(settings, corpus)
    return settings


def check_size(n_words: int, n_topics: int) -> None:
    if n_words * n_topics > MAX_FLOATS:
        raise SettingsError(
            f"{n_words:,} words × {n_topics:,} topics is past the limit of {MAX_FLOATS:,} cells"
        )


def first_fit(settings: Resolved, corpus: Corpus, workers: Workers, once: Once) -> Fitted:
    state = blank_state(corpus, settings.n_topics, settings.n_background, weighting_of(settings, corpus))
    state.alpha, state.beta = settings.alpha, settings.beta
    roster, extensions, seen = Roster.numbered(state.width), extensions_of(settings), corpus
    fitted = Fitted(settings, corpus.encoder, state, Progress(), _training_only(settings), roster)
    for extension in extensions:
        seen = extension.start_corpus(fitted, seen)
    if not any(each.makes_start() for each in extensions):
        if settings.init == "random":
            random_start(state, seen, settings.random_state, workers)
        else:
            STARTS[settings.init](state, seen, settings.random_state, workers, once)
    for extension in extensions:
        extension.start(fitted, seen if extension.makes_start() else corpus, workers)
    return fitted


def with_settings(fitted: Fitted, settings: Resolved) -> Fitted:
    """The state is shared, and takes the new priors."""
    fitted.state.alpha, fitted.state.beta = settings.alpha, settings.beta
    return replace(fitted, settings=settings, training_only=_training_only(settings), read_out=None)


def weighting_of(settings: Resolved, corpus: Corpus) -> Weighting:
    """Equal documents get the mean length, so that an absolute τ keeps its meaning."""
    weights, equal = settings.modality_weights, settings.document_weights == "equal"
    hidden = [name for each in extensions_of(settings) for name in each.hidden(corpus)]
    return Weighting(weights, mean_length(corpus, weights) if equal else None, hidden)


def _training_only(settings: Resolved) -> list[str]:
    return sorted({each.kind for each in settings.regularizers if set(each.hooks()) <= TRAINING_HOOKS})
