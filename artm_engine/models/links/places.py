"""The topics of each place, and the area of each topic."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.corpus.columns.geotags import locate, read_geotags
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.graphs.names import names_in, places_in
from artm_engine.corpus.graphs.network import sparse
from artm_engine.corpus.graphs.sphere import Points, directions, distinct, kilometres
from artm_engine.em.simd import Floats
from artm_engine.models.links.sources import used_graphs
from artm_engine.regularizers.graphs.geography import Geography, GeographyPhi
from artm_engine.text.cells import find

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM


@dataclass(frozen=True)
class Places:
    """A row for each geotag, then for each distinct pair of coordinates. Empty documents are left out."""

    model: ARTM
    names: pl.Series
    points: Points
    documents: NDArray[np.int64]
    sums: Floats
    """Of the documents' θ."""
    mapped: NDArray[np.bool_]
    """The rows that say where documents are: their coordinates if any have some, or else their geotags."""

    @classmethod
    def of(cls, model: ARTM, corpus: Corpus, theta: Floats, empty: NDArray[np.bool_]) -> Places | None:
        graphs, parts = used_graphs(model.fitted_), []
        on_tags = next((each for each in graphs if isinstance(each, GeographyPhi)), None)
        if column := on_tags.geotags if on_tags else model.settings_.geotags:
            if (values := find(corpus.documents, column)) is None:
                pairs = names_in(corpus, column).with_columns(label="value")
            else:
                pairs = read_geotags(values, model.settings_.link_separator)
            tags = pairs.unique("value").sort("value")
            at = sparse(places_in(pairs["value"], tags["value"]), pairs["row"], None, (len(tags), len(theta)))
            gazetteer = on_tags.gazetteer(model.fitted_.state, read_file=False) if on_tags else None
            parts.append((tags["label"], locate(tags["value"], gazetteer), at))
        if on_points := next((each for each in graphs if isinstance(each, Geography)), None):
            unique, at = distinct(on_points.points(corpus))
            parts.append((pl.Series("label", [], pl.String).clear(len(unique)), unique, at))
        if not parts:
            return None
        names, points = pl.concat([own[0] for own in parts]), np.concatenate([own[1] for own in parts])
        documents = np.concatenate([own[2] @ (~empty).astype(np.int64) for own in parts]).astype(np.int64)
        sums = np.concatenate([own[2] @ (theta * ~empty[:, None]) for own in parts])
        bare, kept = names.is_null().to_numpy(), documents > 0
        mapped = bare if bare.any() else ~np.isnan(points[:, 0])
        return cls(model, names.filter(kept), points[kept], documents[kept], sums[kept], mapped[kept])

    def by_place(self) -> pl.DataFrame:
        """`place`, `lat`, `lon`, `documents`, and the mean θ of those. The largest places come first."""
        lat, lon = self.points.T
        table = pl.DataFrame({"place": self.names, "lat": lat, "lon": lon, "documents": self.documents})
        means = (self.sums / self.documents[:, None]).round(4)
        columns = list(self.model.get_feature_names_out())
        table = table.fill_nan(None).hstack(pl.from_numpy(means, columns, orient="row"))
        return table.sort("documents", descending=True, maintain_order=True)

    def areas(self) -> pl.DataFrame:
        """Each topic's centre, and the `radius_km` around it that holds half of the topic."""
        topics = self.model.topics()
        points, sums = self.points[self.mapped], self.sums[self.mapped]
        vectors, rows = directions(points), []
        for column in np.flatnonzero(sums.sum(axis=0) * ~topics["hidden"].to_numpy()).tolist():
            x, y, z = centre = _median(vectors, sums[:, column])
            away = kilometres(np.linalg.norm(vectors - centre, axis=1))
            radius = np.quantile(away, 0.5, weights=sums[:, column], method="inverted_cdf")
            lat, lon = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).round(4)
            rows.append((topics["id"][column], topics["name"][column], lat, lon, round(float(radius), 1)))
        numbers = dict.fromkeys(["lat", "lon", "radius_km"], pl.Float64)
        return pl.DataFrame(rows, {"topic": pl.Int64, "name": pl.String, **numbers}, orient="row")


def _median(vectors: NDArray[np.float64], weights: Floats) -> NDArray[np.float64]:
    """By Weiszfeld's steps. A mean would put a topic of two continents in the ocean between them."""
    pulls = weights.astype(np.float64)
    for _ in range(15):
        centre: NDArray[np.float64] = pulls @ vectors
        centre /= np.linalg.norm(centre) or 1
        pulls = weights / np.sqrt(np.maximum(2 - 2 * vectors @ centre, 1e-12))
    return centre
