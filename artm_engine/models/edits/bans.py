"""Keeping banned words out: of the documents that a model is given, and of the Φ that it delivers."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Derived
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.hooks import ratio
from artm_engine.em.simd import Floats, pad

Banned = Mapping[str, Sequence[str]]


def banned_rows(banned: Banned, vocabulary: Vocabulary) -> NDArray[np.intp]:
    """Bans go by token, so they hold in a vocabulary that has changed."""
    found = (vocabulary.ids.get(name, {}).get(token) for name, tokens in banned.items() for token in tokens)
    return np.array(sorted(w for w in found if w is not None), np.intp)


def without_banned(corpus: Corpus, banned: Banned) -> Corpus:
    """The documents as if they had never held the words. The vocabulary stays the same."""
    vocabulary = corpus.vocabulary
    rows = banned_rows(banned, vocabulary)
    if not len(rows) or not corpus.word_counts[rows].any():
        return corpus
    new_ids, main = np.arange(len(vocabulary), dtype=np.int32), vocabulary.modalities[vocabulary.main]
    new_ids[rows] = -1
    batches = Derived(corpus.batches, lambda batch: batch.renumber(new_ids, main, len(new_ids)))
    return corpus.recoded(batches, corpus.encoder)


def zero_banned(phi: Floats, width: int, vocabulary: Vocabulary, banned: Banned) -> Floats:
    """Φ with the words at zero and its columns summing to 1 again. Smoothing would bring them back."""
    rows = banned_rows(banned, vocabulary)
    if not phi[rows].any():
        return phi
    result = pad(phi[:, :width])
    result[rows] = 0
    for words in vocabulary.modalities.values():
        result[words] *= ratio(1, result[words].sum(axis=0, dtype=np.float64)).astype(np.float32)
    return result
