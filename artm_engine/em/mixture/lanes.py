"""Finding the largest of a row's topics with no branch, which a short document would mispredict."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from artm_engine.em.simd import load, maximum, zero
from artm_engine.em.vector_ir import I32, I64, LANES, emit, larger, shuffle
from artm_engine.jit import inlined


@inlined
def largest(p: Any, width: int) -> Any:
    lanes = load(p, 0)
    for t in range(LANES, width, LANES):
        lanes = maximum(load(p, t), lanes)
    return _largest_lane(lanes)


@inlined
def first_reaching(p: Any, width: int, limit: Any) -> int:
    """The first topic that has at least `limit`, or else 0."""
    topic = 0
    for t in range(width - LANES, -1, -LANES):
        lane = _first_lane(load(p, t), zero() + limit)
        topic = t + lane if lane < LANES else topic
    return topic


@intrinsic  # type: ignore[untyped-decorator]
def _largest_lane(_: Any, x: Any) -> Any:
    def build(b: Any, x: Any) -> Any:
        while (n := x.type.count) > 1:
            x = larger(b, shuffle(b, x, x, range(n // 2)), shuffle(b, x, x, range(n // 2, n)))
        return b.extract_element(x, I32(0))

    return emit(types.float32, [x], build)


@intrinsic  # type: ignore[untyped-decorator]
def _first_lane(_: Any, x: Any, limit: Any) -> Any:
    """The first in which `x` reaches the limit; past the last if none does."""

    def build(b: Any, x: Any, limit: Any) -> Any:
        lanes = b.bitcast(b.fcmp_ordered(">=", x, limit), ir.IntType(x.type.count))
        return b.cttz(b.zext(lanes, I64), ir.IntType(1)(0))

    return emit(types.int64, [x, x], build)
