"""How often a document's text in one language finds its own translation, by topics alone."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted

MOST_DOCUMENTS = 1000


def in_one_language(corpus: Corpus, modality: str) -> Corpus:
    """The documents with that language's words, and nothing else."""
    words = corpus.vocabulary
    ids, own = np.full(len(words), -1, np.int32), words.modalities[modality]
    ids[own] = np.arange(own.start, own.stop)
    return corpus.recoded(corpus.encoder.renumbered(corpus.batches, ids), corpus.encoder)


def own_ranks(queries: NDArray[np.float32], targets: NDArray[np.float32]) -> NDArray[np.intp]:
    """For each row of Θ, how many rows of the other Θ are as near as its own is, by Hellinger distance."""
    likeness = np.sqrt(queries) @ np.sqrt(targets).T
    return np.asarray((likeness >= likeness.diagonal()[:, None]).sum(axis=1))


def translation_first(fitted: Fitted, corpus: Corpus, workers: Workers) -> float | None:
    """Over both directions of every two languages. None if no two documents are parallel."""
    if len(corpus) > MOST_DOCUMENTS:
        corpus = corpus.subset(np.sort(np.random.default_rng(0).permutation(len(corpus))[:MOST_DOCUMENTS]))
    parts = (in_one_language(corpus, name) for name in corpus.encoder.languages)
    ranks = []
    for a, b in combinations([fitted.infer(part, workers) for part in parts], 2):
        if (both := ~(a.empty | b.empty)).sum() > 1:
            ranks += [own_ranks(a.theta[both], b.theta[both]), own_ranks(b.theta[both], a.theta[both])]
    return float(np.mean(np.concatenate(ranks) == 1)) if ranks else None
