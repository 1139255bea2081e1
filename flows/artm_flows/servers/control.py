"""Starting, finding and stopping the servers and the worker of one home."""

import json
import secrets
import subprocess
import time
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from http.client import HTTPConnection, HTTPException
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from artm_flows.errors import ServerError
from artm_flows.home import state_folder
from artm_flows.servers import access, processes
from artm_flows.tracking.environment import LOOPBACK, server_environment

_START_SECONDS = 300


@dataclass(frozen=True)
class Service:
    name: str
    title: str
    port: int = 0
    health: str = ""
    variable: str = ""
    """The environment variable that sends runs to another server."""

    def file(self, suffix: str) -> Path:
        return state_folder("servers") / f"{self.name}{suffix}"


PREFECT = Service("prefect", "Prefect", 4200, "/api/health", "PREFECT_API_URL")
MLFLOW = Service("mlflow", "MLflow", 5000, "/health", "MLFLOW_TRACKING_URI")
OPTUNA = Service("optuna", "Optuna", 8080, "/api/meta")
WORKER = Service("worker", "Worker")
SERVICES = (PREFECT, MLFLOW, OPTUNA)
_PREFECT_API = replace(PREFECT, name="prefect-api")


@dataclass
class Server:
    """A process that serves `service`, or is about to."""

    service: Service
    pid: int
    port: int
    host: str = LOOPBACK
    key: str = field(default="", repr=False)
    has_password: bool = False
    started: bool = False

    @property
    def url(self) -> str:
        return access.url(self.host, self.port)

    @property
    def credentials(self) -> str:
        return f"{access.USER}:{self.key}"

    def answers(self, seconds: float = _START_SECONDS) -> bool:
        """Whether it is healthy. While it is starting, this waits."""
        if self.service == WORKER:
            deadline, ready = time.monotonic() + seconds, WORKER.file(".ready")
            while (alive := find(WORKER)) and not ready.exists() and time.monotonic() < deadline:
                time.sleep(0.1)
            return bool(alive) and ready.exists()
        signed = {"Authorization": f"Basic {b64encode(self.credentials.encode()).decode()}"}
        try:
            with closing(HTTPConnection(access.reachable(self.host), self.port, seconds)) as connection:
                connection.request("GET", self.service.health, headers=signed)
                return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False

    def wait(self) -> None:
        if not self.answers():
            raise _did_not_start(self.service)
        self.started = True


def installed() -> list[Service]:
    return [each for each in SERVICES if each != OPTUNA or find_spec("optuna_dashboard")]


def up(ports: Mapping[str, int], host: str | None = None) -> list[Server]:
    """Start what is not running yet. A port that is taken is replaced by a free one."""
    with _controlling():
        running = {each: server for each in SERVICES if (server := find(each))}
        host = host or next((server.host for server in running.values()), LOOPBACK)
        # With everything running already, there is no need to give the password again.
        password = access.password_for(LOOPBACK if len(running) == len(installed()) else host)
        for server in running.values():
            if server.host != host or (password and not server.has_password):
                how = "with" if server.has_password else "without"
                raise ServerError(f"the servers listen on {server.host}, {how} a password; `artm down` first")
        access.listen(host, 0).close()
        if PREFECT not in running:
            _stop(WORKER)
        servers = [
            running.get(each) or _start(each, host, ports.get(each.name, each.port), password)
            for each in installed()
        ]
        servers.append(find(WORKER) or _start(WORKER))
        for server in servers:
            server.wait()
    return servers


def down() -> list[Server]:
    """Stop this home's servers, and return those that were running."""
    with _controlling():
        # The worker goes first, so that its runs can still say that they were stopped.
        worker = _stop(WORKER)
        return _stop(*SERVICES) + worker


def find(service: Service) -> Server | None:
    """This home's running server."""
    try:
        server = Server(service, **json.loads(service.file(".json").read_bytes()))
        return server if processes.is_serving(server.pid, service.name) else None
    except (OSError, ValueError, TypeError):
        return None


@contextmanager
def private_prefect() -> Iterator[Server]:
    """A Prefect API on the home's database for the length of one run. It is yielded while still starting."""
    process, server = _spawn(_PREFECT_API, LOOPBACK, 0, None, "--attached")
    try:
        yield server
    finally:
        # Once it has been used, it may hold task runs that it has not written yet; before that, nothing.
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=processes.STOP_SECONDS if server.started else 0)
        process.kill()
        process.wait()


def _start(service: Service, host: str = LOOPBACK, port: int = 0, password: str | None = None) -> Server:
    service.file(".log").write_bytes(b"")
    service.file(".ready").unlink(missing_ok=True)
    process, server = _spawn(service, host, port, password, "--any-port")
    try:
        record = service.file(".json")
        record.unlink(missing_ok=True)
        record.touch(mode=0o600)
        record.write_text(json.dumps({k: v for k, v in asdict(server).items() if k != "service"}))
    except BaseException:
        # Without its record, nothing could find it again.
        process.kill()
        raise
    return server


def _spawn(
    service: Service, host: str, port: int, password: str | None, flag: str
) -> tuple["subprocess.Popen[bytes]", Server]:
    key = secrets.token_urlsafe()
    environment = server_environment(worker=service == WORKER)
    environment |= {access.KEY: key, access.PASSWORD: password or ""}
    arguments = [service.name, f"--host={host}", f"--port={port}", flag]
    process = processes.spawn(arguments, environment, service.file(".log"))
    greeting = process.stdout.readline().split() if process.stdout else []
    if len(greeting) != 2:
        raise _did_not_start(service)
    return process, Server(service, int(greeting[0]), int(greeting[1]), host, key, bool(password))


def _stop(*services: Service) -> list[Server]:
    servers = [server for service in services if (server := find(service))]
    processes.stop(server.pid for server in servers)
    for service in services:
        service.file(".json").unlink(missing_ok=True)
    return servers


def _did_not_start(service: Service) -> ServerError:
    what = "worker" if service == WORKER else f"{service.title} server"
    return ServerError(f"the local {what} does not answer; see {service.file('.log')}")


def _controlling() -> FileLock:
    return FileLock(state_folder("servers") / "control.lock")
