"""Kills, a full disk and long use."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from artm_engine import ARTM
from artm_engine.errors import ArtmError

ROOT = Path(__file__).parents[2]


def test_a_run_that_is_killed_in_any_phase_is_made_good_by_the_next(served):
    user, _ = served
    command = [sys.executable, "-m", "experiments.crashes", "--kills", "5", "--home", user.home]
    done = subprocess.run(command, cwd=ROOT, env=user.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = [[int(cell) for cell in line.split("|")[2:-1]] for line in done.stdout.strip().splitlines()[2:]]
    kills, left_unfinished, _, *faults = map(sum, zip(*rows, strict=True))
    assert kills == 5 and left_unfinished and faults == [0, 0, 0]


def test_a_copy_of_a_model_that_was_cut_short_does_not_load(artm, user, texts):
    artm("run", texts, "--topics", 3, "--no-track", "--out", "out")
    folder = user.cwd / "out" / "model"
    whole = ARTM.load(folder).phi_.copy()
    for file in (each for each in folder.rglob("*") if each.is_file()):
        content = file.read_bytes()
        for length in (0, len(content) // 2, len(content) - 2):
            file.write_bytes(content[:length])
            with pytest.raises(ArtmError):
                ARTM.load(folder)
        file.write_bytes(content)
    assert (ARTM.load(folder).phi_ == whole).all()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a process's files")
def test_writes_that_fail_from_any_step_on_end_in_one_line_and_lose_no_model(served, texts):
    """From a line of the progress on, no file can grow past 100 bytes."""
    code = """if True:
        import contextlib, io, json, logging, resource, sys
        from artm_flows.cli import main, progress
        usual, shown = resource.getrlimit(resource.RLIMIT_FSIZE), progress._Progress.emit
        def emit(handler, record):
            if record.getMessage().startswith(step):
                resource.setrlimit(resource.RLIMIT_FSIZE, (100, usual[1]))
            shown(handler, record)
        progress._Progress.emit = emit
        for step in ["Reading", "Training", "Writing", "Recording", "none"]:
            options = f"--topics 3 --max-passes 5 --min-df 3 --project full --out full-{step}".split()
            with contextlib.redirect_stderr(io.StringIO()) as err, contextlib.redirect_stdout(err):
                status = main(["run", sys.argv[1], *options])
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
            print(json.dumps([status, err.getvalue()]))"""
    printed = [json.loads(line) for line in served[0].python(code, texts).splitlines()]
    assert [status for status, _ in printed] == [1, 1, 1, 1, 0]
    for step, (_, text) in enumerate(printed[:-1]):
        line = text.splitlines()[-1]
        assert line.startswith("error: ") and "File too large" in line and "Traceback" not in text
        if step >= 2:
            assert ARTM.load(line.partition("The trained model is in ")[2]).n_passes_


def test_fifty_fits_in_one_process_do_not_grow_its_memory(user, texts):
    code = """if True:
        import gc, sys, psutil, artm_flows
        for fit in range(55):
            artm_flows.run(sys.argv[1], track=False, topics=3, max_passes=3, seed=fit, out="out")
            if fit in (4, 54):
                gc.collect()
                process = psutil.Process()
                print(process.memory_info().rss, len(gc.get_objects()), len(process.open_files()))"""
    before, after = ([int(n) for n in line.split()] for line in user.python(code, texts).splitlines())
    memory, objects, files = (late - early for early, late in zip(before, after, strict=True))
    assert memory < 20e6 and objects < 1000 and files == 0


@pytest.fixture(scope="module")
def notebook(served, texts):
    """What a script sees that tracks two fits inside its own MLflow run, and then one that fails."""
    user, urls = served
    code = """if True:
        import gc, json, os, ssl, sys
        os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
        import artm_flows, mlflow
        mlflow.set_tracking_uri(sys.argv[2])
        mlflow.set_experiment("mine")
        seen = {"mine": mlflow.start_run().info.run_id, "runs": [], "certificate stores": []}
        for topics in (2, 3):
            seen["runs"].append(artm_flows.run(sys.argv[1], topics=topics, max_passes=5).run_id)
            gc.collect()
            seen["certificate stores"].append(sum(type(each) is ssl.SSLContext for each in gc.get_objects()))
        mine = mlflow.get_run(seen["mine"])
        seen |= {"status": mine.info.status, "params": mine.data.params, "metrics": mine.data.metrics}
        seen["parent"] = mlflow.get_parent_run(seen["runs"][1]).info.run_id

        def refuse(*_, **__):
            raise OSError(f"{mlflow.get_tracking_uri()} refuses {os.environ['SERVICE_TOKEN']}")
        mlflow.MlflowClient.create_run = refuse
        try:
            artm_flows.run(sys.argv[1], topics=2)
        except Exception as error:
            print(json.dumps(seen | {"error": str(error)}))"""
    address = urls["mlflow"].replace("//", "//me:hunter2-in-url@")
    printed = user.with_variables(SERVICE_TOKEN="hunter2-token").python(code, texts, address)
    return json.loads(printed.splitlines()[0])


def test_a_job_logs_into_the_callers_active_run_and_the_next_into_a_child(notebook):
    assert notebook["mine"] == notebook["runs"][0] == notebook["parent"] != notebook["runs"][1]
    assert notebook["status"] == "RUNNING"
    assert notebook["params"]["n_topics"] == "2" and "npmi" in notebook["metrics"]


def test_a_tracked_fit_keeps_none_of_its_clients_megabytes(notebook):
    first, second = notebook["certificate stores"]
    assert second <= first


def test_no_secret_is_shown_or_stored(served, notebook):
    assert "refuses ***" in notebook["error"] and "hunter2" not in str(notebook)
    stored = b"".join(file.read_bytes() for file in served[0].home.rglob("*") if file.is_file())
    assert b"OSError: http://127.0.0.1" in stored and b"hunter2" not in stored
