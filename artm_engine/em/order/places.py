"""Where a block's words stand in the text: their positions and sentences."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch, TokenOrder
from artm_engine.jit import kernel, read_only

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Ints = NDArray[np.int64]


class Sentences(NamedTuple):
    """Document d has the sentences `indptr[d]:indptr[d + 1]`, and s the tokens `bounds[s]:bounds[s + 1]`.

    Ready-made tokens make one sentence a document. A sentence with no kept word is not there.
    """

    indptr: Ints
    bounds: Ints

    @classmethod
    def of(cls, order: TokenOrder) -> "Sentences":
        opens = np.zeros(len(order.words) + 1, np.bool_)
        if order.sentences is not None:
            opens[1:-1] = order.sentences[1:] != order.sentences[:-1]
        opens[order.indptr] = True
        bounds = np.flatnonzero(opens)
        return cls(bounds.searchsorted(order.indptr), bounds)


def owners(indptr: Ints) -> Ints:
    """The row of each entry."""
    return np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))


@dataclass(frozen=True)
class Places:
    """The tokens of an `AssignmentView`'s main modality, in the order of the text."""

    entries: Ints
    """Each token's entry, so that `p[entries]` follows the text."""
    positions: Ints
    """Each token's number among its document's kept tokens, from 0."""
    sentences: Ints
    """Each token's sentence, numbered through the view."""
    n_entries: int

    @classmethod
    def of(cls, order: TokenOrder, indptr: Ints, words: NDArray[np.int32], n_words: int) -> "Places":
        """Document d has the entries `indptr[d]:indptr[d + 1]` of `words`."""
        entries = np.empty(len(order.words), np.int64)
        starts, tokens, indptr, words = read_only(order.indptr, order.words, indptr, words)
        _find_entries(starts, tokens, indptr, words, np.empty(n_words, np.int64), entries)
        positions = np.arange(len(entries)) - order.indptr[:-1].repeat(np.diff(order.indptr))
        here = order.words >= 0
        return cls(entries[here], positions[here], owners(Sentences.of(order).bounds)[here], len(words))

    @cached_property
    def n_sw(self) -> "csr_array[np.float32, Any]":
        """Sentences × entries: how often each entry's word is in each sentence."""
        from scipy.sparse import csr_array

        indptr = self.sentences.searchsorted(np.arange(self.sentences.max(initial=-1) + 2))
        arrays: Any = np.ones(len(self.entries), np.float32), self.entries.copy(), indptr
        return csr_array(arrays, shape=(len(indptr) - 1, self.n_entries))


def deal(order: TokenOrder, first: Batch, second: Batch, n_words: int, seed: list[int]) -> NDArray[np.int8]:
    """Each token's half, 0 or 1, at random but with the halves' counts; −1 if neither has its word."""
    halves, chances = (
        np.empty(len(order.words), np.int8),
        np.random.default_rng(seed).random(len(order.words)),
    )
    bags = (tuple(read_only(half.indptr, half.words, half.counts)) for half in (first, second))
    starts, tokens = read_only(order.indptr, order.words)
    _deal(starts, tokens, tuple(bags), chances, np.zeros((2, n_words)), halves)
    return halves


@kernel
def _find_entries(
    starts: Ints, tokens: NDArray[np.int32], indptr: Ints, words: NDArray[np.int32], at: Ints, entries: Ints
) -> None:
    for d in range(len(indptr) - 1):
        for j in range(indptr[d], indptr[d + 1]):
            at[words[j]] = j
        for i in range(starts[d], starts[d + 1]):
            entries[i] = at[tokens[i]]


@kernel
def _deal(
    starts: Ints,
    tokens: NDArray[np.int32],
    bags: Any,
    chances: NDArray[np.float64],
    left: NDArray[np.float64],
    halves: NDArray[np.int8],
) -> None:
    for d in range(len(starts) - 1):
        for half in range(2):
            indptr, words, counts = bags[half]
            for j in range(indptr[d], indptr[d + 1]):
                left[half, words[j]] = counts[j]
        for i in range(starts[d], starts[d + 1]):
            w, halves[i] = tokens[i], -1
            n_left = left[0, w] + left[1, w]
            if n_left > 0:
                halves[i] = chances[i] * n_left >= left[0, w]
                left[halves[i], w] -= 1
