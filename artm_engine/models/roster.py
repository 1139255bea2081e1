"""Who the topics are: the ids and names that outlast updates, refits and edits."""

from dataclasses import dataclass, field

from artm_engine.errors import SettingsError


@dataclass(frozen=True)
class Roster:
    """Users know a topic by its id, and the matrices by its column. After a first fit the two are equal."""

    ids: list[int]
    """Each column's id."""
    next_id: int
    """No id from this one on has been used, by this model or one that it came from."""
    names: dict[int, str] = field(default_factory=dict)
    """The names that are fixed, by id. The other topics are named from their words."""
    hidden: list[int] = field(default_factory=list)

    @classmethod
    def numbered(cls, width: int) -> "Roster":
        return cls(list(range(width)), width)

    def column(self, topic: int) -> int:
        if topic not in self.ids:
            raise SettingsError(f"there is no topic {topic!r}")
        return self.ids.index(topic)
