"""What the rest of the product must know of an extension without importing it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Declaration:
    name: str
    """Its folder in `models/`, and its tab in `explore/tabs/` if it has one."""
    asked: Callable[[Any], object]
    """From a model's settings to whether they need it."""
    files: tuple[str, ...] = ()
    """The tables that it may add to a run's results."""
    fixed: tuple[str, ...] = ()
    """Its settings that a sweep cannot search, since they change the corpus or what is scored."""


def kind_of(regularizer: Any) -> str:
    """A loaded model's regularizers are descriptions."""
    return str(regularizer["kind"] if isinstance(regularizer, dict) else regularizer.kind)


def of_kind(settings: Any, *kinds: str) -> list[Any]:
    """The settings' regularizers of these kinds, built or described."""
    return [each for each in settings.regularizers or () if kind_of(each) in kinds]


def uses(settings: Any, *kinds: str) -> bool:
    return bool(of_kind(settings, *kinds))
