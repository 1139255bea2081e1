"""`artm export`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from artm_flows.cli.flags import add_flags, corpus_settings
from artm_flows.cli.terminal import plain
from artm_flows.experiment import Experiment


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = "%(prog)s INPUT --out FILE [options]"
    parser.add_argument("source", metavar="INPUT", help="The documents, or an experiment file.")
    parser.add_argument(
        "--out",
        dest="target",
        metavar="FILE",
        type=Path,
        required=True,
        help="NAME.vw, or docword.NAME.txt for UCI.",
    )
    add_flags(parser, corpus_settings())
    parser.set_defaults(action=_export)


def _export(source: str, target: Path, **settings: Any) -> None:
    from artm_engine import Corpus
    from artm_engine.corpus.export import export, exported_files
    from artm_flows.outputs import Destination
    from artm_flows.preparing import prepare

    experiment, files = Experiment.load(source, **settings), exported_files(target)
    destination = Destination.of_file(*files)
    destination.check()
    corpus = Corpus.open(prepare(experiment)[0])
    with destination.write() as draft:
        export(corpus, draft / target.name)
    names = " and ".join(map(str, files))
    written = f"Wrote {len(corpus):,} documents and {len(corpus.vocabulary):,} words to {names}"
    for line in (*corpus.notes, written):
        print(plain(line), file=sys.stderr)
