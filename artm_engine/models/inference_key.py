"""All that a corpus's Θ depends on, by which an earlier inference is known to serve again."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic_core import to_json

from artm_engine.corpus.corpus import Corpus

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.em.workers import Workers
    from artm_engine.models.fitted import Fitted


@dataclass(frozen=True, eq=False)
class InferenceKey:
    """It goes by content, so a model and its saved copy have the same key."""

    digest: bytes
    documents: pl.DataFrame | None

    @classmethod
    def of(cls, fitted: Fitted, corpus: Corpus, workers: Workers) -> InferenceKey:
        # A regularizer may read anything of a corpus. Without one, the counts are all that matters.
        reads_all = bool(fitted.inference_regularization.regularizers) or fitted.settings.algorithm == "gibbs"
        digest = hashlib.sha256(type(workers).__name__.encode())
        for part in chain(_of_model(fitted), _of_corpus(corpus, whole=reads_all)):
            if isinstance(part, np.ndarray):
                digest.update(to_json([part.dtype.str, part.shape]))
                digest.update(np.ascontiguousarray(part).ravel().view(np.uint8).data)
            else:
                digest.update(to_json([part]))
        return cls(digest.digest(), corpus.documents if reads_all else None)

    def matches(self, other: InferenceKey) -> bool:
        ours, theirs = self.documents, other.documents
        if self.digest != other.digest:
            return False
        return ours is None or theirs is None or (ours.schema == theirs.schema and ours.equals(theirs))


def _of_model(fitted: Fitted) -> Iterator[Any]:
    state, settings = fitted.delivered, fitted.settings
    yield settings.algorithm, settings.inference_passes, settings.random_state, fitted.roster.ids
    yield [(each.name, each) for each in fitted.inference_regularization.regularizers]
    yield from (value for name, value in vars(state).items() if name != "learned")
    for name, (values, axes) in sorted(state.learned.items()):
        yield from (name, axes, values)


def _of_corpus(corpus: Corpus, *, whole: bool) -> Iterator[Any]:
    yield corpus.key
    if whole:
        yield corpus.identities
        for batch in corpus.batches:
            yield from [batch.order.indptr, *batch.order.columns] if batch.order else [None]
