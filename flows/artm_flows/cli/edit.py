"""`artm edit`."""

import argparse
from pathlib import Path
from typing import Any

from artm_flows.cli.findings import add_json_flag
from artm_flows.cli.flags import add_flags, add_model, reading_settings
from artm_flows.experiment import options

OTHERS = "plugins", "n_jobs", "entities", "register_as", "project", "concepts", "concept_labels"


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = "%(prog)s MODEL [INPUT] --out DIR [--rename 3=Sport] [--merge 4,7] [--split 2] [options]"
    parser.epilog = "Topics are given by id. Each edit's flag may be repeated."
    add_model(parser)
    parser.add_argument(
        "source",
        metavar="INPUT",
        nargs="?",
        help="The training documents, or an experiment file. Needed to split, to train on and to explore.",
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="The results folder; it may be MODEL's own."
    )
    add_json_flag(parser)
    own = (name for name, option in options().items() if option.section in ("editing", "exploring"))
    add_flags(parser, own)
    add_flags(parser, [*OTHERS, *reading_settings()], show_defaults=False)
    parser.set_defaults(action=_edit)


def _edit(
    reference: str, out: Path, source: str | None = None, as_json: bool = False, **settings: Any
) -> None:
    from artm_flows.cli import progress, summary
    from artm_flows.edits.editing import edit

    with progress.shown():
        report = edit(reference, source, out=out, **settings)
    (summary.print_json if as_json else summary.print_report)(report)
