"""Short texts joined into longer pseudo-documents, by author or by time."""

from typing import Any

import numpy as np

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import word_weights
from artm_engine.em.hooks import FitView, PseudoDocuments
from artm_engine.errors import InputError, SettingsError
from artm_engine.regularizers.base import Regularizer
from artm_engine.regularizers.trajectory import Strength
from artm_engine.regularizers.word_pairs import free_documents, refuse_negative
from artm_engine.text.days import Order
from artm_engine.text.steps import StepName

POOLS = "pools"


class Pools(Regularizer):
    """R = Σ_gw n_gw ln Σ_t φ_wt θ_tg, where n_gw sums the texts of the pool g, and θ_g is free.

    Texts share a pool if they agree in whichever of `by` and `time` are given. One that lacks a value is a
    pool by itself, and one with several values is divided between them, so every text weighs the same.
    """

    tau: Strength = 3.0
    by: str | None = None
    """A column or a modality, such as the author."""
    time: str | None = None
    """A column of dates."""
    step: StepName = "day"
    date_order: Order | None = None

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        refuse_negative(self)
        if not (self.by or self.time):
            raise SettingsError(f"{self.name} needs a column to pool the texts by: give `by` or `time`")
        if np.diff(self.membership(corpus, strict=True).indptr).max() < 2:
            names = " and ".join(f"'{name}'" for name in (self.by, self.time) if name)
            raise InputError(f"no two texts agree in {names}, so there is nothing to pool")

    def membership(self, corpus: Corpus, strict: bool = False) -> Any:
        from artm_engine.corpus.pooling import membership, periods, values

        keys = [values(corpus, self.by, strict)] if self.by else []
        keys += [periods(corpus, self.time, self.step, self.date_order, strict)] if self.time else []
        return membership(keys, len(corpus))

    def documents(self, corpus: Corpus, weights: dict[str, float] | None = None) -> Batch:
        """A row for each pool, with its modalities weighted."""
        counts = self.membership(corpus) @ corpus.matrix()
        if (by_word := word_weights(corpus, weights or {})) is not None:
            counts.data *= by_word[counts.indices]
        return Batch(counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data)

    def pseudo_documents(self, view: FitView) -> PseudoDocuments:
        return free_documents(self.documents(view.corpus, view.state.weighting.modalities), POOLS, view)
