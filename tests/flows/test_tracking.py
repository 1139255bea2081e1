"""Tracked runs, against real Prefect and MLflow servers."""

import json
import signal
import socket
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM
from tests.flows.test_servers import READS

STEPS = ["batch", "evaluate", "preprocess", "train"]
NO_RETRIES = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": 0, "PREFECT_CLIENT_MAX_RETRIES": 0}
# Long enough to be interrupted, since it cannot stop early.
LONG_FIT = ("--topics", 3, "--tol", 0, "--max-passes")


def query(database, sql):
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        return connection.execute(sql).fetchall()


def mlflow_api(urls, path, **params):
    return (
        httpx.get(f"{urls['mlflow']}/api/2.0/mlflow/{path}", params=params, timeout=60)
        .raise_for_status()
        .json()
    )


@pytest.fixture(scope="module")
def tracked(served, texts):
    user, _ = served
    options = ("--topics", 3, "--seed", 7, "--modality", "@by", "--register-as", "themes")
    return user.json("run", texts, *options, "--out", "tracked")


def test_mlflow_holds_the_settings_scores_and_tables(served, tracked):
    _, urls = served
    run = mlflow_api(urls, "runs/get", run_id=tracked["run_id"])["run"]
    params, metrics = (
        {each["key"]: each["value"] for each in run["data"][part]} for part in ("params", "metrics")
    )
    assert run["info"]["status"] == "FINISHED"
    assert {"n_topics": "3", "random_state": "7", "data_hash": tracked["data_hash"]}.items() <= params.items()
    assert metrics["npmi"] == pytest.approx(tracked["scores"]["npmi"])
    assert metrics["perplexity/_40_by"] == pytest.approx(tracked["scores"]["perplexity/@by"])

    history = ARTM.load(Path(tracked["out"], "model")).history_
    expected = {int(row["pass"]): row["perplexity"] for row in history if "perplexity" in row}
    curve = mlflow_api(urls, "metrics/get-history", run_id=tracked["run_id"], metric_key="perplexity")[
        "metrics"
    ]
    assert len(expected) > 1
    assert dict(sorted((point["step"], point["value"]) for point in curve)[:-1]) == pytest.approx(expected)
    files = {file["path"] for file in mlflow_api(urls, "artifacts/list", run_id=tracked["run_id"])["files"]}
    assert {
        "experiment.yaml",
        "health.csv",
        "topics.csv",
        "documents.csv",
        "phi.parquet",
        "theta.parquet",
    } <= files


def test_the_logged_experiment_file_gives_the_same_model_untracked(served, tracked, artm):
    user, _ = served
    (file,) = user.home.glob(f"mlflow/artifacts/{tracked['run_id']}/artifacts/experiment.yaml")
    again = json.loads(artm("run", file, "--no-track", "--json").out)
    np.testing.assert_array_equal(*(ARTM.load(Path(run["out"], "model")).phi_ for run in (tracked, again)))


def test_the_mlflow_model_takes_raw_text_and_holds_no_code(served, tracked):
    user, urls = served
    code = """if True:
        import sys, mlflow, pandas
        model = mlflow.pyfunc.load_model(sys.argv[1])
        texts = ["Boats sailed to the islands", ""]
        tables = [model.predict(each) for each in (texts, pandas.DataFrame({"n": [1, 2], "Text": texts}))]
        assert tables[0].equals(tables[1]) and tables[0][:1].equals(model.predict(texts[0]))
        print(tables[0].to_numpy().tolist())"""
    printed = user.with_variables(MLFLOW_TRACKING_URI=urls["mlflow"], MLFLOW_DISABLE_TELEMETRY="true").python(
        code, f"runs:/{tracked['run_id']}/model"
    )
    expected = ARTM.load(Path(tracked["out"], "model")).transform(["Boats sailed to the islands", ""])
    np.testing.assert_allclose(json.loads(printed), expected)
    (logged,) = mlflow_api(urls, "runs/get", run_id=tracked["run_id"])["run"]["outputs"]["model_outputs"]
    folder = user.home / "mlflow" / "artifacts" / "models" / logged["model_id"]
    assert not [path for path in folder.rglob("*") if path.suffix in (".pkl", ".py", ".toml")]
    assert "artm-platform @ " in next(folder.rglob("requirements.txt")).read_text()


def test_transform_finds_a_run_and_a_registered_name(served, regular, tracked, texts):
    user, _ = served
    assert tracked["registered"] == "themes/1", tracked["notes"]
    for asker, reference in ((user, tracked["run_id"]), (regular, "themes")):
        asker.artm("transform", reference, texts, "--out", "fetched.parquet")
        assert pl.read_parquet(user.cwd / "fetched.parquet").equals(
            pl.read_parquet(user.cwd / "tracked/theta.parquet")
        )
    refusal = regular.error("transform", "themes@best", texts, "--out", "t.csv")
    assert "'themes@best' is not a folder" in refusal
    assert not list(user.cwd.glob("ml*"))


