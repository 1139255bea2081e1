"""The sample that the number of topics is chosen on, cut into folds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.cluster_start import sample_documents
from artm_engine.em.simd import Floats
from artm_engine.scores.perplexity import HeldOut

N_FOLDS = 5
# Of the documents and entries that a fit's start may use. It bounds the time, whatever the collection's size.
SAMPLE_SHARE = 0.5
MAX_WORDS = 20_000


@dataclass
class Fold:
    """Four fifths of the sample to learn from, and the rest to be scored on."""

    matrix: Any
    held: NDArray[np.int64]
    seed: int

    @cached_property
    def training(self) -> Corpus:
        return Corpus.from_matrix(self.matrix[np.delete(np.arange(self.matrix.shape[0]), self.held)])

    @cached_property
    def lengths(self) -> Floats:
        return np.delete(self.matrix.sum(axis=1), self.held)

    @cached_property
    def held_out(self) -> HeldOut:
        return HeldOut(Corpus.from_matrix(self.matrix[self.held]), self.training.word_counts > 0, self.seed)

    @property
    def n_scored(self) -> float:
        return float(self.held_out.scored.word_counts.sum())


def make_folds(corpus: Corpus, seed: int) -> list[Fold]:
    """Folds over the main modality's commonest words. Those with nothing to score are left out.

    No document is held out twice, and copies and pieces of one document stay together.
    """
    sample = sample_documents(corpus, np.random.default_rng(seed), SAMPLE_SHARE)
    matrix = sample.matrix()[:, sample.vocabulary.modalities[sample.vocabulary.main]]
    # A word of one document says nothing about another.
    frequency = np.bincount(matrix.indices, minlength=matrix.shape[1])
    words = np.argsort(-frequency, kind="stable")[: min(MAX_WORDS, np.count_nonzero(frequency > 1))]
    matrix = matrix[:, np.sort(words)]
    filled = np.flatnonzero(np.diff(matrix.indptr))
    matrix, rest = matrix[filled], np.arange(len(filled))
    folds: list[Fold] = []
    for left in range(N_FOLDS, 0, -1):
        if not len(rest):
            break
        held = rest[sample.subset(filled[rest]).split(1 / left, seed)[1]] if left > 1 else rest
        rest = np.setdiff1d(rest, held)
        if 0 < len(held) <= len(filled) / 2:
            folds.append(Fold(matrix, held, (seed + len(folds)) % 2**32))
    return [fold for fold in folds if fold.n_scored]
