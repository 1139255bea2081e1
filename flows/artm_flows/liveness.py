"""Telling the runs of a live process from those that a killed one left marked as running.

A process locks a file, named by a token, before it creates any run, and tags its runs with the token.
The system frees the lock however the process ends, so there is no moment at which a kill goes unnoticed.
"""

import hashlib
import os
import uuid
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from artm_flows.errors import without_credentials
from artm_flows.home import state_folder

TAG = "artm.process"
MLFLOW, PREFECT = "MLFLOW_TRACKING_URI", "PREFECT_API_URL"


def process_tags() -> dict[str, str]:
    """The tags of every MLflow run and logged model that this process creates."""
    return {TAG: token(MLFLOW)}


def token(service: str) -> str:
    """This process's token for the store that the variable `service` selects."""
    return Path(_held(state_folder("processes"), _store(service), os.getpid()).lock_file).stem


def abandoned(service: str) -> Iterator[str]:
    """The tokens of ended processes that used the same store. Each is forgotten once the loop goes on."""
    for path in state_folder("processes").glob(f"{_store(service)}-*.lock"):
        try:
            with FileLock(path, blocking=False):
                yield path.stem
        except Timeout:
            continue
        path.unlink(missing_ok=True)


def _store(service: str) -> str:
    address = without_credentials(os.environ.get(service, ""))
    return hashlib.sha256(f"{service}={address}".encode()).hexdigest()[:8]


@cache
def _held(folder: Path, store: str, pid: int) -> BaseFileLock:
    lock = FileLock(folder / f"{store}-{uuid.uuid4().hex}.lock", thread_local=False)
    lock.acquire()
    return lock
