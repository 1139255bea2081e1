"""The options that name and edit topics."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, field_validator, model_validator

from artm_engine.models.names import namers
from artm_engine.schema import Settings

LONGEST_NAME = 200
MOST_PARTS = 100


def _listed(value: Any) -> Any:
    """One item, several, or text with commas between them."""
    value = value.tolist() if hasattr(value, "tolist") else value
    items = value if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]
    parts = (item.split(",") if isinstance(item, str) else [item] for item in items)
    return [each.strip() if isinstance(each, str) else each for part in parts for each in part]


Ids = Annotated[tuple[NonNegativeInt, ...], BeforeValidator(_listed)]
Text = Annotated[str, Field(coerce_numbers_to_str=True, max_length=LONGEST_NAME)]
Words = Annotated[tuple[Text, ...], BeforeValidator(_listed)]


class EditSettings(Settings):
    """How topics are named, and what is changed in them after training."""

    namer: str | None = None
    """Your own function from a topic to its name, by the name that a plug-in registers it under."""
    rename: dict[NonNegativeInt, Text] = Field(default_factory=dict)
    """Names for topics, as in 3=Sport. An empty one brings the automatic name back."""
    merge: tuple[Ids, ...] = ()
    """Topics to make one of, as in 4,7. It keeps the first id, and the others retire."""
    split: Ids = ()
    """Topics to split. Each retires, and its parts get new ids."""
    split_parts: Annotated[int, Field(ge=2, le=MOST_PARTS)] = 2
    """The number of parts that a topic is split into."""
    hide: Ids = ()
    """Topics to leave out of what people read. They keep their columns in Θ and Φ."""
    unhide: Ids = ()
    """Hidden topics to show again."""
    ban: Words = ()
    """Words, in any of their forms, that no topic may hold from now on."""
    unban: Words = ()
    """Banned words to allow again."""
    edit_passes: NonNegativeInt | None = None
    """Passes to train on for after the edits. Default: 10 after a merge, split or ban, else none."""

    @field_validator("namer", mode="before")
    @classmethod
    def _namer_name(cls, value: Any) -> Any:
        if isinstance(value, str):
            namers.find(value)
        return namers.name_of(value) if callable(value) else value

    @field_validator("rename", mode="before")
    @classmethod
    def _cut_at_first_equals(cls, value: Any) -> Any:
        """A flag is cut at its last =, which may be part of the name."""
        if not isinstance(value, Mapping):
            return value
        pairs = (
            f"{k}={name}".partition("=")[::2] if "=" in str(k) else (k, name) for k, name in value.items()
        )
        return dict(pairs)

    @field_validator("merge", mode="before")
    @classmethod
    def _groups(cls, value: Any) -> Any:
        """[4, 7] is one group, and ["4,7", [1, 2]] two."""
        if not isinstance(value, list | tuple):
            return [value]
        return [value] if value and all(hasattr(each, "__index__") for each in value) else value

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        for group in self.merge:
            if len(set(group)) < 2:
                raise ValueError("merge needs two or more different topics, as in 4,7")
        for do, undo in ("hide", "unhide"), ("ban", "unban"):
            if both := set(getattr(self, do)) & set(getattr(self, undo)):
                raise ValueError(f"{min(both)!r} is given to both {do} and {undo}")
        return self

    def given(self) -> dict[str, Any]:
        """What is asked for, as keywords for `ARTM.edit`."""
        return self.model_dump(exclude_defaults=True)
