"""The commands and settings of infra/compose.yaml, as Compose reads them, run without containers.

Each service's name becomes a loopback address of its own, so that even the ports stay as they are.
"""

import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import psycopg2
import pytest

INFRA = Path(__file__).parents[2] / "infra"
PASSWORDS = {"ARTM_PASSWORD": "correct/horse:battery@", "POSTGRES_PASSWORD": "another/long:secret@"}
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs all of 127.0.0.0/8")


def needed(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH")
    return program


def compose(**variables):
    program = ["docker-compose"] if shutil.which("docker-compose") else [needed("docker"), "compose"]
    command = [*program, "--env-file", os.devnull, "config", "--format", "json"]
    environment = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(command, cwd=INFRA, env=environment, capture_output=True, text=True)


def dockerfile(instruction):
    return re.findall(rf"^{instruction} (.*)", (INFRA / "Dockerfile").read_text(), re.MULTILINE)


@pytest.mark.parametrize("given", PASSWORDS)
def test_there_is_no_default_password(given):
    (missing,) = PASSWORDS.keys() - {given}
    refused = compose(**{given: PASSWORDS[given]})
    assert refused.returncode and f"set {missing}" in refused.stderr


def test_only_the_uis_are_published_on_loopback_and_the_image_has_its_files():
    services = json.loads(compose(**PASSWORDS).stdout)["services"]
    published = {name: port["host_ip"] for name, each in services.items() for port in each.get("ports", [])}
    assert published == {"prefect": "127.0.0.1", "mlflow": "127.0.0.1"}
    build = services["worker"]["build"]
    admitted = Path(build["context"], f"{build['dockerfile']}.dockerignore").read_text().split()
    for source in (source for line in dockerfile("COPY") for source in line.split()[:-1]):
        assert Path(build["context"], source).exists() and f"!{source}" in admitted


def start_postgres(stack, service, address):
    """What the image's entry point does with these settings."""
    programs = Path(subprocess.check_output([needed("pg_config"), "--bindir"], text=True).strip())
    settings, owner = service["environment"], "postgres" if os.geteuid() == 0 else None
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (folder / "password").write_text(settings["POSTGRES_PASSWORD"])
    if owner:
        shutil.chown(folder, owner)
    options = [f"--username={settings['POSTGRES_USER']}", *shlex.split(settings["POSTGRES_INITDB_ARGS"])]
    there = {"user": owner, "cwd": folder}
    subprocess.run(
        [programs / "initdb", "--no-sync", "--pwfile=password", *options, "data"], check=True, **there
    )
    server = subprocess.Popen(
        [programs / "postgres", "-F", "-D", "data", "-k", folder, "-h", address], **there
    )
    stack.callback(server.wait)
    stack.callback(server.send_signal, signal.SIGINT)
    until_healthy(server, [programs / "pg_isready", *service["healthcheck"]["test"][2:]])
    (script,) = (each["source"] for each in service["volumes"] if "initdb.d" in each["target"])
    psql = [programs / "psql", "-h", folder, "-U", settings["POSTGRES_USER"], "-f", script, "postgres"]
    subprocess.run(psql, check=True)


def until_healthy(process, check, **options):
    deadline = time.monotonic() + 300
    while subprocess.run(check, **options).returncode:
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.3)


def test_the_stack_runs_a_schedule_on_postgresql(user, texts):
    network = f"127.{random.randint(1, 254)}.{random.randint(1, 254)}"
    hosts = {"postgres": f"{network}.1", "prefect": f"{network}.2", "mlflow": f"{network}.3"}
    names = rf"(?:(?<=://)|(?<=artm@)|(?<=--host=))({'|'.join(hosts)})\b"
    services = json.loads(re.sub(names, lambda name: hosts[name[0]], compose(**PASSWORDS).stdout))["services"]
    (entry_point,) = map(json.loads, dockerfile("ENTRYPOINT"))
    bare = user.with_variables(no_proxy="*", NO_PROXY="*")
    containers = {
        name: bare.with_variables(ARTM_HOME=user.root / name, **services[name]["environment"])
        for name in ("prefect", "mlflow", "worker")
    }
    with ExitStack() as stack:
        start_postgres(stack, services["postgres"], hosts["postgres"])
        log = stack.enter_context((user.root / "log").open("w"))

        def start(name):
            command = [sys.executable, *entry_point[1:], *services[name]["command"]]
            assert not any(secret in " ".join(command) for secret in PASSWORDS.values())
            options = {"env": containers[name].environment, "cwd": user.cwd, "stdout": log, "stderr": log}
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.terminate)
            return process

        for name, process in {name: start(name) for name in services["worker"]["depends_on"]}.items():
            check = [sys.executable, *services[name]["healthcheck"]["test"][2:]]
            until_healthy(process, check, env=containers[name].environment)
        start("worker")
        for address in (f"{hosts['prefect']}:4200/api/health", f"{hosts['mlflow']}:5000/health"):
            assert httpx.get(f"http://{address}", trust_env=False).status_code == 401

        worker = containers["worker"]
        worker.artm("schedule", texts, "--cron", "@daily", "--topics", 3, "--max-passes", 5)
        worker.artm("schedule", "trigger", "themes", "--wait")
        colleague = worker.with_variables(ARTM_HOME=user.root / "laptop")
        colleague.artm("transform", "themes", texts, "--out", "theta.csv")
        assert len((user.cwd / "theta.csv").read_text().splitlines()) == 122
        assert list((user.root / "mlflow").rglob("arrays.bin"))

        for database, query in {
            "prefect": "select count(*) from flow_run where state_type = 'COMPLETED'",
            "mlflow": "select count(*) from model_versions",
        }.items():
            login = {"user": "artm", "password": PASSWORDS["POSTGRES_PASSWORD"], "host": hosts["postgres"]}
            connection = psycopg2.connect(dbname=database, **login)
            stack.callback(connection.close)
            (cursor := connection.cursor()).execute(query)
            assert cursor.fetchone() == (1,)
    assert not list(user.root.rglob("*.db"))
    assert not any(secret in (user.root / "log").read_text() for secret in PASSWORDS.values())
