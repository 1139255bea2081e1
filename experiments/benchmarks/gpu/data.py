"""Generated counts, and fits of them that need none of the library's settings or readers."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from artm_engine.corpus.batch import MAX_NONZEROS, Batch, recut
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.vocabulary import ColumnNumbers, Vocabulary
from artm_engine.em.blocks import Weighting
from artm_engine.em.hooks import Regularization
from artm_engine.em.initialisation import blank_state, random_start
from artm_engine.em.loop import Loop, loop_for
from artm_engine.em.shard import Plan
from artm_engine.em.workers import Workers

SUBJECTS, SUBJECT_SHARE = 100, 0.5
LENGTH_SPREAD = 0.8


def generate(n_documents: int, length: int, n_words: int, seed: int = 0) -> Batch:
    """Log-normal lengths of this mean. Words follow Zipf's law, in half the tokens by the subject's order."""
    rng = np.random.default_rng(seed)
    lengths = (length * rng.lognormal(-(LENGTH_SPREAD**2) / 2, LENGTH_SPREAD, n_documents)).round()
    documents = np.arange(n_documents).repeat(lengths.astype(np.int64))
    words = ((n_words + 1) ** rng.random(len(documents))).astype(np.int64) - 1
    shifts = rng.integers(SUBJECTS, size=n_documents) * n_words // SUBJECTS
    words += shifts[documents] * (rng.random(len(words)) < SUBJECT_SHARE)
    cells, counts = np.unique(documents * n_words + words % n_words, return_counts=True)
    indptr = cells.searchsorted(np.arange(n_documents + 1) * n_words)
    return Batch(indptr.astype(np.int64), (cells % n_words).astype(np.int32), counts.astype(np.float32))


def large_corpus(n_tokens: int, length: int, n_words: int, n_threads: int) -> Corpus:
    """In batches of the size that reading gives."""
    n_pieces = -(-n_tokens // MAX_NONZEROS)
    n_documents = max(1, n_tokens // n_pieces // length)
    with ThreadPoolExecutor(n_threads) as pool:
        pieces = pool.map(lambda seed: generate(n_documents, length, n_words, seed), range(n_pieces))
        return corpus_of(list(recut(pieces)), Vocabulary(ColumnNumbers(n_words)))


def corpus_of(batches: list[Batch], vocabulary: Vocabulary) -> Corpus:
    return Corpus(batches, cast(Any, SimpleNamespace(vocabulary=vocabulary)), cast(Any, None))


@dataclass(frozen=True)
class Fit:
    plan: Plan
    alpha: float = 0.0
    beta: float = 0.0
    regularizers: list[Any] = field(default_factory=list)

    def loop(self, corpus: Corpus, n_topics: int, workers: Workers) -> Loop:
        """From the same random start on any device."""
        modalities = corpus.vocabulary.modalities
        weights = {name: 1.0 + i for i, name in enumerate(modalities)}
        state = blank_state(corpus, n_topics, 0, Weighting(weights, None))
        state.alpha, state.beta = self.alpha, dict.fromkeys(modalities, self.beta)
        random_start(state, corpus, 0, workers)
        regularization = Regularization(self.regularizers, n_topics, 0)
        return loop_for(workers)(state, regularization, corpus, self.plan, workers)
