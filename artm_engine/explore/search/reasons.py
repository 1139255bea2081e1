"""From ranked rows to an answer that says why each was found, and what to read next."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.glossary import Glossary, Weighted
from artm_engine.explore.search.ranking import Ranked, Wish
from artm_engine.explore.search.results import Answer, Group, Result, TopicShare
from artm_engine.explore.search.shelf import Shelf
from artm_engine.explore.search.snippets import snippets
from artm_engine.explore.search.vectors import Vectors
from artm_engine.explore.search.words import Analyser

TOPICS_SHOWN, WORDS_SHOWN, ADJACENT_SHOWN = 3, 8, 5
# The least shares worth naming: of a document or a query, and of the best documents together.
NOTABLE, NOTABLE_NEARBY = 0.05, 0.005
# The documents that adjacent topics are looked for in.
NEARBY = 50
NO_TOPIC = "No topic"


@dataclass(frozen=True)
class Topics:
    """The model's topics, by column."""

    ids: list[int]
    names: list[str]
    shares: NDArray[np.float64]
    visible: NDArray[np.bool_]

    def leading(self, ranks: NDArray[Any], shares: NDArray[Any], limit: int) -> list[TopicShare]:
        """The visible topics of highest positive rank."""
        return self.leading_each(ranks[None], shares[None], limit)[0]

    def leading_each(self, ranks: NDArray[Any], shares: NDArray[Any], limit: int) -> list[list[TopicShare]]:
        """`leading` for each row."""
        rows, columns = np.nonzero((ranks > 0) & self.visible)
        order = np.lexsort((-ranks[rows, columns], rows))
        rows, columns, found = rows[order], columns[order], [list[TopicShare]() for _ in range(len(ranks))]
        for row, t, share in zip(
            rows.tolist(), columns.tolist(), shares[rows, columns].tolist(), strict=True
        ):
            if len(found[row]) < limit:
                found[row].append(TopicShare(self.ids[t], self.names[t], round(share, 4)))
        return found


def explain(
    shelf: Shelf, topics: Topics, analyser: Analyser, wish: Wish, ranked: Ranked, limit: int
) -> Answer:
    """`ranked` may go on past `limit`; those documents only suggest adjacent topics."""
    rows, shares = ranked.rows[:limit], shelf.profiles(ranked.rows) ** 2
    aim = np.maximum(ranked.profile if ranked.profile.any() else wish.profile, 0) ** 2
    own, lent = wish.words, Weighted.joined(ranked.lent).without(wish.words.terms)
    vectors, glossary = shelf.vectors(rows), shelf.glossary
    held, related = (_held(vectors, len(rows), words, glossary) for words in (own, lent))
    # Lent words are marked only where none of the query's own is there.
    choices = [int(not words) for words in held]
    labels = [[*words, *others, ""][0] for words, others in zip(held, related, strict=True)]
    wanted = [(glossary.keys[terms], weights) for terms, weights in (own, lent)]
    passages = snippets(shelf.texts(rows), wanted, choices, labels, analyser)
    shown = shares[:limit]
    notable = shown * (shown >= NOTABLE)
    shared = topics.leading_each(notable * (aim * (aim >= NOTABLE / 5)), shown, TOPICS_SHOWN)
    largest = topics.leading_each(notable, shown, 1)
    results, groups = [], defaultdict[tuple[int | None, str], list[int]](list)
    for place, (row, score) in enumerate(zip(rows.tolist(), ranked.scores[:limit].tolist(), strict=True)):
        topic, name = next(((t.id, t.name) for t in shared[place] or largest[place]), (None, NO_TOPIC))
        groups[topic, name].append(place)
        record, why = shelf.documents.row(row, named=True), (shared[place], held[place], related[place])
        results.append(Result(record.pop("id"), row, round(score, 6), topic, *why, *next(passages), record))

    about = topics.leading(aim * (aim >= 2 * NOTABLE), aim, TOPICS_SHOWN) or topics.leading(aim, aim, 1)
    # Where few documents match, the rest of the list says nothing of the subject.
    weights = ranked.scores[:NEARBY]
    nearby = weights @ shares[:NEARBY] / (weights.sum() or 1)
    # Large topics are near everything, so size counts against a topic.
    ranks = nearby / np.sqrt(np.maximum(topics.shares, 1e-9)) * (nearby >= NOTABLE_NEARBY)
    named = [topic.id for topic in about] or [r.topic for r in results[:1] if r.topic is not None]
    ranks[list(map(topics.ids.index, named))] = 0
    grouped = [Group(topic, name, places) for (topic, name), places in groups.items()]
    return Answer(results, grouped, about, topics.leading(ranks, nearby, ADJACENT_SHOWN))


def _held(vectors: Vectors, size: int, words: Weighted, glossary: Glossary) -> list[list[str]]:
    """For each document, the labels of the weightiest of these words that it holds."""
    weights = np.zeros(len(glossary), np.float32)
    weights[words.terms] = words.weights
    worth = weights[vectors.terms] * vectors.weights
    held = (worth > 0).nonzero()[0]
    owners, terms = vectors.ends.searchsorted(held, "right"), vectors.terms[held]
    terms = terms[np.lexsort((terms, -worth[held], owners))]
    shown = np.arange(len(owners)) - owners.searchsorted(owners) < WORDS_SHOWN
    labels, bounds = glossary.labels(terms[shown]), owners[shown].searchsorted(np.arange(size + 1))
    return [labels[start:end] for start, end in pairwise(bounds.tolist())]
