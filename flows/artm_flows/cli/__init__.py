"""The `artm` command. A command's module is imported only when it is the one asked for."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from artm_engine.errors import ArtmError, SettingsError
from artm_flows import DISTRIBUTION
from artm_flows.cli.terminal import plain
from artm_flows.collector import spare_the_collector
from artm_flows.errors import one_line

# Each module has `configure(parser, command)`, which sets `action` to a function of the parsed arguments.
COMMANDS = {
    "run": ("run", "Find the topics in documents, and track the run."),
    "sweep": ("sweep", "Search the number of topics and the regularizers, and recommend a model."),
    "topic-count": ("topic_count", "Report how many topics the documents support."),
    "inspect": ("inspect", "Show what is read, detected and dropped, before any training."),
    "export": ("export", "Write documents as a Vowpal Wabbit or UCI bag of words."),
    "transform": ("transform", "Write the topics of new documents with a trained model."),
    "segment": ("segment", "Cut documents where their topics change."),
    "effects": ("effects", "Estimate how the topics' shares depend on the documents' columns."),
    "translate": ("translate", "Translate words, topic by topic, with a multilingual model."),
    "neighbours": ("vectors", "List the words, authors or tags that are most like a given one."),
    "vectors": ("vectors", "Write a model's word vectors in word2vec's format."),
    "search": ("search", "Find documents by words, by a text or by other documents."),
    "index": ("search", "Make documents searchable with a trained model, without a refit."),
    "explore": ("explore", "Serve the explorer and the search over a whole collection."),
    "edit": ("edit", "Rename, merge, split or hide topics, or ban words, and train on."),
    "update": ("update", "Teach a model new documents, keeping its topics' ids and names."),
    "rollback": ("update", "Make the previous champion of a registered model the champion again."),
    "schedule": ("schedule", "Run, sweep or update on a schedule; list, pause, trigger or remove schedules."),
    "compare": ("compare", "Set models side by side, with their topics matched."),
    "stability": ("compare", "Measure how far several models find the same topics."),
    "concepts": ("concepts", "Match a model's topics against word lists or documents' labels."),
    "intrusion": ("intrusion", "Write word-intrusion tasks to hand out, and their answer key."),
    "intrusion-score": ("intrusion", "Score filled-in word-intrusion sheets."),
    "up": ("servers", "Start the UIs, and the worker that schedules need."),
    "down": ("servers", "Stop them."),
    "status": ("servers", "Say whether they are running, and where."),
    "clean": ("clean", "Free old caches and checkpoints."),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments") and " -" not in message:
            message = f"{message:.100}; to read several files, put one pattern in quotes"
        self.exit(2, f"error: {plain(message)} (see '{self.prog} --help')\n")


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
        spare_the_collector()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        parsed = vars(_parse(arguments or ["--help"]))
        parsed.pop("action")(**parsed)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. This keeps the flush at exit quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ArtmError, OSError, MemoryError) as error:
        if os.environ.get("ARTM_DEBUG"):
            raise
        print(f"error: {plain(one_line(error))}", file=sys.stderr)
        return 2 if isinstance(error, SettingsError) else 1
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    return 0


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="artm", description="Topic modelling with additive regularization.")
    parser.add_argument("--version", action="store_true", default=argparse.SUPPRESS, help="show the version")
    parser.set_defaults(action=_show_version)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        # An abbreviation that works today could mean another flag tomorrow.
        command = commands.add_parser(
            name, help=summary, description=summary, allow_abbrev=False, argument_default=argparse.SUPPRESS
        )
        if name in arguments[:1]:
            import_module(f"{__name__}.{module}").configure(command, name)
            # Otherwise an optional positional argument could not follow a flag.
            return command.parse_intermixed_args(arguments[1:])
    return parser.parse_args(arguments)


def _show_version(**_: object) -> None:
    from importlib.metadata import version

    print("artm", version(DISTRIBUTION))
