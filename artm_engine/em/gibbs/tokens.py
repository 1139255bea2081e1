"""Counts as the tokens that the Gibbs sampler visits one by one, and the limits on them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Weighting, make_blocks, weighted_counts
from artm_engine.em.row_sums import Rows
from artm_engine.em.scratch import Scratch
from artm_engine.errors import InputError

# A token's topic takes two bytes.
MAX_TOPICS = 2**16
MAX_TOKENS = 2**30
# n_wt and n_td are float32, which counts exactly up to this.
MAX_COUNT = 2**24


class Tokens(NamedTuple):
    """A batch's documents. A word stands for as many tokens as its weighted count."""

    words: NDArray[np.uint32]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]
    order: NDArray[np.int64]
    """The longest first, so that documents which are sampled together end together."""

    def sorted(self) -> "Tokens":
        """With each document's words by number."""
        keys = np.arange(len(self.lengths)).repeat(self.lengths) << 32 | self.words
        return self._replace(words=np.sort(keys).astype(np.uint32))


def make_tokens(corpus: Corpus, modalities: dict[str, float]) -> Iterator[Tokens]:
    for rows, ends in _checked(corpus, modalities):
        # A batch is limited in non-zeros, and may have many times as many tokens.
        words = Scratch().keep(rows.index.astype(np.uint32).repeat(rows.counts.astype(np.int64)))
        lengths = np.diff(ends)
        yield Tokens(words, ends[:-1], lengths, np.argsort(-lengths, kind="stable"))


def _checked(corpus: Corpus, modalities: dict[str, float]) -> Iterator[tuple[Rows, NDArray[np.int64]]]:
    """Each batch's weighted counts, and the number of tokens before each document and after the last."""
    _check("the documents have", weighted_counts(corpus, modalities).sum(), MAX_TOKENS)
    for block in make_blocks(corpus, Weighting(modalities, None), Scratch()):
        indptr, _, counts = block.by_document
        if (fractions := counts[counts != np.floor(counts)]).size:
            raise InputError(f"algorithm='gibbs' needs whole counts, and a document has {fractions[0]:g}")
        ends = np.append(0, counts.astype(np.int64).cumsum())[indptr]
        _check("a document has", np.diff(ends).max(initial=0), MAX_COUNT)
        yield block.by_document, ends


def check_corpus(corpus: Corpus, modalities: dict[str, float]) -> None:
    """Refuse documents that cannot be trained on."""
    for _ in _checked(corpus, modalities):
        pass
    _check("a word has", weighted_counts(corpus, modalities).max(), MAX_COUNT)


def _check(subject: str, n_tokens: float, limit: int) -> None:
    if n_tokens > limit:
        raise InputError(
            f"algorithm='gibbs' samples each token, and {subject} {n_tokens:.3g}: the limit is {limit:,}"
        )
