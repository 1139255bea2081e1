"""What `ARTM` tells of its topics in time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from artm_engine.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.models.artm import ARTM
    from artm_engine.models.timeline.trends import Trends


class TimeMethods:
    """A base class of `ARTM`."""

    def trends(self, X: Any = None) -> pl.DataFrame:
        """A row per topic and interval: `id`, `name`, `interval`, `documents`, `share` and `p_interval`.

        `share` is the mean θ of the documents that the model has learned, or of `X`; `p_interval` is p(i|t).
        """
        return self._trends(X).table(cast("ARTM", self))

    def events(self, X: Any = None) -> pl.DataFrame:
        """A row per topic, whose `kind` is event or permanent, with its `peak`.

        Half of the topic lies between the intervals `first` and `last`, in the share `span` of the time.
        """
        return self._trends(X).events(cast("ARTM", self))

    def _trends(self, X: Any) -> Trends:
        from artm_engine.models.timeline.clock import Clock
        from artm_engine.models.timeline.trends import Trends

        model = cast("ARTM", self)
        clock = Clock.of(model._fitted)
        if X is None:
            return Trends.stored(model.fitted_)
        corpus = model._encoded(X)
        inference = model.infer(corpus)
        trends = Trends.of(clock, clock.places(corpus), inference.theta, ~inference.empty)
        if not len(trends.places):
            raise InputError(f"no document has both a known word and a date in the column '{clock.modality}'")
        return trends
