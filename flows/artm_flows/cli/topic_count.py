"""`artm topic-count`."""

import argparse
from pathlib import Path
from typing import Any

from artm_flows.cli.findings import add_json_flag, deliver
from artm_flows.cli.flags import add_flags, corpus_settings


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = "%(prog)s INPUT [options]"
    parser.add_argument("source", metavar="INPUT", help="Whatever `artm run` takes, experiment files too.")
    parser.add_argument("--out", metavar="DIR", type=Path, help="Write the tables and a figure here.")
    add_json_flag(parser)
    add_flags(parser, ["min_topics", "max_topics", "random_state", "n_jobs", *corpus_settings()])
    parser.set_defaults(action=_count)


def _count(source: str, *, as_json: bool = False, **settings: Any) -> None:
    from artm_flows.analyses.topic_counting import topic_count
    from artm_flows.cli import progress

    with progress.shown():
        found = topic_count(source, **settings)
    totals: dict[str, Any] = {name: getattr(found, name) for name in ("number", "low", "high", "verdict")}
    tables = found.tables
    if not as_json:
        tables = {"by_topics": found.by_topics.drop_nulls(), "criteria": found.criteria}
    deliver(tables, totals, found.notes, as_json=as_json)
