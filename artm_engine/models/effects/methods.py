"""What effects add to `ARTM`."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any, cast

from artm_engine.errors import SettingsError

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.models.artm import ARTM
    from artm_engine.models.effects.estimation import Effects

log = logging.getLogger(__name__)


class EffectMethods:
    """A base class of `ARTM`."""

    def estimate_effects(
        self, X: Any, formula: str | None = None, *, cluster: str | None = None, level: float = 0.95
    ) -> pl.DataFrame:
        """How each topic's share of the documents `X` depends on their columns: a row per topic and term.

        `formula` and `cluster` are by default the settings `effects` and `effects_cluster`; "" is no cluster.
        """
        effects = effects_of(cast("ARTM", self), X, formula, cluster, level)
        for note in effects.notes:
            log.info(note)
        return effects.table


def effects_of(model: ARTM, X: Any, formula: str | None, cluster: str | None, level: float = 0.95) -> Effects:
    """The table, with the counts and the notes that go with it."""
    from artm_engine.models.effects.circularity import require_trained_columns
    from artm_engine.models.effects.estimation import estimate

    if not (formula := formula or model.effects):
        raise SettingsError("give a formula, such as '~ party + year': the model has no setting effects")
    corpus = model._encoded(X)
    require_trained_columns(model.fitted_, corpus)
    return estimate(model, corpus, formula, model.effects_cluster if cluster is None else cluster, level)
