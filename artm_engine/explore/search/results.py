"""What a search gives."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl
from pydantic_core import from_json, to_json


@dataclass(frozen=True)
class TopicShare:
    id: int
    name: str
    share: float


@dataclass(frozen=True)
class Result:
    """A document, and why it was found."""

    id: str
    row: int
    score: float
    topic: int | None
    """The topic that it is grouped under."""
    topics: list[TopicShare]
    """The topics that it shares with the query, each with its share of the document's subjects."""
    words: list[str]
    """The query's words that it holds, the weightiest first."""
    related_words: list[str]
    """Those that it holds of the words that the query was lent."""
    snippet: str | None
    marks: list[tuple[int, int]]
    """Where the matching words are in the snippet."""
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Group:
    topic: int | None
    name: str
    results: list[int]
    """Places in the list of results."""
    path: list[TopicShare] = field(default_factory=list)
    """In a hierarchy, the topic's main parents from the top down, each with its share of the next."""


@dataclass(frozen=True)
class Answer:
    results: list[Result] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    """The results by topic, in the order of each group's best."""
    topics: list[TopicShare] = field(default_factory=list)
    """What the query is about."""
    adjacent: list[TopicShare] = field(default_factory=list)
    """Other topics that the best documents speak of, with their mean shares: what to read next."""
    broader: list[TopicShare] = field(default_factory=list)
    """In a hierarchy, what the query is about in the upper levels, from the top down."""
    unknown_words: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def to_json(self) -> bytes:
        return to_json(self, inf_nan_mode="null")

    def to_dict(self) -> dict[str, Any]:
        values: dict[str, Any] = from_json(self.to_json())
        return values

    def table(self) -> pl.DataFrame:
        """A row per result: `id`, `score`, `topic`, its `name`, `words` and `snippet`."""
        names = {group.topic: group.name for group in self.groups}
        rows = [(r.id, r.score, r.topic, names[r.topic], r.words, r.snippet) for r in self.results]
        schema = {"id": str, "score": float, "topic": int, "name": str, "words": list[str], "snippet": str}
        return pl.DataFrame(rows, schema, orient="row")
