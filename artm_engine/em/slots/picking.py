"""Intrinsics that pick topics out of a row. Their numbers lie among floats, as the bits of an int32."""
# mypy: disable-error-code="untyped-decorator"

from typing import Any

from numba import types
from numba.extending import intrinsic

from artm_engine.em.vector_ir import F32, I32, I64, LANES, ROW, TOPICS, emit, read, write


def _topic(b: Any, numbers: Any, i: Any) -> Any:
    return b.zext(read(b, numbers, i, I32), I64)


@intrinsic
def topic_at(_: Any, numbers: Any, i: Any) -> Any:
    return emit(types.int64, [ROW, types.int64], _topic)


@intrinsic
def set_topic(_: Any, numbers: Any, i: Any, topic: Any) -> Any:
    def build(b: Any, numbers: Any, i: Any, topic: Any) -> None:
        write(b, numbers, i, b.trunc(topic, I32))

    return emit(types.void, [ROW, types.int64, types.int64], build)


@intrinsic
def pick(_: Any, values: Any, numbers: Any, i: Any) -> Any:
    """The values of the topics `numbers[i : i + LANES]`. Plain loads beat the gather instructions."""

    def build(b: Any, values: Any, numbers: Any, i: Any) -> Any:
        result = TOPICS.llvm(None)
        for lane in range(LANES):
            value = read(b, values, _topic(b, numbers, b.add(i, I64(lane))), F32)
            result = b.insert_element(result, value, I32(lane))
        return result

    return emit(TOPICS, [ROW, ROW, types.int64], build)
