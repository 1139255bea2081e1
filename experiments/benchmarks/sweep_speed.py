"""100 trials on 20ng with 20 to 100 topics: their time, what tracking adds, and BigARTM's time for them.

    uv run python -m experiments.benchmarks.sweep_speed

BigARTM is given every eighth trial, with its topics, like regularizers and the passes that it ran until it
ended or was stopped. So it has the same early stopping, and pays nothing for Optuna or for any score.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import polars as pl

from experiments.benchmarks import libraries
from experiments.benchmarks.corpora import FILES, SHARED
from experiments.benchmarks.sweep_corpora import for_a_peer, fresh_home, splits
from experiments.benchmarks.tables import print_header, print_row

EVERY = 8
# Absolute strengths of the usual sizes; the time of a pass hardly depends on them.
LIKE = {
    "decorrelate": ("DecorrelatorPhiRegularizer", 1e4),
    "sparse_phi": ("SmoothSparsePhiRegularizer", -0.01),
    "sparse_theta": ("SmoothSparseThetaRegularizer", -0.05),
}


def artm(*arguments: object) -> tuple[dict[str, Any], float]:
    start = time.perf_counter()
    command = [sys.executable, "-m", "artm_flows", *map(str, arguments), "--json"]
    printed = subprocess.run(command, check=True, capture_output=True).stdout
    return json.loads(printed), time.perf_counter() - start


def sweep(*flags: str) -> tuple[dict[str, Any], float, pl.DataFrame]:
    """In a home whose databases exist, with no server up."""
    source = SHARED / FILES["20ng"]
    with fresh_home():
        artm("run", source, "--topics", 2, "--max-passes", 1, *flags)
        report, seconds = artm("sweep", source, "--topics", "20..100", *flags)
        return report, seconds, pl.read_csv(Path(report["out"], "trials.csv"))


def bigartm_seconds(trials: pl.DataFrame) -> float:
    """For all the trials: the sample's time, scaled by their passes times topics."""
    documents, sample, seconds = for_a_peer(splits("20ng").training), trials[1::EVERY], 0.0
    for trial in sample.iter_rows(named=True):
        like = dict(LIKE[kind] for kind in LIKE if trial[kind])
        shape = {"topics": trial["n_topics"] + trial["n_background"], "passes": trial["passes"]}
        seconds += libraries.fit("bigartm", documents, threads=2, seed=0, regularizers=like, **shape).seconds
    whole, part = (each["passes"].to_numpy() @ each["n_topics"].to_numpy() for each in (trials, sample))
    return seconds * float(whole / part)


def main() -> None:
    plain, plain_seconds, _ = sweep("--no-track")
    report, seconds, trials = sweep()
    peer = bigartm_seconds(trials)
    print_header("Measure", "Value")
    print_row("Trials run to the end", f"{report['trials']['complete']} of {len(trials)}")
    print_row("Search, tracked", f"{report['search_seconds']:.0f} s")
    print_row("Search, untracked", f"{plain['search_seconds']:.0f} s")
    print_row("Whole command, tracked", f"{seconds:.0f} s")
    print_row("Whole command, untracked", f"{plain_seconds:.0f} s")
    print_row("Share of Prefect and MLflow", f"{1 - plain_seconds / seconds:.0%}")
    print_row("BigARTM's passes", f"{peer:.0f} s")
    print_row("Trials an hour, over BigARTM's", f"{peer / report['search_seconds']:.1f}")


if __name__ == "__main__":
    main()
