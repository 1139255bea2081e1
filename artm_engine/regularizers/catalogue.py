"""Regularizers from their descriptions in experiment files and saved models."""

from collections.abc import Mapping
from typing import Any

from artm_engine.errors import SettingsError
from artm_engine.regularizers.base import Regularizer
from artm_engine.schema import validate


def build(description: Any) -> Regularizer:
    """A regularizer from itself, its kind, or a mapping of `kind` and its options."""
    if isinstance(description, Regularizer):
        if not description.hooks():
            raise SettingsError(
                f"the regularizer {description.name} has no hook: define phi, theta or assignments"
            )
        return description
    options = {"kind": description} if isinstance(description, str) else description
    if not isinstance(options, Mapping) or not isinstance(options.get("kind"), str):
        raise SettingsError(
            f"a regularizer needs a kind, as in {{kind: decorrelate, tau: 0.02}}; got {description!r}"
        )
    if (kind := options["kind"].lower()) not in Regularizer.kinds:
        raise SettingsError(
            f"unknown regularizer {kind!r}; there are: {', '.join(sorted(Regularizer.kinds))}"
        )
    return validate(
        Regularizer.kinds[kind], {name: value for name, value in options.items() if name != "kind"}
    )
