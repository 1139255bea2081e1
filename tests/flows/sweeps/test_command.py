"""`artm sweep` as users run it."""

import json
import re
import signal
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from mlflow import MlflowClient

import artm_flows
from artm_engine import ARTM

FILE = """
input: {input}
topics: 2..4
trials: 12
finalists: 1
regularizers:
  - {{kind: decorrelate, tau: 0.001..0.05, start: 0..5}}
"""


def test_the_recommended_file_reproduces_the_model(artm, texts, browser):
    Path("sweep.yaml").write_text(FILE.format(input=texts))
    report = json.loads(artm("sweep", "sweep.yaml", "--out", "out", "--no-track", "--json").out)
    assert report["documents"] == 121 and report["run_id"] is None
    assert (
        report["recommended"]["n_topics"] == 3 == sum(not topic["background"] for topic in report["topics"])
    )
    assert all({"npmi", "heldout_perplexity", "diversity"} < row["scores"].keys() for row in report["front"])
    assert pl.read_csv("out/trials.csv")["trial"].to_list() == list(range(12))
    artm("run", "out/recommended.yaml", "--out", "again", "--no-track")
    np.testing.assert_array_equal(ARTM.load("again/model").phi_, ARTM.load("out/model").phi_)

    assert "front, trial" in artm("sweep", "sweep.yaml", "--out", "out", "--no-track").out
    assert "only `artm sweep`" in artm("run", "sweep.yaml", "--no-track", status=2).err
    page = browser.new_page()
    page.goto(Path("out/sweep.html").resolve().as_uri())
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    assert "Recommended: trial" in page.inner_text("body")

    compared = json.loads(artm("compare", "out", "again", "out/model", "--json").out)
    assert compared["settings"] == [] and compared["similarity"] == pytest.approx(1, abs=1e-5)
    assert all(row["topic"] == row["other_topic"] == row["other_topic_2"] for row in compared["topics"])


def test_python_takes_modalities_and_keeps_their_names_as_text(home, texts, tmp_path):
    source, name = tmp_path / "<i>a.jsonl", "<b>$\\x$"
    source.write_text(texts.read_text().replace('"@by"', json.dumps(name)))
    report = artm_flows.sweep(source, track=False, trials=11, topics=3, modalities=[name], finalist_seeds=1)
    assert f"modality_weights.{name}" in pl.read_csv(report.out / "trials.csv").columns
    page = (report.out / "sweep.html").read_text("utf-8")
    assert "&lt;i&gt;" in page and "<b>" not in page and "<i>" not in page


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_a_sweep_that_is_stopped_twice_ends_with_every_trial_once(served, texts):
    user, _ = served
    command = "sweep", texts, "--trials", 30, "--project", "stopped sweep", "--finalists", 1
    for stop, trial in ((signal.SIGINT, 3), (signal.SIGKILL, 12)):
        process = user.start(*command)
        assert any(line.startswith(f"Trial {trial},") for line in iter(process.stderr.readline, ""))
        process.send_signal(stop)
        user.finish(process, ok=False)
    done = user.artm(*command, "--json")
    report = json.loads(done.stdout)
    assert "Resuming after" in done.stderr and "Trial 12," not in done.stderr
    assert re.fullmatch(rf"themes-sweep-\w{{6}}-{report['recommended']['trial']}/1", report["registered"])
    assert sum(report["trials"].values()) == 30

    client = MlflowClient(f"sqlite:///{user.home}/mlflow/mlflow.db")
    runs = client.search_runs([client.get_experiment_by_name("stopped sweep").experiment_id])
    assert {run.info.status for run in runs} == {"FINISHED"}
    children = [run for run in runs if run.data.tags.get("mlflow.parentRunId") == report["sweep_run_id"]]
    trials = {
        int(run.data.tags["artm.trial"]): run for run in children if run.info.run_id != report["run_id"]
    }
    assert sorted(trials) == list(range(30)) and len(runs) == len(children) + 1 == 32
    assert len(client.get_metric_history(trials[0].info.run_id, "perplexity")) > 5
    assert len(client.get_metric_history(trials[0].info.run_id, "npmi")) > 1
    assert "sweep.html" in [each.path for each in client.list_artifacts(report["sweep_run_id"])]
