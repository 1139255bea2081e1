"""`artm run` on large raw text: `python -m experiments.benchmarks.scale FOLDER --tokens 1e7 1e8` (Linux).

A step's peak is the kernel's high-water mark of resident memory, mapped files included.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from experiments.benchmarks import large
from experiments.benchmarks.tables import print_header, print_row

STEPS = "preprocess", "batch", "train", "evaluate"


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


def measure(path: Path, out: str, flags: list[str]) -> None:
    """Run the command in this process, and print its row."""
    from artm_flows import cli, steps

    cells, peaks = [], []

    def timed(step: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(step)
        def call(*arguments: Any) -> Any:
            peaks.append(peak())
            start, result = time.process_time(), step(*arguments)
            peaks.append(peak())
            cells.append(f"{time.process_time() - start:.1f} s, {peaks[-1]:.0f} MB")
            return result

        return call

    for name in STEPS:
        setattr(steps, name, timed(getattr(steps, name)))
    cli.main(["run", str(path), "--out", out, "--no-track", *flags])
    print_row(path.name, *cells, f"{time.process_time():.1f} s, {max(*peaks, peak()):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags are those of `artm run`.")
    parser.add_argument("folder", type=Path, help="where the generated text is kept")
    parser.add_argument("--tokens", type=float, nargs="+", default=[1e7, 1e8])
    parser.add_argument("--topics", default="100")
    parser.add_argument("--memory-budget", default="2GB")
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    given, flags = parser.parse_known_args()
    flags += ["--topics", given.topics, "--memory-budget", given.memory_budget]
    if given.measure:
        measure(given.measure, str(given.folder / "out"), flags)
        return
    print_header("CPU time, peak", *STEPS, "Whole process")
    for tokens in given.tokens:
        path = text_file(given.folder, tokens)
        with tempfile.TemporaryDirectory(dir=given.folder) as home:
            command = [sys.executable, "-m", __spec__.name, home, "--measure", str(path), *flags]
            done = subprocess.run(
                command, env=os.environ | {"ARTM_HOME": home}, capture_output=True, text=True
            )
        if not (row := done.stdout.splitlines()[-1:]) or row[0].count("MB") <= len(STEPS):
            raise SystemExit(done.stderr)
        print(row[0], flush=True)


if __name__ == "__main__":
    main()
