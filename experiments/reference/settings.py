"""Every setting, and the options of every built-in regularizer and score."""

import argparse
import ast
import inspect
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from itertools import pairwise
from typing import Any

from artm_engine.models.settings import ModelSettings
from artm_engine.registry import Registered
from artm_engine.regularizers import Regularizer
from artm_engine.scores import Score
from artm_flows.cli.flags import add_flags
from artm_flows.experiment import options
from experiments.reference.markdown import table

INTRODUCTION = """\
A setting has one name: it is a keyword in Python and a line of an
[experiment file](command-line.md#experiment-files). `Corpus.read` takes the reading and preprocessing
settings, `ARTM` those of the model, and `artm_flows.run` all of them.

Where no default is shown, the setting is off, or its value is chosen from the recipe and the documents as its
page explains. A fitted model's `settings_` has the values that were used. A switch such as `--phrases` also
has the form `--no-phrases`. A flag whose setting is a list or a mapping can be repeated."""

# By section, and for the model's settings by extension.
EXPLAINED_IN = {
    "run": ["command-line", "judging-topics", "tracking"],
    "reading": ["input"],
    "preprocessing": ["words", "phrases"],
    "model": ["models"],
    "guides": ["guided-topics"],
    "supervision": ["labels"],
    "authors": ["authors"],
    "correlations": ["correlated-topics"],
    "languages": ["languages"],
    "timeline": ["time"],
    "effects": ["effects"],
    "links": ["links", "places"],
    "hierarchy": ["hierarchies"],
    "short_texts": ["short-texts"],
    "vectors": ["word-vectors"],
    "sequences": ["word-order", "segmentation"],
    "editing": ["editing-topics"],
    "exploring": ["explorer", "search"],
    "refreshing": ["updates"],
    "sweep": ["sweeps"],
    "cluster": ["cluster"],
}


def page() -> Iterator[str]:
    yield from ("# Reference: settings", INTRODUCTION)
    parser = argparse.ArgumentParser(add_help=False)
    add_flags(parser, options())
    flags = {each.dest: f"{each.option_strings[0]} {each.metavar or ''}".strip() for each in parser._actions}
    flags["input"] = "INPUT"
    sections = {option.section for option in options().values()} | {"run"}
    for group, names in _groups().items():
        yield f"{'##' if group in sections else '###'} {group.replace('_', ' ').capitalize()}"
        yield "Explained in " + ", ".join(f"[{name}.md]({name}.md)" for name in EXPLAINED_IN[group]) + "."
        rows = ((f"`{n}`", f"`{flags[n]}`", _shown(options()[n].default), options()[n].help) for n in names)
        yield table(["Setting", "Flag", "Default", "Meaning"], rows)
    yield "## Regularizers"
    yield "[Models and their objectives](objectives.md) says what each does. All take these options:"
    yield from _family(Regularizer)
    yield "## Scores"
    yield "These are the kinds for the setting `scores`, defined in [Scores](scores.md). All take:"
    yield from _family(Score)


def _groups() -> dict[str, list[str]]:
    extensions = {
        field.name: base.__module__.split(".")[-2]
        for base in ModelSettings.__bases__
        for field in fields(base)
    }
    groups: dict[str, list[str]] = {}
    for name, option in options().items():
        groups.setdefault(extensions.get(name) or option.section or "run", []).append(name)
    return groups


def built_in(family: type[Registered]) -> dict[str, Any]:
    """Tests and plug-ins add kinds of their own."""
    return {
        kind: each
        for kind, each in sorted(family.kinds.items())
        if each.__module__.startswith("artm_engine.")
    }


def _family(family: type[Registered]) -> Iterator[str]:
    shared = family.model_fields
    rows = ((f"`{name}`", _shown(each.default), _meaning(family, name)) for name, each in shared.items())
    yield table(["Option", "Default", "Meaning"], rows)
    yield "Each kind's own options follow, with its defaults where they differ from those."
    kinds = built_in(family).items()
    own = ((f"`{kind}`", f"`{each.__name__}`", "<br>".join(_own(each, shared))) for kind, each in kinds)
    yield table(["Kind", "Class", "Options"], own)


def _own(member: type[Registered], shared: Mapping[str, Any]) -> Iterable[str]:
    for name, field in member.model_fields.items():
        if name not in shared or field.default != shared[name].default:
            default = "required" if field.is_required() else _shown(field.default)
            meaning = "" if name in shared else _meaning(member, name)
            yield f"`{name}`" + (f" ({default})" if default else "") + (f": {meaning}" if meaning else "")


def _meaning(member: type[Registered], option: str) -> str:
    """The docstring under an option, in the last class that declares it."""
    owner = next(each for each in member.__mro__ if option in inspect.get_annotations(each))
    (definition,) = ast.parse(inspect.getsource(owner)).body
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))) if name == option:
                return inspect.cleandoc(text)
    return member.model_fields[option].description or ""


def _shown(default: Any) -> str:
    if default in (None, [], (), {}):
        return ""
    return f"`{default}`" if isinstance(default, str) else json.dumps(default)
