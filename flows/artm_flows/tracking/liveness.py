"""Telling the runs of a live process from those that a killed one left marked as running.

A process locks a file, named by a token, before it creates any run, and tags its runs with the token.
The system frees the lock however the process ends, so there is no moment at which a kill goes unnoticed.
"""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock, Timeout

from artm_flows.errors import without_credentials
from artm_flows.home import sign_of_life, state_folder
from artm_flows.servers.control import MLFLOW, Service, find

TAG = "artm.process"
UNCHECKED = ".unchecked"


def process_tags() -> dict[str, str]:
    """The tags of every MLflow run and logged model that this process creates."""
    return {TAG: token(MLFLOW)}


def token(service: Service) -> str:
    """This process's token for the store that `service` now stands for."""
    lock = sign_of_life(_store(service))
    # A file of its own, because on Windows a lock's file goes when the lock is released.
    lock.with_suffix(UNCHECKED).touch()
    return lock.stem


def abandoned(service: Service) -> list[str]:
    """The tokens of the ended processes that used the same store, until they are forgotten."""
    marks = state_folder("processes").glob(f"{_store(service)}-*{UNCHECKED}")
    return [mark.stem for mark in marks if not is_held(mark.with_suffix(".lock"))]


def forget(tokens: Iterable[str]) -> None:
    for each in tokens:
        for suffix in (UNCHECKED, ".lock"):
            (state_folder("processes") / f"{each}{suffix}").unlink(missing_ok=True)


def is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True


def _store(service: Service) -> str:
    address = without_credentials(os.environ.get(service.variable, ""))
    # The home's own server is the same store at whichever port it listens.
    if (server := find(service)) and f"{address}/".startswith(f"{server.url}/"):
        address = ""
    return hashlib.sha256(f"{service.name}={address}".encode()).hexdigest()[:6]
