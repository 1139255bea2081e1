"""Sequences of symbols as a prefix tree in a hash table.

Node s < n_symbols is the sequence of the one symbol s. Node n_symbols + e extends the node in the high half
of `keys[e]` by the symbol in its low half. `slots` finds e from the key, and holds e + 1 or zero.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import kernel
from artm_engine.text.documents import Numbering

SCRAMBLE = 0x2545F4914F6CDD1D


def build_tree(
    sequences: Iterable[Sequence[int]], n_symbols: int
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]]:
    """The keys and slots of a tree, and the entry e of each sequence, which has two symbols or more."""
    entries, last = Numbering[int](), []
    for sequence in sequences:
        node = sequence[0]
        for symbol in sequence[1:]:
            node = n_symbols + entries[node << 32 | symbol]
        last.append(node - n_symbols)
    keys = np.fromiter(entries, np.int64)
    return keys, make_slots(keys, len(keys)), np.array(last, np.int64)


def make_slots(keys: NDArray[np.int64], capacity: int) -> NDArray[np.int32]:
    """A table of `keys` with room for `capacity` of them. It is kept sparse, as most searches fail."""
    slots = np.zeros(4 << capacity.bit_length(), np.int32)
    _fill(keys, slots)
    return slots


def spell(keys: NDArray[np.int64], entries: NDArray[np.int64], n_symbols: int) -> list[tuple[int, ...]]:
    """The sequence of each entry."""
    sequences = []
    for node in (entries + n_symbols).tolist():
        backwards = []
        while node >= n_symbols:
            node, symbol = divmod(keys.item(node - n_symbols), 1 << 32)
            backwards.append(symbol)
        sequences.append((node, *reversed(backwards)))
    return sequences


@kernel
def find_slot(keys: NDArray[np.int64], slots: NDArray[np.int32], key: int) -> int:
    """The slot that holds the key, or the free one where it belongs."""
    slot = ((key ^ key >> 29) * SCRAMBLE >> 32) & (len(slots) - 1)
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def child(keys: NDArray[np.int64], slots: NDArray[np.int32], node: int, symbol: int) -> int:
    """The entry that extends a node by a symbol, or -1."""
    entry: int = slots[find_slot(keys, slots, node << 32 | symbol)] - 1
    return entry


@kernel
def _fill(keys: NDArray[np.int64], slots: NDArray[np.int32]) -> None:
    for entry in range(len(keys)):
        slots[find_slot(keys, slots, keys[entry])] = entry + 1
