"""`artm update` and `artm rollback`."""

import argparse
import json
from typing import Any

from artm_flows.cli.findings import add_json_flag
from artm_flows.cli.run import add_job_arguments
from artm_flows.cli.terminal import plain
from artm_flows.experiment import options

# The model's own settings and preprocessing stay as they were trained.
_OWN = (
    "out",
    "plugins",
    "name",
    "project",
    "register_as",
    "entities",
    "n_jobs",
    "memory_budget",
    "device",
    "namer",
)
_SECTIONS = "reading", "exploring", "refreshing"


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    if command == "rollback":
        _configure_rollback(parser)
        return
    parser.add_argument(
        "reference",
        metavar="MODEL",
        nargs="?",
        default=None,
        help="A saved model, a run's --out folder, an MLflow run id, or a name in the registry, which gets "
        "a new version. May be left to an experiment file's from_model or register_as.",
    )
    names = (name for name, each in options().items() if name in _OWN or each.section in _SECTIONS)
    add_job_arguments(parser, (name for name in names if name != "from_model"))
    parser.usage = "%(prog)s MODEL INPUT [options]"
    parser.set_defaults(action=_update)


def _configure_rollback(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="A name in the registry.")
    parser.add_argument("--to", metavar="VERSION", type=int, help="Make this version the champion.")
    parser.add_argument(
        "--discard", action="store_true", help="Do not try the undone versions' documents again."
    )
    add_json_flag(parser)
    parser.set_defaults(action=_rollback)


def _update(
    reference: str | None, source: str, *, as_json: bool = False, track: bool = True, **settings: Any
) -> None:
    from artm_flows.cli import progress, summary
    from artm_flows.refresh.updating import update

    with progress.shown():
        report = update(reference, source, track=track, **settings)
    (summary.print_json if as_json else summary.print_report)(report)


def _rollback(name: str, *, as_json: bool = False, **options: Any) -> None:
    from artm_flows.refresh.rolling_back import rollback

    champion = rollback(name, **options)
    print(json.dumps({"champion": champion}) if as_json else f"The champion is now {plain(champion)}.")
