"""A user's own namer. Settings hold only its name, and a saved model only the names that it gave."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from artm_engine.errors import SettingsError


@dataclass(frozen=True)
class TopDocument:
    id: str
    share: float
    """p(t|d)."""
    text: str
    """As written where the texts are at hand; else its words that the model knows."""
    metadata: dict[str, Any]


@dataclass(frozen=True)
class TopicToName:
    """What a namer is shown."""

    id: int
    name: str
    """The automatic name."""
    words: list[str]
    """The most characteristic first."""
    phrases: list[str]
    share: float
    background: bool
    find_documents: Callable[[], list[TopDocument]] = field(repr=False)

    @cached_property
    def documents(self) -> list[TopDocument]:
        """The documents with the most of the topic; none if the namer was run without documents."""
        return self.find_documents()


Namer = Callable[[TopicToName], str | None]
N = TypeVar("N", bound=Namer)

_registered: dict[str, Namer] = {}


def register_namer(function: N, name: str | None = None) -> N:
    """Let experiment files and flags name a function from a `TopicToName` to its name. Also a decorator."""
    _registered[name or _own_name(function)] = function
    return function


def name_of(function: Namer) -> str:
    """The name by which this process finds the function again."""
    name = next((name for name, known in _registered.items() if known == function), None)
    if name is None:
        _registered[name := f"{_own_name(function)}#{uuid.uuid4().hex[:8]}"] = function
    return name


def find(name: str) -> Namer:
    function = _registered.get(name, _registered.get(plain := name.partition("#")[0]))
    if function is None:
        raise SettingsError(
            f"the namer {plain!r:.60} is not registered: call register_namer(function, {plain!r:.60}), "
            "or name the plug-in that does"
        )
    return function


def _own_name(function: Namer) -> str:
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")
