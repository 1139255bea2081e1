"""The library's `Cluster` and `Crew`, as Dask actors and tasks that are pinned to workers."""

import asyncio
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from operator import add
from typing import Any, TypeVar

from distributed import Client, KilledWorker, get_worker, wait
from distributed.comm import CommClosedError

from artm_engine.em.remote.crew import WorkerLost
from artm_engine.errors import ArtmError, ClusterError
from artm_flows.errors import one_line

T = TypeVar("T")

# Dask lets a pinned task wait for its worker for ever, so the list of workers is looked at this often.
WATCH_SECONDS = 1.0
# How long to wait for a lost worker to be restarted, and for any at all.
RESTART_SECONDS, WORKER_SECONDS = 5.0, 120.0


class DaskCluster:
    def __init__(self, client: Client, n_workers: int, insists: bool) -> None:
        self.client, self.insists, self._address = client, insists, client.scheduler.address
        if len(found := self._awaited(n_workers, WORKER_SECONDS)) < n_workers:
            raise ClusterError(f"the cluster at {self._address} has {len(found)} workers, not {n_workers}")
        self.size = self._expected = len(found)
        self.n_threads = max(self.size, sum(client.nthreads().values()))

    def workers(self) -> list[str]:
        try:
            if self.client.status == "running":
                return sorted(self.client.nthreads())
        except Exception:
            # A closing client fails in many ways, which all mean the same.
            pass
        raise ClusterError(
            f"the Dask scheduler at {self._address} is lost; "
            "once it is back, run the same command to go on from the last checkpoint"
        )

    def crew(self, make: Callable[[int], object], seats: Sequence[int]) -> "DaskCrew":
        found = self._awaited(self._expected, RESTART_SECONDS) or self._awaited(1, WORKER_SECONDS)
        if not found:
            raise ClusterError(f"the cluster at {self._address} has no workers left")
        self._expected = min(self.size, len(found))
        return DaskCrew(self, make, {seat: found[seat % len(found)] for seat in seats})

    def _awaited(self, n_workers: int, seconds: float) -> list[str]:
        deadline = time.monotonic() + seconds
        while len(found := self.workers()) < n_workers and time.monotonic() < deadline:
            time.sleep(0.1)
        return found


class _Seat:
    """An actor, because Dask never copies, moves or spills one, and frees it when its client goes."""

    def __init__(self, make: Callable[[int], object]) -> None:
        self.held = make(get_worker().state.nthreads)


def _call(seat: Any, method: Callable[..., T], parcel: "_Parcel") -> T:
    # Through the proxy, the object would be copied.
    found: T = method(get_worker().state.actors[seat.key].held, *parcel.arguments)
    return found


class _Parcel:
    """Dask would search a tuple for keys and futures."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments


class DaskCrew:
    def __init__(self, cluster: DaskCluster, make: Callable[[int], object], places: dict[int, str]) -> None:
        self._cluster, self._client, self._places = cluster, cluster.client, places
        with self._watched():
            self._seats = {seat: self._submit(seat, _Seat, make, actor=True) for seat in places}

    def call(self, method: Callable[..., T], arguments: Mapping[int, tuple[Any, ...]]) -> list[T]:
        with self._watched():
            return self._results(
                [self._run(seat, method, self._send(seat, *each)) for seat, each in arguments.items()]
            )

    def total(self, method: Callable[[Any, Any], T], shared: object) -> T:
        """One worker gets `shared`, and the others fetch it from those that have it."""
        with self._watched():
            parcel = self._send(min(self._seats), shared)
            level = [(seat, self._run(seat, method, parcel)) for seat in self._seats]
            while len(level) > 1:
                pairs = zip(level[::2], level[1::2], strict=False)
                sums = [(seat, self._submit(seat, add, own, other)) for (seat, own), (_, other) in pairs]
                level = sums + level[2 * len(sums) :]
            total: T = self._results([level[0][1]])[0]
            return total

    def close(self) -> None:
        self._seats = {}

    def _send(self, seat: int, *arguments: Any) -> Any:
        return self._client.scatter(_Parcel(*arguments), self._places[seat], hash=False, timeout=2)

    def _run(self, seat: int, method: Callable[..., object], parcel: Any) -> Any:
        return self._submit(seat, _call, self._seats[seat], method, parcel)

    def _submit(
        self, seat: int, function: Callable[..., object], *arguments: Any, actor: bool = False
    ) -> Any:
        key = f"artm{function.__name__}-{uuid.uuid4().hex}"
        return self._client.submit(function, *arguments, key=key, workers=[self._places[seat]], actor=actor)

    def _results(self, futures: list[Any]) -> list[Any]:
        while True:
            with suppress(TimeoutError):
                wait(futures, WATCH_SECONDS)
                break
            self._check()
        return list(self._client.gather(futures))

    def _check(self) -> None:
        if lost := set(self._places.values()) - set(self._cluster.workers()):
            raise WorkerLost(f"The worker at {min(lost)} is lost")

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """A loss shows as one of many errors, which may come before the scheduler has noticed it."""
        try:
            with self._client.as_current():
                yield
        except ArtmError:
            raise
        except (Exception, asyncio.CancelledError) as error:
            time.sleep(WATCH_SECONDS)
            self._check()
            if isinstance(
                error, KilledWorker | CancelledError | CommClosedError | ConnectionError | TimeoutError
            ):
                raise WorkerLost("The connection to a worker is lost") from None
            raise ClusterError(f"a worker failed: {type(error).__name__}: {one_line(error):.300}") from error
