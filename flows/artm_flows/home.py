"""Where state lives: `ARTM_HOME`, or the user's data folder."""

import atexit
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

WORKING = "working"


def home() -> Path:
    return Path(os.environ.get("ARTM_HOME") or user_data_path("artm", appauthor=False)).expanduser().resolve()


def state_folder(name: str) -> Path:
    """A folder in the home, made on first use. It is private: it holds the user's documents.

    To ask for a cache or the results is to keep `artm clean` out of them for as long as this process lives.
    """
    root = home()
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    (root / name).mkdir(mode=0o700, exist_ok=True)
    if name in ("cache", "indexes", "runs"):
        sign_of_life(WORKING)
    return root / name


def sign_of_life(kind: str) -> Path:
    """A file in `processes/` that this process keeps locked. The system frees it however the process ends."""
    return Path(_held(state_folder("processes"), kind, os.getpid()).lock_file)


def cleaning() -> FileLock:
    """While this is held, no process starts to work in the home."""
    return FileLock(state_folder("processes") / "cleaning.lock")


@cache
def _held(folder: Path, kind: str, pid: int) -> FileLock:
    lock = FileLock(folder / f"{kind}-{pid}-{uuid.uuid4().hex[:16]}.lock", thread_local=False)
    with cleaning():
        lock.acquire()
    atexit.register(_let_go, lock, pid)
    return lock


def _let_go(lock: FileLock, pid: int) -> None:
    if pid == os.getpid():
        with suppress(OSError):
            lock.release()
            Path(lock.lock_file).unlink()


@contextmanager
def migrating(database: Path) -> Iterator[None]:
    """Let one process at a time create or upgrade a SQLite database.

    Creation takes seconds and is not atomic, so a database whose creation was cut short is started afresh.
    """
    unfinished = database.with_suffix(".unfinished")
    with FileLock(database.with_suffix(".lock")):
        if unfinished.exists():
            for remnant in database.parent.glob(f"{database.name}*"):
                remnant.unlink()
        if not database.exists():
            unfinished.touch()
        yield
        unfinished.unlink(missing_ok=True)
