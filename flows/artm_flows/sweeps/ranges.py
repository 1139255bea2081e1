"""Ranges in place of values: `20..100`, `{low: 0.01, high: 1, log: true}` or `{choices: [a, b]}`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Annotated, Any, Self

import yaml
from pydantic import Field, model_validator

from artm_engine.errors import SettingsError
from artm_engine.schema import Settings, validate

_NUMBER = r"[+-]?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"
_SHORT_FORM = re.compile(rf"\s*({_NUMBER})\s*\.\.\s*({_NUMBER})\s*")
_OTHER_FORM = re.compile(r"[\[(\s]*[\d.]+(?:e-?\d+)?\s*(?:\.\.+|[-–:,]|to)\s*[\d.].*|\s*\{.*", re.IGNORECASE)
_OTHER_KEYS = {"low", "high", "min", "max", "from", "to", "range", "values", "choices"}
_LISTS = {"regularizers", "scores", "topics", "modalities", "words", "documents"}
SYNTAX = "`artm sweep` takes a range as 20..100, {low: 20, high: 100} or {choices: [20, 50]}"
# A range of positive numbers that spans this factor is searched on a logarithmic scale.
WIDE = 10


class Interval(Settings):
    low: int | float
    high: int | float
    log: bool | None = None
    step: Annotated[int | float, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.low > self.high:
            raise ValueError(f"low={self.low} is above high={self.high}")
        if self.log and (self.low <= 0 or self.step):
            raise ValueError("a logarithmic range needs a positive low, and takes no step")
        return self

    @property
    def logarithmic(self) -> bool:
        return (0 < WIDE * self.low <= self.high and not self.step) if self.log is None else self.log

    @property
    def extremes(self) -> list[Any]:
        return [self.low, self.high]


class Choices(Settings):
    choices: Annotated[list[Any], Field(min_length=1, max_length=1000)]

    @property
    def extremes(self) -> list[Any]:
        return self.choices


Range = Interval | Choices
Pick = Callable[[str, Range], Any]
OPTIONAL = Choices(choices=[True, False])


def as_range(value: Any, name: str) -> Range | None:
    if isinstance(value, str) and (ends := _SHORT_FORM.fullmatch(value)):
        low, high = (int(end) if end.lstrip("+-").isdigit() else float(end) for end in ends.groups())
        value = {"low": low, "high": high}
    if isinstance(value, str) and value.startswith("{"):
        # A flag's value arrives as text.
        with suppress(yaml.YAMLError):
            value = yaml.safe_load(value)
    # A regularizer's options, and modalities, may have any names.
    if not isinstance(value, Mapping) or "kind" in value:
        return None
    listed = isinstance(choices := value.get("choices"), Iterable) and not isinstance(choices, str | Mapping)
    if not listed and (name == "modality_weights" or not {"low", "high"} <= value.keys()):
        return None
    try:
        return validate(Choices, value) if listed else validate(Interval, value)
    except SettingsError as error:
        raise SettingsError(f"the range of {name}: {error}") from None


def fill(value: Any, name: str, pick: Pick) -> Any:
    """The value with what `pick` gives for each range in it, and without the optional items that are off.

    A range is named by its path, in which an item of a list goes by its kind: `decorrelate.tau`.
    Text in a list, such as a word or a document's id, is never one.
    """
    if found := as_range(value, name):
        return pick(name, found)
    if isinstance(value, Mapping):
        return {key: fill(part, f"{name}.{key}", pick) for key, part in value.items()}
    if not isinstance(value, list | tuple):
        return value
    filled, seen = [], Counter[str]()
    for item in value:
        kind = item.get("kind") if isinstance(item, Mapping) else None
        label = kind if isinstance(kind, str) else name
        seen[label] += 1
        label += f"_{seen[label]}" if seen[label] > 1 or label == name else ""
        if kind and "optional" in item:
            if item["optional"] and not pick(label, OPTIONAL):
                continue
            item = {key: part for key, part in item.items() if key != "optional"}
        filled.append(item if isinstance(item, str) else fill(item, label, pick))
    return filled


def ranges_in(value: Any, name: str) -> dict[str, Range]:
    found: dict[str, Range] = {}
    fill(value, name, lambda path, each: found.setdefault(path, each).extremes[0])
    return found


def has_ranges(value: Any, name: str) -> bool:
    return bool(ranges_in(value, name))


def fixed_parts(value: Any, name: str) -> Any:
    """The value without the items and entries that hold ranges; None if that leaves nothing."""
    if not has_ranges(value, name):
        return value
    if as_range(value, name):
        return None
    if isinstance(value, Mapping):
        return {key: part for key, part in value.items() if not has_ranges(part, f"{name}.{key}")} or None
    return [item for item in value if not has_ranges([item], name)] or None


@contextmanager
def syntax_shown(settings: Mapping[str, Any]) -> Iterator[None]:
    """Add the syntax to the refusal of a setting that seems to be meant as a range."""
    try:
        yield
    except SettingsError as error:
        named = {name: value for name, value in settings.items() if re.search(rf"\b{name}\b", str(error))}
        if any(_meant_as_range(value, name) for name, value in named.items()):
            raise SettingsError(f"{error}; {SYNTAX}") from None
        raise


def _meant_as_range(value: Any, name: str) -> bool:
    if as_range(value, name):
        return False
    if isinstance(value, Mapping):
        parts = (_meant_as_range(part, str(key)) for key, part in value.items() if key not in _LISTS)
        return bool(_OTHER_KEYS & value.keys()) or any(parts)
    if isinstance(value, list | tuple | range):
        return name not in _LISTS or any(_meant_as_range(item, "") for item in value)
    return isinstance(value, str) and bool(_OTHER_FORM.fullmatch(value))
