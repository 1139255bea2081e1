"""Numbering strings by 64-bit hashes, their codes, which needs no Python object for each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import inlined, kernel
from artm_engine.text.scanning.points import Points

Codes = NDArray[np.uint64]

EMPTY = np.uint64(0x9E3779B97F4A7C15)
# A table of this size holds the distinct words of most chunks, and fits the processor's cache.
USUAL_BITS = 18
FEW_CODES = 4000
BLOCK = 256


class CodeTable:
    """Gives each new code the next number."""

    def __init__(self) -> None:
        self.size = 0
        # A code, and its number plus one.
        self._slots = np.zeros((0, 2), np.uint64)

    def number(self, codes: Codes, repeats: int = 1) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The codes' numbers, and the place where each new one comes first.

        `repeats` is how often a code is expected to come, which sets the table's first size.
        """
        numbers, firsts = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
        done, known = 0, self.size
        while done < len(codes):
            if 2 * self.size >= len(self._slots):
                expected = max(len(codes) // repeats, min(len(codes), FEW_CODES))
                self._grow(min(expected.bit_length() + 1, USUAL_BITS))
            done, self.size = _number(codes, done, self._slots, known, self.size, numbers, firsts)
        return numbers, firsts[: self.size - known]

    def _grow(self, least_bits: int) -> None:
        old, self._slots = self._slots, np.zeros((max(1 << least_bits, 2 * len(self._slots)), 2), np.uint64)
        if self.size:
            _move(old, self._slots)


def codes_of(strings: Sequence[str]) -> Codes:
    points = Points(strings, "")
    return span_codes(points.values, points.bounds[:-1], points.bounds[1:])


def span_codes(values: NDArray[np.uint32], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> Codes:
    codes = np.empty(len(starts), np.uint64)
    _span_codes(values, starts, ends, codes)
    return codes


@inlined
def extended(code: np.uint64, point: np.uint32) -> np.uint64:
    """The code of a string with one more character."""
    turned = (code << np.uint64(23)) | (code >> np.uint64(41))
    return (turned ^ np.uint64(point)) * np.uint64(0x2545F4914F6CDD1D)


@inlined
def span_code(values: NDArray[np.uint32], start: int, end: int) -> np.uint64:
    code = EMPTY
    for i in range(np.uint64(start), np.uint64(end)):
        code = extended(code, values[i])
    return code


@kernel
def _span_codes(
    values: NDArray[np.uint32], starts: NDArray[np.int64], ends: NDArray[np.int64], codes: Codes
) -> None:
    for i in range(len(starts)):
        codes[i] = span_code(values, starts[i], ends[i])


@inlined
def _home(code: np.uint64, slots: Codes) -> np.uint64:
    return (code >> np.uint64(32)) * np.uint64(len(slots)) >> np.uint64(32)


@inlined
def _slot(code: np.uint64, slots: Codes) -> np.uint64:
    """The one that has the code, or else is free for it."""
    slot = _home(code, slots)
    while slots[slot, 0] != code and slots[slot, 1]:
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@kernel
def _number(
    codes: Codes,
    done: int,
    slots: Codes,
    known: int,
    size: int,
    numbers: NDArray[np.int32],
    firsts: NDArray[np.int32],
) -> tuple[int, int]:
    """Go on from `done` until the table is half full. Gives how far that is, and the table's size."""
    for first in range(done, len(codes), BLOCK):
        block = range(np.uint64(first), np.uint64(min(first + BLOCK, len(codes))))
        # With no branch between them, a block's reads of memory overlap.
        for i in block:
            slot = _home(codes[i], slots)
            numbers[i] = np.int32(slots[slot, 1]) * (slots[slot, 0] == codes[i]) - 1
        for i in block:
            if numbers[i] < 0:
                slot = _slot(codes[i], slots)
                if not slots[slot, 1]:
                    if 2 * size >= len(slots):
                        return np.int64(i), size  # type: ignore[return-value]
                    firsts[size - known] = i
                    size += 1
                    slots[slot, 0], slots[slot, 1] = codes[i], size
                numbers[i] = np.int32(slots[slot, 1]) - 1
    return len(codes), size


@kernel
def _move(old: Codes, slots: Codes) -> None:
    for i in range(len(old)):
        if old[i, 1]:
            slot = _slot(old[i, 0], slots)
            slots[slot, 0], slots[slot, 1] = old[i, 0], old[i, 1]
