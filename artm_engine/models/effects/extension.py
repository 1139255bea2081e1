"""Effects as a setting: checked before training, and estimated only for a run's results."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

import numpy as np

from artm_engine.errors import InputError, SettingsError
from artm_engine.models.effects.settings import EFFECTS
from artm_engine.models.extensions import Extension

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.columns.base import ColumnModality
    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.inference import Inference
    from artm_engine.models.artm import ARTM

log = logging.getLogger(__name__)


class Prevalence(Extension):
    tables_need_documents = True

    def columns(self, corpus: Corpus) -> dict[str, list[ColumnModality]]:
        """It adds none, but this is the first that a fit asks, and so the place to refuse a formula."""
        from artm_engine.models.effects.estimation import checked_design

        if not self.settings.effects:
            raise SettingsError("effects_cluster needs effects, a formula such as '~ party + year'")
        filled = np.concatenate([np.diff(batch.indptr) > 0 for batch in corpus.batches])
        checked_design(self.settings.effects, self.settings.effects_cluster, self.settings, corpus, filled)
        return {}

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        from artm_engine.models.effects.estimation import own_effects

        try:
            effects = own_effects(model, corpus)
        except InputError as error:
            # An update's documents may lack a column or be too few, which is no reason to lose the model.
            log.warning(f"{EFFECTS} is not written: {error}")
            return {}
        for note in effects.notes:
            log.info(note)
        return {EFFECTS: effects.table}
