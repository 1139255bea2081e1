"""A corpus's batches as the E-step reads them: weighted, by document and by word, and cut for the threads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch, TokenOrder
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.e_kernels import Cuts, transpose
from artm_engine.em.groups import GROUP
from artm_engine.em.row_sums import Rows
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats
from artm_engine.errors import InputError
from artm_engine.jit import read_only

# Multiply-adds in one sweep over a chunk: about ten microseconds.
CHUNK_WORK = 2**17
LARGEST_LENGTH = 1e15


@dataclass(frozen=True)
class Weighting:
    """How counts become n_dw."""

    modalities: dict[str, float]
    document_length: float | None
    """The weighted length that every document is scaled to, if they weigh the same."""
    hidden: list[str] = field(default_factory=list)
    """The modalities that only training may see, such as labels."""

    @property
    def for_inference(self) -> "Weighting":
        return replace(self, modalities=self.modalities | dict.fromkeys(self.hidden, 0.0))


@dataclass(frozen=True)
class Block:
    """The documents of one E-step."""

    rows: NDArray[np.int64]
    """Their places in the corpus."""
    by_document: Rows
    lengths: Floats
    order: Callable[[], TokenOrder | None] = field(default=lambda: None)
    """Gives their words in order, if the corpus has that. A held-out half has −1 for the words it lacks."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def longest(self) -> int:
        """The most non-zeros in a document."""
        return int(np.diff(self.by_document.indptr).max(initial=0))


class Part(NamedTuple):
    """A block that is ready for both halves of the E-step."""

    block: Block
    document_cuts: Cuts
    by_word: Rows
    word_cuts: Cuts


def prepare(block: Block, phi_shape: tuple[int, ...], scratch: Scratch) -> Part:
    n_words, width = phi_shape
    indptr = np.zeros(n_words + 2, np.int64)
    index, counts = np.empty_like(block.by_document.index), np.empty_like(block.by_document.counts)
    transpose(block.by_document, indptr, index, counts)
    by_word = Rows(*read_only(scratch.keep(indptr[:-1]), scratch.keep(index), scratch.keep(counts)))
    return Part(block, cut(block.by_document, width), by_word, cut(by_word, width))


def cut(rows: Rows, width: int) -> Cuts:
    """The bounds of chunks of about equal work. A row costs as much as a group, even when it is empty."""
    n_rows = len(rows.indptr) - 1
    work = rows.indptr + GROUP * np.arange(n_rows + 1)
    starts = np.searchsorted(work, np.arange(0, work[-1], max(GROUP, CHUNK_WORK // width)))
    return np.unique(np.append(starts, n_rows))


def make_blocks(
    corpus: Corpus, weighting: Weighting, scratch: Scratch, size: int | None = None, seed: int = 0
) -> Iterator[Block]:
    """A block for each batch or, given a `size`, for each random sample of about that many documents."""
    weights = word_weights(corpus, weighting.modalities)
    rng = np.random.default_rng(seed) if size else None
    first = 0
    for batch in corpus.batches:
        rows = np.arange(first, first + batch.n_documents)
        if rng is None or size is None:
            block = weigh(batch, rows, weights, weighting.document_length, scratch)
            yield replace(block, order=partial(_order_of, batch.order, slice(None)))
        else:
            # Collections often come sorted by subject, which online EM would take for a drift.
            for sample in map(np.sort, np.array_split(rng.permutation(len(rows)), -(-len(rows) // size))):
                part = batch.take(sample)
                part = Batch(part.indptr, scratch.keep(part.words), scratch.keep(part.counts))
                block = weigh(part, rows[sample], weights, weighting.document_length, scratch)
                yield replace(block, order=partial(_order_of, batch.order, sample))
        first += batch.n_documents


def _order_of(order: TokenOrder | None, rows: NDArray[np.int64] | slice) -> TokenOrder | None:
    return order and order.take(rows)


def word_weights(corpus: Corpus, modalities: dict[str, float]) -> Floats | None:
    """Each word's weight, or None if all are 1."""
    if all(weight == 1 for weight in modalities.values()):
        return None
    weights = np.ones(len(corpus.vocabulary), np.float32)
    for name, weight in modalities.items():
        weights[corpus.vocabulary.modalities[name]] = weight
    return weights


def weighted_counts(corpus: Corpus, modalities: dict[str, float]) -> NDArray[np.float64]:
    """Each word's count in the corpus, times its modality's weight."""
    weights = word_weights(corpus, modalities)
    return corpus.word_counts if weights is None else corpus.word_counts * weights


def weigh(
    batch: Batch, rows: NDArray[np.int64], weights: Floats | None, length: float | None, scratch: Scratch
) -> Block:
    counts = batch.counts if weights is None else batch.counts * weights[batch.words]
    starts = batch.indptr[:-1]
    sizes = batch.indptr[1:] - starts
    lengths, filled = np.zeros(len(sizes), np.float32), sizes.nonzero()
    lengths[filled] = np.add.reduceat(counts, starts[filled])
    if not np.maximum.reduce(lengths, initial=0) <= LARGEST_LENGTH:
        raise InputError(f"a document's weighted counts add up to more than the limit of {LARGEST_LENGTH:g}")
    if length is not None:
        counts = counts / np.repeat(np.where(lengths > 0, lengths, 1), sizes) * np.float32(length)
        lengths[lengths > 0] = length
    if counts is not batch.counts:
        counts = scratch.keep(counts)
    return Block(rows, Rows(*read_only(batch.indptr, batch.words, counts)), lengths)


def mean_length(corpus: Corpus, modalities: dict[str, float]) -> float:
    """The weighted tokens in a document that is not empty."""
    n_filled = sum(np.count_nonzero(np.diff(batch.indptr)) for batch in corpus.batches)
    return float(weighted_counts(corpus, modalities).sum() / n_filled)
