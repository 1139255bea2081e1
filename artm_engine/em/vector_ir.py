"""The numba types and LLVM building blocks behind the intrinsics. `b` is always an IR builder."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.core.registry import cpu_target
from numba.extending import models, register_model

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8

F32, I32, I64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
FUSE = ("contract",)
# Among the scattered rows, the processor does not notice that the non-zeros are read in order.
READ_AHEAD = 256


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


def apply(b: Any, formula: Any, *vectors: Any) -> Any:
    """Call a compiled function of vectors of topics."""
    signature = TOPICS(*[TOPICS] * len(vectors))
    return cpu_target.target_context.compile_internal(b, formula.py_func, signature, vectors)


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


def add_across(b: Any, vectors: list[Any]) -> Any:
    """Sum each run of four lanes of four vectors, into those lanes of one; of eight, each run of eight."""
    # Two rounds stay within 128 bits, where shuffles are cheap, and the third joins the blocks.
    blocks = range(0, LANES, 4)
    evens = [base + start + i for start in blocks for base in (0, LANES) for i in (0, 2)]
    low = [base + start + i for start in blocks[::2] for base in (0, LANES) for i in range(4)]
    for lanes, step in ((evens, 1), (evens, 1), (low, 4))[: len(vectors).bit_length() - 1]:
        vectors = add_pairs(b, vectors, lanes, step)
    return vectors[0]


def add_pairs(b: Any, vectors: list[Any], lanes: list[int], step: int) -> list[Any]:
    """One vector from every two, end to end: their `lanes`, plus those that are `step` further on."""
    return [
        b.fadd(shuffle(b, x, y, lanes), shuffle(b, x, y, [i + step for i in lanes]))
        for x, y in zip(vectors[::2], vectors[1::2], strict=True)
    ]


def add_products(b: Any, pointer: Any, at: Any, factors: list[Any], vectors: list[Any]) -> None:
    """Add each vector times its factor to the one in memory."""
    # Two chains halve the wait for the additions.
    chains = [b.fmul(factors[k], vectors[k], flags=FUSE) for k in range(2)]
    for k in range(2, len(vectors)):
        chains[k % 2] = multiply_add(b, factors[k], vectors[k], chains[k % 2])
    write(b, pointer, at, b.fadd(b.fadd(*chains), read(b, pointer, at)))


def start_of(b: Any, values: Any, j: Any, n: int) -> Any:
    """A pointer to `values[j : j + n]`, or to a copy with zeros if that passes the array's end."""
    start, spare = b.gep(values.data, [j]), cgutils.alloca_once(b, values.data.type.pointee, n)
    fetch(b, start, I64(READ_AHEAD), 1)
    near_end = b.icmp_signed(">", b.add(j, I64(n)), values.nitems)
    with b.if_then(near_end, likely=False):
        kind = ir.VectorType(values.data.type.pointee, n)
        name = f"llvm.masked.load.v{n}{kind.element.intrinsic_name}.p0"
        source, mask = b.bitcast(start, kind.as_pointer()), _first_lanes(b, b.sub(values.nitems, j), n)
        write(b, spare, I64(0), _call(b, name, kind, source, I32(4), mask, kind(None)))
    return b.select(near_end, spare, start)


def _first_lanes(b: Any, count: Any, lanes: int) -> Any:
    limit = splat(b, b.trunc(count, I32), lanes)
    return b.icmp_signed("<", limit.type(list(range(lanes))), limit)


def row_numbers(b: Any, index: Any, j: Any, n: int) -> list[Any]:
    """`index[j : j + n]`, with zeros past the array's end."""
    source = start_of(b, index, j, n)
    return [b.zext(read(b, source, I64(g), I32), I64) for g in range(n)]


def read_up_to(b: Any, values: Any, j: Any, end: Any, lanes: int) -> Any:
    """`values[j : j + lanes]`, with zeros from `end` on."""
    kind = ir.VectorType(values.data.type.pointee, lanes)
    whole = read(b, start_of(b, values, j, lanes), I64(0), kind)
    return b.select(_first_lanes(b, b.sub(end, j), lanes), whole, kind(None))


def fetch(b: Any, pointer: Any, at: Any, level: int) -> None:
    """Start to bring a line into the cache of this level."""
    address = b.bitcast(b.gep(pointer, [at]), ir.IntType(8).as_pointer())
    _call(b, "llvm.prefetch.p0", ir.VoidType(), address, I32(0), I32(4 - level), I32(1))


def _call(b: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return b.call(cgutils.get_or_insert_function(b.module, kind, name), arguments)
