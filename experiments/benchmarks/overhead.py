"""What the platform costs: `--help`, compilation, and tracking with and without `artm up`.

    uv run python -m experiments.benchmarks.overhead [INPUT] [--repeats N]

Each figure is the wall time of a whole command, in a scratch home; the median of the repeats is shown.
The default input is tiny, which is the worst case: there is no work for start-up to overlap with.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from experiments.benchmarks.tables import print_header, print_row
from experiments.demo import paragraphs

# An installed product has its bytecode, and a user's own servers must get no runs.
FOREIGN_VARIABLES = "PYTHONDONTWRITEBYTECODE", "PREFECT_API_URL", "MLFLOW_TRACKING_URI"
# What is measured, what it is compared with, and the most seconds that it may add.
BUDGETS = [
    ("artm --help", None, 0.3),
    ("artm run --help", None, 0.3),
    ("untracked, first in a home", None, None),
    ("untracked", None, None),
    ("untracked, nothing compiled", "untracked", 15),
    ("tracked, first in a home", "untracked, first in a home", 15),
    ("tracked", "untracked", 15),
    ("artm up", None, None),
    ("tracked, with artm up", "untracked", 6),
]


def seconds(home: Path, *arguments: str, **variables: str) -> float:
    ours = {name: value for name, value in os.environ.items() if name not in FOREIGN_VARIABLES}
    environment = ours | {"ARTM_HOME": str(home)} | variables
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "artm_flows", *arguments], env=environment, capture_output=True
    )
    if done.returncode:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start


def measure(source: Path, scratch: Path) -> dict[str, float]:
    run, plain, home = ("run", str(source)), scratch / "plain", scratch / "tracked"
    times = {
        "artm --help": seconds(plain, "--help"),
        "artm run --help": seconds(plain, "run", "--help"),
        "untracked, first in a home": seconds(plain, *run, "--no-track"),
        "untracked": seconds(plain, *run, "--no-track"),
        "untracked, nothing compiled": seconds(
            plain, *run, "--no-track", NUMBA_CACHE_DIR=str(scratch / "jit")
        ),
        "tracked, first in a home": seconds(home, *run),
        "tracked": seconds(home, *run),
    }
    try:
        times["artm up"] = seconds(home, "up", "--prefect-port", "0", "--mlflow-port", "0")
        times["tracked, with artm up"] = seconds(home, *run)
    finally:
        seconds(home, "down")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("input", nargs="?", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    samples = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        source = arguments.input or Path(scratch, "paragraphs.jsonl")
        if not arguments.input:
            paragraphs().head(1000).write_ndjson(source)
        seconds(Path(scratch, "warm-up"), "run", str(source), "--no-track")
        for repeat in range(arguments.repeats):
            for name, value in measure(source, Path(scratch, str(repeat))).items():
                samples[name].append(value)

    print_header("Command", "Seconds", "Added", "Budget")
    for name, baseline, budget in BUDGETS:
        total = median(samples[name])
        added = total - median(samples[baseline]) if baseline else total
        verdict = f"{budget}, {'met' if added <= budget else 'MISSED'}" if budget else ""
        print_row(name, f"{total:.2f}", f"{added:.2f}" if baseline else "", verdict)


if __name__ == "__main__":
    main()
