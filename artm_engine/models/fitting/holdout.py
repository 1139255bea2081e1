"""The documents that a fit is scored on before it learns from them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.errors import SettingsError
from artm_engine.scores.perplexity import HeldOut

Holdout = float | Sequence[int] | NDArray[np.integer[Any]]


def check_holdout(holdout: Holdout, n_documents: int) -> float | list[int]:
    """A share, or sorted rows."""
    given = np.asarray(holdout)
    if given.ndim == 0 and given.dtype.kind in "iuf" and 0 <= given < 1:
        return float(given)
    if given.ndim == 1 and (given.dtype.kind in "iu" or not len(given)):
        rows: list[int] = np.unique(given).tolist()
        if len(rows) < n_documents and all(0 <= row < n_documents for row in rows):
            return rows
    raise SettingsError(
        f"holdout={holdout!r:.60}: give a share from 0 to below 1, or some of the documents' rows"
    )


def hold_out(
    corpus: Corpus, holdout: float | list[int], seed: int, needed: Sequence[int] = ()
) -> tuple[Corpus, HeldOut | None]:
    """The documents to train on, which include the `needed` rows, and the others if there are any."""
    if not holdout:
        return corpus, None
    held = corpus.split(holdout, seed)[1] if isinstance(holdout, float) else np.array(holdout)
    held = np.setdiff1d(held, needed)
    if not len(held):
        return corpus, None
    training = corpus.subset(np.delete(np.arange(len(corpus)), held))
    if not training.word_counts.any():
        raise SettingsError("holdout leaves no document with a word to train on")
    return training, HeldOut(corpus.subset(held), training.word_counts > 0)
