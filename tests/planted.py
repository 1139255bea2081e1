"""Small collections drawn from known topics."""

import numpy as np

from artm_engine import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.vocabulary import Vocabulary


def plant(n_documents=120, n_words=90, n_topics=4, length=60, seed=0):
    """Counts (documents × words), and the Φ (topics × words) and Θ behind them."""
    rng = np.random.default_rng(seed)
    phi = rng.dirichlet(np.full(n_words, 0.1), n_topics)
    theta = rng.dirichlet(np.full(n_topics, 0.2), n_documents)
    lengths = rng.integers(1, 2 * length, n_documents)
    return rng.multinomial(lengths, theta @ phi).astype(float), phi, theta


def counts(**options):
    return plant(**options)[0]


def with_tags(matrix, n_tags):
    """A corpus whose last `n_tags` columns are the modality `tags`."""
    n = matrix.shape[1]
    modalities = {"text": slice(0, n - n_tags), "tags": slice(n - n_tags, n)}
    corpus = Corpus.from_matrix(matrix)
    return corpus.recoded(corpus.batches, Encoder(Vocabulary([f"w{w}" for w in range(n)], None, modalities)))


def in_batches(matrix, size):
    corpus = Corpus.from_matrix(matrix)
    (whole,) = corpus.batches
    parts = [whole.take(slice(first, first + size)) for first in range(0, len(corpus), size)]
    return corpus.recoded(parts, corpus.encoder)
