"""`artm intrusion` and `artm intrusion-score`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from artm_engine.errors import SettingsError
from artm_flows.cli.findings import add_output_flags, deliver
from artm_flows.cli.flags import add_flags, add_model
from artm_flows.cli.terminal import plain


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    if command == "intrusion":
        add_model(parser)
        parser.add_argument("--out", metavar="FILE", type=Path, required=True, help="The sheet to hand out.")
        parser.add_argument(
            "--words", dest="n_words", metavar="N", type=int, help="A topic's words in its task. Default: 5."
        )
        parser.add_argument("--seed", metavar="N", type=int, help="Chooses the intruders. Default: 0.")
        parser.set_defaults(action=_make)
    else:
        parser.add_argument(
            "sheets", metavar="SHEET", nargs="+", type=Path, help="One person's answers (CSV)."
        )
        add_output_flags(parser)
        add_flags(parser, ["encoding"])
        parser.set_defaults(action=_score, encoding=None)
    parser.add_argument("--key", metavar="FILE", type=Path, required=True, help="The answer key (CSV).")


def _make(reference: str, out: Path, key: Path, **options: int) -> None:
    from artm_engine.models.judging.intrusion_tasks import intrusion_tasks
    from artm_flows.analyses.judging import save_tasks
    from artm_flows.inference import open_model

    tasks = intrusion_tasks(open_model(reference), **options)
    save_tasks(tasks, out, key)
    for line in (f"Wrote {len(tasks.sheet):,} tasks to {out}, and their answers to {key}", *tasks.notes):
        print(plain(line), file=sys.stderr)


def _score(sheets: list[Path], key: Path, encoding: str | None, **output: Any) -> None:
    from artm_engine.models.judging.intrusion_answers import score_intrusion

    if "out" in output and output["out"].expanduser().resolve() == key.expanduser().resolve():
        raise SettingsError(f"--out would replace the key, {key}")
    scores = score_intrusion(key, sheets, encoding)
    totals = {"precision": scores.precision, "chance": scores.chance}
    deliver({"topics": scores.topics, "sheets": scores.sheets}, totals, scores.notes, **output)
