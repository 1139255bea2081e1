"""The order of a sweep: tiles of documents by words, of which those on a diagonal can be sampled at once.

It depends on the data and the number of topics alone, so the chain is the same for any number of threads.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.gibbs.tokens import Tokens

# A draw is a long chain of steps that each wait for the last, so the processor is given this many at once.
GROUP = 8
# A collection of up to this many tokens has neither groups nor tiles, and its chain is exact.
EXACT_TOKENS = 2**13
# In a smaller tile, a token would too often be grouped with another of its word.
FEWEST_GROUPED = 2**10
# With fewer tokens for each topic, what other tiles change is too large a share of n_t to go unseen.
FEWEST_PER_TOPIC = 2**7
# Only one band's n_td is kept at a time. Every stage reads it, so it should stay in the cache.
BAND_CELLS, BAND_DOCUMENTS, BAND_TOKENS = 2**20, 2**16, 2**22
# A draw costs as much as this many topics besides its own. A tile is worth waking a thread from `TILE_WORK`.
DRAW_COST, TILE_WORK, MOST_PARTS = 64, 2**20, 32
# Documents are dealt to the parts in runs of about this many tokens. That keeps threads off each other's
# cache lines, and tiles alike in size when the collection is sorted by subject.
RUN = 2**11


class Band(NamedTuple):
    """Consecutive documents of a batch. The first four have their tokens, tile by tile."""

    words: NDArray[np.uint32]
    documents: NDArray[np.uint16]
    places: NDArray[np.uint32]
    """In the batch's assignments."""
    topics: NDArray[np.uint16]
    """Room for a copy of those, which a tile can read without waiting for memory."""
    lengths: NDArray[np.int64]
    parts: NDArray[np.int64]
    """With `lengths`, each document's."""
    bounds: NDArray[np.int64]
    """Parts of the documents × parts of the words × modalities × 3: the first token that is in a group, the
    first that is not, and the end."""


def make_bands(tokens: Tokens, n_words: list[int], n_topics: int, in_all: float) -> Iterator[Band]:
    """A batch's bands, given the number of words in each modality, and of tokens in the whole collection."""
    starts, n_documents = np.append(tokens.starts, len(tokens.words)), len(tokens.starts)
    most = min(BAND_DOCUMENTS, BAND_CELLS // n_topics)
    numbers = np.arange(n_documents) // most + tokens.starts // BAND_TOKENS
    exact = in_all <= EXACT_TOKENS
    whole = exact or in_all < FEWEST_PER_TOPIC * n_topics
    for first, end in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)), n_documents]):
        n_parts = 1 if whole else _n_parts(starts[end] - starts[first], n_topics)
        yield _band(tokens.words, starts[first : end + 1], n_words, n_parts, not exact)


def _n_parts(n_tokens: int, n_topics: int) -> int:
    """A multiple of four, which two or four threads share evenly, or else one."""
    return int(np.clip(np.sqrt(n_tokens * (n_topics + DRAW_COST) / TILE_WORK) // 4 * 4, 1, MOST_PARTS))


def _band(
    words: NDArray[np.uint32], starts: NDArray[np.int64], n_words: list[int], n: int, grouped: bool
) -> Band:
    words, lengths, n_modalities = words[starts[0] : starts[-1]], np.diff(starts), len(n_words)
    modality = np.arange(n_modalities).repeat(n_words)
    n_w = np.bincount(words, minlength=len(modality))
    parts, word_parts = starts[:-1] // RUN % n, (n_w.cumsum() - n_w) * n // (len(words) + 1)
    # NumPy sorts small types by counting.
    kind = np.min_scalar_type(n * n * n_modalities)
    tiles = (parts * n * n_modalities).astype(kind).repeat(lengths)
    tiles += (word_parts * n_modalities + modality).astype(kind).take(words)
    order, sizes = np.argsort(tiles, kind="stable"), np.bincount(tiles, minlength=n * n * n_modalities)
    firsts, in_groups = sizes.cumsum() - sizes, sizes // GROUP * GROUP * (grouped & (sizes >= FEWEST_GROUPED))
    for tile in np.flatnonzero(in_groups):
        _interleave(order[firsts[tile] :][: in_groups[tile]])
    documents = np.arange(len(lengths), dtype=np.uint16).repeat(lengths)
    bounds = np.stack([firsts, firsts + in_groups, firsts + sizes], axis=1).reshape(n, n, n_modalities, 3)
    places, topics = (order + starts[0]).astype(np.uint32), np.zeros(len(order), np.uint16)
    return Band(words.take(order), documents.take(order), places, topics, lengths, parts, bounds)


def _interleave(order: NDArray[np.int64]) -> None:
    """Make each group of tokens that were far apart, and so are in different documents.

    The distances are uneven, or in a collection that repeats itself a token would always meet its own copy.
    """
    for g, strand in enumerate(order.reshape(GROUP, -1).copy()):
        turn = int(np.sqrt(g + 0.5) % 1 * len(strand))
        order[g::GROUP] = np.concatenate([strand[turn:], strand[:turn]])
