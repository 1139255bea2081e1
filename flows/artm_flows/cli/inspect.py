"""`artm inspect`."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from artm_flows.cli.findings import add_json_flag
from artm_flows.cli.flags import add_flags, corpus_settings
from artm_flows.cli.terminal import plain, wide_console

if TYPE_CHECKING:
    from artm_engine.corpus.inspection import Inspection

REASONS = {"min_df": "rare words (min_df)", "max_df": "common words (max_df)"}
MAX_PASSAGE_CHARACTERS = 200


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = "%(prog)s INPUT [options]"
    parser.add_argument("source", metavar="INPUT", help="Whatever `artm run` takes, experiment files too.")
    add_json_flag(parser)
    add_flags(parser, corpus_settings())
    parser.set_defaults(action=_inspect)


def _inspect(source: str, *, as_json: bool = False, **settings: Any) -> None:
    from artm_flows.inspection import inspect

    with redirect_stdout(sys.stderr):
        found = inspect(source, **settings)
    if as_json:
        print(json.dumps(asdict(found)))
        return
    from rich.table import Column, Table

    table = Table(Column(style="bold", no_wrap=True), Column(overflow="fold"), box=None, show_header=False)
    for title, lines in _sections(found):
        for place, line in enumerate(lines):
            table.add_row("" if place else title, plain(line))
    wide_console().print(table)


def _sections(found: "Inspection") -> Iterator[tuple[str, list[str]]]:
    empty = f"; {found.empty_documents:,} with no word, such as {', '.join(found.empty_ids)}"
    yield "Documents", [f"{found.documents:,}{empty if found.empty_documents else ''}"]
    yield "Columns", [", ".join(found.columns)]
    yield "Language", [found.language or "not applied: the tokens came ready-made"]
    yield "Vocabulary", [", ".join(f"{name} {size:,}" for name, size in found.modalities.items())]
    yield "Words kept", [f"{found.words:,}"]
    yield "Words a document", [", ".join(f"{name} {value:,.0f}" for name, value in found.lengths.items())]
    yield "Commonest", [", ".join(found.top_words)]
    dropped = [
        f"{each['count']:,} × {REASONS.get(reason, reason)}: {', '.join(each['examples'])}".removesuffix(": ")
        for reason, each in found.dropped.items()
    ]
    yield "Dropped", dropped or ["nothing"]
    passages = found.boilerplate
    yield "Boilerplate", [f"in {p['documents']:,}: {p['words'][:MAX_PASSAGE_CHARACTERS]}" for p in passages]
    copies = found.duplicates
    summary = f"{copies['documents']:,} with the same words as an earlier document; all are kept"
    yield "Duplicates", [summary, *map(" = ".join, copies["examples"])] if copies["groups"] else ["none"]
    yield "Notes", found.notes
