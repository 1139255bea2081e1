"""Putting documents in order for a query.

A first round scores BM25, as a share of the best, plus the likeness of topics. Its best documents lend the
query their words and topics for a second round, as those that the user marked did for the first. In each the
inverted lists only propose candidates, to be scored exactly. Last, the leaders move towards their neighbours.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.candidates import NO_WEIGHTS, Candidates
from artm_engine.explore.search.glossary import Weighted, among
from artm_engine.explore.search.kernels import Floats, Places
from artm_engine.explore.search.profiles import unit
from artm_engine.explore.search.selection import put_in_order
from artm_engine.explore.search.shelf import Shelf
from artm_engine.explore.search.vectors import LEADERS

# Beside BM25 as a share of the best.
TOPIC_WEIGHT = 0.4
LENDERS, LENT_WORDS, LENT_WEIGHT = 10, 40, 1.5
RANKS = np.arange(1.0, LENDERS + 1)
# How much the documents that the user marked count for and against.
APPROVAL, REJECTION = 1.0, 0.3
# A document with none of the query's words matches only if its profile is this like the query's.
LEAST_LIKENESS = 0.25
# A word is a short query's name if the leaders can take all its documents, and every other has far more.
FEW_WORDS, RARER = 3, 5


class Wish(NamedTuple):
    """A query in the index's terms. A document that holds all the `required` words goes before the others."""

    words: Weighted
    profile: Floats
    required: Places
    allowed: NDArray[np.bool_]
    relevant: Places
    irrelevant: Places
    visible: NDArray[np.bool_]
    banned: Places
    """Words that are found when they are asked for, but never lent."""


class Ranked(NamedTuple):
    rows: Places
    scores: NDArray[np.float64]
    lent: list[Weighted]
    profile: Floats


class Ranker(NamedTuple):
    """`exhaustive` makes every document a candidate, to check the inverted lists against."""

    shelf: Shelf
    exhaustive: bool = False

    def by_words(self, wish: Wish, limit: int) -> Ranked:
        candidates = Candidates(self.shelf, wish.allowed, self.exhaustive)
        candidates.add_words(wish.words)
        return Ranked(*candidates.best(limit), [], np.zeros(len(wish.profile), np.float32))

    def by_topics(self, wish: Wish, limit: int) -> Ranked:
        candidates = Candidates(self.shelf, wish.allowed, self.exhaustive)
        candidates.set_topics(profile := self._marked_profile(wish))
        return Ranked(*candidates.best(limit), [], profile)

    def by_both(self, wish: Wish, limit: int) -> Ranked:
        shelf, name, rejected, allowed = self.shelf, self._name(wish.required), wish.irrelevant, wish.allowed
        if len(rejected):
            # A rejected document keeps its place until the end. Those that would move up to lend are worse.
            allowed = allowed.copy()
            allowed[rejected] = True
        complete = shelf.holding_all(name)
        complete = complete[allowed[complete]]
        candidates, lent = Candidates(shelf, allowed, self.exhaustive), []
        candidates.add_words(wish.words)
        # Weights are shares of the best score. It is found exactly, so as not to depend on the lists read.
        top = sum(candidates.best(1, pool=LEADERS)[1].tolist()) or 1
        # A near miss has the words of the subject, so only its topics are held against others.
        if len(wish.relevant):
            lent.append(self._lent(wish, wish.relevant, APPROVAL * top, np.ones(len(wish.relevant))))
            candidates.add_words(lent[-1])
        profile = self._marked_profile(wish)
        candidates.set_topics(TOPIC_WEIGHT * top * profile)

        lenders, scores = candidates.best(LENDERS, complete)
        if not (len(complete) or (len(scores) and scores[0] >= TOPIC_WEIGHT * LEAST_LIKENESS * top)):
            return Ranked(lenders[:0], scores[:0], lent, profile)
        parts = scores / RANKS[: len(scores)]
        if len(rejected):
            kept = ~among(lenders, rejected)
            lenders, parts = lenders[kept], parts[kept]
        parts /= sum(parts.tolist()) or 1
        profile = unit((profile + parts.dot(shelf.profiles(lenders))) * wish.visible)
        lent.append(self._lent(wish, lenders, LENT_WEIGHT * top, parts))
        candidates.add_words(lent[-1])
        candidates.set_topics(TOPIC_WEIGHT * (1 + LENT_WEIGHT) * top * profile)

        rows, scores = candidates.best(max(limit + len(rejected), LEADERS), complete)
        scores /= max(scores.tolist(), default=1)
        shelf.vectors(rows[:LEADERS]).smooth(scores, len(shelf.glossary))
        if len(complete):
            scores += among(rows, complete)
        if len(name) < len(wish.required):
            scores += among(rows, shelf.holding_all(wish.required))
        if len(rejected):
            scores[among(rows, rejected)] = 0
        size = put_in_order(rows, scores, 0, limit, rows.copy())
        return Ranked(rows[:size], scores[:size], lent, profile)

    def _name(self, terms: Places) -> Places:
        """A short query's one rare word, which lent words would drown; or else all its words."""
        if not 1 < len(terms) <= FEW_WORDS:
            return terms
        frequencies = self.shelf.glossary.frequencies[terms]
        rarest, following = sorted(frequencies.tolist())[:2]
        return terms[frequencies == rarest] if rarest <= min(LEADERS, following / RARER) else terms

    def _lent(self, wish: Wish, lenders: Places, weight: float, parts: NDArray[np.float64]) -> Weighted:
        """Rocchio's words, scaled so that the lender that has most of them scores `weight`."""
        shelf, idf = self.shelf, self.shelf.glossary.idf
        terms, weights = shelf.vectors(lenders).heaviest(parts, LENT_WORDS, wish.banned, len(idf))
        weights *= idf[terms]
        by_term = np.zeros(len(idf), np.float32)
        by_term[terms] = weights
        best = max(shelf.scores(lenders, by_term, NO_WEIGHTS).tolist(), default=0) or 1
        return Weighted(terms, weights * (weight / best))

    def _marked_profile(self, wish: Wish) -> Floats:
        profile = wish.profile
        for rows, weight in (wish.relevant, APPROVAL), (wish.irrelevant, -REJECTION):
            if len(rows):
                profile = unit((profile + weight * self.shelf.profiles(rows).mean(axis=0)) * wish.visible)
        return profile
