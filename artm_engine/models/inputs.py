"""Telling strings from a matrix of counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder


def as_corpus(X: Any, encoder: Encoder | None) -> Corpus:
    """`X` as a corpus: over the encoder's vocabulary if there is one, else over its own."""
    if not isinstance(X, Corpus) and not _is_text(X):
        X = Corpus.from_matrix(X)
    if encoder:
        return encoder.encode(X)
    return X if isinstance(X, Corpus) else Corpus.from_texts(X)


def _is_text(X: Any) -> bool:
    if hasattr(X, "tocsr") or len(getattr(X, "shape", ())) > 1:
        return False
    if isinstance(X, str | bytes | Iterator) or not hasattr(X, "__iter__"):
        return not hasattr(X, "__array__")
    # Missing texts are None or NaN, and say nothing either way.
    first = next(
        (item for item in X if item is not None and not (isinstance(item, float) and np.isnan(item))), ""
    )
    return isinstance(first, str | bytes) or any(isinstance(item, str) for item in X)
