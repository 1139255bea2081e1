"""The numba types and LLVM building blocks behind `simd` and `groups`. `b` is always an IR builder."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, register_model

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8

F32, I32, I64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
FUSE = ("contract",)


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.llvm = ir.VectorType(F32, lanes)
        super().__init__(f"Vector({lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


TOPICS = Vector(LANES)
ROW = types.CPointer(types.float32)


def emit(result: Any, arguments: list[Any], build: Callable[..., Any]) -> Any:
    """An @intrinsic's signature and code, from a function of the IR builder and the arguments.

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


def shuffle(b: Any, x: Any, y: Any, lanes: Any) -> Any:
    lanes = list(lanes)
    return b.shuffle_vector(x, y, ir.Constant(ir.VectorType(I32, len(lanes)), lanes))


def splat(b: Any, value: Any, lanes: int = LANES) -> Any:
    one = b.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, I32(0))
    return shuffle(b, one, one, [0] * lanes)


def read(b: Any, pointer: Any, at: Any, kind: Any = TOPICS.llvm) -> Any:
    return b.load(b.bitcast(b.gep(pointer, [at]), kind.as_pointer()), align=4)


def write(b: Any, pointer: Any, at: Any, value: Any) -> None:
    b.store(value, b.bitcast(b.gep(pointer, [at]), value.type.as_pointer()), align=4)


def row_length(b: Any, matrix: Any) -> Any:
    return b.extract_value(matrix.shape, 1)


def row_of(b: Any, matrix: Any, i: Any) -> Any:
    return b.gep(matrix.data, [b.mul(i, row_length(b, matrix))])


def multiply_add(b: Any, x: Any, y: Any, z: Any) -> Any:
    return b.fadd(b.fmul(x, y, flags=FUSE), z, flags=FUSE)


def larger(b: Any, x: Any, y: Any) -> Any:
    return b.select(b.fcmp_ordered(">", x, y), x, y)


def fold_halves(b: Any, x: Any, lanes: int) -> Any:
    """Add a vector's halves until it has `lanes` lanes."""
    while (n := x.type.count) > lanes:
        x = b.fadd(shuffle(b, x, x, range(n // 2)), shuffle(b, x, x, range(n // 2, n)))
    return x
