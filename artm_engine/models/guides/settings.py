"""The options of guided topics."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from artm_engine.models.declaration import Declaration
from artm_engine.schema import Settings

MAX_GUIDES = 2000
SEPARATORS = r"[,;|\n]"


def _listed(value: Any) -> Any:
    """A list, a set, an array or a frame's column; anything else is one entry."""
    several = isinstance(value, Iterable) and not isinstance(value, str | Mapping | Settings)
    return list(value) if several else [value]


def _words(value: Any) -> Any:
    value = _listed(value)
    if any(isinstance(entry, bool) for entry in value):
        raise ValueError("YAML takes yes, no, on and off for true and false; put such a word in quotes")
    entries = (word.strip() for entry in value for word in re.split(SEPARATORS, str(entry)))
    return list(filter(None, entries))


Words = Annotated[tuple[str, ...], BeforeValidator(_words)]
Ids = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [str(each).strip() for each in _listed(value)])
]


class Fragment(Settings):
    """A part of a training document: its `text`, or its characters from `start` up to `end`."""

    document: str = Field(coerce_numbers_to_str=True)
    text: str | None = None
    start: NonNegativeInt | None = None
    end: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _text_or_offsets(self) -> Self:
        if (self.start is None, self.end is None) != (self.text is not None,) * 2:
            raise ValueError("a fragment needs either its text, or its start and end")
        return self


class Guide(Settings):
    """What one topic, or a group of `topics`, should and should not hold."""

    name: str = Field(min_length=1, max_length=200, coerce_numbers_to_str=True)
    topics: int = Field(1, ge=1, le=1000)
    words: Words = ()
    not_words: Words = ()
    texts: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    documents: Ids = ()
    not_documents: Ids = ()
    fragments: tuple[Fragment, ...] = ()

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not any(value for name, value in self if name not in ("name", "topics")):
            raise ValueError(f"the guide {self.name!r} has no words, texts, documents or fragments")
        return self


def _in_full(guides: Any) -> Any:
    """`{name: words}` and `{name: {words: ..., ...}}` are short forms, alone or in a list."""
    full = []
    for each in _listed(guides):
        if isinstance(each, Mapping) and "name" not in each:
            full += [
                {"name": name, **(own if isinstance(own, Mapping) else {"words": own or ()})}
                for name, own in each.items()
            ]
        elif isinstance(each, str):
            name, colon, words = each.partition(":")
            full.append({"name": name.strip()[:200], "words": words if colon else each})
        else:
            full.append(each)
    return full


@dataclass(kw_only=True, repr=False, eq=False)
class GuideSettings:
    guides: Annotated[
        Annotated[list[Guide], Field(max_length=MAX_GUIDES), BeforeValidator(_in_full)] | None,
        Field(description="Topics that you ask for, as in 'space: orbit, launch, moon'. They come first."),
    ] = None
    guide_file: Annotated[
        Path | None,
        Field(description="A CSV file of guides, with the columns 'topic' and 'words' or others."),
    ] = None
    guide_strength: Annotated[
        float, Field(gt=0, le=1e6, description="How firmly guided topics keep to their guides.")
    ] = 1.0
    guide_form: Annotated[
        Literal["additive", "multiplicative"],
        Field(description="Whether guides add to the counts of their words, or multiply what a topic has."),
    ] = "additive"


DECLARATION = Declaration(
    "guides",
    lambda settings: settings.guides or settings.guide_file,
    files=("guides.csv",),
    fixed=("guides", "guide_file"),
)
