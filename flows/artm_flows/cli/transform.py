"""`artm transform`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from artm_flows.cli.flags import add_flags, add_model, reading_settings
from artm_flows.cli.terminal import plain
from artm_flows.plugins import import_plugins


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = "%(prog)s MODEL INPUT --out FILE [options]"
    parser.epilog = (
        "The documents are read and preprocessed as they were in training, unless a flag says otherwise."
    )
    add_model(parser)
    parser.add_argument("source", metavar="INPUT", type=Path, help="A data file or a folder.")
    parser.add_argument(
        "--out", metavar="FILE", type=Path, required=True, help="A .csv, .parquet or .jsonl file."
    )
    parser.add_argument(
        "--suggest",
        metavar="NAME",
        help="A modality of the model, such as tags, to suggest for each document.",
    )
    parser.add_argument("--n-suggestions", metavar="N", type=int, help="How many; as in training by default.")
    add_flags(parser, ["plugins", "entities", *reading_settings()], show_defaults=False)
    parser.set_defaults(action=_transform, plugins=[])


def _transform(reference: str, source: Path, out: Path, plugins: list[str], **read_options: Any) -> None:
    from artm_flows.inference import transform

    import_plugins(plugins)
    for line in transform(reference, source, out, **read_options):
        print(plain(line), file=sys.stderr)
