"""Drawing one token's topic.

A topic's weight is added to a running sum in its own lane of a vector. That orders the topics lane by lane,
and the draw is the number of sums that a uniform threshold reaches.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from artm_engine.em.simd import count_up_to, load, padded, store, zero
from artm_engine.em.vector_ir import I32, LANES, TOPICS, emit, splat
from artm_engine.jit import inlined

Topics = NDArray[np.uint16]

STEP = np.uint64(0x9E3779B97F4A7C15)
ONE = np.float32(1)


def topics_by_rank(n_topics: int) -> Topics:
    """The topic for each result of `rank`. Padding, which rounding can land on, stands for a neighbour."""
    slots = np.append(np.arange(padded(n_topics)).reshape(-1, LANES).T, n_topics)
    real = np.maximum.accumulate(np.where(slots < n_topics, np.arange(len(slots)), 0))
    return np.asarray(slots[real], np.uint16)


@intrinsic  # type: ignore[untyped-decorator]
def one_hot(_: Any, t: Any, topic: Any) -> Any:
    """Of topics t to t + LANES, 1 for this one. Taking it off a count in memory would stall a load."""

    def build(b: Any, t: Any, topic: Any) -> Any:
        topics = b.add(ir.VectorType(I32, LANES)(list(range(LANES))), splat(b, b.trunc(t, I32)))
        return b.select(b.icmp_signed("==", topics, splat(b, topic)), TOPICS.llvm(1.0), TOPICS.llvm(None))

    return emit(TOPICS, [types.int64, types.int32], build)


@inlined
def mix(x: np.uint64) -> np.uint64:
    """SplitMix64's output function: applied to a counter that goes up by `STEP`, it gives random bits."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@inlined
def uniform(counter: np.uint64) -> np.float32:
    return np.float32(np.int32(mix(counter) >> np.uint64(40))) * np.float32(2.0**-24)


@inlined
def rank(sums: Any, width: int, thresholds: Any) -> np.uint64:
    """How many running sums are reached, given what is left of the threshold at the start of each lane."""
    reached = 0
    for t in range(0, width, LANES):
        reached += count_up_to(load(sums, t), thresholds)
    return np.uint64(reached)


@inlined
def clear(counts: Any, width: int) -> None:
    for t in range(0, width, LANES):
        store(counts, t, zero())
