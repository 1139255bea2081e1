"""`artm run`."""

import argparse
from collections.abc import Iterable
from typing import Any

from artm_flows.cli.findings import add_json_flag
from artm_flows.cli.flags import add_flags
from artm_flows.experiment import options


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    add_job_arguments(parser, (name for name, each in options().items() if each.section != "sweep"))
    parser.set_defaults(action=_run)


def add_job_arguments(parser: argparse.ArgumentParser, settings: Iterable[str]) -> None:
    parser.usage = "%(prog)s INPUT [options]"
    parser.add_argument(
        "source",
        metavar="INPUT",
        help="A file, a folder, an archive, a quoted pattern, or an experiment file.",
    )
    add_json_flag(parser)
    parser.add_argument(
        "--no-track", dest="track", action="store_false", help="Do without Prefect and MLflow."
    )
    add_flags(parser, (name for name in settings if name != "input"))


def _run(source: str, *, as_json: bool = False, track: bool = True, **settings: Any) -> None:
    from artm_flows.cli import progress, summary
    from artm_flows.runner import run

    with progress.shown():
        report = run(source, track=track, **settings)
    (summary.print_json if as_json else summary.print_report)(report)
