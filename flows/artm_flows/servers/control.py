"""Starting, finding and stopping the servers of one home."""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import psutil
from filelock import FileLock

from artm_flows.environment import LOOPBACK, server_environment
from artm_flows.errors import ServerError
from artm_flows.home import state_folder

_SERVE = "artm_flows.servers.serve"
_START_SECONDS = 300
_STOP_SECONDS = 15


@dataclass(frozen=True)
class Service:
    name: str
    title: str
    port: int
    health: str
    variable: str
    """The environment variable that sends runs to another server."""


PREFECT = Service("prefect", "Prefect", 4200, "/api/health", "PREFECT_API_URL")
MLFLOW = Service("mlflow", "MLflow", 5000, "/health", "MLFLOW_TRACKING_URI")
SERVICES = (PREFECT, MLFLOW)
_PREFECT_API = replace(PREFECT, name="prefect-api")


@dataclass
class Server:
    """A process that serves `service`, or is about to."""

    service: Service
    pid: int
    port: int
    started: bool = False

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    def answers(self, seconds: float = _START_SECONDS) -> bool:
        """Whether it is healthy. While it is starting, this waits."""
        try:
            with closing(HTTPConnection(LOOPBACK, self.port, timeout=seconds)) as connection:
                connection.request("GET", self.service.health)
                return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False

    def wait(self) -> None:
        if not self.answers():
            raise _did_not_start(self.service)
        self.started = True


def up(ports: Mapping[str, int]) -> list[Server]:
    """Start what is not running yet. A port that is taken is replaced by a free one."""
    with _controlling():
        servers = [find(each) or _start(each, ports.get(each.name, each.port)) for each in SERVICES]
        for server in servers:
            server.wait()
    return servers


def down() -> list[Server]:
    """Stop this home's servers, and return those that were running."""
    with _controlling():
        servers = [server for service in SERVICES if (server := find(service))]
        processes = []
        for server in servers:
            with suppress(psutil.NoSuchProcess):
                processes.append(process := psutil.Process(server.pid))
                process.terminate()
        for process in processes:
            _finish_off(process)
        for service in SERVICES:
            _record(service).unlink(missing_ok=True)
    return servers


def find(service: Service) -> Server | None:
    """This home's running server. After a crash or a reboot the recorded id may be any other process's."""
    try:
        server = Server(service, **json.loads(_record(service).read_bytes()))
        process = psutil.Process(server.pid)
        ours = {_SERVE, service.name} <= set(process.cmdline())
        return server if ours and state_folder("servers").samefile(process.cwd()) else None
    except (OSError, ValueError, TypeError, psutil.Error):
        return None


@contextmanager
def private_prefect() -> Iterator[Server]:
    """A Prefect API on the home's database for the length of one run. It is yielded while still starting."""
    process, server = _spawn(_PREFECT_API, 0, attached=True)
    try:
        yield server
    finally:
        # Once it has been used, it may hold task runs that it has not written yet; before that, nothing.
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_STOP_SECONDS if server.started else 0)
        process.kill()
        process.wait()


def _start(service: Service, port: int) -> Server:
    _log(service).write_bytes(b"")
    _, server = _spawn(service, port, attached=False)
    _record(service).write_text(json.dumps({"pid": server.pid, "port": server.port}))
    return server


def _spawn(service: Service, port: int, *, attached: bool) -> tuple["subprocess.Popen[bytes]", Server]:
    # Ctrl-C and a closed terminal must not reach the server: each system has its own flags for that.
    windows = ("CREATE_NEW_PROCESS_GROUP", "CREATE_NO_WINDOW")
    with _log(service).open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", _SERVE, service.name, str(port), *(["--attached"] if attached else [])],
            stdin=subprocess.PIPE if attached else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=state_folder("servers"),
            env=server_environment(),
            start_new_session=True,
            creationflags=sum(getattr(subprocess, flag, 0) for flag in windows),
        )
    greeting = process.stdout.readline().split() if process.stdout else []
    if len(greeting) != 2:
        raise _did_not_start(service)
    return process, Server(service, pid=int(greeting[0]), port=int(greeting[1]))


def _finish_off(process: psutil.Process) -> None:
    """Wait for a process that was asked to stop, then insist."""
    with suppress(psutil.NoSuchProcess):
        for _ in range(_STOP_SECONDS * 10):
            # In a container, nothing may ever collect the exit status.
            if process.status() == psutil.STATUS_ZOMBIE:
                return
            psutil.wait_procs([process], timeout=0.1)
        process.kill()


def _did_not_start(service: Service) -> ServerError:
    return ServerError(f"the local {service.title} server does not answer; see {_log(service)}")


def _controlling() -> FileLock:
    return FileLock(state_folder("servers") / "control.lock")


def _record(service: Service) -> Path:
    return state_folder("servers") / f"{service.name}.json"


def _log(service: Service) -> Path:
    return state_folder("servers") / f"{service.name}.log"
