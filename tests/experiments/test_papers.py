"""The papers' experiments: their claims hold, and their commands leave a figure and a record."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from mlflow import MlflowClient

from experiments import recovery


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """Runs an experiment, and gives each model's mean final scores as MLflow has them."""
    home = tmp_path_factory.mktemp("home")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MLFLOW_")}

    def run(name, *arguments):
        figure = home / f"{name}.png"
        done = subprocess.run(
            [sys.executable, "-m", f"experiments.{name}", "--figure", figure, *arguments],
            cwd=Path(__file__).parents[2],
            env=environment | {"ARTM_HOME": str(home), "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        uri = f"sqlite:///{(home / 'mlflow' / 'mlflow.db').as_posix()}"
        client = MlflowClient(uri, uri)
        runs = client.search_runs([client.get_experiment_by_name(name).experiment_id])
        assert {run.info.status for run in runs} == {"FINISHED"}
        assert [logged.read_bytes() for logged in home.glob(f"mlflow/**/{name}.png")] == [figure.read_bytes()]
        fits = pl.DataFrame([{"model": run.info.run_name, **run.data.metrics} for run in runs])
        return {row["model"]: row for row in fits.group_by("model").mean().to_dicts()}

    return run


def test_distances_are_hellingers_after_matching_topics():
    phi, theta = np.array([[1, 0, 0], [0, 0.5, 0.5]]), np.array([[0.25, 0.75]])
    found = recovery.distances(np.array([[0, 1.0, 0], [1, 0, 0]]), theta[:, ::-1], phi, theta)
    second_topic = np.sqrt(((1 - 0.5**0.5) ** 2 + 0.5) / 2)
    assert (found["phi"], found["theta"]) == pytest.approx((second_topic / 2, 0), abs=1e-7)


def test_regularization_recovers_sparse_topics_better_than_plsa(command):
    scores = command("recovery", "--alphas", "0.01")
    for matrix in recovery.MATRICES:
        assert scores["regularized"][matrix] < 0.95 * scores["PLSA"][matrix]


def test_the_sparse_recipe_raises_every_score_on_nips_at_a_small_cost(command, corpora):
    scores = command("nips", "--seeds", "1")
    sparse, plsa = scores["sparse"], scores["PLSA"]
    least = {"sparsity_phi": 0.95, "sparsity_theta": 0.8, "kernel_purity": 0.7, "kernel_contrast": 0.6}
    assert {name: sparse[name] for name in least if sparse[name] < least[name]} == {}
    assert sparse["scorer_npmi"] > plsa["scorer_npmi"]
    assert sparse["dead_topics"] == 0
    for perplexity in ("scorer_perplexity", "heldout_perplexity"):
        assert sparse[perplexity] < 1.1 * plsa[perplexity]
