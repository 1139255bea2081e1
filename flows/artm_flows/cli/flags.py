"""Flags made from the experiment's schema. Their values stay text for pydantic to convert and check."""

import argparse
from collections.abc import Iterable
from typing import Any

import yaml

from artm_flows.experiment import SHORT_NAMES, Option, options

# A flag that is repeated takes one item at a time.
_SPELLINGS = {name: short for short, name in SHORT_NAMES.items()} | {
    "constraints": "constraint",
    "objectives": "objective",
    "guides": "guide",
    "modalities": "modality",
    "modality_weights": "modality_weight",
    "plugins": "plugin",
    "regularizers": "regularizer",
    "scores": "score",
}
_METAVARS = {"integer": "N", "number": "X", "path": "PATH"}


def add_flags(parser: argparse.ArgumentParser, names: Iterable[str], *, show_defaults: bool = True) -> None:
    groups: dict[str | None, Any] = {None: parser}
    for name in names:
        option = options()[name]
        if option.section not in groups:
            groups[option.section] = parser.add_argument_group(option.section)
        text = option.help
        if show_defaults and option.default not in (None, [], {}):
            text += f" Default: {option.default}."
        flag = "--" + _SPELLINGS.get(name, name).replace("_", "-")
        groups[option.section].add_argument(flag, dest=name, help=text.replace("%", "%%"), **_syntax(option))


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reference",
        metavar="MODEL",
        help="A saved model, a run's --out folder, an MLflow run id, or a name in the registry.",
    )


def corpus_settings() -> list[str]:
    """Those that decide what a corpus is made of."""
    early = (name for name, option in options().items() if option.section in ("reading", "preprocessing"))
    return ["plugins", *early]


def reading_settings() -> list[str]:
    return [name for name, option in options().items() if option.section == "reading"]


def _syntax(option: Option) -> dict[str, Any]:
    kinds = [form.get("format") or form.get("type", "any") for form in option.forms]
    first = option.forms[0]
    if kinds == ["boolean"]:
        return {"action": argparse.BooleanOptionalAction}
    if kinds == ["object"]:
        return {"action": _AddPair, "metavar": "NAME=VALUE"}
    if kinds == ["array"]:
        if first.get("items", {}).get("type") == "string":
            return {"action": "append", "metavar": "NAME"}
        return {"action": "append", "type": _yaml, "metavar": "YAML"}
    if {"array", "object", "boolean", "any"} & set(kinds):
        return {"type": _yaml, "metavar": "YAML"}
    words = ("|".join(map(str, form.get("enum", []))) for form in option.forms)
    return {
        "metavar": "|".join(
            word or _METAVARS.get(kind, "TEXT") for word, kind in zip(words, kinds, strict=True)
        )
    }


class _AddPair(argparse.Action):
    def __call__(
        self, parser: Any, namespace: argparse.Namespace, text: Any, flag: str | None = None
    ) -> None:
        name, equals, value = text.rpartition("=")
        if not equals:
            raise argparse.ArgumentError(self, f"expected NAME=VALUE, not {text!r}")
        vars(namespace).setdefault(self.dest, {})[name] = value


def _yaml(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        raise argparse.ArgumentTypeError(f"{text!r} is not valid YAML") from None
