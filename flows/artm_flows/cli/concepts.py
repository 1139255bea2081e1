"""`artm concepts`."""

import argparse
from pathlib import Path
from typing import Any

from artm_engine.errors import SettingsError
from artm_flows.cli.findings import add_output_flags, deliver
from artm_flows.cli.flags import add_flags, add_model, reading_settings
from artm_flows.experiment import options
from artm_flows.plugins import import_plugins


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    add_model(parser)
    parser.add_argument(
        "source",
        metavar="INPUT",
        type=Path,
        help="A CSV file with the columns 'concept' and 'words'; or documents, with --labels.",
    )
    parser.add_argument("--labels", metavar="COLUMN", help="The documents' column that holds the concepts.")
    threshold = options()["concept_threshold"]
    parser.add_argument(
        "--threshold", metavar="X", type=float, help=f"{threshold.help} Default: %(default)s."
    )
    add_output_flags(parser)
    add_flags(parser, ["plugins", *reading_settings()], show_defaults=False)
    parser.set_defaults(action=_match, plugins=[], labels=None, threshold=threshold.default)


def _match(
    reference: str, source: Path, labels: str | None, threshold: float, plugins: list[str], **flags: Any
) -> None:
    from artm_engine.models.judging.concept_lists import read_concepts
    from artm_engine.models.judging.concepts import match_concepts, match_labels
    from artm_flows.inference import open_model

    import_plugins(plugins)
    reading = {name: flags.pop(name) for name in reading_settings() if name in flags}
    model, notes = open_model(reference), list[str]()
    if labels is not None:
        corpus = model.encoder_.read(source, **reading)
        found, notes = match_labels(model, corpus, labels, threshold), corpus.notes
    elif reading.keys() - {"encoding"}:
        raise SettingsError("of the reading flags, a file of word lists takes only --encoding")
    else:
        found = match_concepts(model, read_concepts(source, notes, **reading), threshold)
    deliver({"matches": found.table}, found.counts, [*notes, *found.notes], **flags)
