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


def uses(settings: Any, *kinds: str) -> bool:
    """Whether the settings have a regularizer of one of these kinds. A loaded model's are descriptions."""
    return any(
        (each["kind"] if isinstance(each, dict) else each.kind) in kinds
        for each in settings.regularizers or ()
    )
