"""A fit for word vectors: a word network with many topics."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from artm_engine.corpus.cooccurrence import has_order
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.initialisation import take_counts
from artm_engine.em.learned import Learned
from artm_engine.models.extensions import Extension
from artm_engine.models.fitting.beginning import STARTS
from artm_engine.models.vectors.settings import NEIGHBOURS_FILE, SIMILARITY, ZEROS
from artm_engine.regularizers import WordNetwork

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.em.inference import Inference
    from artm_engine.em.workers import Workers
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted, Scores
    from artm_engine.models.vectors.similarity import Ratings

MOST_TOPICS, WORDS_PER_TOPIC, FEWEST_TOPICS = 400, 20, 10
WINDOW = 6
# Past this many tokens, the pairs that are seen once are many and say little.
LARGE = 1_000_000
SETTINGS = {
    "algorithm": "em",
    "init": "kmeans",
    "alpha": 0.01,
    "beta": 0.01,
    "momentum": 0.8,
    "max_passes": 25,
    "tol": 0,
}
LISTED_WORDS = 2000
# In `State.learned`.
PAIRS, RATINGS = "rated_pairs", "ratings"

_listed: WeakKeyDictionary[object, tuple[object, pl.DataFrame]] = WeakKeyDictionary()


class ForVectors(Extension):
    def usual_topics(self, corpus: Corpus) -> int | None:
        return _n_topics(corpus) if self.settings.for_vectors else None

    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        if self.settings.similar_words and not self.earlier:
            from artm_engine.models.vectors.similarity import read_ratings

            read_ratings(self.settings.similar_words, corpus.encoder)
        if self.settings.for_vectors:
            usual = SETTINGS if given.get("algorithm", "em") == "em" else {}
            asked |= {name: value for name, value in usual.items() if name not in given}

    def regularizers(self, corpus: Corpus) -> list[Any]:
        if not self.settings.for_vectors:
            return []
        least = 2 if corpus.word_counts.sum() > LARGE else 0
        return [WordNetwork(window=WINDOW if has_order(corpus) else None, least_count=least)]

    def makes_start(self) -> bool:
        """Unless guides or levels have a start of their own."""
        settings = self.settings
        others = settings.guides or settings.guide_file or settings.levels
        return settings.for_vectors and settings.init != "random" and not others

    def start(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        """From clusters of the words, by their neighbours, and not of the documents."""
        if not self.makes_start():
            return
        state, settings = fitted.state, fitted.settings
        network = next(each for each in fitted.regularizers() if isinstance(each, WordNetwork))
        words = Corpus(
            [network.documents(corpus, network.tokens_of)], corpus.encoder, lambda: corpus.documents
        )
        STARTS[settings.init](
            state, words if words.word_counts.any() else corpus, settings.random_state, workers
        )
        # Every token of the documents needs a topic, whether or not it has neighbours.
        state.n_wt[:, : state.width] += (corpus.word_counts / state.width / 100).astype(np.float32)[:, None]
        take_counts(state, corpus, workers)

    def conclude(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        if path := self.settings.similar_words:
            from artm_engine.models.vectors.similarity import word_similarity

            fitted.progress.scores[SIMILARITY] = word_similarity(fitted, _kept_ratings(fitted, path), ZEROS)

    def updated(self, fitted: Fitted, earlier: Fitted, corpus: Corpus, workers: Workers) -> None:
        self.conclude(fitted, corpus, workers)

    def scores(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
        return {name: value for name, value in fitted.progress.scores.items() if name == SIMILARITY}

    def objective(self) -> str | None:
        return SIMILARITY if self.settings.similar_words else None

    def notes(self, fitted: Fitted) -> list[str]:
        if SIMILARITY not in fitted.progress.scores:
            return []
        known, total, _ = fitted.progress.facts[SIMILARITY]
        return [f"{SIMILARITY} is over the {known:,} of {total:,} pairs that have two different known words."]

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        return {NEIGHBOURS_FILE: listed_neighbours(model)}

    def search_space(self, corpus: Corpus) -> dict[str, Any]:
        if not self.settings.for_vectors:
            return {}
        return {"n_topics": {"choices": [_n_topics(corpus) // 2, _n_topics(corpus)]}}


def listed_neighbours(model: ARTM) -> pl.DataFrame:
    """A run asks twice, for its table and for its page."""
    state, roster = model.fitted_.delivered, model.fitted_.roster
    if state not in _listed or _listed[state][0] is not roster:
        _listed[state] = roster, model.word_vectors().all_neighbours(LISTED_WORDS)
    return _listed[state][1]


def _kept_ratings(fitted: Fitted, path: Path) -> Ratings:
    """The file is read once, so that edits and updates are scored without it."""
    from artm_engine.models.vectors.similarity import Ratings, read_ratings

    learned, facts, vocabulary = fitted.state.learned, fitted.progress.facts, fitted.encoder.vocabulary
    if SIMILARITY not in facts or facts[SIMILARITY][-1] != str(path):
        rated = read_ratings(path, fitted.encoder)
        learned[PAIRS] = Learned(
            np.array([[vocabulary.tokens[w] for w in pair] for pair in rated.pairs]), ".."
        )
        learned[RATINGS] = Learned(np.array(rated.ratings), ".")
        facts[SIMILARITY] = [len(rated.pairs), rated.total, str(path)]
    ids = vocabulary.ids[vocabulary.main]
    pairs = [(ids[a], ids[b]) for a, b in learned[PAIRS].values.tolist()]
    return Ratings(pairs, learned[RATINGS].values.tolist(), facts[SIMILARITY][1])


def _n_topics(corpus: Corpus) -> int:
    words = corpus.vocabulary.modalities[corpus.vocabulary.main]
    return int(np.clip(words.stop // WORDS_PER_TOPIC, FEWEST_TOPICS, MOST_TOPICS))
