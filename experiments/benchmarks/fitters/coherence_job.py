"""Timing a library's coherence. Needs only NumPy and SciPy."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from experiments.benchmarks.fitters.job import Job, Result

MOST_REPEATS = 5
ENOUGH_SECONDS = 1.0


def timed(compute: Callable[[], Any]) -> Result:
    """The values, in place of Φ, and the least CPU time of as many runs as start within a second."""
    times: list[float] = []
    while len(times) < MOST_REPEATS and sum(times) < ENOUGH_SECONDS:
        start = time.process_time()
        values = compute()
        times.append(time.process_time() - start)
    return Result(np.array(values), min(times))


def word_lists(job: Job) -> list[list[str]]:
    return [list(map(str, ids)) for ids in job.options["lists"]]


def finish(compute: Callable[[], Any]) -> None:
    timed(compute).save(Path("result.npz"))
