"""Putting documents in order for a query.

A first round scores BM25, as a share of the best, plus the likeness of topics. Its best documents lend the
query their words and topics for a second round, as those that the user marked did for the first. In each the
inverted lists only propose candidates, to be scored exactly. Last, the leaders move towards their neighbours.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.candidates import Candidates
from artm_engine.explore.search.glossary import NO_WORDS, Weighted, among
from artm_engine.explore.search.kernels import Floats, Places
from artm_engine.explore.search.profiles import unit
from artm_engine.explore.search.shelf import Shelf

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


@dataclass(frozen=True)
class Wish:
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
    words: Weighted
    """The query's words with those that it was lent."""
    profile: Floats


@dataclass(frozen=True)
class Ranker:
    """`exhaustive` makes every document a candidate, to check the inverted lists against."""

    shelf: Shelf
    exhaustive: bool = False

    def by_words(self, wish: Wish, limit: int) -> Ranked:
        candidates = Candidates(self.shelf, wish.allowed, self.exhaustive)
        candidates.add_words(wish.words)
        return Ranked(*candidates.best(limit), wish.words, 0 * wish.profile)

    def by_topics(self, wish: Wish, limit: int) -> Ranked:
        candidates, profile = (
            Candidates(self.shelf, wish.allowed, self.exhaustive),
            self._marked_profile(wish),
        )
        candidates.add_topics(profile)
        return Ranked(*candidates.best(limit), NO_WORDS, profile)

    def by_both(self, wish: Wish, limit: int) -> Ranked:
        shelf, name, rejected = self.shelf, self._name(wish.required), wish.irrelevant
        # A rejected document keeps its place until the end. Those that would move up to lend are worse.
        allowed = wish.allowed.copy()
        allowed[rejected] = True
        complete = shelf.holding_all(name)
        complete = complete[allowed[complete]]
        candidates = Candidates(shelf, allowed, self.exhaustive)
        candidates.add_words(wish.words)
        # The best score is found exactly, so that it does not depend on which lists were read.
        candidates.divide(float(candidates.best(1, pool=LEADERS)[1].sum()) or 1)
        # A near miss has the words of the subject, so only its topics are held against others.
        if len(wish.relevant):
            candidates.add_words(self._lent(wish, wish.relevant, APPROVAL, np.ones(len(wish.relevant))))
        profile = self._marked_profile(wish)
        candidates.add_topics(TOPIC_WEIGHT * profile)

        lenders, scores = candidates.best(LENDERS, complete)
        if not (len(complete) or (scores >= TOPIC_WEIGHT * LEAST_LIKENESS).any()):
            return Ranked(lenders[:0], scores[:0], candidates.words, profile)
        kept = ~among(lenders, rejected)
        lenders, parts = lenders[kept], (scores / np.arange(1, len(kept) + 1))[kept]
        profile = unit((profile + parts @ shelf.profiles(lenders) / (parts.sum() or 1)) * wish.visible)
        candidates.add_words(self._lent(wish, lenders, LENT_WEIGHT, parts))
        candidates.add_topics(TOPIC_WEIGHT * (1 + LENT_WEIGHT) * profile - candidates.topics)

        rows, scores = candidates.best(max(limit + len(rejected), LEADERS), complete)
        if len(rows):
            first = among(rows, complete).astype(int)
            if len(name) < len(wish.required):
                first += among(rows, shelf.holding_all(wish.required))
            scores = scores / scores.max()
            scores[:LEADERS] = self._smoothed(rows[:LEADERS], scores[:LEADERS])
            scores = np.maximum(scores, 0) + first
        order = np.lexsort((rows, -scores))
        order = order[~among(rows[order], rejected)][:limit]
        return Ranked(rows[order], scores[order], candidates.words, profile)

    def _name(self, terms: Places) -> Places:
        """A short query's one rare word, which lent words would drown; or else all its words."""
        if not 1 < len(terms) <= FEW_WORDS:
            return terms
        frequencies = self.shelf.glossary.frequencies[terms]
        rarest, following = sorted(frequencies.tolist())[:2]
        return terms[frequencies == rarest] if rarest <= min(LEADERS, following / RARER) else terms

    def _lent(self, wish: Wish, lenders: Places, weight: float, parts: NDArray[np.float64]) -> Weighted:
        """Rocchio's words, scaled so that the lender that has most of them scores `weight`."""
        terms, weights = self.shelf.vectors(lenders).summed(parts).without(wish.banned).heaviest(LENT_WORDS)
        weights = weights * self.shelf.glossary.idf[terms]
        best = float(self.shelf.bm25(lenders, Weighted(terms, weights)).max(initial=0)) or 1
        return Weighted(terms, weights * (weight / best))

    def _marked_profile(self, wish: Wish) -> Floats:
        profile = wish.profile
        for rows, weight in (wish.relevant, APPROVAL), (wish.irrelevant, -REJECTION):
            if len(rows):
                profile = unit((profile + weight * self.shelf.profiles(rows).mean(axis=0)) * wish.visible)
        return profile

    def _smoothed(self, rows: Places, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """Documents that are alike tend to be relevant together: each score takes in its nearest others'."""
        nearest, likeness = self.shelf.vectors(rows).nearest(len(rows), NEIGHBOURS, len(self.shelf.glossary))
        pulls = NEIGHBOURS_PULL * likeness
        changes = (pulls * (scores[nearest] - scores[:, None])).sum(axis=1) / (1 + pulls.sum(axis=1))
        smoothed: NDArray[np.float64] = scores + np.where(changes < 0, FALL * changes, changes)
        return smoothed
