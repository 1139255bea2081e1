"""Finding known sequences of symbols in running text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.phrases.frequent_grams import Stream
from artm_engine.corpus.phrases.gram_tree import build_tree, child
from artm_engine.jit import kernel
from artm_engine.text.scanning.joints import FIRST, PUNCTUATION


class Matches(NamedTuple):
    """Sequence `grams[k]` stands at `starts[k]:ends[k]` of a stream. The starts ascend."""

    grams: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]


class Matcher:
    """Sequences of two symbols or more. One spans punctuation only where it has the symbol `n_symbols`."""

    def __init__(self, sequences: Sequence[Sequence[int]], n_symbols: int) -> None:
        self._keys, self._slots, entries = build_tree(sequences, n_symbols + 1)
        self._grams = np.full(len(self._keys), -1)
        self._grams[entries] = np.arange(len(entries))
        self._opens = np.zeros(n_symbols + 1, np.bool_)
        self._opens[[sequence[0] for sequence in sequences]] = True

    def every(self, stream: Stream) -> Matches:
        """All occurrences, overlapping or not."""
        room = len(stream[0]) // 4
        while True:
            found = np.empty((3, room), np.int64)
            size = _find(*stream, self._opens, self._keys, self._slots, self._grams, found)
            if size <= room:
                return Matches(*found[:, :size])
            room = size

    def best(self, stream: Stream, worth: NDArray[np.int64]) -> Matches:
        """Occurrences that do not overlap and have the greatest total `worth`; of equals, the leftmost."""
        found = self.every(stream)
        chosen = np.zeros(len(found.grams), np.bool_)
        following = found.starts.searchsorted(found.ends)
        _choose(worth.take(found.grams), following, np.zeros(len(chosen) + 1, np.int64), chosen)
        return Matches(*(column[chosen] for column in found))


@kernel
def _find(
    symbols: NDArray[np.int32],
    joints: NDArray[np.uint8],
    opens: NDArray[np.bool_],
    keys: NDArray[np.int64],
    slots: NDArray[np.int32],
    grams: NDArray[np.int64],
    found: NDArray[np.int64],
) -> int:
    """Write the occurrences for which there is room, and count all."""
    size, roots = 0, len(opens)
    for i in range(len(symbols)):
        node = symbols[i] + 0
        if not opens[node]:
            continue
        for j in range(i + 1, len(symbols)):
            if joints[j] == FIRST:
                break
            if joints[j] == PUNCTUATION:
                node = roots + child(keys, slots, node, roots - 1)
                if node < roots:
                    break
            node = roots + child(keys, slots, node, symbols[j])
            if node < roots:
                break
            if grams[node - roots] >= 0:
                if size < found.shape[1]:
                    found[0, size], found[1, size], found[2, size] = grams[node - roots], i, j + 1
                size += 1
    return size


@kernel
def _choose(
    worth: NDArray[np.int64],
    following: NDArray[np.int64],
    total: NDArray[np.int64],
    chosen: NDArray[np.bool_],
) -> None:
    """Weighted interval scheduling: `total[k]` is the most that occurrences from the k-th on can give."""
    for k in range(len(worth) - 1, -1, -1):
        total[k] = max(total[k + 1], worth[k] + total[following[k]])
    k = 0
    while k < len(worth):
        chosen[k] = total[k] == worth[k] + total[following[k]]
        k = following[k] if chosen[k] else k + 1
