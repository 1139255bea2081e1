"""Each module lists `CASES` for `test_gradients.py`: a regularizer with its objective in plain NumPy."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from artm_engine import Corpus
from tests import planted

X = planted.counts(n_documents=12, n_words=15, length=80) + 1
WORDS = [f"w{w}" for w in range(15)]


def small_corpus(**columns):
    """Twelve documents over the words w0 to w14, with ids from "0" and these metadata columns."""
    corpus = Corpus.from_matrix(X, WORDS)
    if columns:
        import polars as pl

        table = corpus.documents.hstack(pl.DataFrame(columns))
        return Corpus(corpus.batches, corpus.encoder, lambda: table)
    return corpus


@dataclass
class Held:
    """What an objective may take as constant."""

    corpus: Corpus
    counts: np.ndarray
    """Documents × words, weighted."""
    phi: np.ndarray
    theta: np.ndarray
    n_wt: np.ndarray
    """For Θ's update, those of the pass before; for Φ's, the fresh ones."""
    learned: dict[str, np.ndarray]


@dataclass
class Case:
    regularizer: object
    """With `relative=False`, and a τ large enough to show."""
    objective: Callable
    """R at τ = 1, from Φ (words × topics), Θ (documents × topics) and `Held`."""
    corpus: Callable = small_corpus
    settings: dict = field(default_factory=dict)
