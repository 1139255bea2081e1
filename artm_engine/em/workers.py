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

from artm_engine.em.vector_ir import I64

# Waking a thread costs about as much as a chunk.
CHUNKS_PER_THREAD = 4
# A counter has a count for each thread's stretch, on cache lines of its own. Place 1 counts the threads.
STRIDE = 16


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
        n_threads = max(1, min(self.n_threads, len(cuts) // CHUNKS_PER_THREAD))
        counter = np.zeros(STRIDE * (n_threads + 1), np.int64)[STRIDE:]

        def work() -> None:
            kernel(counter, cuts, *arguments, *([own()] if own else []))

        helpers = [self._pool.submit(work) for _ in range(n_threads - 1)]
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
        numbers = [(name, types.int64) for name in ("end", "n_threads", "own")]
        super().__init__(manager, kind, [("counter", types.CPointer(types.int64)), *numbers])


@intrinsic
def claimed(_: Any, counter: Any, end: Any) -> Any:
    """In a kernel, iterate over the numbers below `end` that this thread takes from the shared counter.

    Each thread begins with a stretch of its own, where its cache still holds the last pass's rows,
    and then helps with the others'. A counter of one zero serves a single thread.
    """

    def generate(context: Any, b: Any, signature: Any, values: list[Any]) -> Any:
        array, own = (
            context.make_array(counter)(context, b, values[0]),
            cgutils.alloca_once(b, I64, zfill=True),
        )
        n_threads = b.udiv(b.add(array.nitems, I64(STRIDE - 1)), I64(STRIDE))
        with b.if_then(b.icmp_signed(">", n_threads, I64(1))):
            b.store(_take(b, array.data, I64(1)), own)
        return cgutils.make_anonymous_struct(b, [array.data, values[1], n_threads, b.load(own)])

    return _Claims()(counter, types.int64), generate


@lower_builtin("iternext", _Claims)
@iternext_impl(RefType.UNTRACKED)
def _next_claim(context: Any, b: Any, signature: Any, values: list[Any], result: Any) -> None:
    counter, end, n_threads, own = cgutils.unpack_tuple(b, values[0], 4)
    result.set_exhausted()
    with cgutils.for_range(b, n_threads) as loop:
        k = b.urem(b.add(own, loop.index), n_threads)
        first, last = (b.udiv(b.mul(each, end), n_threads) for each in (k, b.add(k, I64(1))))
        number = b.add(first, _take(b, counter, b.mul(k, I64(STRIDE))))
        with b.if_then(b.icmp_signed("<", number, last), likely=True):
            result.yield_(number)
            result.set_valid(True)
            loop.do_break()


def _take(b: Any, counter: Any, at: Any) -> Any:
    return b.atomic_rmw("add", b.gep(counter, [at]), I64(1), "monotonic")