def test_four_first_runs_at_once_need_no_set_up_and_leave_nothing_behind(user, texts):
    # Nothing listens at the proxy's address: a request that went through it would fail.
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        user = user.with_variables(
            HTTP_PROXY=f"http://127.0.0.1:{unused.getsockname()[1]}", NO_PROXY="", no_proxy=""
        )
        code = "import artm_flows, sys; print(artm_flows.run(sys.argv[1], topics=3).run_id)"
        runs = [
            *(user.start("run", texts, "--topics", 3) for _ in range(3)),
            user.start(texts, program=(sys.executable, "-c", code)),
        ]
        command, *_, python = (user.finish(run).stdout for run in runs)
    assert "`artm up` starts" in command
    recorded = dict(query(user.home / "mlflow/mlflow.db", "select run_uuid, status from runs"))
    assert list(recorded.values()) == ["FINISHED"] * 4 and python.strip() in recorded
    prefect = user.home / "prefect/prefect.db"
    assert (
        query(prefect, "select name, state_type from flow_run")
        == [("themes, 3 topics, seed 0", "COMPLETED")] * 4
    )
    assert sorted(query(prefect, "select name, state_type from task_run")) == sorted(
        [(step, "COMPLETED") for step in STEPS] * 4
    )
    assert not list(user.cwd.iterdir()) and not list(user.personal.iterdir())


def test_the_users_own_servers_are_obeyed(served, user, texts):
    _, urls = served
    user = user.with_variables(PREFECT_API_URL=f"{urls['prefect']}/api", MLFLOW_TRACKING_URI=urls["mlflow"])
    report = user.json("run", texts, "--topics", 3, "--name", "elsewhere")
    tags = mlflow_api(urls, "runs/get", run_id=report["run_id"])["run"]["data"]["tags"]
    (flow_run,) = (tag["value"] for tag in tags if tag["key"] == "prefect.flow_run_id")
    assert httpx.get(f"{urls['prefect']}/api/flow_runs/{flow_run}").json()["name"] == "elsewhere"
    assert not list(user.home.rglob("*.db"))


@pytest.mark.parametrize("variable", ["PREFECT_API_URL", "MLFLOW_TRACKING_URI"])
def test_a_server_that_is_down_gets_one_line_without_its_password(served, texts, variable):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://me:hunter2@127.0.0.1:{unused.getsockname()[1]}/api"
        line = served[0].with_variables(**{variable: url}, **NO_RETRIES).error("run", texts)
    assert "cannot be used" in line and "hunter2" not in line


def test_bad_input_gets_one_line_through_prefect_and_before_it(served, user, texts):
    assert "body" in served[0].error("run", texts, "--text", "body")
    assert "absent.csv" in user.error("run", "absent.csv")


def test_a_home_that_would_be_misread_as_an_address_is_refused(user, texts):
    assert "set ARTM_HOME" in user.with_variables(ARTM_HOME=user.root / "a%41").error("run", texts)


def test_servers_that_stop_during_training_do_not_cost_the_model(user, texts):
    (user.cwd / "stop.py").write_text(
        "import logging\n"
        "from artm_flows.servers.control import down\n"
        "def stop(record):\n"
        "    return not record.getMessage().startswith('Training') or bool(down())\n"
        "logging.getLogger('artm_flows.steps').addFilter(stop)\n"
    )
    try:
        # Servers are slow to start, so these also show that a taken port is replaced.
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            urls = user.json("up", *(f"--{name}-port={port}" for name in READS))
        assert not any(urls[name].endswith(f":{port}") for name in READS)
        assert all(httpx.get(urls[name] + path, timeout=60).is_success for name, path in READS.items())
        remote = user.with_variables(MLFLOW_TRACKING_URI=urls["mlflow"], **NO_RETRIES)
        report = remote.json("run", texts, "--topics", 3, "--plugin", "stop.py", "--out", "out")
    finally:
        user.artm("down")
    assert report["run_id"] is None
    assert {"MLflow", "Prefect"} <= {note.split()[0] for note in report["notes"]}
    assert ARTM.load(user.cwd / "out" / "model").phi_.shape[0] == report["vocabulary"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_an_interrupted_run_is_marked_and_resumes(served, regular, texts):
    user, _ = served
    command = ("run", texts, *LONG_FIT, 3000, "--name", "interrupted")
    run = user.start(*command)
    assert any(line.startswith("pass") for line in run.stderr)
    run.send_signal(signal.SIGINT)
    assert user.finish(run, ok=False).stderr.endswith("interrupted\n")
    assert query(user.home / "mlflow/mlflow.db", "select status from runs where name = 'interrupted'") == [
        ("KILLED",)
    ]
    assert "Resuming" in regular.artm(*command, "--no-track").stderr
    assert not list(user.home.glob("checkpoints/*"))


def test_a_run_of_several_seeds_records_its_stability_and_concepts(served, regular, texts):
    _, urls = served
    options = "--topics", 3, "--seeds", 2, "--concept-labels", "@by", "--project", "seeds"
    report = regular.json("run", texts, *options)
    recorded = mlflow_api(urls, "runs/get", run_id=report["run_id"])["run"]["data"]["metrics"]
    metrics = {each["key"]: each["value"] for each in recorded}
    assert metrics["stability"] == pytest.approx(report["scores"]["stability"])
    assert metrics["concepts/matched"] == 3
    files = mlflow_api(urls, "artifacts/list", run_id=report["run_id"])["files"]
    assert {"stability.csv", "concept-matches.csv"} <= {file["path"] for file in files}
