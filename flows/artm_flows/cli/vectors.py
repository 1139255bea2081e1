"""`artm neighbours` and `artm vectors`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from artm_engine.models.vectors.settings import ZEROS
from artm_flows.cli.findings import add_output_flags, deliver
from artm_flows.cli.flags import add_model
from artm_flows.cli.terminal import plain


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    add_model(parser)
    parser.add_argument("--modality", metavar="NAME", help="Whose tokens to give; the words by default.")
    parser.add_argument(
        "--zeros", metavar="X", type=float, help="The share of zeros in each vector. Default: %(default)s."
    )
    parser.set_defaults(modality=None, zeros=ZEROS)
    if command == "vectors":
        about = "In word2vec's text format, or its binary one if the name ends in .bin."
        parser.add_argument("--out", metavar="FILE", type=Path, required=True, help=about)
        parser.set_defaults(action=_export)
        return
    parser.add_argument("word", metavar="WORD", help="A word in any form, or another token.")
    parser.add_argument(
        "--of", metavar="NAME", help="The modality of WORD, if it is not that of the results."
    )
    parser.add_argument("--top", metavar="N", type=int, help="How many to list. Default: %(default)s.")
    add_output_flags(parser)
    parser.set_defaults(action=_neighbours, of=None, top=10)


def _neighbours(
    reference: str, word: str, modality: str | None, zeros: float, of: str | None, top: int, **output: Any
) -> None:
    from artm_flows.inference import open_model

    vectors = open_model(reference).word_vectors(modality, zeros=zeros)
    deliver(
        {"neighbours": vectors.neighbours(word, top, of=of)}, {"dimensions": len(vectors.topic_ids)}, **output
    )


def _export(reference: str, modality: str | None, zeros: float, out: Path) -> None:
    from artm_flows.inference import open_model
    from artm_flows.outputs import Destination

    destination = Destination.of_file(out)
    destination.check()
    vectors = open_model(reference).word_vectors(modality, zeros=zeros)
    with destination.write() as draft:
        vectors.save(draft / destination.names[0])
    print(
        plain(f"Wrote {len(vectors):,} vectors of {len(vectors.topic_ids):,} topics to {out}"),
        file=sys.stderr,
    )
