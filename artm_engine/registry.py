"""Parts that users add by subclassing, and that experiment files and saved models name by kind."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import ConfigDict, model_serializer

from artm_engine.errors import SettingsError
from artm_engine.schema import Settings, validate


class Registered(Settings):
    """A direct subclass founds a family: it sets `kinds`, `hook_names` and `example`.

    A member is a class below it that defines a hook. Its name in snake case is its `kind`.
    A base of several members sets `abstract`.
    """

    # Reading the options' docstrings from the source of every member would cost each process 0.1 s.
    model_config = ConfigDict(use_attribute_docstrings=False)

    kinds: ClassVar[dict[str, type[Any]]]
    hook_names: ClassVar[tuple[str, ...]]
    example: ClassVar[str]
    abstract: ClassVar[bool] = False
    family: ClassVar[str]
    kind: ClassVar[str]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.kind = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()
        if Registered in cls.__bases__:
            cls.family = cls.kind
        elif cls.hooks() and not vars(cls).get("abstract"):
            known = cls.kinds.get(cls.kind, cls)
            if known is not cls and known.__module__.startswith(f"{__package__}."):
                raise SettingsError(f"{cls.__name__} is the name of a built-in {cls.family}; choose another")
            cls.kinds[cls.kind] = cls

    @classmethod
    def hooks(cls) -> list[str]:
        return [hook for hook in cls.hook_names if hasattr(cls, hook)]

    @classmethod
    def build(cls, description: Any) -> Self:
        """A member of the family from itself, its kind, or a mapping of `kind` and its options."""
        if isinstance(description, cls):
            if not description.hooks():
                *others, last = cls.hook_names
                raise SettingsError(
                    f"the {cls.family} {description.kind} has no hook: define {', '.join(others)} or {last}"
                )
            return description
        options = {"kind": description} if isinstance(description, str) else description
        if not isinstance(options, Mapping) or not isinstance(options.get("kind"), str):
            raise SettingsError(f"a {cls.family} needs a kind, as in {cls.example}; got {description!r}")
        if (kind := options["kind"].lower()) not in cls.kinds:
            raise SettingsError(
                f"unknown {cls.family} {kind!r}; there are: {', '.join(sorted(cls.kinds))}. "
                "For your own, import its module or name it as a plug-in"
            )
        member: Self = validate(cls.kinds[kind], {k: v for k, v in options.items() if k != "kind"})
        return member

    @model_serializer(mode="wrap")
    def _with_kind(self, serialise: Any) -> Mapping[str, Any]:
        return {"kind": self.kind, **serialise(self)}
