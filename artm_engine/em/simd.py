"""Explicit float32 vectors for numba kernels.

LLVM's own vectoriser leaves most of a core idle on the short rows of Φ and Θ. Here a `Vector` holds `LANES`
topics and takes the arithmetic operators; a *group* is `GROUP` rows that are worked on together, so that
their dot products share one reduction and one division. LLVM lowers all of it for any CPU.
"""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8
GROUP = 8
ALIGNMENT = 64

_F32, _I32, _I64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_FUSE = ("contract",)


def padded(n_topics: int) -> int:
    """The row length that holds `n_topics` in whole vectors."""
    return -(-n_topics // LANES) * LANES


def zeros(n_rows: int, n_topics: int) -> Floats:
    """A matrix for the kernels: rows padded with zeros to whole vectors, and aligned to cache lines."""
    size = n_rows * padded(n_topics)
    memory = np.zeros(size + ALIGNMENT // 4, np.float32)
    start = -memory.__array_interface__["data"][0] % ALIGNMENT // 4
    return memory[start : start + size].reshape(n_rows, padded(n_topics))


def pad(matrix: NDArray[Any]) -> Floats:
    """A copy of a matrix whose columns are topics, laid out for the kernels."""
    result = zeros(*matrix.shape)
    result[:, : matrix.shape[1]] = matrix
    return result


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.llvm = ir.VectorType(_F32, lanes)
        super().__init__(f"Vector({lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


_TOPICS, _PER_ROW = Vector(LANES), Vector(GROUP)
_ROW = types.CPointer(types.float32)
_ROWS = types.UniTuple(_ROW, GROUP)


def _emit(result: Any, arguments: list[Any], build: Callable[..., Any]) -> Any:
    """An intrinsic's signature and code, from a function of the IR builder and the arguments.

    Tuples come and go as lists, and arrays come as numba's structure.
    """

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        def unpack(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value)
            return cgutils.unpack_tuple(builder, value) if isinstance(kind, types.BaseTuple) else value

        value = build(builder, *map(unpack, signature.args, values))
        if result is types.void:
            return context.get_dummy_value()
        return context.make_tuple(builder, result, value) if isinstance(value, list) else value

    return result(*arguments), generate


def _shuffle(b: Any, x: Any, y: Any, lanes: Any) -> Any:
    lanes = list(lanes)
    return b.shuffle_vector(x, y, ir.Constant(ir.VectorType(_I32, len(lanes)), lanes))


def _splat(b: Any, value: Any, lanes: int) -> Any:
    one = b.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, _I32(0))
    return _shuffle(b, one, one, [0] * lanes)


def _call(b: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return b.call(cgutils.get_or_insert_function(b.module, kind, name), arguments)


def _address(b: Any, row: Any, t: Any, vector: Vector = _TOPICS) -> Any:
    return b.bitcast(b.gep(row, [t]), vector.llvm.as_pointer())


def _load(b: Any, row: Any, t: Any) -> Any:
    return b.load(_address(b, row, t), typ=_TOPICS.llvm, align=4)


def _row(b: Any, matrix: Any, i: Any) -> Any:
    return b.gep(matrix.data, [b.mul(i, b.extract_value(matrix.shape, 1))])


def _maximum(b: Any, x: Any, y: Any) -> Any:
    return b.select(b.fcmp_ordered(">", x, y), x, y)


def _each_lane(b: Any, x: Any) -> list[Any]:
    return [_shuffle(b, x, x, [g] * LANES) for g in range(GROUP)]


def _fold_halves(b: Any, x: Any, lanes: int) -> Any:
    while (n := x.type.count) > lanes:
        x = b.fadd(_shuffle(b, x, x, range(n // 2)), _shuffle(b, x, x, range(n // 2, n)))
    return x


def _lanewise(function: Any, build: Callable[[Any, Any, Any], Any]) -> None:
    """Teach numba a function of two vectors, either of which may be a number."""

    def result(x: Any, y: Any) -> Any:
        return next((kind for kind in (x, y) if isinstance(kind, Vector)), None)

    def generate(context: Any, b: Any, signature: Any, values: list[Any]) -> Any:
        vector = signature.return_type
        x, y = (
            value if kind == vector else _splat(b, context.cast(b, value, kind, types.float32), vector.lanes)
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
    _lanewise(_add, lambda b, x, y: b.fadd(x, y, flags=_FUSE))
_lanewise(operator.sub, lambda b, x, y: b.fsub(x, y, flags=_FUSE))
_lanewise(operator.mul, lambda b, x, y: b.fmul(x, y, flags=_FUSE))
_lanewise(operator.truediv, lambda b, x, y: b.fdiv(x, y))
_lanewise(maximum, _maximum)
_lanewise(minimum, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
_lanewise(
    where_not_negative, lambda b, x, y: b.select(b.fcmp_ordered(">=", x, x.type(None)), y, x.type(None))
)
_lanewise(above, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, x.type(None)))
_lanewise(below, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, x.type(None)))


@intrinsic
def row(_: Any, matrix: Any, i: Any) -> Any:
    """A pointer to row i of a C-ordered matrix."""
    return _emit(_ROW, [matrix, types.int64], _row)


@intrinsic
def load(_: Any, pointer: Any, t: Any) -> Any:
    """Topics t to t + LANES of a row."""
    return _emit(_TOPICS, [_ROW, types.int64], _load)


@intrinsic
def store(_: Any, pointer: Any, t: Any, x: Any) -> Any:
    """Write topics t to t + LANES of a row."""
    return _emit(
        types.void, [_ROW, types.int64, _TOPICS], lambda b, p, t, x: b.store(x, _address(b, p, t), 4)
    )


@intrinsic
def zero(_: Any) -> Any:
    """A vector of topics, all zero."""
    return _emit(_TOPICS, [], lambda b: _TOPICS.llvm(None))


@intrinsic
def total(_: Any, x: Any) -> Any:
    """The sum of a vector's lanes."""
    return _emit(types.float32, [x], lambda b, x: b.extract_element(_fold_halves(b, x, 1), _I32(0)))


@intrinsic
def log(_: Any, x: Any) -> Any:
    """The natural logarithm of positive lanes, to float32's precision."""

    def build(b: Any, x: Any) -> Any:
        whole = ir.VectorType(_I32, x.type.count)
        # x = m·2^e with m in [√½, √2), and ln m = 2 atanh(s) for s = (m − 1)/(m + 1).
        bits = b.bitcast(x, whole)
        e = b.ashr(b.sub(bits, whole(0x3F3504F3)), whole(23))
        m = b.bitcast(b.sub(bits, b.shl(e, whole(23))), x.type)
        s = b.fdiv(b.fsub(m, x.type(1.0)), b.fadd(m, x.type(1.0)))
        series = x.type(2 / 7)
        for coefficient in (2 / 5, 2 / 3, 2.0):
            series = _multiply_add(b, series, b.fmul(s, s), x.type(coefficient))
        return _multiply_add(b, b.sitofp(e, x.type), x.type(float(np.log(2))), b.fmul(series, s))

    return _emit(x, [x], build)


def _multiply_add(b: Any, x: Any, y: Any, z: Any) -> Any:
    return b.fadd(b.fmul(x, y, flags=_FUSE), z, flags=_FUSE)


@intrinsic
def group_rows(_: Any, matrix: Any, index: Any, j: Any, end: Any) -> Any:
    """Pointers to the rows `index[j : j + GROUP]`; the last before `end` repeats to fill the group."""

    def build(b: Any, matrix: Any, index: Any, j: Any, end: Any) -> Any:
        return [_row(b, matrix, i) for i in _group_index(b, index, j, end)]

    return _emit(_ROWS, [matrix, index, types.int64, types.int64], build)


@intrinsic
def group_gather(_: Any, values: Any, index: Any, j: Any, end: Any) -> Any:
    """The value that belongs to each of `group_rows`."""

    def build(b: Any, values: Any, index: Any, j: Any, end: Any) -> Any:
        result = _PER_ROW.llvm(None)
        for g, i in enumerate(_group_index(b, index, j, end)):
            result = b.insert_element(result, b.load(b.gep(values.data, [i])), _I32(g))
        return result

    return _emit(_PER_ROW, [values, index, types.int64, types.int64], build)


def _group_index(b: Any, index: Any, j: Any, end: Any) -> list[Any]:
    last = b.sub(end, _I64(1))
    places = [_call(b, "llvm.smin.i64", _I64, b.add(j, _I64(g)), last) for g in range(GROUP)]
    return [b.zext(b.load(b.gep(index.data, [at])), _I64) for at in places]


@intrinsic
def group_values(_: Any, values: Any, j: Any, end: Any) -> Any:
    """`values[j : j + GROUP]`, with zeros from `end` on."""

    def build(b: Any, values: Any, j: Any, end: Any) -> Any:
        left = _splat(b, b.trunc(b.sub(end, j), _I32), GROUP)
        mask = b.icmp_signed("<", left.type(list(range(GROUP))), left)
        source, nothing = _address(b, values.data, j, _PER_ROW), _PER_ROW.llvm(None)
        return _call(b, f"llvm.masked.load.v{GROUP}f32.p0", _PER_ROW.llvm, source, _I32(4), mask, nothing)

    return _emit(_PER_ROW, [values, types.int64, types.int64], build)


@intrinsic
def group_zero(_: Any) -> Any:
    """One lane for each row of a group, all zero."""
    return _emit(_PER_ROW, [], lambda b: _PER_ROW.llvm(None))


def _lane_sums(b: Any, vectors: list[Any]) -> Any:
    """Lane g is the sum of vector g. The first two rounds stay within 128 bits, where shuffles are cheap."""
    blocks = range(0, LANES, 4)
    for _ in range(2):
        evens = [base + start + i for start in blocks for base in (0, LANES) for i in (0, 2)]
        vectors = [
            b.fadd(_shuffle(b, x, y, evens), _shuffle(b, x, y, [i + 1 for i in evens]))
            for x, y in zip(vectors[::2], vectors[1::2], strict=True)
        ]
    low = [base + start + i for start in blocks[::2] for base in (0, LANES) for i in range(4)]
    both = b.fadd(_shuffle(b, *vectors, low), _shuffle(b, *vectors, [i + 4 for i in low]))  # type: ignore[call-arg]
    return _fold_halves(b, both, GROUP)


@contextmanager
def _each_vector(b: Any, start: int, width: Any) -> Iterator[Any]:
    with cgutils.for_range_slice(b, _I64(start), width, _I64(LANES)) as (t, _):
        yield t


@intrinsic
def group_dots(_: Any, rows: Any, x: Any, width: Any) -> Any:
    """The dot product of each row of the group with the row `x`."""

    def build(b: Any, rows: list[Any], x: Any, width: Any) -> Any:
        first = _load(b, x, _I64(0))
        sums = [cgutils.alloca_once_value(b, b.fmul(_load(b, y, _I64(0)), first)) for y in rows]
        with _each_vector(b, LANES, width) as t:
            topics = _load(b, x, t)
            for y, partial in zip(rows, sums, strict=True):
                b.store(_multiply_add(b, _load(b, y, t), topics, b.load(partial)), partial)
        return _lane_sums(b, [b.load(partial) for partial in sums])

    return _emit(_PER_ROW, [_ROWS, _ROW, types.int64], build)


@intrinsic
def group_add(_: Any, out: Any, weights: Any, rows: Any, width: Any) -> Any:
    """Add the rows of the group, each times its lane of `weights`, to the row `out`."""

    def build(b: Any, out: Any, weights: Any, rows: list[Any], width: Any) -> None:
        factors = _each_lane(b, weights)
        with _each_vector(b, 0, width) as t:
            # Two chains halve the wait for the additions.
            chains = [b.fmul(factors[g], _load(b, rows[g], t), flags=_FUSE) for g in range(2)]
            for g in range(2, GROUP):
                chains[g % 2] = _multiply_add(b, factors[g], _load(b, rows[g], t), chains[g % 2])
            b.store(b.fadd(b.fadd(*chains), _load(b, out, t)), _address(b, out, t), 4)

    return _emit(types.void, [_ROW, _PER_ROW, _ROWS, types.int64], build)


@intrinsic
def group_discount(_: Any, out: Any, rows: Any, by_row: Any, x: Any, by_x: Any, least: Any) -> Any:
    """Rows y·max(1 − k·u·y, least)·max(1 − l·v·x, least), written to the first rows of the matrix `out`.

    `by_row` is (k, u) and `by_x` is (l, v): a lane for each row of the group, and a row over topics or None.
    """

    def build(b: Any, out: Any, rows: list[Any], k_u: Any, x: Any, l_v: Any, least: Any) -> Any:
        (k, u), (ell, v) = k_u, l_v
        one, floor = _TOPICS.llvm(1.0), _splat(b, least, LANES)
        targets = [_row(b, out, _I64(g)) for g in range(GROUP)]
        ks, ells = (_each_lane(b, b.fneg(lanes)) for lanes in (k, ell))
        with _each_vector(b, 0, b.extract_value(out.shape, 1)) as t:
            u_t = None if by_row[1] == types.none else _load(b, u, t)
            v_x = _load(b, x, t) if by_x[1] == types.none else b.fmul(_load(b, v, t), _load(b, x, t))
            for g in range(GROUP):
                y = result = _load(b, rows[g], t)
                for factor, value in ((ks[g], y if u_t is None else b.fmul(u_t, y)), (ells[g], v_x)):
                    result = b.fmul(result, _maximum(b, _multiply_add(b, factor, value, one), floor))
                b.store(result, _address(b, targets[g], t), 4)
        return targets

    return _emit(_ROWS, [out, _ROWS, by_row, _ROW, by_x, types.float32], build)
