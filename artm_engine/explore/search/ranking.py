"""Putting documents in order for a query.

A first round scores BM25, as a share of the best, plus the likeness of topics. Its best documents lend the
query their words and topics for a second round, as those that the user marked did for the first. In each the
inverted lists only propose candidates, to be scored exactly. Last, the leaders move towards their neighbours.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from artm_engine.explore.search import kernels
from artm_engine.explore.search.kernels import Floats, Places
from artm_engine.explore.search.profiles import unit
from artm_engine.explore.search.shelf import ROWS_AT_ONCE, Shelf
from artm_engine.explore.search.words import NO_WORDS, Keys, Weighted

# Beside BM25 as a share of the best.
TOPIC_WEIGHT = 0.4
LENDERS, LENT_WORDS, LENT_WEIGHT = 10, 40, 1.5
# How much the documents that the user marked count for and against.
APPROVAL, REJECTION = 1.0, 0.3
# A document with none of the query's words matches only if its profile is this like the query's.
LEAST_LIKENESS = 0.25
# A word is a short query's name if the leaders can take all its documents, and every other has far more.
FEW_WORDS, RARER = 3, 5
LEADERS, NEIGHBOURS, NEIGHBOURS_PULL = 100, 5, 0.7
# A score falls less readily than it rises, so that the source of a quoted passage stays on top.
FALL = 0.5
CANDIDATES = 400
# The most postings to read for one set of words, and for one of topics. They grow past a million documents.
WORD_POSTINGS, TOPIC_POSTINGS = 3_000_000, 1_000_000


@dataclass(frozen=True)
class Wish:
    """A query in the index's terms. A document that holds all the `required` words goes before the others."""

    words: Weighted
    profile: Floats
    required: Keys
    allowed: NDArray[np.bool_]
    relevant: Places
    irrelevant: Places
    visible: NDArray[np.bool_]
    banned: Keys
    """Words that are found when they are asked for, but never lent."""


class Ranked(NamedTuple):
    rows: Places
    scores: NDArray[np.float64]
    words: Weighted
    """The query's words with those that it was lent."""
    profile: Floats


