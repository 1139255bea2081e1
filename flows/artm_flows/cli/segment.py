"""`artm segment`."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from artm_flows.cli.flags import add_flags, add_model, reading_settings
from artm_flows.cli.terminal import plain
from artm_flows.plugins import import_plugins

SETTINGS = "segments", "n_segments", "segment_window", "segment_penalty"
SHOWN_CHARACTERS = 60


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = "%(prog)s MODEL INPUT [--out FILE] [--json] [options]"
    parser.epilog = "Offsets count characters from 0, so that text[start:end] is the segment."
    add_model(parser)
    parser.add_argument("source", metavar="INPUT", type=Path, help="A data file or a folder.")
    parser.add_argument("--out", metavar="FILE", type=Path, help="A .csv, .parquet or .jsonl file.")
    parser.add_argument("--json", dest="as_json", action="store_true", help="Print the segments as JSON.")
    add_flags(parser, [*SETTINGS, "plugins", "entities", *reading_settings()], show_defaults=False)
    parser.set_defaults(action=_segment, plugins=[], out=None, as_json=False)


def _segment(
    reference: str, source: Path, out: Path | None, as_json: bool, plugins: list[str], **options: Any
) -> None:
    from artm_flows.analyses.segmenting import segment

    import_plugins(plugins)
    table, notes = segment(reference, source, out, **options)
    if as_json:
        print(json.dumps({"segments": table.to_dicts()}))
    elif not out:
        print("id", "start", "end", "topic", "name", "text", sep="\t")
        for *cells, text in table.select("id", "start", "end", "topic", "name", "text").iter_rows():
            opening = " ".join(text[:SHOWN_CHARACTERS].split()) + "…" * (len(text) > SHOWN_CHARACTERS)
            print(*(plain("" if cell is None else cell) for cell in (*cells, opening)), sep="\t")
    for line in notes:
        print(plain(line), file=sys.stderr)
