"""Explicit float32 vectors for numba kernels.

LLVM's own vectoriser leaves most of a core idle on the short rows of Φ and Θ. Here a `Vector` holds `LANES`
topics and takes the arithmetic operators. LLVM lowers it for any CPU.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, type_callable
from numpy.typing import NDArray

from artm_engine.em.vector_ir import (
    FUSE,
    I32,
    I64,
    LANES,
    ROW,
    TOPICS,
    Vector,
    emit,
    fetch,
    fold_halves,
    larger,
    multiply_add,
    read,
    row_of,
    shuffle,
    splat,
    write,
)

Floats = NDArray[np.float32]

ALIGNMENT = 64


def padded(n_topics: int) -> int:
    """The row length that holds `n_topics` in whole vectors."""
    return -(-n_topics // LANES) * LANES


def zeros(n_rows: int, n_topics: int) -> Floats:
    """A matrix for the kernels: rows padded with zeros to whole vectors, and aligned to cache lines."""
    return _aligned(np.zeros, n_rows, n_topics)


def empty(n_rows: int, n_topics: int) -> Floats:
    """As `zeros`, but holding anything."""
    return _aligned(np.empty, n_rows, n_topics)


def _aligned(allocate: Callable[..., Floats], n_rows: int, n_topics: int) -> Floats:
    size = n_rows * padded(n_topics)
    memory = allocate(size + ALIGNMENT // 4, np.float32)
    start = -memory.__array_interface__["data"][0] % ALIGNMENT // 4
    return memory[start : start + size].reshape(n_rows, padded(n_topics))


def pad(matrix: NDArray[Any]) -> Floats:
    """A copy of a matrix whose columns are topics, laid out for the kernels."""
    result = zeros(*matrix.shape)
    result[:, : matrix.shape[1]] = matrix
    return result


def _lanewise(function: Any, build: Callable[[Any, Any, Any], Any]) -> None:
    """Teach numba a function of two vectors, either of which may be a number."""

    def result(x: Any, y: Any) -> Any:
        return next((kind for kind in (x, y) if isinstance(kind, Vector)), None)

    def generate(context: Any, b: Any, signature: Any, values: list[Any]) -> Any:
        vector = signature.return_type
        x, y = (
            value if kind == vector else splat(b, context.cast(b, value, kind, types.float32), vector.lanes)
            for kind, value in zip(signature.args, values, strict=True)
        )
        return build(b, x, y)

    type_callable(function)(lambda _: result)
    for kinds in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        lower_builtin(function, *kinds)(generate)


def maximum(x: Any, y: Any) -> Any:
    """The larger in each lane; `y` where `x` is NaN."""


def minimum(x: Any, y: Any) -> Any:
    """The smaller in each lane; `y` where `x` is NaN."""


def where_not_negative(x: Any, y: Any) -> Any:
    """`y` where `x` is at least zero, and zero elsewhere."""


def above(x: Any, limit: Any) -> Any:
    """`x` where it exceeds the limit, and zero elsewhere."""


def below(x: Any, limit: Any) -> Any:
    """`x` where it is under the limit, and zero elsewhere, NaN included."""


for _add in (operator.add, operator.iadd):
    _lanewise(_add, lambda b, x, y: b.fadd(x, y, flags=FUSE))
_lanewise(operator.sub, lambda b, x, y: b.fsub(x, y, flags=FUSE))
_lanewise(operator.mul, lambda b, x, y: b.fmul(x, y, flags=FUSE))
_lanewise(operator.truediv, lambda b, x, y: b.fdiv(x, y))
_lanewise(maximum, larger)
_lanewise(minimum, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
_lanewise(
    where_not_negative, lambda b, x, y: b.select(b.fcmp_ordered(">=", x, x.type(None)), y, x.type(None))
)
_lanewise(above, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, x.type(None)))
_lanewise(below, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, x.type(None)))


@intrinsic
def row(_: Any, matrix: Any, i: Any) -> Any:
    """A pointer to row i of a C-ordered matrix."""
    return emit(ROW, [matrix, types.int64], row_of)


@intrinsic
def moved(_: Any, pointer: Any, n: Any) -> Any:
    """A pointer to the number that is n further on."""
    return emit(ROW, [ROW, types.int64], lambda b, pointer, n: b.gep(pointer, [n]))


@intrinsic
def load(_: Any, pointer: Any, t: Any) -> Any:
    """Topics t to t + LANES of a row."""
    return emit(TOPICS, [ROW, types.int64], read)


@intrinsic
def store(_: Any, pointer: Any, t: Any, x: Any) -> Any:
    """Write topics t to t + LANES of a row."""
    return emit(types.void, [ROW, types.int64, TOPICS], write)


@intrinsic
def zero(_: Any) -> Any:
    """A vector of topics, all zero."""
    return emit(TOPICS, [], lambda b: TOPICS.llvm(None))


@intrinsic
def total(_: Any, x: Any) -> Any:
    """The sum of a vector's lanes."""
    return emit(types.float32, [x], lambda b, x: b.extract_element(fold_halves(b, x, 1), I32(0)))


@intrinsic
def log(_: Any, x: Any) -> Any:
    """The natural logarithm of positive lanes, to float32's precision."""

    def build(b: Any, x: Any) -> Any:
        whole = ir.VectorType(I32, x.type.count)
        # x = m·2^e with m in [√½, √2), and ln m = 2 atanh(s) for s = (m − 1)/(m + 1).
        bits = b.bitcast(x, whole)
        e = b.ashr(b.sub(bits, whole(0x3F3504F3)), whole(23))
        m = b.bitcast(b.sub(bits, b.shl(e, whole(23))), x.type)
        s = b.fdiv(b.fsub(m, x.type(1.0)), b.fadd(m, x.type(1.0)))
        series = x.type(2 / 7)
        for coefficient in (2 / 5, 2 / 3, 2.0):
            series = multiply_add(b, series, b.fmul(s, s), x.type(coefficient))
        return multiply_add(b, b.sitofp(e, x.type), x.type(float(np.log(2))), b.fmul(series, s))

    return emit(x, [x], build)


@intrinsic
def running_total(_: Any, x: Any) -> Any:
    """In each lane, the sum of the lanes up to it; and the sum of all."""

    def build(b: Any, x: Any) -> list[Any]:
        n = x.type.count
        for power in range(n.bit_length() - 1):
            x = b.fadd(x, shuffle(b, x.type(None), x, range(n - 2**power, 2 * n - 2**power)))
        return [x, b.extract_element(x, I32(n - 1))]

    return emit(types.Tuple([x, types.float32]), [x], build)


@intrinsic
def count_up_to(_: Any, x: Any, limit: Any) -> Any:
    """The number of lanes in which `x` does not exceed the limit."""

    def build(b: Any, x: Any, limit: Any) -> Any:
        lanes = b.bitcast(b.fcmp_ordered("<=", x, limit), ir.IntType(x.type.count))
        return b.ctpop(b.zext(lanes, I64))

    return emit(types.int64, [x, x], build)


@intrinsic(prefer_literal=True)
def prefetch(_: Any, pointer: Any, t: Any, level: Any) -> Any:
    """Start to bring topics t to t + LANES of a row into the cache of this level, which is a constant."""

    def build(b: Any, pointer: Any, t: Any, _: Any) -> None:
        fetch(b, pointer, t, level.literal_value)

    return emit(types.void, [ROW, types.int64, level], build)