@dataclass(frozen=True)
class Ranker:
    """`exhaustive` makes every document a candidate, to check the inverted lists against."""

    shelf: Shelf
    exhaustive: bool = False

    def by_words(self, wish: Wish, limit: int) -> Ranked:
        return self._alone(replace(wish, profile=0 * wish.profile), limit)

    def by_topics(self, wish: Wish, limit: int) -> Ranked:
        profile = self._marked_profile(wish)
        return self._alone(replace(wish, words=NO_WORDS, profile=profile), limit)

    def by_both(self, wish: Wish, limit: int) -> Ranked:
        shelf, name = self.shelf, self._name(wish.required)
        complete = shelf.holding_all(name)
        # A rejected document keeps its place until the end. Those that would move up to lend are worse.
        allowed = wish.allowed.copy()
        allowed[wish.irrelevant] = True
        wish = replace(wish, allowed=allowed)
        rough = self._start(wish)
        self._add(wish.words, None, rough)
        # The best score is found exactly, so that it does not depend on which lists were read.
        likely = self._candidates(rough, CANDIDATES if self._takes_all(wish) else LEADERS)
        best = float(shelf.bm25(likely, wish.words).max(initial=0)) or 1
        words = Weighted(wish.words.keys, wish.words.weights / best)
        rough /= best
        # A near miss has the words of the subject, so only its topics are held against others.
        marked = self._lent(wish, wish.relevant, APPROVAL)
        words, profile = Weighted.summed(words, marked), self._marked_profile(wish)
        topics = TOPIC_WEIGHT * profile
        self._add(marked, topics, rough)

        lenders, scores = self._best(rough, words, topics, complete, LENDERS)
        if not (complete[lenders].any() or (scores >= TOPIC_WEIGHT * LEAST_LIKENESS).any()):
            return Ranked(lenders[:0], scores[:0], words, profile)
        kept = ~np.isin(lenders, wish.irrelevant)
        lenders, parts = lenders[kept], (scores / np.arange(1, len(kept) + 1))[kept]
        pull = (parts[:, None] * shelf.profiles(lenders)).sum(axis=0) / (parts.sum() or 1)
        # What is in `rough` keeps its weight, so that no list is read twice.
        lent, profile = self._lent(wish, lenders, LENT_WEIGHT, parts), unit((profile + pull) * wish.visible)
        words, moved = Weighted.summed(words, lent), TOPIC_WEIGHT * (1 + LENT_WEIGHT) * profile
        self._add(lent, moved - topics, rough)

        rows, scores = self._best(rough, words, moved, complete, max(limit + len(wish.irrelevant), LEADERS))
        if len(rows):
            first = complete[rows].astype(int)
            if len(name) < len(wish.required):
                first += shelf.holding_all(wish.required)[rows]
            scores = scores / scores.max()
            scores[:LEADERS] = self._smoothed(rows[:LEADERS], scores[:LEADERS])
            scores = np.maximum(scores, 0) + first
        order = np.lexsort((rows, -scores))
        order = order[~np.isin(rows[order], wish.irrelevant)][:limit]
        return Ranked(rows[order], scores[order], words, profile)

    def _name(self, keys: Keys) -> Keys:
        """A short query's one rare word, which lent words would drown; or else all its words."""
        if not 1 < len(keys) <= FEW_WORDS:
            return keys
        frequencies = self.shelf.frequencies(keys)
        rarest, following = np.sort(frequencies)[:2]
        return keys[frequencies == rarest] if rarest <= min(LEADERS, following / RARER) else keys

    def _alone(self, wish: Wish, limit: int) -> Ranked:
        rough = self._start(wish)
        self._add(wish.words, wish.profile, rough)
        rows, scores = self._best(rough, wish.words, wish.profile, np.zeros(len(rough), bool), limit)
        return Ranked(rows, scores, wish.words, wish.profile)

    def _takes_all(self, wish: Wish) -> bool:
        return self.exhaustive or int(np.count_nonzero(wish.allowed)) <= CANDIDATES

    def _start(self, wish: Wish) -> Floats:
        """The rough scores, before any list is read. A candidate needs a positive one."""
        rough = np.full(len(wish.allowed), np.inf if self._takes_all(wish) else 0, np.float32)
        rough[~wish.allowed] = np.nan
        return rough

    def _add(self, words: Weighted | None, topics: NDArray[Any] | None, rough: Floats) -> None:
        """Read the lists that matter most for their length, up to the limits."""
        scale = max(1, len(rough) / 1e6)
        if words is not None and len(words.keys):
            words = words.take(
                _affordable(words.weights, self.shelf.frequencies(words.keys), scale * WORD_POSTINGS)
            )
        if topics is not None:
            lengths = sum(np.diff(lot.segment.by_topic.indptr) for lot in self.shelf.lots)
            topics = topics * _affordable(topics, lengths, scale * TOPIC_POSTINGS)
        self.shelf.add_postings(words, topics, rough)

    def _candidates(self, rough: Floats, number: int) -> Places:
        if self.exhaustive:
            return np.flatnonzero(rough > 0)
        heap, rows = np.zeros(number, np.float32), np.zeros(number, np.int64)
        kernels.largest(rough, heap, rows)
        return np.sort(rows[heap > 0])

    def _best(
        self, rough: Floats, words: Weighted, topics: Floats, complete: NDArray[np.bool_], limit: int
    ) -> tuple[Places, NDArray[np.float64]]:
        """The best rows by their exact scores, the complete ones first."""
        number = max(CANDIDATES, 2 * limit)
        rows = np.flatnonzero(complete)
        rows = rows[~np.isnan(rough[rows])]
        if len(rows) > number:
            rows = rows[self._candidates(rough[rows] - min(0, rough[rows].min() - 1), number)]
        if len(rows) < limit:
            rows = np.union1d(rows, self._candidates(rough, number))
        scores = self.shelf.bm25(rows, words).astype(np.float64)
        for start in range(0, len(rows) * bool(topics.any()), ROWS_AT_ONCE):
            piece = slice(start, start + ROWS_AT_ONCE)
            scores[piece] += (self.shelf.profiles(rows[piece]) * topics).sum(axis=1)
        scores[complete[rows]] = np.maximum(scores[complete[rows]], 1e-9)
        order = np.lexsort((-scores, ~complete[rows]))[:limit]
        order = order[scores[order] > 0]
        return rows[order], scores[order]

    def _lent(self, wish: Wish, lenders: Places, weight: float, parts: ArrayLike = 1) -> Weighted:
        """Rocchio's words, scaled so that the lender that has most of them scores `weight`."""
        if not len(lenders):
            return NO_WORDS
        keys, vectors = self.shelf.words(lenders)
        weights = vectors.T @ np.full(len(lenders), parts, float)
        weights[np.isin(keys, wish.banned)] = 0
        chosen = np.sort(np.argsort(-weights, kind="stable")[:LENT_WORDS])
        chosen = chosen[weights[chosen] > 0]
        lent = Weighted(keys[chosen], weights[chosen] * self.shelf.idf(keys[chosen]))
        best = float(self.shelf.bm25(lenders, lent).max()) or 1
        return Weighted(lent.keys, lent.weights * weight / best)

    def _marked_profile(self, wish: Wish) -> Floats:
        profile = wish.profile
        for rows, weight in (wish.relevant, APPROVAL), (wish.irrelevant, -REJECTION):
            if len(rows):
                profile = unit((profile + weight * self.shelf.profiles(rows).mean(axis=0)) * wish.visible)
        return profile

    def _smoothed(self, rows: Places, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """Documents that are alike tend to be relevant together: each score takes in its nearest others'."""
        _, vectors = self.shelf.words(rows)
        likeness = (vectors @ vectors.T).toarray()
        np.fill_diagonal(likeness, 0)
        nearest = np.argsort(-likeness, axis=1, kind="stable")[:, :NEIGHBOURS]
        pulls = NEIGHBOURS_PULL * np.take_along_axis(likeness, nearest, axis=1)
        changes = (pulls * (scores[nearest] - scores[:, None])).sum(axis=1) / (1 + pulls.sum(axis=1))
        smoothed: NDArray[np.float64] = scores + np.where(changes < 0, FALL * changes, changes)
        return smoothed


def _affordable(weights: NDArray[Any], lengths: Any, budget: float) -> NDArray[np.bool_]:
    """Lists by their weight, as long as those before them have not used the budget up."""
    order = np.argsort(-np.abs(weights), kind="stable")
    chosen = np.zeros(len(weights), bool)
    chosen[order[lengths[order].cumsum() - lengths[order] < budget]] = True
    return chosen
