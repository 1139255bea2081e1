"""The numba type of a tile, and its arithmetic. Every entry is a float32 in a register of its own.

`b` is always an IR builder, and `Cells` are a tile's LLVM values, row by row.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.extending import intrinsic, lower_builtin, models, register_model, type_callable

F32 = ir.FloatType()
ZERO = F32(0.0)

Cells = list[list[Any]]


class Tile(types.Type):  # type: ignore[misc]
    def __init__(self, rows: int, columns: int) -> None:
        self.rows, self.columns = rows, columns
        super().__init__(f"Tile{rows}x{columns}")


@register_model(Tile)
class _TileModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, tile: Tile) -> None:
        super().__init__(manager, tile, ir.ArrayType(F32, tile.rows * tile.columns))


def emit(result: Any, arguments: list[Any], build: Callable[..., Any]) -> Any:
    """An @intrinsic's signature and code. Tiles come and go as cells, and tuples as lists."""

    def generate(context: Any, b: Any, signature: Any, values: list[Any]) -> Any:
        def unpack(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, b, value)
            if isinstance(kind, Tile):
                cells = cgutils.unpack_tuple(b, value, kind.rows * kind.columns)
                return [cells[i : i + kind.columns] for i in range(0, len(cells), kind.columns)]
            return cgutils.unpack_tuple(b, value, len(kind)) if isinstance(kind, types.UniTuple) else value

        value = build(b, *map(unpack, signature.args, values))
        if isinstance(result, Tile):
            return cgutils.pack_array(b, [cell for row in value for cell in row])
        if isinstance(result, types.UniTuple):
            return cgutils.pack_array(b, value)
        return context.get_dummy_value() if result is types.void else value

    return result(*arguments), generate


def instruction(b: Any, name: str, *operands: Any) -> Any:
    """A PTX instruction on float32 values. LLVM's own division would branch, and its maximum take two."""
    places = ", ".join(f"${i}" for i in range(len(operands) + 1))
    kind = ir.FunctionType(F32, [F32] * len(operands))
    return b.call(ir.InlineAsm(kind, f"{name} {places};", "=f" + ",f" * len(operands)), operands)


def larger(b: Any, x: Any, y: Any) -> Any:
    return instruction(b, "max.f32", x, y)


def divide(b: Any, x: Any, y: Any) -> Any:
    """Within two units in the last place. A denormal divisor counts as zero."""
    return instruction(b, "div.approx.ftz.f32", x, y)


def _lanewise(build: Callable[[Any, Any, Any], Any], x: Any, y: Any) -> Any:
    """Of two tiles, either of which may be a number."""
    tiles = [kind for kind in (x, y) if isinstance(kind, Tile)]
    if not tiles or not all(isinstance(kind, Tile | types.Number) for kind in (x, y)):
        return None
    result = Tile(max(each.rows for each in tiles), max(each.columns for each in tiles))

    def each_cell(b: Any, *operands: Any) -> Cells:
        both = [cells if isinstance(cells, list) else [[cells]] for cells in operands]
        return [
            [build(b, *(c[i % len(c)][k % len(c[0])] for c in both)) for k in range(result.columns)]
            for i in range(result.rows)
        ]

    return emit(result, [kind if isinstance(kind, Tile) else types.float32 for kind in (x, y)], each_cell)


def _function(build: Callable[[Any, Any, Any], Any]) -> Any:
    def lanewise(_: Any, x: Any, y: Any) -> Any:
        return _lanewise(build, x, y)

    return intrinsic(lanewise)


def _operator(function: Any, build: Callable[[Any, Any, Any], Any]) -> None:
    def result_of(x: Any, y: Any) -> Any:
        found = _lanewise(build, x, y)
        return found and found[0].return_type

    def generate(context: Any, b: Any, signature: Any, values: list[Any]) -> Any:
        wanted, code = _lanewise(build, *signature.args)
        cast = map(partial(context.cast, b), values, signature.args, wanted.args)
        return code(context, b, wanted, list(cast))

    type_callable(function)(lambda _: result_of)
    for kinds in ((Tile, Tile), (Tile, types.Number), (types.Number, Tile)):
        lower_builtin(function, *kinds)(generate)


for _add in (operator.add, operator.iadd):
    _operator(_add, lambda b, x, y: b.fadd(x, y))
_operator(operator.sub, lambda b, x, y: b.fsub(x, y))
_operator(operator.mul, lambda b, x, y: b.fmul(x, y))
_operator(operator.truediv, divide)

LANEWISE = {
    "maximum": _function(larger),
    "minimum": _function(lambda b, x, y: instruction(b, "min.f32", x, y)),
    "where_not_negative": _function(lambda b, x, y: b.select(b.fcmp_ordered(">=", x, ZERO), y, ZERO)),
    "above": _function(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, ZERO)),
    "below": _function(lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, ZERO)),
}
