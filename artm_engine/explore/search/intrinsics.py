"""Two things that LLVM does for a kernel only when it is asked."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def plus(_: Any, total: Any, term: Any) -> Any:
    """A float32 addition that may be regrouped, so that a loop can sum a vector at a time."""

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        return builder.fadd(*values, flags=("reassoc",))

    return types.float32(types.float32, types.float32), generate


@intrinsic  # type: ignore[untyped-decorator]
def fetch(_: Any, array: Any, place: Any) -> Any:
    """Start to bring an item of a C-ordered array into the cache. It may lie past the end."""

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        data, flag = context.make_array(array)(context, builder, values[0]).data, ir.IntType(32)
        address = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return types.void(array, types.int64), generate
