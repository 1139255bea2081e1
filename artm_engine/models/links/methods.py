"""The methods by which a fitted `ARTM` tells of its links and places."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from artm_engine.errors import SettingsError

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.models.artm import ARTM
    from artm_engine.models.links.influence import Influence
    from artm_engine.models.links.places import Places


class LinkMethods:
    """A base class of `ARTM`."""

    def influence(self, X: Any, most: int = 20) -> pl.DataFrame:
        """The `most` cited documents of each topic, with their `influence`: their share of its citations."""
        if most < 1:
            raise SettingsError(f"most={most}: give at least 1")
        return self._influence(X).by_topic(most)

    def link_influence(self, X: Any) -> pl.DataFrame:
        """A row per link of these documents, with the share of topics that its ends have in common."""
        return self._influence(X).by_link()

    def topics_by_place(self, X: Any) -> pl.DataFrame:
        """A row per geotag and per distinct pair of coordinates, with the mean θ of its documents."""
        return self._places(X).by_place()

    def topic_areas(self, X: Any) -> pl.DataFrame:
        """A row per topic: its centre on the Earth, and the radius that holds half of it."""
        return self._places(X).areas()

    def _influence(self, X: Any) -> Influence:
        from artm_engine.models.links.influence import Influence

        model = cast("ARTM", self)
        corpus = model._encoded(X)
        if found := Influence.of(model, corpus, model.transform(corpus)):
            return found
        raise SettingsError("the model has no links: fit it with links, links_file or citations")

    def _places(self, X: Any) -> Places:
        from artm_engine.models.links.places import Places

        model = cast("ARTM", self)
        corpus = model._encoded(X)
        inference = model.infer(corpus)
        if found := Places.of(model, corpus, inference.theta, inference.empty):
            return found
        raise SettingsError("the model has no places: fit it with coordinates or geotags")
