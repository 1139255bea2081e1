"""From ranked rows to an answer that says why each was found, and what to read next."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.kernels import Places
from artm_engine.explore.search.ranking import Ranked, Wish
from artm_engine.explore.search.results import Answer, Group, Result, TopicShare
from artm_engine.explore.search.shelf import Shelf
from artm_engine.explore.search.snippets import snippets
from artm_engine.explore.search.words import Analyser, Weighted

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
        ranks = ranks * self.visible
        return [
            TopicShare(self.ids[t], self.names[t], round(float(shares[t]), 4))
            for t in np.argsort(-ranks, kind="stable")[:limit].tolist()
            if ranks[t] > 0
        ]


def explain(
    shelf: Shelf, topics: Topics, analyser: Analyser, wish: Wish, ranked: Ranked, limit: int
) -> Answer:
    """`ranked` may go on past `limit`; those documents only suggest adjacent topics."""
    rows, shares = ranked.rows[:limit], shelf.profiles(ranked.rows) ** 2
    aim = np.maximum(ranked.profile if ranked.profile.any() else wish.profile, 0) ** 2
    records = shelf.documents[rows].to_dicts()
    own, lent = wish.words, ranked.words.take(ranked.words.weights > 0)
    lent = lent.take(~np.isin(lent.keys, own.keys))
    held = _shared(shelf, rows, own, lent)
    # Lent words are marked only where none of the query's own is there.
    wanted, labels = [own if words else lent for words, _ in held], [[*a, *b, ""][0] for a, b in held]
    passages = snippets(shelf.texts(rows), wanted, labels, analyser)
    results, groups = [], defaultdict[TopicShare | None, list[int]](list)
    for place, (words, related) in enumerate(held):
        share, record = shares[place], records[place]
        notable = (share >= NOTABLE) & (aim >= NOTABLE / 5)
        shared = topics.leading(share * aim * notable, share, TOPICS_SHOWN)
        topic = next(iter(shared or topics.leading(share * (share >= NOTABLE), share, 1)), None)
        groups[topic and TopicShare(topic.id, topic.name, 0)].append(place)
        passage, marks = next(passages)
        name, row, score = record.pop("id"), int(rows[place]), round(float(ranked.scores[place]), 6)
        group = topic.id if topic else None
        results.append(Result(name, row, score, group, shared, words, related, passage, marks, record))

    about = topics.leading(aim * (aim >= 2 * NOTABLE), aim, TOPICS_SHOWN) or topics.leading(aim, aim, 1)
    # Where few documents match, the rest of the list says nothing of the subject.
    weights = ranked.scores[:NEARBY]
    nearby = weights @ shares[:NEARBY] / (weights.sum() or 1)
    # Large topics are near everything, so size counts against a topic.
    ranks = nearby / np.sqrt(np.maximum(topics.shares, 1e-9)) * (nearby >= NOTABLE_NEARBY)
    ranks[np.isin(topics.ids, [topic.id for topic in about or filter(None, list(groups)[:1])])] = 0
    return Answer(
        results,
        [Group(t.id, t.name, places) if t else Group(None, NO_TOPIC, places) for t, places in groups.items()],
        about,
        topics.leading(ranks, nearby, ADJACENT_SHOWN),
    )


def _shared(shelf: Shelf, rows: Places, *lists: Weighted) -> list[tuple[list[str], ...]]:
    """For each document, the labels of the weightiest words that it holds of each list."""
    keys, vectors = shelf.words(rows)
    found = []
    for words in lists:
        weights = np.zeros(len(keys))
        _, ours, theirs = np.intersect1d(keys, words.keys, assume_unique=True, return_indices=True)
        weights[ours] = words.weights[theirs]
        labels = dict(zip(ours.tolist(), shelf.labels(keys[ours]), strict=True))
        each = []
        for place in range(len(rows)):
            span = slice(*vectors.indptr[place : place + 2])
            terms = vectors.indices[span]
            worth = weights[terms] * vectors.data[span]
            best = np.argsort(-worth, kind="stable")[: min(WORDS_SHOWN, np.count_nonzero(worth))]
            each.append([labels[term] for term in terms[best].tolist()])
        found.append(each)
    return list(zip(*found, strict=True))
