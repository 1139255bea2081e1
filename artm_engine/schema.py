"""The base of all settings, and their validation into one-line errors."""

import inspect
import sys
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from artm_engine.errors import SettingsError

S = TypeVar("S")

STRICT = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True)


class Settings(BaseModel):
    """An immutable group of options. The docstring under a field is its help text."""

    model_config = ConfigDict(**STRICT, frozen=True)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # To read the docstrings pydantic asks which module this file is. Unless told, `inspect` goes through
        # all that are loaded, which costs every command a tenth of a second.
        if file := getattr(sys.modules.get(cls.__module__), "__file__", None):
            inspect.modulesbyfile[file] = cls.__module__


def validate(schema: type[S], values: Any) -> S:
    """Build `schema` from plain values, or raise a `SettingsError` that names the first bad one."""
    try:
        settings: S = adapter(cast(type, schema)).validate_python(values)
    except ValidationError as error:
        raise SettingsError(describe(error)) from None
    return settings


@cache
def adapter(schema: type) -> TypeAdapter[Any]:
    """The validator and serialiser of a settings class; building one takes milliseconds."""
    return TypeAdapter(schema)


def describe(error: ValidationError) -> str:
    """Pydantic's first complaint as one line."""
    first = error.errors()[0]
    # The branches of a union add their type's name to the location.
    name = ".".join(str(part) for part in first["loc"] if isinstance(part, int) or part.isidentifier())
    if first["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"unknown setting '{name}'"
    if first["type"] == "missing":
        return f"the setting '{name}' is required"
    reason = first["msg"].removeprefix("Value error, ")
    if first["type"] == "value_error":
        return f"{name}: {reason}" if name else reason
    return f"{name or 'settings'}={first['input']!r:.80}: {reason[0].lower()}{reason[1:]}"
