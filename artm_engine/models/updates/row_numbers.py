"""Ids that start again in each day's file are row numbers, whatever their column is called."""

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.identity import ID
from artm_engine.corpus.updates.memory import Memory, among

# A number, a file that is named by one, or a piece of either.
_NUMBER = r"^([0-9]{1,9})(?:\.\w+)?(?:#[0-9]+)?$"
LEAST_FILLED = 0.9


def without_row_numbers(corpus: Corpus, memory: Memory) -> Corpus:
    """The documents known by content alone, if their ids count from 0 or 1 and have meant others before.

    Ids that only count are kept, so that a correction to one of them is not a second document.
    """
    named = (corpus.identities > 0).all(axis=1)
    identities = corpus.identities[named]
    ids, met = identities[:, ID], among(identities[:, ID], memory.documents[:, ID])
    restarted = 2 * memory.revised(identities).sum() > met.sum()
    # Several days in one input: its first id comes again with another content.
    if not (restarted or (identities[ids == ids[:1]] != identities[:1]).any()):
        return corpus
    numbers = corpus.documents["id"].str.extract(_NUMBER).cast(int)
    if numbers.has_nulls():
        return corpus
    distinct = np.unique(numbers.to_numpy())
    if distinct[0] > 1 or len(distinct) < LEAST_FILLED * distinct[-1]:
        return corpus
    bare = corpus.recoded(corpus.batches, corpus.encoder)
    bare.identities[:, ID] = 0
    return bare
