"""What the library asks of a cluster."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, Protocol, TypeVar

from artm_engine.errors import ClusterError
from artm_engine.text.pipeline import spread_by

log = logging.getLogger(__name__)

T = TypeVar("T")

MOST_ATTEMPTS = 4


class WorkerLost(ClusterError):
    """A crew has lost a member with all that it held. A new crew can take over."""


class Crew(Protocol):
    """Objects that stay on workers, one a seat. Any call may raise `WorkerLost`."""

    def call(self, method: Callable[..., T], arguments: Mapping[int, tuple[Any, ...]]) -> list[T]:
        """Call `method(object, *arguments[seat])` at these seats, side by side."""

    def total(self, method: Callable[[Any, Any], T], shared: object) -> T:
        """Send `shared` out once, call `method(object, shared)` at every seat, and add up in a fixed tree."""

    def close(self) -> None: ...


class Cluster(Protocol):
    size: int
    """The workers that it had at the start."""
    n_threads: int
    """Theirs, added up."""
    insists: bool
    """Whether a fit that cannot be distributed is refused, and not left to this machine."""

    def crew(self, make: Callable[[int], object], seats: Sequence[int]) -> Crew:
        """`make(n_threads)` runs on each seat's worker. Seats share workers if too few are left."""


_current: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def current_cluster() -> Cluster | None:
    return _current.get()


@contextmanager
def distributed_on(cluster: Cluster | None) -> Iterator[None]:
    """Within, this thread's reading, fits and inference use the cluster."""
    from artm_engine.em.remote.seats import in_order

    token = _current.set(cluster)
    try:
        with spread_by(partial(in_order, cluster) if cluster else None):
            yield
    finally:
        _current.reset(token)


def surviving(work: Callable[[], T], forget: Callable[[], None]) -> T:
    """Do the work. When a worker is lost, `forget` drops the crew, so that the next attempt hires another."""
    for _ in range(MOST_ATTEMPTS):
        try:
            return work()
        except WorkerLost as error:
            log.warning(f"{error}; its work is done again")
            forget()
    raise ClusterError(f"a worker was lost {MOST_ATTEMPTS} times in a row; it may be short of memory")
