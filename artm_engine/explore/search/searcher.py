"""Answering a query: reading it, ranking, and explaining."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.em.inference import Inference
from artm_engine.em.workers import Workers
from artm_engine.errors import InputError, SettingsError
from artm_engine.explore.collection import main_lengths
from artm_engine.explore.search import ids
from artm_engine.explore.search.branches import Branches
from artm_engine.explore.search.filters import Filters
from artm_engine.explore.search.glossary import NO_WORDS, Weighted, among
from artm_engine.explore.search.kernels import LEVELS, Floats, Places
from artm_engine.explore.search.profiles import unit
from artm_engine.explore.search.query import MAX_QUERY_CHARACTERS, Query
from artm_engine.explore.search.query_words import query_words
from artm_engine.explore.search.ranking import Ranked, Ranker, Wish
from artm_engine.explore.search.reasons import NEARBY, Topics, explain
from artm_engine.explore.search.results import Answer
from artm_engine.explore.search.shelf import NO_ROWS, Shelf
from artm_engine.explore.search.snippets import printable
from artm_engine.explore.search.words import Analyser, keys_of
from artm_engine.models.edits.bans import without_banned
from artm_engine.models.few_documents import infer_few
from artm_engine.models.fitted import Fitted
from artm_engine.text.documents import LimitError, listing

# The share of a document's subjects that puts it under a topic.
UNDER_TOPIC = 0.1
UNKNOWN_SHOWN = 20
NO_WORD = "There is no word to search for: function words, numbers and addresses are left out."
NO_MATCH = "No document matches."


class Searcher:
    """Searches one shelf, from any number of threads."""

    def __init__(self, fitted: Fitted, analyser: Analyser, topics: Topics, shelf: Shelf) -> None:
        self._fitted, self._analyser, self._topics, self.shelf = fitted, analyser, topics, shelf
        self._filters = Filters(shelf.documents)
        self._branches = Branches.of(fitted, topics)

    def search(self, query: Query, exhaustive: bool = False) -> Answer:
        wish, missed = self._wish(query)
        unknown = list(islice(missed, UNKNOWN_SHOWN))
        notes = [f"No document has {listing(unknown, 5)}."] if unknown else []
        if not (len(wish.words.terms) or wish.profile.any()):
            return Answer(
                unknown_words=unknown, notes=notes or [NO_WORD if query.query.strip() else NO_MATCH]
            )
        ranked = self._ranked(query, wish, max(query.limit, NEARBY), exhaustive)
        if not len(ranked.rows):
            notes.append(NO_MATCH if wish.allowed.any() else "No document passes the filters.")
        answer = explain(self.shelf, self._topics, self._analyser, wish, ranked, query.limit)
        answer = self._branches.placed(answer, ranked.profile if ranked.profile.any() else wish.profile)
        return replace(answer, unknown_words=unknown, notes=notes)

    def rank(self, query: Query) -> pl.DataFrame:
        rows, scores, *_ = self._ranked(query, self._wish(query)[0], query.limit, exhaustive=False)
        names = pl.Series("id", list(map(self._id_columns[0].item, rows.tolist())), pl.String)
        return names.to_frame().insert_column(1, pl.Series("score", scores.tolist(), pl.Float64))

    def infer(self, texts: list[str]) -> tuple[Inference, Floats]:
        """Some texts' Θ, and their known tokens."""
        fitted, encoder = self._fitted, self._fitted.encoder
        batch = encoder.short_texts.counts(texts) if len(texts) == 1 else None
        if batch and (inference := infer_few(fitted, batch)):
            return inference, np.add.reduce(batch.counts, keepdims=True)
        corpus = without_banned(encoder.encode(texts), fitted.roster.banned)
        with Workers(1) as workers:
            return fitted.infer(corpus, workers), main_lengths(corpus)

    def rows(self, documents: list[str | int]) -> Places:
        """The rows of some ids and rows. A split document's id stands for all its pieces."""
        if not documents:
            return NO_ROWS
        size, found = len(self.shelf), [each for each in documents if isinstance(each, int)]
        if outside := [row for row in found if not 0 <= row < size]:
            raise InputError(f"there is no row {outside[0]}: the index has {size:,} documents")
        if wanted := [printable(each) for each in documents if isinstance(each, str)]:
            missing, listed = dict.fromkeys(wanted), pl.Series(wanted).implode()
            for column in self._id_columns:
                rows = (column == wanted[0] if len(wanted) == 1 else column.is_in(listed)).arg_true()
                found += rows.to_list()
                for name in column.gather(rows).to_list():
                    missing.pop(name, None)
            if missing:
                raise InputError(f"no document has the id {listing(missing, 5)}")
        return np.unique(np.array(found, np.int64))

    @cached_property
    def _banned(self) -> Places:
        words = self._fitted.roster.banned.get(self._fitted.encoder.vocabulary.main, [])
        terms = self.shelf.glossary.find(keys_of(words))
        return np.sort(terms[terms >= 0])

    @cached_property
    def _id_columns(self) -> list[pl.Series]:
        own, names = self.shelf.documents["id"], ids.names(self.shelf.documents)
        return [own] if names.equals(own) else [own, names]

    def _ranked(self, query: Query, wish: Wish, limit: int, exhaustive: bool) -> Ranked:
        ranker = Ranker(self.shelf, exhaustive)
        if query.ranking == "topics" or not (query.query.strip() or query.like or query.relevant):
            return ranker.by_topics(wish, limit)
        return ranker.by_words(wish, limit) if query.ranking == "words" else ranker.by_both(wish, limit)

    def _wish(self, query: Query) -> tuple[Wish, Iterable[str]]:
        if len(query.query) > MAX_QUERY_CHARACTERS:
            raise LimitError(f"the query is over the limit of {MAX_QUERY_CHARACTERS:,} characters")
        shelf, visible = self.shelf, self._topics.visible
        like, relevant, irrelevant = map(self.rows, (query.like, query.relevant, query.irrelevant))
        if len(relevant) and len(both := relevant[among(relevant, irrelevant)]):
            raise InputError(f"{shelf.documents['id'][int(both[0])]!r:.60} is marked both relevant and not")
        allowed = self._filters.mask(query.filters)
        if len(like) or len(irrelevant):
            allowed[like] = allowed[irrelevant] = False
        topics = list(map(self._columns, dict.fromkeys(query.topics)))
        if topics:
            allowed &= self._under(topics)

        words, profile = NO_WORDS, np.zeros(len(visible), np.float32)
        required = words.terms
        unknown: Iterable[str] = ()
        if query.query.strip():
            self._fitted.encoder.require_words()
            text = printable(query.query)
            words, required, unknown = query_words(text, self._analyser, shelf.glossary)
            if query.ranking != "words":
                inference, lengths = self.infer([text])
                profile = shelf.profiler(inference.theta, lengths, inference.empty)[0]
        elif not len(like):
            like = relevant
            if not (len(like) or topics):
                raise InputError(
                    "the query is empty: give some words, a text, or a document to find others like"
                )
            if not len(like):
                sizes = [weights * self._topics.shares for weights in topics]
                profile = np.sqrt(sum(each / each.sum() for each in sizes)).astype(np.float32)
            # With no topic to list either, the marked documents are the query.
            allowed[like] &= bool(topics)
        if len(like):
            n_terms = len(shelf.glossary)
            terms, weights = shelf.vectors(like).heaviest(np.ones(len(like)), n_terms, NO_ROWS, n_terms)
            theirs = Weighted(terms, unit(weights)).without(self._banned)
            words = Weighted(words.terms, unit(words.weights)).plus(theirs)
            profile = profile + unit(shelf.profiles(like).sum(axis=0))
        profile = unit(profile * visible)
        return Wish(words, profile, required, allowed, relevant, irrelevant, visible, self._banned), unknown

    def _columns(self, topic: int) -> NDArray[np.float64]:
        """How much of each column is the topic's: one whole, or for an upper topic its descendants'."""
        visible = self._topics.visible
        if (weights := self._branches.descendants(topic)) is None:
            weights = np.zeros(len(visible))
            weights[self._fitted.roster.column(topic)] = 1
        if not weights[visible].any():
            raise SettingsError(
                f"topic {topic} is hidden, dead or a background topic, so it lists no documents"
            )
        return weights * visible

    def _under(self, topics: list[NDArray[np.float64]]) -> NDArray[np.bool_]:
        marks = []
        for lot in self.shelf.lots:
            lists, own = lot.segment.by_topic, np.zeros(len(lot.segment), bool)
            for weights in topics:
                shares = np.zeros(len(own), np.float32)
                for column in np.flatnonzero(weights).tolist():
                    span = lists.span(column)
                    shares[lists.documents[span]] += weights[column] * (lists.impacts[span] / LEVELS) ** 2
                own |= shares >= UNDER_TOPIC
            marks.append(lot.kept(own))
        return np.concatenate(marks)
