"""Who the topics are: the ids and names that outlast updates, refits and edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from artm_engine.errors import SettingsError

IDS_LISTED = 30


@dataclass(frozen=True)
class Collocation:
    """Words of the main modality that often follow each other in the training documents."""

    tokens: tuple[str, ...]
    text: str
    share: float
    """How often they do, as a share of all the tokens."""


@dataclass(frozen=True)
class Name:
    """A name that was made for a topic."""

    text: str
    tokens: tuple[str, ...]
    """The words that it rests on. It lapses once most of them have left the topic's top."""


@dataclass(frozen=True)
class Roster:
    """Users know a topic by its id, and the matrices by its column. After a first fit the two are equal."""

    ids: list[int]
    """Each column's id."""
    next_id: int
    """No id from this one on has been used, by this model or one that it came from."""
    names: dict[int, str] = field(default_factory=dict)
    """The names that the user gave, by id."""
    hidden: list[int] = field(default_factory=list)
    banned: dict[str, list[str]] = field(default_factory=dict)
    """The tokens that no topic may hold, by modality."""
    kept_names: dict[int, Name] = field(default_factory=dict)
    """Names that were made for the topics and are to stay. The other topics are named from their words."""
    collocations: list[Collocation] = field(default_factory=list)
    """What names are made of, besides words."""
    heirs: dict[int, list[int]] = field(default_factory=dict)
    """For each id that a merge or a split retired, the topics that took its place."""
    notes: list[str] = field(default_factory=list)
    """What the last edit did, until the model is trained again."""
    upper: list[list[int]] = field(default_factory=list)
    """In a hierarchy, the ids of each level above the columns, from the top down."""

    @classmethod
    def numbered(cls, width: int) -> "Roster":
        return cls(list(range(width)), width)

    @property
    def upper_ids(self) -> list[int]:
        return [topic for level in self.upper for topic in level]

    def require(self, topic: int) -> None:
        """Raise unless a topic of any level has this id."""
        if topic not in self.upper_ids:
            self.column(topic)

    def column(self, topic: int) -> int:
        if topic in self.upper_ids:
            raise SettingsError(f"topic {topic} is made of its subtopics: give topics of the last level")
        if heirs := self.heirs.get(topic):
            raise SettingsError(
                f"there is no topic {topic} any more: it went into {', '.join(map(str, heirs))}"
            )
        if topic not in self.ids:
            known = ", ".join(map(str, sorted(self.ids)[:IDS_LISTED]))
            more = ", ..." if len(self.ids) > IDS_LISTED else ""
            raise SettingsError(f"there is no topic {topic!r:.40}; the ids are {known}{more}")
        return self.ids.index(topic)

    def new_ids(self, n: int) -> list[int]:
        """Ids that no topic has had. They count as used once they are given to `with_ids`."""
        return list(range(self.next_id, self.next_id + n))

    def with_ids(self, ids: Sequence[int]) -> "Roster":
        """Other topics. Those that stay keep their names and stay hidden; the rest retire."""
        staying = {*ids, *self.upper_ids}
        if len(staying) < len(ids) + len(self.upper_ids):
            raise ValueError(f"two topics have one id: {ids}")

        def kept(by_id: Mapping[int, Any]) -> dict[int, Any]:
            return {topic: value for topic, value in by_id.items() if topic in staying}

        return replace(
            self,
            ids=list(ids),
            next_id=max(self.next_id, max(ids) + 1),
            names=kept(self.names),
            kept_names=kept(self.kept_names),
            hidden=[topic for topic in self.hidden if topic in staying],
        )

    def with_upper(self, sizes: Sequence[int]) -> "Roster":
        """Levels of these sizes above the columns, with new ids. Any earlier ones retire."""
        unused = iter(self.new_ids(sum(sizes)))
        upper = [[next(unused) for _ in range(size)] for size in sizes]
        return replace(self, upper=upper, next_id=self.next_id + sum(sizes)).with_ids(self.ids)

    def with_upper_from(self, first: int) -> "Roster":
        """The same upper levels, moved to new ids from `first` on."""
        return replace(self, next_id=max(first, self.next_id)).with_upper(list(map(len, self.upper)))

    def inherited(self, retired: Sequence[int], heirs: Sequence[int]) -> "Roster":
        """Note where retired topics went, and with them those that had gone into them."""
        earlier = {
            topic: list(dict.fromkeys(new for old in own for new in (heirs if old in retired else [old])))
            for topic, own in self.heirs.items()
        }
        return replace(self, heirs=earlier | {topic: list(heirs) for topic in retired})

    def succeeding(self, earlier: "Roster") -> "Roster":
        """For a refit that has taken its ids from `earlier`: that model's names, edits and retired ids."""
        roster = replace(earlier, upper=[]).with_ids(self.ids).with_upper(list(map(len, self.upper)))
        return replace(roster, collocations=self.collocations, notes=[])
