"""The explorer's views of links and places. Their size does not grow with the collection."""

from typing import Any

import numpy as np
import polars as pl

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.graphs.names import places_in, spelled
from artm_engine.corpus.identity import CONTENT
from artm_engine.explore.collection import Collection
from artm_engine.explore.views.atlas import Atlas, View
from artm_engine.explore.views.columns import clipped, title_column
from artm_engine.explore.views.numbers import short
from artm_engine.models.links.extension import LinkExtension
from artm_engine.models.links.influence import Influence
from artm_engine.models.links.places import Places
from artm_engine.models.links.sources import used_graphs
from artm_engine.regularizers.graphs.links import Linked
from artm_engine.regularizers.graphs.neighbours import stored_records
from artm_engine.text.cells import find

MOST_CITED, MOST_MARKS, MOST_NAMED, MOST_SHARES = 8, 1200, 60, 12


def values(atlas: Atlas) -> View | None:
    collection = atlas.collection
    corpus, theta = _known_by_id(collection), collection.rows(slice(None))
    influence = Influence.of(atlas.model, corpus, theta)
    places = Places.of(atlas.model, corpus, theta, collection.empty)
    view = {"graph": influence and _graph(atlas, influence), "places": places and _places(atlas, places)}
    return view if any(view.values()) else None


def _known_by_id(collection: Collection) -> Corpus:
    """An index gives its corpus no hashes, and would count every word again, which links do not need."""
    model, table, n = collection.model, collection.documents, len(collection)
    identities = np.ones((n, 2), np.uint64)
    graph = next((each for each in used_graphs(model.fitted_) if isinstance(each, Linked)), None)
    if earlier := graph and stored_records(model.fitted_.state, graph.slot):
        # Row numbers are ids only in the collection that was trained on.
        known = earlier.documents.filter(pl.col("named") | (len(earlier.documents) == n))
        content = known["key"].str.split("\n").list.get(1).cast(pl.UInt64)
        identities[:, CONTENT] = content.gather(places_in(spelled(table["id"]), known["id"])).fill_null(1)
    columns = LinkExtension(model.settings_).trained_on()
    if all(find(table, column) is not None for column in columns):
        batches = [Batch(np.zeros(n + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))]
    else:
        batches = list(collection.corpus(np.arange(n)).batches)
    return Corpus(batches, model.encoder_, lambda: table, identities=lambda: identities)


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
