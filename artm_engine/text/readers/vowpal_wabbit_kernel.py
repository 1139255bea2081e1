"""Cutting the lines of a Vowpal Wabbit file into ids, headings, tokens and counts."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import kernel

LF, CR, SPACE, DOT, ZERO, COLON, BAR = b"\n\r .0:|"
# The section of a heading itself, and of the tokens that come before any heading.
HEADING, DEFAULT = -2, -1
# A decimal of this many digits divides by its power of ten without a second rounding.
EXACT_DIGITS = 15


@kernel
def cut_fields(
    data: NDArray[np.uint8],
    slots: NDArray[np.int32],
    forms: NDArray[np.int32],
    lines: NDArray[np.int32],
    entries: NDArray[np.int32],
    weights: NDArray[np.float64],
) -> tuple[int, int]:
    """Fill the arrays from `data`, which ends with a line end. Return the numbers of documents and of forms.

    A form is a distinct heading, or a distinct token under one: its start, its end and its heading's form.
    `lines` gets the start and end of each id, and the number of entries so far. A count that is no plain
    decimal is left to the caller, as minus its start. `slots` is an empty hash table, twice as long as
    `forms`; if those run out, their number is returned as -1.
    """
    at = n_lines = n_forms = n_entries = 0
    while at < len(data):
        if data[at] <= SPACE:
            at += 1
            continue
        lines[n_lines, 0] = at
        while data[at] > SPACE and data[at] != BAR:
            at += 1
        lines[n_lines, 1] = at
        section = DEFAULT
        while data[at] != LF and data[at] != CR:
            if data[at] <= SPACE:
                at += 1
                continue
            start, colon = at, -1
            owner = HEADING if data[at] == BAR else section
            code = before_colon = owner
            while True:
                byte = data[np.uint64(at)]
                if byte <= SPACE:
                    break
                if byte == COLON and owner != HEADING:
                    colon, before_colon = at, code
                code = code * 257 + byte
                at += 1
            end, code = (at, code) if colon < 0 else (colon, before_colon)
            slot = (code * 0x2545F4914F6CDD1D >> 32) & (len(slots) - 1)
            while slots[slot] and not _is_form(data, forms, slots[slot] - 1, start, end, owner):
                slot = (slot + 1) & (len(slots) - 1)
            if not slots[slot]:
                if n_forms == len(forms):
                    return 0, -1
                forms[n_forms, 0], forms[n_forms, 1], forms[n_forms, 2] = start, end, owner
                n_forms += 1
                slots[slot] = n_forms
            if owner == HEADING:
                section = slots[slot] - 1
            else:
                entries[n_entries] = slots[slot] - 1
                weights[n_entries] = 1.0 if colon < 0 else _decimal(data, colon + 1, at)
                n_entries += 1
        lines[n_lines, 2] = n_entries
        n_lines += 1
    return n_lines, n_forms


@kernel
def renumber(entries: NDArray[np.int32], numbers: NDArray[np.int32]) -> None:
    for i in range(len(entries)):
        entries[i] = numbers[np.uint32(entries[i])]


@kernel
def _is_form(
    data: NDArray[np.uint8], forms: NDArray[np.int32], form: int, start: int, end: int, owner: int
) -> bool:
    other = forms[form, 0]
    if forms[form, 1] - other != end - start or forms[form, 2] != owner:
        return False
    same = True
    for i in range(end - start):
        same &= data[np.uint64(start + i)] == data[np.uint64(other + i)]
    return same


@kernel
def _decimal(data: NDArray[np.uint8], start: int, end: int) -> float:
    value, scale, digits, dots = 0.0, 1.0, 0, 0
    for at in range(start, end):
        if ZERO <= data[at] <= ZERO + 9:
            value = 10 * value + (data[at] - ZERO)
            scale *= 10 if dots else 1
            digits += 1
        elif data[at] == DOT and not dots:
            dots = 1
        else:
            return -start
    return value / scale if 0 < digits <= EXACT_DIGITS else -start
