"""Independent jobs on a cluster, each given to whichever worker is free."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from artm_engine.em.remote.crew import Cluster, Crew, surviving
from artm_engine.text.pipeline import on_threads

T = TypeVar("T")

# So that a worker's next job arrives while it does this one.
SEATS_A_THREAD = 2
# Each has a job and its result in this machine's memory.
MOST_SEATS = 16


class Seats:
    """Each holds an object that `hire(seat)` sets up when it is first needed, and again after a loss."""

    def __init__(self, hire: Callable[[int], Crew], n_seats: int) -> None:
        self._hire = hire
        self._crews: dict[int, Crew] = {}
        self._free = SimpleQueue[int]()
        for seat in range(n_seats):
            self._free.put(seat)

    def call(self, method: Callable[..., T], *arguments: Any) -> T:
        """`method(object, *arguments)` at a free seat. Any thread may call this."""
        seat = self._free.get()

        def work() -> T:
            if seat not in self._crews:
                self._crews[seat] = self._hire(seat)
            return self._crews[seat].call(method, {seat: arguments})[0]

        try:
            return surviving(work, lambda: self._forget(seat))
        finally:
            self._free.put(seat)

    def close(self) -> None:
        for seat in list(self._crews):
            self._forget(seat)

    def _forget(self, seat: int) -> None:
        if crew := self._crews.pop(seat, None):
            crew.close()


def in_order(cluster: Cluster, jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
    """The results of jobs that change nothing, so that one whose worker is lost can be run again."""
    n_seats = min(SEATS_A_THREAD * cluster.n_threads, MOST_SEATS)
    # These seats hold nothing but the number of their worker's threads.
    with closing(Seats(lambda seat: cluster.crew(int, [seat]), n_seats)) as seats:
        yield from on_threads((partial(seats.call, _run, job) for job in jobs), n_seats)


def _run(_: object, job: Callable[[], T]) -> T:
    return job()
