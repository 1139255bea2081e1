"""Doing the next pieces of work on other cores, or other machines, while this one's result is used."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from typing import Any, TypeVar

from artm_engine import budget

T = TypeVar("T")

Runner = Callable[[Iterable[Callable[[], Any]]], Iterator[Any]]

# What has to go in order keeps up with no more threads than this, and each holds a chunk in memory.
MOST_THREADS, BUDGET_A_THREAD = 4, 500 * budget.MB

_runner: ContextVar[Runner | None] = ContextVar("runner", default=None)


@contextmanager
def spread_by(runner: Runner | None) -> Iterator[None]:
    """Within, this thread's `anywhere` gives its jobs to `runner`, which yields their results in order."""
    token = _runner.set(runner)
    try:
        yield
    finally:
        _runner.reset(token)


def ahead(jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
    """The jobs' results in order. The jobs are made in this thread, and a lone one is also run in it."""
    return _in_order(jobs, on_threads)


def anywhere(jobs: Iterable[Callable[[], T]], *, several: bool = False) -> Iterator[T]:
    """`ahead`, for jobs that change nothing and can be sent to another process.

    If `several` are expected, the first does not wait for a second to be made.
    """
    runner = _runner.get() or on_threads
    return runner(jobs) if several else _in_order(jobs, runner)


def _in_order(jobs: Iterable[Callable[[], T]], runner: Runner) -> Iterator[T]:
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    if len(first) < 2:
        yield from (job() for job in first)
    else:
        yield from runner(chain((first.pop(0) for _ in range(2)), jobs))


def on_threads(jobs: Iterable[Callable[[], T]], threads: int | None = None) -> Iterator[T]:
    """The jobs' results in order, with one job waiting beyond those that run."""
    threads = threads or min(
        os.cpu_count() or 1, MOST_THREADS, max(2, budget.current().size // BUDGET_A_THREAD)
    )
    running: deque[Future[T]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for job in jobs:
            running.append(pool.submit(job))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
