"""Intrinsics that work on a *group* of rows at once, so that their dot products share one reduction.

A group is the rows `index[j : j + GROUP]` of a matrix; the last before `end` repeats to fill it. Its own
values, one for each row, are a vector.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from artm_engine.em.vector_ir import (
    F32,
    FUSE,
    I32,
    I64,
    LANES,
    ROW,
    TOPICS,
    Vector,
    emit,
    fold_halves,
    larger,
    multiply_add,
    read,
    shuffle,
    splat,
    write,
)

GROUP = 8

_VALUES, _ROWS = Vector(GROUP), types.UniTuple(ROW, GROUP)


def _call(b: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return b.call(cgutils.get_or_insert_function(b.module, kind, name), arguments)


def _numbers(b: Any, index: Any, j: Any, end: Any) -> list[Any]:
    last = b.sub(end, I64(1))
    places = [j, *(_call(b, "llvm.smin.i64", I64, b.add(j, I64(g)), last) for g in range(1, GROUP))]
    return [b.zext(read(b, index.data, at, I32), I64) for at in places]


@intrinsic
def group_rows(_: Any, matrix: Any, index: Any, j: Any, end: Any, width: Any) -> Any:
    """Pointers to the group's rows."""

    def build(b: Any, matrix: Any, index: Any, j: Any, end: Any, width: Any) -> Any:
        return [b.gep(matrix.data, [b.mul(i, width)]) for i in _numbers(b, index, j, end)]

    return emit(_ROWS, [matrix, index, types.int64, types.int64, types.int64], build)


@intrinsic
def group_gather(_: Any, values: Any, index: Any, j: Any, end: Any) -> Any:
    """`values[i]` for each row i of the group."""

    def build(b: Any, values: Any, index: Any, j: Any, end: Any) -> Any:
        result = _VALUES.llvm(None)
        for g, i in enumerate(_numbers(b, index, j, end)):
            result = b.insert_element(result, read(b, values.data, i, F32), I32(g))
        return result

    return emit(_VALUES, [values, index, types.int64, types.int64], build)


@intrinsic
def group_values(_: Any, values: Any, j: Any, end: Any) -> Any:
    """`values[j : j + GROUP]`, with zeros from `end` on."""

    def build(b: Any, values: Any, j: Any, end: Any) -> Any:
        left = splat(b, b.trunc(b.sub(end, j), I32), GROUP)
        mask = b.icmp_signed("<", left.type(list(range(GROUP))), left)
        source, kind = b.bitcast(b.gep(values.data, [j]), _VALUES.llvm.as_pointer()), _VALUES.llvm
        return _call(b, f"llvm.masked.load.v{GROUP}f32.p0", kind, source, I32(4), mask, kind(None))

    return emit(_VALUES, [values, types.int64, types.int64], build)


@intrinsic
def group_zero(_: Any) -> Any:
    return emit(_VALUES, [], lambda b: _VALUES.llvm(None))


def _each_value(b: Any, values: Any) -> list[Any]:
    return [shuffle(b, values, values, [g] * LANES) for g in range(GROUP)]


@contextmanager
def _each_vector(b: Any, start: int, width: Any) -> Iterator[Any]:
    with cgutils.for_range_slice(b, I64(start), width, I64(LANES)) as (t, _):
        yield t


def _dots(b: Any, products: Any, width: Any) -> Any:
    """Lane g sums the products of the g-th pair of vectors that `products(t)` gives, over all t."""
    sums = [cgutils.alloca_once_value(b, b.fmul(y, x)) for y, x in products(I64(0))]
    with _each_vector(b, LANES, width) as t:
        for (y, x), partial in zip(products(t), sums, strict=True):
            b.store(multiply_add(b, y, x, b.load(partial)), partial)
    vectors = [b.load(partial) for partial in sums]
    # Two rounds stay within 128 bits, where shuffles are cheap, and the third joins the blocks.
    blocks = range(0, LANES, 4)
    evens = [base + start + i for start in blocks for base in (0, LANES) for i in (0, 2)]
    low = [base + start + i for start in blocks[::2] for base in (0, LANES) for i in range(4)]
    for lanes, step in ((evens, 1), (evens, 1), (low, 4)):
        vectors = [
            b.fadd(shuffle(b, x, y, lanes), shuffle(b, x, y, [i + step for i in lanes]))
            for x, y in zip(vectors[::2], vectors[1::2], strict=True)
        ]
    return fold_halves(b, vectors[0], GROUP)


@intrinsic
def group_dots(_: Any, rows: Any, x: Any, width: Any) -> Any:
    """The dot product of each row of the group with the row `x`."""

    def build(b: Any, rows: list[Any], x: Any, width: Any) -> Any:
        return _dots(b, lambda t: [(read(b, y, t), read(b, x, t)) for y in rows], width)

    return emit(_VALUES, [_ROWS, ROW, types.int64], build)


@intrinsic
def group_add(_: Any, out: Any, weights: Any, rows: Any, width: Any) -> Any:
    """Add the rows of the group, each times its weight, to the row `out`."""

    def build(b: Any, out: Any, weights: Any, rows: list[Any], width: Any) -> None:
        factors = _each_value(b, weights)
        with _each_vector(b, 0, width) as t:
            # Two chains halve the wait for the additions.
            chains = [b.fmul(factors[g], read(b, rows[g], t), flags=FUSE) for g in range(2)]
            for g in range(2, GROUP):
                chains[g % 2] = multiply_add(b, factors[g], read(b, rows[g], t), chains[g % 2])
            write(b, out, t, b.fadd(b.fadd(*chains), read(b, out, t)))

    return emit(types.void, [ROW, _VALUES, _ROWS, types.int64], build)


@intrinsic
def first_rows(_: Any, matrix: Any, width: Any) -> Any:
    """Pointers to the first `GROUP` rows of a matrix."""

    def build(b: Any, matrix: Any, width: Any) -> Any:
        return [b.gep(matrix.data, [b.mul(I64(g), width)]) for g in range(GROUP)]

    return emit(_ROWS, [matrix, types.int64], build)


@intrinsic
def group_discount(_: Any, out: Any, rows: Any, x: Any, width: Any, by_y: Any, by_x: Any, least: Any) -> Any:
    """Write y·max(1 − p·u·y, least)·max(1 − q·v·x, least) for each row y, and return its dot product with x.

    `by_y` is (p, u) and `by_x` is (q, v): the group's values, and a row over topics or None for 1.
    """
    has_u, has_v = by_y[1] != types.none, by_x[1] != types.none

    def build(b: Any, out: Any, rows: Any, x: Any, width: Any, *factors: Any) -> Any:
        (p, u), (q, v), least = factors
        ps, qs = _each_value(b, b.fneg(p)), _each_value(b, b.fneg(q))
        one, floor = TOPICS.llvm(1.0), splat(b, least)

        def products(t: Any) -> Iterator[tuple[Any, Any]]:
            x_t, u_t = read(b, x, t), has_u and read(b, u, t)
            v_x = b.fmul(read(b, v, t), x_t) if has_v else x_t
            for g in range(GROUP):
                y = read(b, rows[g], t)
                for factor, value in ((ps[g], b.fmul(u_t, y) if has_u else y), (qs[g], v_x)):
                    y = b.fmul(y, larger(b, multiply_add(b, factor, value, one), floor))
                write(b, out[g], t, y)
                yield y, x_t

        return _dots(b, products, width)

    return emit(_VALUES, [_ROWS, _ROWS, ROW, types.int64, by_y, by_x, types.float32], build)
