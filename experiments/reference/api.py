"""Every public name, with its signature and its docstring."""

import inspect
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cached_property
from typing import Any

import artm_engine
import artm_flows
from experiments.reference.markdown import code, table

INTRODUCTION = """\
These names are imported from `artm_engine`, the library, and `artm_flows`, which adds tracking, sweeps and
schedules. `X` stands for [documents in any form](input.md#from-python), and tables are polars frames.
The keywords of `ARTM(...)`, and those that stand for `**options` or `**settings`, are in the
[settings' reference](reference-settings.md), as are the classes of `artm_engine.regularizers` and
`artm_engine.scores`."""
# Public only to the rest of the product.
INTERNAL = {
    "Corpus": {"bags", "identities", "memory", "n_nonzeros", "recoded", "unfiltered"},
    "Experiment": {"dataset", "require_fixed", "require_unregistered", "split_rule", "title"},
    "Index": {"shelf", "start", "take"},
    "Report": {"shown_topics"},
}
HEADER = "Name", "What it is"


def page() -> Iterator[str]:
    yield from ("# Reference: Python", INTRODUCTION)
    for package in (artm_engine, artm_flows):
        public = {name: getattr(package, name) for name in package.__all__}
        yield f"## {package.__name__}"
        yield table(HEADER, (_row(name, each) for name, each in public.items() if not inspect.isclass(each)))
        for name, each in public.items():
            if inspect.isclass(each):
                yield from (f"### {name}", inspect.cleandoc(each.__doc__ or ""))
                if is_dataclass(each) and each is not artm_engine.ARTM:
                    yield f"Fields: {code(field.name for field in fields(each) if field.name[0] != '_')}."
                if members := [_row(*member) for member in _members(each)]:
                    yield table(HEADER, members)


def _members(cls: type) -> list[tuple[str, Any]]:
    """Its own methods and properties, without those that scikit-learn and pydantic give it."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("artm_")]
    names = dict.fromkeys(name for base in ours for name in vars(base) if not name.startswith("_"))
    internal = INTERNAL.get(cls.__name__, ())
    found = ((name, inspect.getattr_static(cls, name)) for name in names if name not in internal)
    unwrapped = ((name, getattr(each, "fn", getattr(each, "__func__", each))) for name, each in found)
    return [(name, each) for name, each in unwrapped if inspect.isfunction(each) or _is_property(each)]


def _is_property(member: Any) -> bool:
    return isinstance(member, property | cached_property)


def _row(name: str, member: Any) -> tuple[str, str]:
    if not _is_property(member):
        signature = inspect.signature(member)
        shown = (each for each in signature.parameters.values() if each.name not in ("self", "cls"))
        bare = [each.replace(annotation=each.empty) for each in shown]
        name += str(signature.replace(parameters=bare, return_annotation=signature.empty))
    return f"`{name}`", member.__doc__ or ""
