"""Threads for the kernels.

A threaded kernel takes a shared counter and an array of cuts, and claims one chunk after another. The cuts
depend on the data alone and every chunk owns its output, so results do not depend on the number of threads.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, Self

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model
from numpy.typing import NDArray

# Waking a thread costs about as much as a chunk.
CHUNKS_PER_THREAD = 4


@cache
def available_cores() -> int:
    """The cores that this process may use, container limits included."""
    from joblib import cpu_count

    return int(cpu_count())


class Workers:
    """`n_jobs` threads, the caller's included: all cores for None or −1, all but one for −2."""

    def __init__(self, n_jobs: int | None = None) -> None:
        n_jobs = -1 if n_jobs is None else n_jobs
        self.n_threads = n_jobs if n_jobs > 0 else max(1, available_cores() + 1 + n_jobs)
        self._pool = ThreadPoolExecutor(max(1, self.n_threads - 1), "artm")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()

    def run(
        self,
        kernel: Callable[..., None],
        cuts: NDArray[np.int64],
        *arguments: Any,
        own: Callable[[], Any] | None = None,
    ) -> None:
        """Call `kernel(counter, cuts, *arguments)` on as many threads as the chunks justify.

        `own` makes one more argument for each thread.
        """
        # It has its cache lines to itself.
        counter = np.zeros(32, np.int64)[16:]

        def work() -> None:
            kernel(counter, cuts, *arguments, *([own()] if own else []))

        n_helpers = min(self.n_threads, len(cuts) // CHUNKS_PER_THREAD) - 1
        helpers = [self._pool.submit(work) for _ in range(n_helpers)]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()


class _Claims(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Claims", types.int64)


@register_model(_Claims)
class _ClaimsModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Claims) -> None:
        super().__init__(manager, kind, [("counter", types.CPointer(types.int64)), ("end", types.int64)])


@intrinsic
def claimed(_: Any, counter: Any, end: Any) -> Any:
    """In a kernel, iterate over the numbers below `end` that this thread takes from the shared counter."""

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        address = context.make_array(counter)(context, builder, values[0]).data
        return cgutils.make_anonymous_struct(builder, [address, values[1]])

    return _Claims()(counter, types.int64), generate


@lower_builtin("iternext", _Claims)
@iternext_impl(RefType.UNTRACKED)
def _next_claim(context: Any, builder: Any, signature: Any, values: list[Any], result: Any) -> None:
    counter, end = cgutils.unpack_tuple(builder, values[0], 2)
    number = builder.atomic_rmw("add", counter, end.type(1), "monotonic")
    result.yield_(number)
    result.set_valid(builder.icmp_signed("<", number, end))
