"""What is sent to a worker: runs of documents, and the least of the model that their E-step needs."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.groups import GROUP
from artm_engine.em.hooks import Regularization
from artm_engine.em.remote.needs import Details, of_e_step, reads_learned
from artm_engine.em.state import State
from artm_engine.text.metadata import DocumentTable


class Piece(NamedTuple):
    batch: int
    rows: slice
    places: slice
    """The same documents in the whole corpus."""

    def of(self, corpus: Corpus) -> Batch:
        """Without the words' order, which no distributed E-step reads."""
        whole = corpus.batches[self.batch]
        return Batch(whole.indptr, whole.words, whole.counts).take(self.rows)


def share_out(corpus: Corpus, n_shares: int) -> list[list[Piece]]:
    """Consecutive documents of about equal work, and no empty share. A batch is cut only between shares."""
    sizes = np.array([len(batch.words) + GROUP * batch.n_documents for batch in corpus.batches])
    bounds = np.arange(n_shares + 1) * sizes.sum() // n_shares
    shares: list[list[Piece]] = [[] for _ in range(n_shares)]
    row = 0
    for i, (batch, before) in enumerate(zip(corpus.batches, sizes.cumsum() - sizes, strict=True)):
        starts = before + batch.indptr[:-1] + GROUP * np.arange(batch.n_documents)
        for share, (first, end) in zip(shares, pairwise(starts.searchsorted(bounds).tolist()), strict=True):
            if end > first:
                share.append(Piece(i, slice(first, end), slice(row + first, row + end)))
        row += batch.n_documents
    return list(filter(None, shares))


def for_e_step(state: State, regularization: Regularization) -> State:
    learned = state.learned if reads_learned(regularization.regularizers) else {}
    return replace(state, n_wt=state.phi[:0], thetas=[], learned=learned, losses=[])


@dataclass(frozen=True)
class Outline:
    """Φ's regularizers are left out: they stay with the M-step, so a worker needs none of their code."""

    state: State
    regularization: Regularization
    vocabulary: Vocabulary

    @classmethod
    def of(cls, state: State, regularization: Regularization, corpus: Corpus) -> "Outline":
        own = Regularization(of_e_step(regularization.regularizers), state.n_topics, state.n_background)
        return cls(for_e_step(state, regularization), own, corpus.vocabulary)

    def corpus(self, batches: list[Batch], details: Details) -> Corpus:
        table, identities = details
        numbered = DocumentTable(sum(batch.n_documents for batch in batches))
        return Corpus(
            batches,
            Encoder(self.vocabulary),
            numbered.frame if table is None else table.clone,
            identities=None if identities is None else identities.copy,
        )
