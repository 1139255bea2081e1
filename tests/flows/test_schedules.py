"""Schedules, against the real servers and worker."""

import json
import shutil
import sys
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from artm_flows.schedules.requests import Request

PORTS = ("--prefect-port", 0, "--mlflow-port", 0, "--optuna-port", 0)
QUICK = {"max_passes": 5, "n_jobs": 1}


def ask(urls, path, **body):
    return httpx.post(f"{urls['prefect']}/api/{path}", json=body, timeout=60).raise_for_status().json()


def runs_of(urls, deployment, *states):
    ours = {"deployment_id": {"any_": [deployment]}, "state": {"type": {"any_": states}}}
    return ask(urls, "flow_runs/filter", flow_runs=ours, sort="EXPECTED_START_TIME_ASC")


def eventually(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def ended(urls, deployment):
    return eventually(lambda: runs_of(urls, deployment, "COMPLETED", "FAILED", "CRASHED"))[-1]


def versions(urls, name):
    where = f"{urls['mlflow']}/api/2.0/mlflow"
    found = httpx.get(f"{where}/model-versions/search", params={"filter": f"name = '{name}'"}, timeout=60)
    return found.json().get("model_versions", [])


def test_a_schedule_runs_by_the_clock_reads_new_files_and_registers(served, regular, texts, tmp_path):
    user, urls = regular, served[1]
    shutil.copy(texts, tmp_path / "monday.jsonl")
    (tmp_path / "новости.yaml").write_text(json.dumps({"input": "*day.jsonl", "topics": 3, **QUICK}))
    hour = (datetime.now(ZoneInfo("Asia/Tokyo")).hour + 12) % 24
    in_tokyo = served[0].with_variables(TZ="Asia/Tokyo")
    made = in_tokyo.json("schedule", tmp_path / "новости.yaml", "--cron", f"0 {hour} * * *", "--job=update")
    assert (made["name"], made["timezone"], made["register_as"]) == ("новости", "Asia/Tokyo", "новости")
    due = eventually(lambda: runs_of(urls, made["deployment_id"], "SCHEDULED"))[0]
    when = datetime.fromisoformat(due["expected_start_time"])
    assert when == datetime.fromisoformat(made["next_run"])
    assert when.astimezone(ZoneInfo("Asia/Tokyo")).hour == hour

    now = {"type": "SCHEDULED", "state_details": {"scheduled_time": datetime.now().astimezone().isoformat()}}
    ask(urls, f"flow_runs/{due['id']}/set_state", state=now, force=True)
    assert ended(urls, made["deployment_id"])["state_type"] == "COMPLETED"
    assert len(versions(urls, "новости")) == 1

    assert user.json("schedule", "pause", "новости")["next_run"] is None
    assert not runs_of(urls, made["deployment_id"], "SCHEDULED")
    new = {"id": "new", "text": "river boat harbour"}
    (tmp_path / "tuesday.jsonl").write_text(
        "".join(json.dumps(new | {"id": f"new{d}"}) + "\n" for d in range(20))
    )
    assert user.json("schedule", "trigger", "новости", "--wait")["state"] == "Completed"
    assert len(versions(urls, "новости")) == 2
    assert "new19" in (user.home / "schedules/новости/documents.csv").read_text("utf-8")

    resumed = user.json("schedule", "resume", "новости")
    assert resumed["next_run"] == made["next_run"] and resumed["last_state"] == "Completed"
    other = shutil.copy(tmp_path / "новости.yaml", user.cwd)
    assert "give a --name" in user.error("schedule", other, "--cron", "@daily")
    user.artm("schedule", "remove", "новости")
    assert "no schedule is called" in user.error("schedule", "pause", "новости")
    assert len(versions(urls, "новости")) == len(runs_of(urls, made["deployment_id"], "COMPLETED")) == 2


def test_runs_never_overlap_and_a_power_cut_blocks_nothing(user, texts):
    """With a password, so that the worker and the commands are seen to work behind one."""
    (user.cwd / "hold.py").write_text(
        "import logging, pathlib, time\n"
        "def hold(record):\n"
        "    here = pathlib.Path(__file__).parent\n"
        "    if record.getMessage().startswith('Training') and not (here / 'held').exists():\n"
        "        (here / 'held').touch()\n"
        "        time.sleep(600)\n"
        "    return True\n"
        "logging.getLogger('artm_flows.steps').addFilter(hold)\n"
    )
    password = "correct-horse-battery"

    def up():
        urls = user.with_variables(ARTM_PASSWORD=password).json("up", "--host", "localhost", *PORTS)
        assert httpx.get(urls["mlflow"], timeout=60).status_code == 401
        return {name: str(url).replace("//", f"//artm:{password}@") for name, url in urls.items()}

    try:
        urls = up()
        options = (
            "--cron",
            f"0 0 {(datetime.now().day + 10) % 28 + 1} * *",
            "--topics",
            3,
            "--plugin",
            "hold.py",
        )
        deployment = user.json("schedule", texts, *options)["deployment_id"]
        first = user.json("schedule", "trigger", "themes")["flow_run_id"]
        eventually((user.cwd / "held").exists)
        assert "never overlap" in user.error("schedule", "trigger", "themes")
        ask(urls, f"deployments/{deployment}/create_flow_run")
        eventually(lambda: runs_of(urls, deployment, "CANCELLED"))

        records = [json.loads(file.read_text()) for file in user.home.glob("servers/*.json")]
        ours = [psutil.Process(record["pid"]) for record in records]
        ours += [child for process in ours for child in process.children(recursive=True)]
        assert not any(password in " ".join(process.cmdline()) for process in ours)
        for process in ours:
            process.kill()
        assert "`artm up`" in user.error("schedule", "trigger", "themes")

        urls = up()
        assert [run["id"] for run in runs_of(urls, deployment, "CRASHED")] == [first]
        assert not ask(urls, "task_runs/filter", task_runs={"state": {"type": {"any_": ["RUNNING"]}}})
        assert runs_of(urls, deployment, "SCHEDULED")
        user.artm("schedule", "trigger", "themes", "--wait")
        search = f"{urls['mlflow']}/api/2.0/mlflow/runs/search"
        recorded = httpx.post(search, json={"experiment_ids": ["1"]}, timeout=60).json()["runs"]
        assert [run["info"]["status"] for run in recorded] == ["FINISHED", "KILLED"]
    finally:
        stopped = user.artm("down").stdout
    assert "Stopped Prefect, MLflow, Optuna, Worker" in stopped
    for name in ("prefect", "mlflow", "optuna"):
        with pytest.raises(httpx.ConnectError):
            httpx.get(urls[name])
    assert not any(password.encode() in file.read_bytes() for file in user.home.rglob("*") if file.is_file())


def test_each_job_can_be_launched_from_the_uis_form(served, browser, texts):
    _, urls = served
    jobs = {"sweep": {"trials": 2, "finalists": 1, "finalist_seeds": 1}, "run": {}, "update": {}}
    deployments = {each["name"]: each["id"] for each in ask(urls, "deployments/filter")}
    with browser.new_page() as page:
        page.set_default_timeout(120_000)
        for job, settings in jobs.items():
            page.goto(f"{urls['prefect']}/deployments/deployment/{deployments[f'{job} by hand']}/run")
            lines = "\n".join(f"{name}: {value}" for name, value in (QUICK | settings).items())
            fields = {"input": texts, "topics": 3, "register_as": f"form-{job}", "settings": lines}
            for field, text in fields.items():
                page.get_by_role("textbox", name=field).fill(str(text))
            expect(page.get_by_text("as the lines of an experiment file")).to_be_visible()
            with page.expect_response("**/create_flow_run") as answer:
                page.get_by_role("button", name="Submit").click()
            assert answer.value.ok, answer.value.text()
    for job in jobs:
        run = ended(urls, deployments[f"{job} by hand"])
        assert run["state_type"] == "COMPLETED", run["state"]["message"]
        (version,) = versions(urls, f"form-{job}")
        recorded = httpx.get(
            f"{urls['mlflow']}/api/2.0/mlflow/runs/get", params={"run_id": version["run_id"]}
        )
        assert {"key": "max_passes", "value": "5"} in recorded.json()["run"]["data"]["params"]


def test_the_flows_run_in_the_users_own_work_pool(served, user, texts):
    _, urls = served
    user = user.with_variables(
        PREFECT_API_URL=f"{urls['prefect']}/api",
        MLFLOW_TRACKING_URI=urls["mlflow"],
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
        DO_NOT_TRACK=1,
    )
    assert "no work pool" in user.error("schedule", texts, "--cron", "@daily", "--work-pool", "ours")
    ask(urls, "work_pools/", name="ours", type="process")
    code = """if True:
        import sys
        from prefect.types.entrypoint import EntrypointType
        from artm_flows.schedules.flows import run
        print(run.to_deployment(
            "own",
            work_pool_name="ours",
            parameters={"input": sys.argv[1], "topics": "3", "register_as": "own-pool"},
            entrypoint_type=EntrypointType.MODULE_PATH,
        ).apply())"""
    deployment = user.python(code, texts).strip()
    ask(urls, f"deployments/{deployment}/create_flow_run")
    worker = user.start(
        "worker", "start", "--pool", "ours", "--run-once", program=(sys.executable, "-m", "prefect")
    )
    user.finish(worker)
    assert ended(urls, deployment)["state_type"] == "COMPLETED"
    assert len(versions(urls, "own-pool")) == 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["FILE"], "--cron"),
        (["FILE", "--cron", "daily"], "a minute, an hour"),
        (["FILE", "--cron", "61 * * * *"], "not a cron"),
        (["FILE", "--cron", "0 0 31 2 *"], "not a cron"),
        (["FILE", "--cron", "@daily", "--timezone", "Mars/Olympus"], "not a time zone"),
        (["FILE", "--cron", "@daily", "--name", "../up"], "cannot name"),
        (["FILE", "--cron", "@daily", "--topics", "-1"], "topics"),
        (["absent/*.csv", "--cron", "@daily"], "does not exist"),
        (["pause"], "takes a schedule's name"),
        (["resume", "x", "--topics", "3"], "no settings"),
    ],
)
def test_a_bad_schedule_is_refused_at_once(artm, home, texts, arguments, complaint):
    status = 1 if "absent" in arguments[0] else 2
    arguments = [texts if each == "FILE" else each for each in arguments]
    assert complaint in artm("schedule", *arguments, status=status).err
    assert not list(home.rglob("*.db"))


@pytest.mark.parametrize(
    ("settings", "job"),
    [
        ({"topics": 5}, "run"),
        ({"topics": "5..9"}, "sweep"),
        ({"trials": 5}, "sweep"),
        ({"from_model": "m"}, "update"),
    ],
)
def test_the_settings_decide_the_job(texts, settings, job):
    assert Request.checked(texts, "@daily", "UTC", None, None, settings).job == job


def test_an_update_of_a_registered_model_adds_to_that_name(texts, home, user):
    (user.cwd / "folder").mkdir()
    for model, stored, name in (("news", "news", "news"), ("folder", str(user.cwd / "folder"), "daily")):
        settings = Request.checked(texts, "@daily", "UTC", None, "daily", {"from_model": model}).settings
        assert (settings["from_model"], settings["register_as"]) == (stored, name)
