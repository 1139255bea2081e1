"""Doing the next pieces of work on other cores while this one's result is used."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")

# The rest of reading holds the GIL, and keeps up with no more threads than this.
THREADS = 2


def ahead(jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
    """The jobs' results in order. The jobs are made in this thread, and a lone one is also run in it."""
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    if len(first) < 2:
        yield from (job() for job in first)
        return
    running: deque[Future[T]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for job in chain((first.pop(0) for _ in range(2)), jobs):
            running.append(pool.submit(job))
            if len(running) > THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
