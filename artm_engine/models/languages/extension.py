"""A model of documents in several languages. Every fit imports this, so the rest is imported on demand."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from artm_engine.em.learned import Learned
from artm_engine.errors import SettingsError
from artm_engine.models.declaration import uses
from artm_engine.models.extensions import Extension
from artm_engine.models.languages.settings import (
    KINDS,
    TRANSLATION_FIRST,
    TRANSLATIONS_FILE,
    UNKNOWN_FILE,
    WORDS_FILE,
    LanguageSettings,
)
from artm_engine.text.documents import listing

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.inference import Inference
    from artm_engine.em.workers import Workers
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted, Scores

DICTIONARY_NOTES, DICTIONARY_DIGEST = "dictionary_notes", "dictionary_digest"
# Further updates make θ sparse in ways that a text and its translation do not share.
INFERENCE_PASSES = 5
# θ is all that a text and its translation share, and a few topics cannot tell them from their neighbours.
FEWEST_TOPICS, MOST_TOPICS, DOCUMENTS_PER_TOPIC = 20, 100, 5


class Languages(Extension):
    def usual_topics(self, corpus: Corpus) -> int | None:
        usual = int(np.clip(len(corpus) // DOCUMENTS_PER_TOPIC, FEWEST_TOPICS, MOST_TOPICS))
        return usual if corpus.encoder.languages else None

    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        if corpus.encoder.languages and asked["algorithm"] != "gibbs":
            asked.setdefault("inference_passes", INFERENCE_PASSES)
        if not self.settings.bilingual_dictionary:
            weighted = self.settings.dictionary_weight != LanguageSettings.dictionary_weight
            if weighted or self.settings.dictionary_by_topic or uses(self.settings, *KINDS):
                raise SettingsError(
                    f"dictionary_weight, dictionary_by_topic, {' and '.join(KINDS)} need bilingual_dictionary"
                )
        elif not corpus.encoder.languages:
            raise SettingsError(
                "bilingual_dictionary needs documents in several languages: "
                "read them with parallel or language_column"
            )
        elif asked["algorithm"] == "gibbs":
            raise SettingsError("bilingual_dictionary cannot go with algorithm='gibbs'")
        else:
            # From a random start each language forms its own topics before the dictionary can pair them.
            asked.setdefault("init", "clusters")

    def is_idle(self, corpus: Corpus) -> bool:
        return not corpus.encoder.languages

    def regularizers(self, corpus: Corpus) -> list[Any]:
        settings = self.settings
        if not settings.bilingual_dictionary or uses(settings, *KINDS):
            return []
        from artm_engine.regularizers.translation import TopicTranslations, WordTranslations

        kind = TopicTranslations if settings.dictionary_by_topic else WordTranslations
        return [kind(tau=settings.dictionary_weight)]

    def start_corpus(self, fitted: Fitted, corpus: Corpus) -> Corpus:
        if not (path := self.settings.bilingual_dictionary):
            return corpus
        from artm_engine.em.translation.probabilities import DICTIONARY
        from artm_engine.models.languages.dictionary import read_dictionary
        from artm_engine.models.languages.start import with_translations

        dictionary = read_dictionary(path, corpus.encoder)
        fitted.state.learned[DICTIONARY] = Learned(dictionary.pairs, "..")
        fitted.progress.facts |= {DICTIONARY_NOTES: dictionary.notes, DICTIONARY_DIGEST: dictionary.digest}
        return with_translations(corpus, fitted.state)

    def conclude(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        if fitted.encoder.languages:
            from artm_engine.models.languages.mining import MINED, mined_pairs

            fitted.state.learned[MINED] = Learned(mined_pairs(corpus), "..")

    def scores(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
        if not fitted.encoder.languages:
            return {}
        from artm_engine.models.languages.retrieval import translation_first

        share = translation_first(fitted, corpus, workers)
        return {} if share is None else {TRANSLATION_FIRST: share}

    def updated(self, fitted: Fitted, earlier: Fitted, corpus: Corpus, workers: Workers) -> None:
        """A few documents are weak evidence, so they only translate words that had no translation."""
        if fitted.encoder.languages:
            from artm_engine.models.languages.mining import MINED, mined_pairs

            before = fitted.state.learned.get(MINED)
            old, new = before.values if before else np.zeros((0, 2), np.uint64), mined_pairs(corpus)
            fitted.state.learned[MINED] = Learned(
                np.concatenate([old, new[~np.isin(new, old).any(axis=1)]]), ".."
            )

    def notes(self, fitted: Fitted) -> list[str]:
        if not fitted.encoder.languages:
            return []
        from artm_engine.models.languages.translations import untied_languages

        notes = list(fitted.progress.facts.get(DICTIONARY_NOTES, ()))
        if untied := untied_languages(fitted):
            notes.append(
                f"Too few parallel documents or dictionary pairs translate {listing(untied)}, so topics will "
                "keep to one language; give bilingual_dictionary."
            )
        return notes

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        if not model.encoder_.languages:
            return {}
        from artm_engine.models.languages.dictionary import digest_of
        from artm_engine.models.languages.translations import Translations

        tables = {WORDS_FILE: model.language_words(), TRANSLATIONS_FILE: Translations(model.fitted_).table()}
        # A saved model may name a file that is gone, or that is now another.
        path, digest = self.settings.bilingual_dictionary, model.fitted_.progress.facts.get(DICTIONARY_DIGEST)
        if path and path.expanduser().is_file() and digest_of(path) == digest:
            tables[UNKNOWN_FILE] = model.unknown_pairs()
        return tables
