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
    I32,
    I64,
    LANES,
    ROW,
    TOPICS,
    Vector,
    add_across,
    add_pairs,
    add_products,
    emit,
    fetch,
    fold_halves,
    multiply_add,
    read,
    read_up_to,
    row_of,
    shuffle,
    start_of,
    write,
)

QUAD = 4


def _depth(span: int) -> int:
    return QUAD if span == QUAD else GROUP


def _size(span: int) -> int:
    return _depth(span) * LANES // span


@contextmanager
def _each_span(b: Any, span: int, n_topics: Any, start: Any = None) -> Iterator[Any]:
    with cgutils.for_range_slice(b, start or I64(0), n_topics, I64(span)) as (t, _):
        yield t


def _whole_vectors(b: Any, span: int, n_topics: Any) -> Any:
    """How many topics are in vectors that the spans fill."""
    return b.and_(b.add(n_topics, I64(span - 1)), I64(-LANES))


def _places(b: Any, span: int, t: Any) -> list[Any]:
    """Where a group's vectors for the topics from t on are."""
    return [b.add(b.mul(t, I64(_size(span))), I64(k * LANES)) for k in range(_depth(span))]


def _joined(b: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [shuffle(b, x, y, range(2 * x.type.count)) for x, y in pairs]
    return parts[0]


def _even_spans(span: int) -> list[int]:
    """The lanes of every other span of two vectors."""
    return [start + i for start in range(0, 2 * LANES, 2 * span) for i in range(span)]


def _transposed(b: Any, rows: list[Any], span: int) -> list[Any]:
    """Vector i has span i of each row."""
    for _ in range(len(rows).bit_length() - 1):
        pairs = list(zip(rows[::2], rows[1::2], strict=True))
        rows = [shuffle(b, x, y, [i + odd for i in _even_spans(span)]) for odd in (0, span) for x, y in pairs]
    return rows


def _factors(b: Any, span: int, weights: Any) -> list[Any]:
    """The weights of a group's rows, laid out as its vectors are."""
    depth = _depth(span)
    return [shuffle(b, weights, weights, [i // span * depth + k for i in range(LANES)]) for k in range(depth)]


def _folded(b: Any, quads: list[Any]) -> Any:
    """One vector of topics from the sums of its quads, or of its first few."""
    quads = quads + [TOPICS.llvm(None)] * (LANES // QUAD - len(quads))
    while len(quads) > 1:
        quads = add_pairs(b, quads, _even_spans(QUAD), QUAD)
    return quads[0]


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
    """Fill a group with the rows that `index` names from j on, and start to fetch as many after them."""
    n = span.literal_value

    def build(b: Any, _: Any, group: Any, matrix: Any, index: Any, j: Any, n_topics: Any) -> None:
        numbers, whole = start_of(b, index, j, 2 * _size(n)), _whole_vectors(b, n, n_topics)
        # Unrolling this loop would gain nothing, and take seconds to compile.
        with cgutils.for_range(b, I64(_depth(n))) as loop:
            places = (b.add(loop.index, I64(i)) for i in range(0, 2 * _size(n), _depth(n)))
            rows = [row_of(b, matrix, b.zext(read(b, numbers, at, I32), I64)) for at in places]
            rows, coming = rows[: LANES // n], rows[LANES // n :]
            vectors = b.gep(group, [b.mul(loop.index, I64(LANES))])
            with _each_span(b, LANES, whole) as t:
                for y in coming:
                    fetch(b, y, t, 1)
                for i, vector in enumerate(_transposed(b, [read(b, y, t) for y in rows], n)):
                    write(b, vectors, _places(b, n, b.add(t, I64(i * n)))[0], vector)
            with _each_span(b, n, n_topics, whole) as t:
                for y in coming:
                    fetch(b, y, t, 1)
                parts = [read(b, y, t, ir.VectorType(F32, n)) for y in rows]
                write(b, vectors, _places(b, n, t)[0], _joined(b, parts))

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
        factors = _factors(b, n, behind[1]) if has_behind else []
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
        return _folded(b, vectors)

    return emit(TOPICS, [ROW, types.int64], build)


@intrinsic
def sum_quads(_: Any, out: Any, groups: Any, weights: Any, n_groups: Any, n_topics: Any) -> Any:
    """Set the row `out` to the sum of the rows of some groups in quads, each times its weight."""

    def build(b: Any, out: Any, groups: Any, weights: Any, n_groups: Any, n_topics: Any) -> None:
        filled, whole = b.and_(b.add(n_topics, I64(QUAD - 1)), I64(-QUAD)), _whole_vectors(b, QUAD, n_topics)

        def one_vector(t: Any, n_quads: int) -> None:
            sums = [cgutils.alloca_once(b, TOPICS.llvm, zfill=True) for _ in range(n_quads)]
            with cgutils.for_range(b, n_groups) as loop:
                first = b.mul(loop.index, I64(LANES))
                factors, group = (
                    _factors(b, QUAD, read(b, weights, first)),
                    b.gep(groups, [b.mul(first, filled)]),
                )
                for i, so_far in enumerate(sums):
                    rows = [read(b, group, at) for at in _places(b, QUAD, b.add(t, I64(i * QUAD)))]
                    add_products(b, b.bitcast(so_far, F32.as_pointer()), I64(0), factors, rows)
            write(b, out, t, _folded(b, [b.load(each) for each in sums]))

        with _each_span(b, LANES, whole) as t:
            one_vector(t, LANES // QUAD)
        for n_quads in range(1, LANES // QUAD):
            with b.if_then(b.icmp_signed("==", b.sub(filled, whole), I64(n_quads * QUAD))):
                one_vector(whole, n_quads)

    return emit(types.void, [ROW, ROW, ROW, types.int64, types.int64], build)
