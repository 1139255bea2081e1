"""Intrinsics that work on a group of rows that has been copied into a panel.

A vector of a panel holds `span` topics of each of `LANES // span` rows: a whole vector of one row, or a quad
of several. A group is, for each `span` topics, `depth(span)` such vectors, and vector k has the rows k,
k + depth, and so on. Sums are kept in the same way, and folded at the end. `span` must be a constant.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from artm_engine.em.groups import GROUP
from artm_engine.em.vector_ir import (
    F32,
    I64,
    LANES,
    ROW,
    TOPICS,
    Vector,
    add_across,
    add_pairs,
    add_products,
    emit,
    fold_halves,
    multiply_add,
    read,
    read_up_to,
    row_numbers,
    row_of,
    shuffle,
    write,
)

QUAD = 4


def _depth(span: int) -> int:
    return QUAD if span == QUAD else GROUP


def _size(span: int) -> int:
    return _depth(span) * LANES // span


@contextmanager
def _each_span(b: Any, span: int, n_topics: Any) -> Iterator[Any]:
    with cgutils.for_range_slice(b, I64(0), n_topics, I64(span)) as (t, _):
        yield t


def _places(b: Any, span: int, t: Any) -> list[Any]:
    """Where a group's vectors for the topics from t on are."""
    return [b.add(b.mul(t, I64(_size(span))), I64(k * LANES)) for k in range(_depth(span))]


def _joined(b: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [shuffle(b, x, y, range(2 * x.type.count)) for x, y in pairs]
    return parts[0]


@intrinsic(prefer_literal=True)
def group_size(_: Any, span: Any) -> Any:
    return emit(types.int64, [span], lambda *_: I64(_size(span.literal_value)))


@intrinsic(prefer_literal=True)
def panel_values(_: Any, span: Any, values: Any, j: Any, end: Any) -> Any:
    """One of the values from j on for each row of a group, with zeros from `end` on."""
    lanes = _size(span.literal_value)

    def build(b: Any, _: Any, values: Any, j: Any, end: Any) -> Any:
        return read_up_to(b, values, j, end, lanes)

    return emit(Vector(lanes), [span, values, types.int64, types.int64], build)


@intrinsic(prefer_literal=True)
def panel_copy(_: Any, span: Any, group: Any, matrix: Any, index: Any, j: Any, n_topics: Any) -> Any:
    """Fill a group with the rows that `index` names from j on."""
    n = span.literal_value

    def build(b: Any, _: Any, group: Any, matrix: Any, index: Any, j: Any, n_topics: Any) -> None:
        rows = [row_of(b, matrix, i) for i in row_numbers(b, index, j, _size(n))]
        with _each_span(b, n, n_topics) as t:
            for k, at in enumerate(_places(b, n, t)):
                parts = [read(b, y, t, ir.VectorType(F32, n)) for y in rows[k :: _depth(n)]]
                write(b, group, at, _joined(b, parts))

    return emit(types.void, [span, ROW, matrix, index, types.int64, types.int64], build)


@intrinsic(prefer_literal=True)
def panel_step(_: Any, span: Any, ahead: Any, behind: Any, n_topics: Any) -> Any:
    """The dot products of one group with a row, while the weighted rows of another are added to their sums.

    `ahead` is (group, row) and `behind` is (group, weights, sums). Either may be None.
    """
    n, depth = span.literal_value, _depth(span.literal_value)
    has_ahead, has_behind = ahead != types.none, behind != types.none

    def build(b: Any, _: Any, ahead: Any, behind: Any, n_topics: Any) -> Any:
        dots = [cgutils.alloca_once_value(b, TOPICS.llvm(None)) for _ in range(depth)]
        if has_behind:
            lanes = ([lane // n * depth + k for lane in range(LANES)] for k in range(depth))
            factors = [shuffle(b, behind[1], behind[1], each) for each in lanes]
        with _each_span(b, n, n_topics) as t:
            places = _places(b, n, t)
            if has_ahead:
                x = _joined(b, [read(b, ahead[1], t, ir.VectorType(F32, n))] * (LANES // n))
                for at, so_far in zip(places, dots, strict=True):
                    b.store(multiply_add(b, read(b, ahead[0], at), x, b.load(so_far)), so_far)
            if has_behind:
                rows = [read(b, behind[0], at) for at in places]
                add_products(b, behind[2], b.mul(t, I64(LANES // n)), factors, rows)
        return fold_halves(b, add_across(b, [b.load(each) for each in dots]), _size(n))

    return emit(Vector(_size(n)), [span, ahead, behind, types.int64], build)


@intrinsic
def take_quads(_: Any, sums: Any, t: Any) -> Any:
    """Topics t to t + LANES of sums that are kept in quads, which become zero."""

    def build(b: Any, sums: Any, t: Any) -> Any:
        n = LANES // QUAD
        places = [b.add(b.mul(t, I64(n)), I64(k * LANES)) for k in range(n)]
        vectors = [read(b, sums, at) for at in places]
        for at in places:
            write(b, sums, at, TOPICS.llvm(None))
        evens = [start + i for start in range(0, 2 * LANES, 2 * QUAD) for i in range(QUAD)]
        while len(vectors) > 1:
            vectors = add_pairs(b, vectors, evens, QUAD)
        return vectors[0]

    return emit(TOPICS, [ROW, types.int64], build)
