"""Where state lives: `ARTM_HOME`, or the user's data folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def home() -> Path:
    return Path(os.environ.get("ARTM_HOME") or user_data_path("artm", appauthor=False)).expanduser().resolve()


def state_folder(name: str) -> Path:
    """A folder in the home, made on first use. A new home is private: it holds the user's documents."""
    root = home()
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    (root / name).mkdir(exist_ok=True)
    return root / name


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
