"""`artm compare` and `artm stability`."""

import argparse
from typing import Any

from artm_flows.cli.findings import add_output_flags, deliver
from artm_flows.cli.flags import add_model


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    add_model(parser)
    parser.add_argument("others", metavar="OTHER", nargs="+", help="Another model.")
    parser.add_argument(
        "--measure", metavar="NAME", help="The similarity: bhattacharyya (the default), cosine or top_words."
    )
    add_output_flags(parser)
    parser.set_defaults(action=_compare if command == "compare" else _stability, measure="bhattacharyya")


def _compare(reference: str, others: list[str], measure: Any, **output: Any) -> None:
    from artm_engine.models.judging.comparison import compare_models
    from artm_flows.inference import open_model

    references = [reference, *others]
    found = compare_models([open_model(each) for each in references], references, measure)
    tables = {"topics": found.topics, "scores": found.scores, "settings": found.settings}
    deliver(tables, {"similarity": found.similarity}, **output)


def _stability(reference: str, others: list[str], measure: Any, **output: Any) -> None:
    from artm_engine.models.judging.stability import stability
    from artm_flows.inference import open_model

    found = stability([open_model(each) for each in (reference, *others)], measure=measure)
    deliver({"topics": found.topics}, {"stability": found.overall}, **output)
