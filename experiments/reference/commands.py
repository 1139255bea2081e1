"""Every command with its arguments."""

import argparse
from collections.abc import Iterator
from importlib import import_module

from artm_flows import cli
from artm_flows.experiment import options
from experiments.reference.markdown import code, table

INTRODUCTION = """\
`artm COMMAND --help` prints the same in a terminal. [The command line](command-line.md) explains INPUT, MODEL
and the results, and the flags that are settings are in [their own reference](reference-settings.md)."""


def page() -> Iterator[str]:
    yield from ("# Reference: commands", INTRODUCTION)
    rows = [(f"[`{name}`](#artm-{name})", summary) for name, (_, summary) in cli.COMMANDS.items()]
    yield table(["Command", "What it does"], rows)
    for name in cli.COMMANDS:
        yield from _command(name)


def parser_of(command: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"artm {command}", add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS
    )
    import_module(f"{cli.__name__}.{cli.COMMANDS[command][0]}").configure(parser, command)
    return parser


def is_setting(action: argparse.Action) -> bool:
    """A command may give a setting's name another meaning, as `transform` does with --out."""
    option = options().get(action.dest)
    return bool(option and (action.help or "").replace("%%", "%").startswith(option.help))


def _command(name: str) -> Iterator[str]:
    parser = parser_of(name)
    own = [action for action in parser._actions if not is_setting(action)]
    own.sort(key=lambda action: bool(action.option_strings))
    settings = {action.dest: action.option_strings[0] for action in parser._actions if is_setting(action)}
    yield f"## artm {name}"
    if own:
        rows = ((f"`{_spelling(each)}`", (each.help or "") % vars(each)) for each in own)
        yield table(["Argument", "Meaning"], rows)
    if settings:
        yield f"Settings: {_summary(settings)}."
    yield from filter(None, [parser.epilog if parser._actions else "It takes no arguments."])


def _spelling(action: argparse.Action) -> str:
    value = str(action.metavar or "|".join(map(str, action.choices or ())) or action.dest.upper())
    if action.option_strings:
        return action.option_strings[0] + ("" if action.nargs == 0 else f" {value}")
    return {"?": f"[{value}]", "*": f"[{value} ...]", "+": f"{value} ..."}.get(str(action.nargs), value)


def _summary(flags: dict[str, str]) -> str:
    """Whole sections by name, and then the other flags."""
    partial = {each.section for name, each in options().items() if name not in {*flags, "input"}}
    sections = dict.fromkeys(options()[name].section for name in flags)
    whole = [section or "run" for section in sections if section not in partial]
    links = ", ".join(f"[{section}](reference-settings.md#{section})" for section in whole)
    others = code(flag for name, flag in flags.items() if options()[name].section in partial)
    return "; ".join(filter(None, [links and f"all those under {links}", others]))
