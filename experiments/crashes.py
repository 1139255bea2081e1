"""Kill tracked runs at seeded moments, and check what each leaves and what the next run makes of it.

python -m experiments.crashes [--kills 50] [--seed 0] [--home DIR]
"""

import argparse
import logging
import os
import random
import shutil
import sqlite3
import string
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import yaml

import artm_flows
from artm_engine import ARTM
from artm_engine.errors import ArtmError
from artm_flows.cleaning import clean
from artm_flows.home import home, state_folder
from artm_flows.servers import control
from experiments.benchmarks.tables import print_header, print_row

# The line with which each phase begins.
PHASES = {
    "preprocessing": "Reading",
    "training": "Training",
    "saving": "Saving",
    "registering": "Recording",
    "copying to --out": "Copying",
}
UNFINISHED = {
    "mlflow/mlflow.db": [
        "runs where status = 'RUNNING'",
        "logged_models where status = 1",
    ],
    "prefect/prefect.db": [
        "flow_run where state_type in ('PENDING', 'RUNNING')",
        "task_run where state_type in ('PENDING', 'RUNNING')",
    ],
}
# The run that is killed: the command itself, with frequent checkpoints and two more lines of progress.
VICTIM = """
import sys
from artm_engine.models.fitting import checkpoint
from artm_flows.cli import main

def announce(event, details):
    for draft, line in ((".model.", "Saving"), (".artm-", "Copying")):
        if event == "os.mkdir" and draft in str(details[0]):
            print(line, file=sys.stderr, flush=True)

checkpoint.CHECKPOINT_SECONDS = 0.02
sys.addaudithook(announce)
sys.exit(main())
"""


def write_experiment(folder: Path) -> Path:
    """4,000 documents of 80 words on 10 themes, and a fit that cannot stop early."""
    pick = random.Random(0)
    themes = [["".join(pick.choices(string.ascii_lowercase, k=8)) for _ in range(200)] for _ in range(10)]
    texts = (" ".join(pick.choices(pick.choice(themes) + pick.choice(themes), k=80)) for _ in range(4000))
    (folder / "themes.csv").write_text("\n".join(["text", *texts]))
    settings = {"input": "themes.csv", "language": "english", "topics": 10, "max_passes": 100, "tol": 0}
    (folder / "crashes.yaml").write_text(yaml.safe_dump(settings | {"n_jobs": 1}))
    return folder / "crashes.yaml"


def start(file: Path, name: str) -> "subprocess.Popen[str]":
    clean(older_than=0)
    # `clean` spares the cache while another process that has used it is alive.
    shutil.rmtree(state_folder("cache"))
    options = "--out", str(file.with_name(name)), "--register-as", name
    command = [sys.executable, "-c", VICTIM, "run", str(file), *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8")


def phase_of(line: str) -> str | None:
    return next((phase for phase, first in PHASES.items() if line.startswith(first)), None)


def time_phases(file: Path, name: str) -> dict[str, float]:
    """Run without interruption, and return each phase's seconds."""
    starts: dict[str | None, float] = {}
    with start(file, name) as process:
        for line in process.stderr or []:
            starts.setdefault(phase_of(line), time.monotonic())
    if process.returncode:
        raise RuntimeError("the uninterrupted run failed")
    # Copying takes a moment; what follows it is the process's exit.
    times = [*(starts[phase] for phase in PHASES), starts["copying to --out"] + 0.05]
    return dict(zip(PHASES, np.diff(times), strict=True))


def kill_during(file: Path, name: str, phase: str, delay: float) -> str | None:
    """Kill a run so long after a phase begins. Returns the phase that it was in, or None if it had ended."""
    with start(file, name) as process:
        lines = iter(process.stderr or "")
        next((line for line in lines if phase_of(line) == phase), None)
        time.sleep(delay)
        process.kill()
        reached = {phase, *map(phase_of, lines)}
    return [each for each in PHASES if each in reached][-1] if process.returncode else None


def results(out: Path) -> tuple[Any, ...]:
    return ARTM.load(out / "model").phi_.tobytes(), pl.read_parquet(out / "theta.parquet").rows()


def loadable(folders: set[Path]) -> set[bytes]:
    """The Φ of each folder that loads as a model, drafts and half-made copies included."""
    found = set()
    for folder in folders:
        with suppress(ArtmError):
            found.add(ARTM.load(folder).phi_.tobytes())
    return found


def saved_models(out: Path) -> set[Path]:
    places = home() / "runs", home() / "mlflow", out
    return {file.parent for place in places for file in place.rglob("arrays.bin")}


def unfinished() -> list[str]:
    found = []
    for database, selections in UNFINISHED.items():
        with closing(sqlite3.connect(home() / database, timeout=60)) as connection:
            found += [each for each in selections if connection.execute(f"select 1 from {each}").fetchone()]
    return found


def crash(
    file: Path, name: str, phase: str, delay: float, expected: tuple[Any, ...], whole: set[bytes]
) -> Counter[str]:
    """One kill and the next run. Returns a row's counts, under the phase in which the kill came."""
    out = file.with_name(name)
    earlier = saved_models(out)
    if not (hit := kill_during(file, name, phase, delay)):
        return crash(file, f"{name}-again", phase, delay / 2, expected, whole)
    wrong, left = loadable(saved_models(out) - earlier) - whole, unfinished()

    logger, lines = logging.getLogger("artm_flows"), BufferingHandler(10**6)
    logger.addHandler(lines)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    artm_flows.run(file, out=out, register_as=name)
    logger.removeHandler(lines)
    # Prefect writes the ends of task runs a few seconds late.
    deadline = time.monotonic() + 30
    while (running := unfinished()) and time.monotonic() < deadline:
        time.sleep(0.2)
    outcome = {
        "Kills": True,
        "Left a run unfinished": bool(left),
        "Resumed a checkpoint": any(each.getMessage().startswith("Resuming") for each in lines.buffer),
        "Other model": results(out) != expected or artm_flows.load_model(name).phi_.tobytes() != expected[0],
        "Half-written model loads": bool(wrong),
        "Still running": bool(running),
    }
    return Counter({f"{hit}/{column}": int(value) for column, value in outcome.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--home", help="A home whose servers are up. Its cache is emptied. Default: a new one."
    )
    given = parser.parse_args()
    pick, counts = random.Random(given.seed), Counter[str]()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        os.environ["ARTM_HOME"] = given.home or str(folder / "home")
        for service in control.PREFECT, control.MLFLOW:
            os.environ.pop(service.variable, None)
        if not given.home:
            stack.callback(control.down)
            control.up({service.name: 0 for service in control.SERVICES})
        file = write_experiment(folder)
        # This compiles the kernels, which would otherwise be timed.
        artm_flows.run(file, track=False, out=folder / "untracked")
        earlier = saved_models(folder / "whole")
        seconds, expected = time_phases(file, "whole"), results(folder / "whole")
        # The model, and the stand-in that the registry's gates keep beside it.
        whole = loadable(saved_models(folder / "whole") - earlier)
        for kill in range(given.kills):
            phase = list(PHASES)[kill % len(PHASES)]
            counts.update(
                crash(file, f"kill-{kill}", phase, pick.uniform(0, seconds[phase]), expected, whole)
            )
    columns = list(dict.fromkeys(key.partition("/")[2] for key in counts))
    print_header("Phase", *columns)
    for phase in PHASES:
        print_row(phase, *(counts[f"{phase}/{column}"] for column in columns))
    sys.exit(any(counts[f"{phase}/{fault}"] for phase in PHASES for fault in columns[3:]))


if __name__ == "__main__":
    main()
