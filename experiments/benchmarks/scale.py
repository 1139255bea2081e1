"""`artm run` on large raw text: `python -m experiments.benchmarks.scale FOLDER --tokens 1e7 1e8` (Linux).

A step's peak is the kernel's high-water mark of resident memory, mapped files included. The last column is a
watchdog's: it samples the run and every process that the run starts, and kills them all past the cap.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from artm_engine.budget import MB, size_of
from experiments.benchmarks import large
from experiments.benchmarks.tables import print_header, print_row
from experiments.benchmarks.watchdog import watch

STEPS = "preprocess", "batch", "train", "evaluate"
FIGURES = "figures.json"


def text_file(folder: Path, tokens: float, seed: int = 0) -> Path:
    path = folder / f"text-{tokens:.0f}-{seed}.jsonl"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        large.write(draft := path.with_suffix(".tmp"), tokens, seed=seed)
        draft.rename(path)
    return path


def peak() -> float:
    """In megabytes, since the last call."""
    kilobytes = int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0])
    Path("/proc/self/clear_refs").write_text("5")
    return kilobytes * 1024 / 1e6


def measure(path: Path, home: Path, flags: list[str]) -> None:
    """Run the command in this process, and leave each step's figures in the home."""
    from artm_flows import cli, steps

    # A tracked run calls a step twice, and finds its result in the cache the second time.
    figures = {name: [0.0, 0.0, 0.0] for name in STEPS}

    def timed(step: Callable[..., Any], own: list[float]) -> Callable[..., Any]:
        @wraps(step)
        def call(*arguments: Any, **keywords: Any) -> Any:
            peak()
            wall, cpu = time.perf_counter() - own[0], time.process_time() - own[1]
            result = step(*arguments, **keywords)
            own[:] = time.perf_counter() - wall, time.process_time() - cpu, max(own[2], peak())
            return result

        return call

    for name, own in figures.items():
        setattr(steps, name, timed(getattr(steps, name), own))
    if status := cli.main(["run", str(path), "--out", str(home / "out"), *flags]):
        raise SystemExit(status)
    (home / FIGURES).write_text(json.dumps(figures))


def cell(wall: float, cpu: float, megabytes: float) -> str:
    return f"{wall:.1f} s, {cpu:.1f} s, {megabytes:.0f} MB"


def row(path: Path, folder: Path, flags: list[str], cap: int) -> list[str]:
    with tempfile.TemporaryDirectory(dir=folder) as home:
        command = [sys.executable, "-m", __spec__.name, home, "--measure", str(path), *flags]
        done = watch(command, os.environ | {"ARTM_HOME": home}, cap)
        if done.killed:
            raise SystemExit(f"{done.output}Killed at {done.peak / MB:.0f} MB, after {done.wall:.0f} s")
        if done.status:
            raise SystemExit(done.output)
        steps = json.loads(Path(home, FIGURES).read_text()).values()
    return [*(cell(*each) for each in steps), cell(done.wall, done.cpu, done.peak / MB)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags are those of `artm run`.")
    parser.add_argument("folder", type=Path, help="where the generated text is kept")
    parser.add_argument("--tokens", type=float, nargs="+", default=[1e7, 1e8])
    parser.add_argument("--topics", default="100")
    parser.add_argument("--memory-budget", default="2GB")
    parser.add_argument("--cap", help="at which the run is killed; by default the budget")
    parser.add_argument("--tracked", action="store_true", help="with Prefect's server and MLflow")
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    given, flags = parser.parse_known_args()
    flags += ["--topics", given.topics, "--memory-budget", given.memory_budget]
    if given.measure:
        measure(given.measure, given.folder, flags)
        return
    flags += [] if given.tracked else ["--no-track"]
    print_header("Wall time, CPU time, peak", *STEPS, "All processes")
    for tokens in given.tokens:
        path = text_file(given.folder, tokens)
        print_row(path.name, *row(path, given.folder, flags, size_of(given.cap or given.memory_budget)))


if __name__ == "__main__":
    main()
