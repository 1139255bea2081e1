"""The operations of `warp.Warp`, compiled for the GPU.

Lane l holds the quads l, l + lanes, ... of a row, so the lanes read neighbouring 16 bytes. A row is a whole
number of quads, and only a lane's last one can be past its end; that one reads as zero and is not written.
"""

import math
from collections.abc import Callable
from functools import partial, reduce
from types import ModuleType
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.extending import intrinsic

from artm_engine.em.cuda.tile_ir import F32, ZERO, Cells, Tile, divide, emit, instruction, larger
from artm_engine.em.cuda.warp import QUAD, WARP, Layout

I32, I64, FLOAT4 = ir.IntType(32), ir.IntType(64), ir.VectorType(F32, QUAD)
BUTTERFLY = 3


def _call(b: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return b.call(cgutils.get_or_insert_function(b.module, kind, name), arguments)


def _thread(b: Any) -> Any:
    return _call(b, "llvm.nvvm.read.ptx.sreg.tid.x", I32)


def _quads(layout: Layout, b: Any, matrix: Any, i: Any) -> tuple[list[Any], Any]:
    """Pointers to this lane's quads of row i, all within the row, and whether the last is really its own."""
    length = b.trunc(b.extract_value(matrix.shape, 1), I32)
    row = b.gep(matrix.data, [b.mul(b.zext(i, I64), b.zext(length, I64))])
    first, step = b.mul(b.and_(_thread(b), I32(layout.lanes - 1)), I32(QUAD)), QUAD * layout.lanes
    last = b.add(first, I32(step * (layout.quads - 1)))
    inside = b.icmp_unsigned("<", last, length)
    own = b.gep(row, [b.zext(first, I64)])
    pointers = [b.gep(own, [I64(step * q)]) for q in range(layout.quads - 1)]
    pointers.append(b.gep(row, [b.zext(b.select(inside, last, I32(0)), I64)]))
    return [b.bitcast(pointer, FLOAT4.as_pointer()) for pointer in pointers], inside


def _load(layout: Layout, b: Any, matrix: Any, i: Any) -> list[Any]:
    pointers, inside = _quads(layout, b, matrix, i)
    quads = [b.load(pointer, align=4 * QUAD) for pointer in pointers]
    cells = [b.extract_element(quad, I32(k)) for quad in quads for k in range(QUAD)]
    return cells[:-QUAD] + [b.select(inside, cell, ZERO) for cell in cells[-QUAD:]]


def _store(layout: Layout, b: Any, matrix: Any, i: Any, row: Cells) -> None:
    pointers, inside = _quads(layout, b, matrix, i)
    for q, pointer in enumerate(pointers):
        quad = FLOAT4(None)
        for k in range(QUAD):
            quad = b.insert_element(quad, row[0][QUAD * q + k], I32(k))
        with b.if_then(inside if q == len(pointers) - 1 else cgutils.true_bit):
            b.store(quad, pointer, align=4 * QUAD)


def _element(b: Any, values: Any, i: Any) -> Any:
    return b.load(b.gep(values.data, [b.zext(i, I64)]))


def _run(layout: Layout, b: Any, values: Any, j: Any, last: Any) -> list[tuple[Any, Any]]:
    """Each of a group's values, and whether it is not after `last`."""
    places = [b.add(j, I32(g)) for g in range(layout.group)]
    within = [b.icmp_signed("<=", place, last) for place in places]
    return [(_element(b, values, b.select(ok, at, last)), ok) for at, ok in zip(places, within, strict=True)]


def _across(layout: Layout, combine: Callable[[Any, Any, Any], Any], b: Any, tile: Cells) -> Cells:
    """The rows take each step together, so that their shuffles overlap."""
    values = [reduce(partial(combine, b), row) for row in tile]
    mask = b.shl(I32(2**layout.lanes - 1), b.and_(_thread(b), I32(WARP - layout.lanes)))
    result = ir.LiteralStructType([I32, ir.IntType(1)])

    def exchanged(value: Any, distance: int) -> Any:
        operands = mask, I32(BUTTERFLY), b.bitcast(value, I32), I32(distance), I32(WARP - 1)
        return b.bitcast(b.extract_value(_call(b, "llvm.nvvm.shfl.sync.i32", result, *operands), 0), F32)

    for power in range(layout.lanes.bit_length() - 1):
        others = [exchanged(value, 2**power) for value in values]
        values = [combine(b, mine, other) for mine, other in zip(values, others, strict=True)]
    return [[value] for value in values]


def compiled_warp(layout: Layout) -> ModuleType:
    """A module, since that is what numba looks attributes up in."""
    int32, columns = types.int32, QUAD * layout.quads
    one_row, group, values = Tile(1, columns), Tile(layout.group, columns), Tile(layout.group, 1)
    picked = types.UniTuple(int32, layout.group)

    def zero(_: Any) -> Any:
        return emit(one_row, [], lambda b: [[ZERO] * columns])

    def zero_values(_: Any) -> Any:
        return emit(values, [], lambda b: [[ZERO]] * layout.group)

    def load(_: Any, matrix: Any, i: Any) -> Any:
        return emit(one_row, [matrix, int32], lambda b, matrix, i: [_load(layout, b, matrix, i)])

    def store(_: Any, matrix: Any, i: Any, row: Any) -> Any:
        return emit(types.void, [matrix, int32, one_row], partial(_store, layout))

    def pick(_: Any, index: Any, j: Any, last: Any) -> Any:
        return emit(picked, [index, int32, int32], lambda b, *run: [i for i, _ in _run(layout, b, *run)])

    def take(_: Any, vector: Any, j: Any, last: Any) -> Any:
        def build(b: Any, *run: Any) -> Cells:
            return [[b.select(within, value, ZERO)] for value, within in _run(layout, b, *run)]

        return emit(values, [vector, int32, int32], build)

    def gather(_: Any, matrix: Any, picks: Any) -> Any:
        return emit(group, [matrix, picked], lambda b, y, picks: [_load(layout, b, y, i) for i in picks])

    def gather_values(_: Any, vector: Any, picks: Any) -> Any:
        return emit(values, [vector, picked], lambda b, v, picks: [[_element(b, v, i)] for i in picks])

    def total(_: Any, x: Any) -> Any:
        return emit(Tile(x.rows, 1), [x], partial(_across, layout, ir.IRBuilder.fadd))

    def peak(_: Any, x: Any) -> Any:
        return emit(Tile(x.rows, 1), [x], partial(_across, layout, larger))

    def added(_: Any, x: Any) -> Any:
        return emit(Tile(1, x.columns), [x], lambda b, x: [[reduce(b.fadd, c) for c in zip(*x, strict=True)]])

    def number(_: Any, x: Any) -> Any:
        return emit(types.float32, [Tile(1, 1)], lambda b, x: x[0][0])

    def log(_: Any, x: Any) -> Any:
        return _each(x, lambda b, x: b.fmul(instruction(b, "lg2.approx.ftz.f32", x), F32(math.log(2))))

    def inverse(_: Any, x: Any) -> Any:
        return _each(x, lambda b, x: divide(b, F32(1.0), x))

    module = ModuleType(f"warp_{layout.lanes}_{layout.quads}_{layout.group}")
    memory = zero, zero_values, load, store, pick, take, gather, gather_values
    operations: tuple[Any, ...] = *memory, total, peak, added, number, log, inverse
    vars(module).update({each.__name__: intrinsic(each) for each in operations}, **layout._asdict())
    return module


def _each(x: Any, build: Callable[[Any, Any], Any]) -> Any:
    if not isinstance(x, Tile):
        return emit(types.float32, [types.float32], build)
    return emit(x, [x], lambda b, tile: [[build(b, cell) for cell in row] for row in tile])
