"""`artm transform`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from artm_flows.cli.flags import add_flags, add_model, reading_settings
from artm_flows.cli.terminal import plain
from artm_flows.clusters.settings import ClusterSettings
from artm_flows.clusters.using import cluster
from artm_flows.plugins import import_plugins
from artm_flows.remote_input import fetch, is_address


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = "%(prog)s MODEL INPUT --out FILE [options]"
    parser.epilog = (
        "The documents are read and preprocessed as they were in training, unless a flag says otherwise."
    )
    add_model(parser)
    parser.add_argument(
        "source", metavar="INPUT", help="A data file, a folder, or an address such as s3://bucket/texts."
    )
    parser.add_argument(
        "--out", metavar="FILE", type=Path, required=True, help="A .csv, .parquet or .jsonl file."
    )
    parser.add_argument(
        "--suggest",
        metavar="NAME",
        help="A modality of the model, such as tags, to suggest for each document.",
    )
    parser.add_argument("--n-suggestions", metavar="N", type=int, help="How many; as in training by default.")
    add_flags(
        parser,
        ["plugins", "entities", "device", *ClusterSettings.model_fields, *reading_settings()],
        show_defaults=False,
    )
    parser.set_defaults(action=_transform, plugins=[])


def _transform(reference: str, source: str, out: Path, plugins: list[str], **read_options: Any) -> None:
    from artm_flows.inference import transform

    import_plugins(plugins)
    where = {name: read_options.pop(name, None) for name in ClusterSettings.model_fields}
    with cluster(**where):
        lines = transform(
            reference, fetch(source) if is_address(source) else Path(source), out, **read_options
        )
    for line in lines:
        print(plain(line), file=sys.stderr)
