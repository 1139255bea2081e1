"""A document's view: its topics, its metadata, and its text with the topic of each word."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from artm_engine.corpus.batch import Batch, concatenate
from artm_engine.explore.collection import Collection
from artm_engine.explore.settings import ExploreSettings
from artm_engine.explore.views.columns import (
    clipped,
)
from artm_engine.explore.views.details import details
from artm_engine.explore.views.shown import Shown

MOST_CHARACTERS = 200_000
MOST_TOKENS = 60
TOPICS_A_DOCUMENT, LEAST_SHARE = 12, 0.01
BYTES_A_MARK = 16


@dataclass(frozen=True)
class Fetched:
    """Some documents' counts and texts, in the order of `rows`. Without excerpts there are neither."""

    rows: NDArray[np.int64]
    batch: Batch | None = None
    texts: list[str] | None = None

    @classmethod
    def of(cls, collection: Collection, rows: ArrayLike, settings: ExploreSettings) -> "Fetched":
        numbers = np.asarray(rows, np.int64)
        if not (settings.excerpts and len(numbers)):
            return cls(numbers)
        return cls(numbers, concatenate(list(collection.corpus(numbers).batches)), collection.texts(numbers))

    @property
    def density(self) -> float:
        """About how many bytes of a view one character of these texts takes, with its share of the marks."""
        if not (self.texts and self.batch and self.batch.order):
            return 3.0
        heads = "".join(text[:200] for text in self.texts)
        tokens = len(self.batch.order.words) / max(1, sum(map(len, self.texts)))
        return max(1, len(heads.encode(errors="replace")) / max(1, len(heads))) + BYTES_A_MARK * tokens

    def take(self, places: slice) -> "Fetched":
        return Fetched(
            self.rows[places], self.batch and self.batch.take(places), self.texts and self.texts[places]
        )


def document_views(
    collection: Collection, rows: ArrayLike, settings: ExploreSettings | None = None
) -> list[dict[str, Any]]:
    """The views of some documents, as plain values. The manual lists their fields."""
    settings = settings or ExploreSettings()
    return views_of(collection, Fetched.of(collection, rows, settings), MOST_CHARACTERS)


def views_of(collection: Collection, fetched: Fetched, characters: int) -> list[dict[str, Any]]:
    """Texts are cut to so many `characters`."""
    rows, shown = fetched.rows, Shown.of(collection.model)
    theta, about = (
        collection.rows(rows),
        details(collection, rows, characters, prose=fetched.batch is not None),
    )
    topics = shown.largest(theta * ~collection.empty[rows, None], TOPICS_A_DOCUMENT, LEAST_SHARE)
    reader = _Reader(collection, shown, characters)
    views = []
    for i, row in enumerate(rows.tolist()):
        view = {"row": row, **about[i], "length": round(float(collection.lengths[row])), "topics": topics[i]}
        if fetched.batch is not None:
            view |= reader.read(
                fetched.batch.take(slice(i, i + 1)), fetched.texts[i] if fetched.texts else None, theta[i]
            )
        views.append(view)
    return views


class _Reader:
    def __init__(self, collection: Collection, shown: Shown, characters: int) -> None:
        self._phi, self._vocabulary = collection.model.phi_, collection.model.encoder_.vocabulary
        self._main = self._vocabulary.modalities[self._vocabulary.main]
        self._characters = characters
        self._ids = np.full(self._phi.shape[1], -1)
        self._ids[shown.columns] = shown.ids

    def read(self, document: Batch, text: str | None, theta: NDArray[np.float32]) -> dict[str, Any]:
        order, view = document.order, dict[str, Any]()
        listed = np.ones(len(document.words), bool)
        if text:
            places = np.zeros((3, 0), np.int32)
            if order and order.starts is not None and order.ends is not None:
                places = np.stack([order.starts, order.ends, order.words])
                listed = document.words >= self._main.stop
            view = self._excerpt(text, places, theta)
        # A banned word is in no topic.
        listed[listed] = self._phi[document.words[listed]].any(axis=1)
        words, counts = document.words[listed], document.counts[listed]
        top = np.lexsort((words, -counts))[: min(MOST_TOKENS, self._characters // 25)]
        words, counts = words[top], counts[top].astype(float).round(2)
        names, stops = zip(
            *((name, ids.stop) for name, ids in self._vocabulary.modalities.items()), strict=True
        )
        figures = zip(words.tolist(), counts.tolist(), self._topics(words, theta)[0].tolist(), strict=True)
        view["tokens"] = [
            [
                w,
                clipped(self._vocabulary.labels[w], 80),
                names[np.searchsorted(stops, w, "right")],
                count,
                topic,
            ]
            for w, count, topic in figures
        ]
        return view

    def _excerpt(self, text: str, places: NDArray[np.int32], theta: NDArray[np.float32]) -> dict[str, Any]:
        starts, ends, words = places
        first, stop = 0, len(text)
        if stop > self._characters:
            first = self._opening(starts, words, theta)
            stop = min(stop, first + self._characters)
        inside = (starts >= first) & (ends <= stop)
        starts, ends, words = places[:, inside]
        if stop < len(text) and len(ends) and stop - ends[-1] < 100:
            stop = int(ends[-1])
        topics, sureness = self._topics(words, theta)
        gaps = starts - np.append(first, ends[:-1])
        marks = np.stack([gaps, ends - starts, words, topics, (100 * sureness).round().astype(int)], 1)
        return {
            "text": text[first:stop],
            "start": first,
            "characters": len(text),
            "marks": marks.ravel().tolist(),
        }

    def _opening(
        self, starts: NDArray[np.int32], words: NDArray[np.int32], theta: NDArray[np.float32]
    ) -> int:
        """Where an excerpt starts: at the top, unless another stretch has far more of the largest topic."""
        if not len(starts):
            return 0
        distinct, place = np.unique(words, return_inverse=True)
        own = (self._topics(distinct, theta)[0] == self._ids[theta.argmax()])[place]
        before = np.append(0, own.cumsum())
        found = before[starts.searchsorted(starts + self._characters)] - before[:-1]
        at_top = before[starts.searchsorted(self._characters)]
        return int(starts[found.argmax()]) if found.max() > 3 * at_top else 0

    def _topics(
        self, words: NDArray[np.int32], theta: NDArray[np.float32]
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each word's likeliest topic, or −1 if that is hidden or there is none, and its p(t|d,w)."""
        joint = self._phi[words] * theta
        columns, total = joint.argmax(axis=1), joint.sum(axis=1)
        largest = joint[np.arange(len(words)), columns]
        return np.where(total > 0, self._ids[columns], -1), largest / np.where(total > 0, total, 1)
