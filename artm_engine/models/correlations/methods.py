"""Which topics occur together."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.models.artm import ARTM


class CorrelationMethods:
    """A base class of `ARTM`."""

    def topic_correlations(self, X: Any = None) -> NDArray[np.float64]:
        """Topics × topics in the order of `topic_ids_`: as learned or, for any model, in documents `X`."""
        from artm_engine.models.correlations import graph

        model = cast("ARTM", self)
        if X is None:
            return graph.learned(model._fitted)
        with Workers(model.n_jobs) as workers:
            moments = graph.measured(model._fitted, model._encoded(X), workers)
        return moments.correlations(graph.regularizer_of(model.fitted_).sparsity)

    def correlation_graph(self, X: Any = None, least: float = 0.05) -> pl.DataFrame:
        """A row for each pair of topics that has a correlation of at least `least`, the strongest first."""
        from artm_engine.models.correlations import graph

        if not (isinstance(least, int | float) and -1 <= least <= 1):
            raise SettingsError(f"least={least!r}: a correlation is from -1 to 1")
        return graph.edges(cast("ARTM", self), self.topic_correlations(X), least)
