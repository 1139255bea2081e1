"""Word order in a fit: the model that the settings ask for, and the scores of its segments."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from artm_engine.em.order.needs import check_order
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.extensions import Extension
from artm_engine.models.sequences.settings import NGRAM_RECIPE, PAIRS_FILE, method_of, wants_segments
from artm_engine.models.settings import USUAL_TOPICS
from artm_engine.regularizers.assignments import SparseSegments
from artm_engine.regularizers.word_order import BigramTopics, SentenceTopics
from artm_engine.text.cells import column_of, find

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.inference import Inference
    from artm_engine.em.workers import Workers
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted, Scores

# Momentum overshoots counts that move a whole sentence at a time, or that have the pairs' counts beside them.
USUAL = {"momentum": 0, "max_passes": 100}
# The pairs' counts go on fitting the training text long after they have stopped predicting any better.
SENTENCE_TOL, BIGRAM_TOL = 1e-3, 5e-3
# Neighbouring passages are told apart only if they have different topics, so segments want many.
TOKENS_A_TOPIC, MOST_TOPICS = 2000, 100


class Sequences(Extension):
    def trained_on(self) -> list[str]:
        return [name for name in (self.settings.message_author, self.settings.true_segments) if name]

    def usual_topics(self, corpus: Corpus) -> int | None:
        if not wants_segments(self.settings):
            return None
        tokens = corpus.word_counts[corpus.vocabulary.modalities[corpus.vocabulary.main]].sum()
        return min(MOST_TOPICS, max(USUAL_TOPICS, int(tokens) // TOKENS_A_TOPIC))

    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        self._check_input(corpus)
        theirs = asked.get("regularizers", ())
        own = [
            *self.regularizers(corpus),
            *(r for r in theirs if isinstance(r, BigramTopics | SentenceTopics)),
        ]
        bigrams = any(isinstance(each, BigramTopics) for each in own)
        if asked["algorithm"] == "collapsed" and (own or any(isinstance(r, SparseSegments) for r in theirs)):
            asked |= USUAL | {"tol": BIGRAM_TOL if bigrams else SENTENCE_TOL} | asked
        if not own:
            return
        name = "the bigram model" if bigrams else "a sentence model"
        if asked["algorithm"] == "gibbs" or (bigrams and asked["algorithm"] == "online"):
            raise SettingsError(f"{name} cannot be fitted with algorithm={asked['algorithm']!r}")
        for each in theirs:
            if "assignments" in each.hooks() or each.kind == "thetaless":
                raise SettingsError(f"{each.name} works through the plain E-step, which {name} replaces")

    def regularizers(self, corpus: Corpus) -> list[Any]:
        settings = self.settings
        found: list[Any] = [BigramTopics()] if settings.bigram_model else []
        shared = settings.sentence_model == "senlda"
        if shared and settings.message_author:
            raise SettingsError("message_author is for twitter-lda; senlda has one vector of topics for all")
        if settings.sentence_model or settings.message_author:
            if found:
                raise SettingsError("choose bigram_model or a sentence model: each replaces the E-step")
            found.append(SentenceTopics(shared=shared, author=settings.message_author))
        return found

    def scores(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
        if not (name := self.settings.true_segments) or (column := find(corpus.documents, name)) is None:
            return {}
        from artm_engine.models.sequences.truth import segment_scores

        return segment_scores(fitted, corpus, column, workers)

    def notes(self, fitted: Fitted) -> list[str]:
        encoder = fitted.encoder
        found = any(map(encoder.text_settings.adds_modality, encoder.vocabulary.modalities))
        if self.settings.recipe == NGRAM_RECIPE and encoder.text_settings.needs_order and not found:
            return ["No collocation is frequent enough, so the n-gram model has only single words."]
        return []

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        """The segments need the raw texts, so the platform writes them."""
        from artm_engine.models.sequences.word_pairs import has_pairs

        return {PAIRS_FILE: model.word_pairs()} if has_pairs(model) else {}

    def search_space(self, corpus: Corpus) -> dict[str, Any]:
        settings = self.settings
        if not settings.true_segments:
            return {}
        if method_of(settings) == "tiling":
            return {"segment_window": {"low": 1, "high": 8}}
        free = method_of(settings) == "optimal" and not settings.n_segments
        return {"segment_penalty": {"low": 0.4, "high": 4.0, "log": True}} if free else {}

    def objective(self) -> str | None:
        return "heldout_pk" if self.settings.true_segments else None

    def _check_input(self, corpus: Corpus) -> None:
        settings, text = self.settings, corpus.encoder.text_settings
        if wants_segments(settings):
            method_of(settings)
            check_order(corpus, "segmentation", sentences=True)
        if settings.true_segments:
            from artm_engine.models.sequences.truth import read_offsets

            if corpus.encoder.read_settings.split_into:
                raise SettingsError("true_segments has offsets in whole documents, so leave out split_into")
            if not len(read_offsets(column_of(corpus.documents, settings.true_segments, "true_segments"))[0]):
                raise InputError(f"the column '{settings.true_segments}', given as true_segments, is empty")
        ready = any(name.startswith(("phrases_", "ngrams_")) for name in corpus.vocabulary.modalities)
        if settings.recipe == NGRAM_RECIPE and not (ready or text.ngrams or text.phrase_modalities):
            check_order(corpus, "the ngrams recipe", sentences=False)
            raise InputError(
                "the ngrams recipe needs a corpus that is read with phrases=True and phrase_modalities=True, "
                "or with ngrams; or give it the texts themselves"
            )
