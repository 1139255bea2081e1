"""How much memory a job may take, and keeping the pages of mapped files within that."""

from __future__ import annotations

import ctypes
import logging
import mmap
import os
import re
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal, cast

from artm_engine.errors import SettingsError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

log = logging.getLogger(__name__)

MB, GB = 10**6, 10**9
UNITS = {"m": MB, "g": GB, "t": 1000 * GB, "mi": 2**20, "gi": 2**30, "ti": 2**40}
# Mapped pages are given back when the process holds this share of its budget, and has grown by this one.
HIGH_WATER, GROWTH = 0.5, 0.05
WATCH_SECONDS = 0.005
# An estimate counts the libraries' pages and may be too high, so the machine's own limit is applied loosely.
LENIENCE = 1.5
# Left for all but the mappings.
OTHER_OPEN_FILES = 256


@dataclass(frozen=True)
class Budget:
    size: int
    is_set: bool = False
    """Whether it is the user's, and not all that the machine has."""
    folder: Path | None = None
    """For working files; see `working_folder`."""
    tracking: int = 0
    """What the platform's tracking takes of it."""

    @property
    def room(self) -> int:
        return self.size - self.tracking

    def require(self, needed: float, job: str, remedies: list[str]) -> None:
        if needed <= self.room or (not self.is_set and needed <= LENIENCE * (self.size + _swap())):
            return
        if needed <= self.size:
            remedies = [*remedies, "leave the run untracked"]
        limit = "memory_budget is" if self.is_set else "this machine or its container allows"
        more = "raise memory_budget" if self.is_set else "use a machine with more memory"
        needed += self.tracking
        raise SettingsError(
            f"{job} needs about {written(needed)} of memory, and {limit} {written(self.size)}: "
            + ", or ".join([*remedies, more])
        )


_current: ContextVar[Budget | None] = ContextVar("budget", default=None)
_mappings: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_mappings_lock = threading.Lock()


def current(size: str | None = None) -> Budget:
    """The budget in force, or the one that `size` would set."""
    budget = _current.get() or Budget(available())
    if size is None:
        return budget
    return replace(budget, size=min(size_of(size), available()), is_set=size_of(size) < available())


def working_folder() -> Path:
    """Where large temporary files go. /tmp is often memory, and /var/tmp is the place for them on disk."""
    if folder := current().folder:
        return folder
    usual = tempfile.gettempdir()
    return Path("/var/tmp" if usual == "/tmp" and os.access("/var/tmp", os.W_OK) else usual)


def size_of(text: str) -> int:
    """The bytes in "2GB", "1.5 GiB" or "800m"."""
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+|,\d\d?)?|\.\d+) ?([mgt]i?)b?", text.strip().lower())
    if not (found and (size := int(float(found[1].replace(",", ".")) * UNITS[found[2]]))):
        raise SettingsError(f"{text!r:.40} is not a size such as 2GB or 800MB")
    return size


def written(size: float) -> str:
    return f"{size / GB:,.2f} GB" if size >= GB else f"{size / MB:.0f} MB"


@cache
def available() -> int:
    """The machine's memory, or its container's limit."""
    import psutil

    return min([int(psutil.virtual_memory().total), *container_limits(Path("/"))])


def _swap() -> int:
    import psutil

    return int(psutil.swap_memory().total)


def container_limits(root: Path) -> Iterator[int]:
    """Those of the process's control groups, version 1 or 2, and of the groups above them."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                # A container sees its own group at the top, and a group with no limit says "max".
                with suppress(OSError, ValueError):
                    yield int((root / "sys/fs/cgroup" / controllers / folder / name).read_text())


@contextmanager
def limited(size: str | None = None, folder: Path | None = None) -> Iterator[None]:
    """Within, work keeps to `size`, such as "2GB". What is left out stays as it is outside."""
    outer, budget, done = current(), current(size), threading.Event()
    # The system takes mapped pages back by itself at the machine's limit, but knows nothing of the user's.
    if budget.is_set and budget.size != outer.size:
        threading.Thread(target=_watch, args=(budget.size, done), name="artm-budget", daemon=True).start()
    try:
        with within(replace(budget, folder=folder or outer.folder)):
            yield
    finally:
        done.set()


@contextmanager
def within(budget: Budget) -> Iterator[None]:
    """Put a budget in force as it is, with nothing to watch the process."""
    token = _current.set(budget)
    try:
        yield
    finally:
        _current.reset(token)


def mapped(file: Path | IO[bytes], mode: Literal["r", "r+", "c"]) -> NDArray[np.uint8]:
    """A whole file, whose pages a budget may give back. So what is written in the mode c may be lost."""
    import numpy as np

    _allow_open_files(OTHER_OPEN_FILES + len(_mappings))
    data = np.memmap(file, np.uint8, mode)
    with _mappings_lock:
        _mappings.add(cast(mmap.mmap, data.base))
    return data


def _allow_open_files(number: int) -> None:
    """Each mapping holds a file open. Windows sets no limit, and elsewhere a process may raise its own."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < number:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (number if hard < 0 else min(number, hard), hard))


def release() -> None:
    """Drop the mapped pages from this process. They come back from the system's cache or the disk on use."""
    with _mappings_lock:
        mappings = list(_mappings)
    # Windows has no such call, and trims a process's mapped pages by itself.
    if (advice := getattr(mmap, "MADV_DONTNEED", None)) is not None:
        for mapping in mappings:
            mapping.madvise(advice)
    trim()


def trim() -> None:
    """glibc keeps what each thread has freed, which after reading is hundreds of megabytes."""
    if sys.platform == "linux" and (call := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        call(0)


def _watch(size: int, done: threading.Event) -> None:
    import psutil

    process, floor, warned = psutil.Process(), 0, False
    while not done.wait(WATCH_SECONDS):
        floor = min(floor, resident := process.memory_info().rss)
        if resident > max(HIGH_WATER * size, floor + GROWTH * size):
            release()
            floor = process.memory_info().rss
            if floor > size and not warned:
                log.warning(f"This process holds {written(floor)}, past its memory_budget of {written(size)}")
                warned = True
