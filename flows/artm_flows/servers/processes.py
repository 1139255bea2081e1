"""Background processes that outlive the command that starts them."""

import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from artm_flows.home import state_folder

STOP_SECONDS = 15
_SERVE = "artm_flows.servers.serve"


def spawn(arguments: Sequence[str], environment: dict[str, str], log: Path) -> "subprocess.Popen[bytes]":
    # Ctrl-C and a closed terminal must not reach the server: each system has its own flags for that.
    windows = ("CREATE_NEW_PROCESS_GROUP", "CREATE_NO_WINDOW")
    with log.open("ab") as errors:
        return subprocess.Popen(
            [sys.executable, "-m", _SERVE, *arguments],
            stdin=subprocess.PIPE if "--attached" in arguments else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd=state_folder("servers"),
            env=environment,
            start_new_session=True,
            creationflags=sum(getattr(subprocess, flag, 0) for flag in windows),
        )


def is_serving(pid: int, name: str) -> bool:
    """Whether it is this home's. After a crash or a reboot a recorded id may be any other process's."""
    try:
        process = psutil.Process(pid)
        return {_SERVE, name} <= set(process.cmdline()) and state_folder("servers").samefile(process.cwd())
    except (OSError, psutil.Error):
        return False


def stop(pids: Iterable[int]) -> None:
    """Ask these processes and those that they started to stop, wait, and then insist."""
    processes = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            processes += [process := psutil.Process(pid), *process.children(recursive=True)]
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            _finish_off(process)


def _finish_off(process: psutil.Process) -> None:
    for _ in range(STOP_SECONDS * 10):
        # In a container, nothing may ever collect the exit status.
        if process.status() == psutil.STATUS_ZOMBIE:
            return
        psutil.wait_procs([process], timeout=0.1)
    process.kill()
