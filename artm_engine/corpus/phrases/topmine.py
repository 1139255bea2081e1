"""TopMine (El-Kishky et al., 2014): collocations by bottom-up merging of frequent n-grams.

In every run of words, the neighbours a and b with the highest significance (f_ab − f_a f_b / L) / √f_ab
are merged, again and again, while it reaches a threshold; f counts occurrences among the L words.
Significance grows with the collection, so a merge must also reach a `strength`, its normalised PMI.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.phrases.frequent_grams import (
    COUNT,
    DOCUMENTS,
    LINK,
    MAX_LINKS,
    WORD,
    Stream,
    count_grams,
    tally,
)
from artm_engine.corpus.phrases.gram_tree import child, spell
from artm_engine.jit import kernel
from artm_engine.text.scanning.joints import FIRST, SPACE

# Merging is quadratic, so a run in which every pair of neighbours is frequent is cut at this length.
MAX_RUN = 64
# A part of a run: where it ends, its node, and its node once merged with the next part.
END, NODE, MERGED = range(3)


def mine(
    streams: Iterable[Stream],
    roles: NDArray[np.uint8],
    *,
    max_words: int,
    significance: float,
    strength: float,
    min_documents: int,
) -> dict[tuple[int, ...], int]:
    """The phrases that merging ends with often enough, and how often. `streams` is iterated four times."""
    # Significance is below √f_ab, so nothing rarer than its square can reach it.
    grams = count_grams(streams, roles, max_words, max(math.ceil(significance**2), min_documents))
    tallies, document = np.zeros((len(grams.keys), 3), np.int64), 0
    tree = grams.keys, grams.slots, grams.counts, len(roles)
    limits = float(grams.support), float(grams.n_words), float(significance), float(strength)
    parts, scores = np.zeros((MAX_RUN, 3), np.int64), np.zeros(MAX_RUN)
    for symbols, joints in streams:
        document = _segment(symbols, joints, roles, tree, limits, parts, scores, tallies, document)
    kept = np.flatnonzero((tallies[:, COUNT] >= grams.support) & (tallies[:, DOCUMENTS] >= min_documents))
    return dict(zip(spell(grams.keys, kept, len(roles)), tallies[kept, COUNT].tolist(), strict=True))


Tree = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64], int]
Limits = tuple[float, float, float, float]


@kernel
def _segment(
    symbols: NDArray[np.int32],
    joints: NDArray[np.uint8],
    roles: NDArray[np.uint8],
    tree: Tree,
    limits: Limits,
    parts: NDArray[np.int64],
    scores: NDArray[np.float64],
    tallies: NDArray[np.int64],
    document: int,
) -> int:
    """Cut a batch into runs and merge within each; return the number of the last document."""
    size, previous, mergeable, owner = 0, -1, False, document
    for i in range(len(symbols) + 1):
        role = roles[symbols[i]] if i < len(symbols) else WORD
        if i == len(symbols) or joints[i] < SPACE or role < LINK:
            previous = -1
        if role == WORD:
            node = -1
            if previous >= 0 and i - previous <= MAX_LINKS + 1 and size < MAX_RUN:
                node = _extend(symbols, tree, limits, symbols[previous], previous + 1, i + 1)
            if node >= 0:
                parts[size - 1, MERGED] = node
                scores[size - 1] = _score(tree, limits, symbols[previous], symbols[i], node)
                mergeable |= scores[size - 1] >= 0
            else:
                if mergeable:
                    for part in range(_merge(symbols, tree, limits, parts, scores, size)):
                        if parts[part, NODE] >= tree[3]:
                            tally(tallies, parts[part, NODE] - tree[3], owner)
                size, mergeable = 0, False
        if i == len(symbols):
            break
        document += joints[i] == FIRST
        if role == WORD:
            parts[size, END], parts[size, NODE] = i + 1, symbols[i]
            size, previous, owner = size + 1, i, document
    return document


@kernel
def _merge(
    symbols: NDArray[np.int32],
    tree: Tree,
    limits: Limits,
    parts: NDArray[np.int64],
    scores: NDArray[np.float64],
    size: int,
) -> int:
    """Merge the best neighbours, the leftmost of equals, while any qualify; return the number of parts."""
    while size > 1:
        best = 0
        for k in range(1, size - 1):
            if scores[k] > scores[best]:
                best = k
        if scores[best] < 0:
            break
        parts[best, END], parts[best, NODE] = parts[best + 1, END], parts[best, MERGED]
        size -= 1
        for k in range(best + 1, size):
            for column in range(3):
                parts[k, column] = parts[k + 1, column]
            scores[k] = scores[k + 1]
        for k in range(max(best - 1, 0), min(best + 1, size - 1)):
            node = _extend(symbols, tree, limits, parts[k, NODE], parts[k, END], parts[k + 1, END])
            parts[k, MERGED] = node
            scores[k] = _score(tree, limits, parts[k, NODE], parts[k + 1, NODE], node) if node >= 0 else -1.0
    return size


@kernel
def _extend(symbols: NDArray[np.int32], tree: Tree, limits: Limits, node: int, start: int, end: int) -> int:
    """The node followed by `symbols[start:end]`, or -1 if that is not frequent."""
    keys, slots, counts, n_symbols = tree
    for i in range(start, end):
        entry = child(keys, slots, node, symbols[i]) if counts[node] >= limits[0] else -1
        if entry < 0:
            return -1
        node = n_symbols + entry
    return node if counts[node] >= limits[0] else -1


@kernel
def _score(tree: Tree, limits: Limits, left: int, right: int, merged: int) -> float:
    """The significance of a merge, or -1 if it is not significant or not strong enough."""
    counts, (_, length, least, strength) = tree[2], limits
    seen, expected = float(counts[merged]), float(counts[left]) * float(counts[right]) / length
    significance = (seen - expected) / math.sqrt(seen)
    if significance < least or math.log(seen / expected) < strength * math.log(length / seen):
        return -1.0
    return significance
