"""A fit for word vectors: a word network with many topics."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from artm_engine.corpus.cooccurrence import has_order
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.initialisation import take_counts
from artm_engine.models.beginning import STARTS
from artm_engine.models.extensions import Extension
from artm_engine.models.vectors.settings import NEIGHBOURS_FILE, SIMILARITY, ZEROS
from artm_engine.regularizers import WordNetwork

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.em.inference import Inference
    from artm_engine.em.workers import Workers
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted, Scores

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


class ForVectors(Extension):
    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        if self.settings.similar_words:
            from artm_engine.models.vectors.similarity import read_ratings

            read_ratings(self.settings.similar_words, corpus.encoder)
        if self.settings.for_vectors:
            words = corpus.vocabulary.modalities[corpus.vocabulary.main]
            asked.setdefault(
                "n_topics", int(np.clip(words.stop // WORDS_PER_TOPIC, FEWEST_TOPICS, MOST_TOPICS))
            )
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
            from artm_engine.models.vectors.similarity import read_ratings, word_similarity

            rated = read_ratings(path, corpus.encoder)
            fitted.progress.scores[SIMILARITY] = word_similarity(fitted, rated, ZEROS)
            fitted.progress.facts[SIMILARITY] = [len(rated.pairs), rated.total]

    def scores(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
        return {name: value for name, value in fitted.progress.scores.items() if name == SIMILARITY}

    def objective(self) -> str | None:
        return SIMILARITY if self.settings.similar_words else None

    def notes(self, fitted: Fitted) -> list[str]:
        if SIMILARITY not in fitted.progress.scores:
            return []
        known, total = fitted.progress.facts[SIMILARITY]
        return [f"{SIMILARITY} is over the {known:,} of {total:,} pairs that have two different known words."]

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        return {NEIGHBOURS_FILE: model.word_vectors().all_neighbours(LISTED_WORDS)}

    def search_space(self, corpus: Corpus) -> dict[str, Any]:
        if not self.settings.for_vectors:
            return {}
        n_topics = min(MOST_TOPICS, max(FEWEST_TOPICS, len(corpus.vocabulary) // WORDS_PER_TOPIC))
        return {"n_topics": {"choices": [n_topics // 2, n_topics]}}
