"""Intrinsics that work on a *group* of rows at once, so that their dot products share one reduction.

A group is the rows `index[j : j + GROUP]` of a matrix. Its own values, one for each row, are a vector.
A group may run past the rows that are wanted: the others have counts of zero.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from artm_engine.em.formulas import left_over
from artm_engine.em.vector_ir import (
    F32,
    I32,
    I64,
    LANES,
    ROW,
    Vector,
    add_across,
    add_products,
    apply,
    emit,
    fetch,
    fold_halves,
    multiply_add,
    read,
    read_up_to,
    row_numbers,
    shuffle,
    write,
)

GROUP = 8

_VALUES, _ROWS = Vector(GROUP), types.UniTuple(ROW, GROUP)


@intrinsic
def group_rows(_: Any, matrix: Any, index: Any, j: Any, width: Any) -> Any:
    """Pointers to the group's rows."""

    def build(b: Any, matrix: Any, index: Any, j: Any, width: Any) -> Any:
        return [b.gep(matrix.data, [b.mul(i, width)]) for i in row_numbers(b, index, j, GROUP)]

    return emit(_ROWS, [matrix, index, types.int64, types.int64], build)


@intrinsic
def group_gather(_: Any, values: Any, index: Any, j: Any) -> Any:
    """`values[i]` for each row i of the group."""

    def build(b: Any, values: Any, index: Any, j: Any) -> Any:
        result = _VALUES.llvm(None)
        for g, i in enumerate(row_numbers(b, index, j, GROUP)):
            result = b.insert_element(result, read(b, values.data, i, F32), I32(g))
        return result

    return emit(_VALUES, [values, index, types.int64], build)


@intrinsic
def group_values(_: Any, values: Any, j: Any, end: Any) -> Any:
    """`values[j : j + GROUP]`, with zeros from `end` on."""
    return emit(_VALUES, [values, types.int64, types.int64], partial(read_up_to, lanes=GROUP))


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
        for (y, x), so_far in zip(products(t), sums, strict=True):
            b.store(multiply_add(b, y, x, b.load(so_far)), so_far)
    return fold_halves(b, add_across(b, [b.load(each) for each in sums]), GROUP)


@intrinsic
def group_dots(_: Any, rows: Any, x: Any, width: Any, coming: Any) -> Any:
    """The dot product of each row of the group with the row `x`, while the `coming` rows are fetched."""

    def build(b: Any, rows: list[Any], x: Any, width: Any, coming: list[Any]) -> Any:
        def products(t: Any) -> list[tuple[Any, Any]]:
            for y in coming:
                fetch(b, y, t, 1)
            return [(read(b, y, t), read(b, x, t)) for y in rows]

        return _dots(b, products, width)

    return emit(_VALUES, [_ROWS, ROW, types.int64, _ROWS], build)


@intrinsic
def group_add(_: Any, out: Any, weights: Any, rows: Any, width: Any) -> Any:
    """Add the rows of the group, each times its weight, to the row `out`."""

    def build(b: Any, out: Any, weights: Any, rows: list[Any], width: Any) -> None:
        factors = _each_value(b, weights)
        with _each_vector(b, 0, width) as t:
            add_products(b, out, t, factors, [read(b, y, t) for y in rows])

    return emit(types.void, [ROW, _VALUES, _ROWS, types.int64], build)


@intrinsic
def first_rows(_: Any, matrix: Any, width: Any) -> Any:
    """Pointers to the first `GROUP` rows of a matrix."""

    def build(b: Any, matrix: Any, width: Any) -> Any:
        return [b.gep(matrix.data, [b.mul(I64(g), width)]) for g in range(GROUP)]

    return emit(_ROWS, [matrix, types.int64], build)


@intrinsic
def group_discount(_: Any, out: Any, rows: Any, x: Any, width: Any, by_y: Any, by_x: Any) -> Any:
    """Write y·left_over(p, u·y)·left_over(q, v·x) for each row y, and return its dot product with x.

    `by_y` is (p, u) and `by_x` is (q, v): the group's values, and a row over topics or None for 1.
    """
    has_u, has_v = by_y[1] != types.none, by_x[1] != types.none

    def build(b: Any, out: Any, rows: Any, x: Any, width: Any, *factors: Any) -> Any:
        (p, u), (q, v) = factors
        ps, qs = _each_value(b, p), _each_value(b, q)

        def products(t: Any) -> Iterator[tuple[Any, Any]]:
            x_t, u_t = read(b, x, t), has_u and read(b, u, t)
            v_x = b.fmul(read(b, v, t), x_t) if has_v else x_t
            for g in range(GROUP):
                y = read(b, rows[g], t)
                for factor, value in ((ps[g], b.fmul(u_t, y) if has_u else y), (qs[g], v_x)):
                    y = b.fmul(y, apply(b, left_over, factor, value))
                write(b, out[g], t, y)
                yield y, x_t

        return _dots(b, products, width)

    return emit(_VALUES, [_ROWS, _ROWS, ROW, types.int64, by_y, by_x], build)
