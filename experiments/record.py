"""An experiment's curves, as a figure and as runs in the platform's MLflow store."""

import argparse
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure

from artm_flows.tracking.environment import client_environment
from experiments.benchmarks.tables import print_header, print_row

Scores = dict[str, float]


@dataclass(frozen=True)
class Run:
    """One fit. Its `history` has scores by pass, and `scores` are the final ones."""

    model: str
    parameters: Mapping[str, Any]
    history: list[Scores]
    scores: Scores


def parser(description: str | None, figure: str) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument(
        "--seeds", type=int, default=3, choices=range(1, 21), metavar="N", help="fits to average"
    )
    result.add_argument("--figure", type=Path, default=Path(__file__).parents[1] / "docs" / figure)
    return result


def mean(runs: list[Run], score: str, model: str, **parameters: Any) -> float:
    chosen = (run for run in runs if run.model == model and parameters.items() <= run.parameters.items())
    return fmean(run.scores[score] for run in chosen)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    print_header(*header)
    for cells in rows:
        print_row(*cells)


def record(name: str, runs: list[Run], figure: Figure, path: Path) -> None:
    """Save the figure, and log it in a run that has a child for each fit."""
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90)
    with client_environment():
        # MLflow reads the environment as it is imported.
        from mlflow.entities import Metric, Param

        from artm_flows.tracking import store

        client, now = store.connect(), int(time.time() * 1000)
        experiment = store.experiment_id(client, name)
        parent = client.create_run(experiment, run_name=name).info.run_id
        client.log_artifact(parent, path)
        for run in runs:
            child = client.create_run(experiment, tags={"mlflow.parentRunId": parent}, run_name=run.model)
            metrics = [
                Metric(score, value, now, step)
                for step, row in enumerate([*run.history, run.scores], 1)
                for score, value in row.items()
                if score != "pass"
            ]
            parameters = [Param(key, str(value)) for key, value in run.parameters.items()]
            client.log_batch(child.info.run_id, metrics, parameters)
            client.set_terminated(child.info.run_id)
        client.set_terminated(parent)
    print(f"Wrote {path}, and MLflow run {parent} in the experiment {name!r}")
