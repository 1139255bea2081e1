"""The explorer's views of links and places. Their size does not grow with the collection."""

from typing import Any

import numpy as np
import polars as pl

from artm_engine.corpus.corpus import Corpus
from artm_engine.explore.views.atlas import Atlas, View
from artm_engine.explore.views.columns import clipped, title_column
from artm_engine.explore.views.numbers import short
from artm_engine.models.links.influence import Influence
from artm_engine.models.links.places import Places

MOST_CITED, MOST_MARKS, MOST_NAMED, MOST_SHARES = 8, 1200, 60, 12


def values(atlas: Atlas) -> View | None:
    collection = atlas.collection
    corpus: Corpus = collection.corpus(np.arange(len(collection)))
    theta = collection.rows(slice(None))
    influence = Influence.of(atlas.model, corpus, theta)
    places = Places.of(atlas.model, corpus, theta, collection.empty)
    view = {"graph": influence and _graph(atlas, influence), "places": places and _places(atlas, places)}
    return view if any(view.values()) else None


def _graph(atlas: Atlas, influence: Influence) -> View:
    table, documents = influence.by_topic(MOST_CITED), atlas.collection.documents
    rows = influence.rows_of(table["cited"])
    title = title_column(documents) if atlas.settings.excerpts else None
    labels = documents[title].gather(rows).fill_null(table["cited"]) if title else table["cited"]
    cited: dict[int, list[Any]] = {}
    for (topic, share, count), row, label in zip(
        table.select("topic", "influence", "citations").rows(), rows, labels, strict=True
    ):
        cited.setdefault(topic, []).append([clipped(label, 120), row, short(share), count])
    flows = influence.flows()
    shares = (flows / np.maximum(flows.sum(axis=1, keepdims=True), 1e-30))[atlas.shown.columns]
    ids = atlas.shown.ids.tolist()
    return {
        "links": int(influence.weights.nnz),
        "inside": short(np.trace(flows) / (flows.sum() or 1)),
        "chance": short(flows.sum(axis=0) @ flows.sum(axis=1) / (flows.sum() or 1) ** 2),
        "cited": cited,
        "flows": dict(zip(ids, atlas.shown.largest(shares, 5, 0.01), strict=True)),
    }


def _places(atlas: Atlas, places: Places) -> View | None:
    if not len(places.documents):
        return None
    named = np.flatnonzero(places.names.is_not_null().to_numpy())
    named = named[np.argsort(-places.documents[named], kind="stable")[:MOST_NAMED]]
    shares = atlas.shown.largest(places.sums[named] / places.documents[named, None], MOST_SHARES, 0.01)
    labels = [clipped(name, 60) for name in places.names.gather(named)]
    return {
        "named": list(zip(labels, places.documents[named].tolist(), shares, strict=True)),
        "marks": _marks(atlas, places) if places.mapped.any() else [],
        "areas": {row[0]: row[2:] for row in places.areas().rows()},
    }


def _marks(atlas: Atlas, places: Places) -> list[Any]:
    """[lat, lon, documents, name, topics] for the cells of the finest grid that has few enough."""
    points, counts = places.points[places.mapped], places.documents[places.mapped]
    table = pl.DataFrame({"lat": points[:, 0], "lon": points[:, 1]})
    for size in 2.0 ** np.arange(-10, 5):
        cells = table.select((pl.col("lat") // size + 2**18) * 2**20 + pl.col("lon") // size).to_series()
        if cells.n_unique() <= MOST_MARKS:
            break
    order = np.lexsort((-counts, cells.to_numpy()))
    starts = np.flatnonzero(cells.gather(order).is_first_distinct())
    sizes, largest = np.add.reduceat(counts[order], starts), order[starts]
    means = np.add.reduceat(places.sums[places.mapped][order], starts) / sizes[:, None]
    names = [name and clipped(name, 40) for name in places.names.filter(places.mapped).gather(largest)]
    shares = atlas.shown.largest(means, MOST_SHARES, 0.01)
    marks = zip(*points[largest].T.round(3).tolist(), sizes.tolist(), names, shares, strict=True)
    return sorted(marks, key=lambda mark: -mark[2])
