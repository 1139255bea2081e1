"""Timing a feature through each interface, in wall seconds."""

import io
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from http.client import HTTPConnection
from statistics import median
from urllib.parse import urlsplit

from artm_flows import cli
from artm_flows.home import state_folder
from experiments.benchmarks.everything.features import Call, Request, forget_sweeps
from experiments.benchmarks.everything.workload import Workload

ARTM = [sys.executable, "-m", "artm_flows"]
TRACKED = "run", "sweep", "update"
ENOUGH_SECONDS, MOST_REPEATS = 0.3, 200


def python(call: Call, x: Workload) -> float:
    """The median of as many calls as start within `ENOUGH_SECONDS`, after one that loads what they need."""
    call(x)()
    times: list[float] = []
    end = time.perf_counter() + ENOUGH_SECONDS
    while not times or (len(times) < MOST_REPEATS and time.perf_counter() < end):
        times.append(_seconds(call(x)))
    return median(times)


def is_tracked(command: str) -> bool:
    return command.startswith(TRACKED)


def in_process(command: str, x: Workload) -> float:
    """The whole job of a command, which is more than the feature: reading, tables, the index and so on."""
    arguments, printed = _arguments(command, x, track=False), io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed):
        start, failed = time.perf_counter(), cli.main(arguments)
    if failed:
        raise RuntimeError(printed.getvalue())
    return time.perf_counter() - start


def command_line(command: str, x: Workload, *, track: bool) -> float:
    return _seconds(partial(_artm, *_arguments(command, x, track=track)))


@contextmanager
def tracking_servers() -> Iterator[None]:
    try:
        _artm("up", "--prefect-port", "0", "--mlflow-port", "0")
        yield
    finally:
        _artm("down")


@contextmanager
def explorer(x: Workload) -> Iterator[HTTPConnection]:
    command = [*ARTM, "explore", str(x.results), "--port", "0"]
    with ExitStack() as stack:
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        stack.enter_context(server)
        stack.callback(server.terminate)
        assert server.stdout
        address = urlsplit(server.stdout.readline().split()[1])
        yield stack.enter_context(closing(HTTPConnection(address.netloc, timeout=60)))


def http(request: Request, x: Workload, connection: HTTPConnection) -> float:
    """On a connection that is kept open, from the body's encoding to the answer's decoding."""
    values = request.body(x)

    def ask() -> object:
        method, body = ("GET", None) if values is None else ("POST", json.dumps(values).encode())
        connection.request(method, f"/api/{request.route}", body, {"Content-Type": "application/json"})
        with connection.getresponse() as response:
            if response.status != 200:
                raise RuntimeError(response.read().decode())
            return json.load(response)

    # The server drops a connection that has been idle.
    connection.close()
    ask()
    return python(lambda x: ask, x)


def _arguments(command: str, x: Workload, *, track: bool) -> list[str]:
    """With no batches cached, so that every run reads its text."""
    shutil.rmtree(state_folder("cache"))
    forget_sweeps()
    arguments = [word.format_map(x) for word in command.split()]
    return arguments + ["--no-track"] * (is_tracked(command) and not track)


def _artm(*arguments: str) -> None:
    done = subprocess.run([*ARTM, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)


def _seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start
