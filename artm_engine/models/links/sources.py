"""A model's graph regularizers: those that its settings ask for, and the user's own, completed."""

from typing import Any

import numpy as np

from artm_engine.corpus.answers import modality_named
from artm_engine.corpus.columns.geotags import locate
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.graphs.names import tokens_of
from artm_engine.corpus.graphs.sphere import Points, usual_radius
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.declaration import kind_of
from artm_engine.models.fitted import Fitted
from artm_engine.models.links.settings import KINDS
from artm_engine.models.settings import ModelSettings
from artm_engine.regularizers.catalogue import build
from artm_engine.regularizers.graphs.base import OnGraph
from artm_engine.regularizers.graphs.geography import Geography, GeographyPhi
from artm_engine.regularizers.graphs.links import Linked

STRENGTHS = {
    "itopic": 1.0,
    "links": 0.5,
    "net_plsa": 1.0,
    "itopic_phi": 2.0,
    "net_plsa_phi": 0.5,
    "geography": 0.5,
    "geography_phi": 0.5,
}


def is_graph(regularizer: Any) -> bool:
    return kind_of(regularizer) in KINDS


def graphs_of(settings: ModelSettings) -> list[OnGraph]:
    """The user's own that act on the model's links or places stand in for the usual ones."""
    given = [completed(build(each), settings) for each in settings.regularizers or () if is_graph(each)]
    wanted: list[tuple[str, float | None]] = []
    if settings.links or settings.links_file or settings.link_vertices:
        usual_kind = "net_plsa" if settings.link_vertices else "links"
        wanted.append((settings.link_model or usual_kind, settings.link_strength))
    if settings.coordinates:
        wanted.append(("geography", settings.place_strength))
    if settings.geotags:
        wanted.append(("geography_phi", settings.place_strength))
    usual = (
        completed(build({"kind": kind, "tau": STRENGTHS[kind] if tau is None else tau}), settings)
        for kind, tau in wanted
    )
    return given + [each for each in usual if _source(each) not in map(_source, given)]


def used_graphs(fitted: Fitted) -> list[Any]:
    return [build(each) for each in fitted.settings.regularizers if is_graph(each)]


def _source(graph: OnGraph) -> object:
    return graph.linking if isinstance(graph, Linked) else graph.slot


def completed(graph: Any, settings: ModelSettings) -> Any:
    """With the model's links or places, if it names none."""
    own: dict[str, Any]
    if isinstance(graph, Linked):
        own = {"column": settings.links, "file": settings.links_file, "vertices": settings.link_vertices}
        needs = "links, links_file or link_vertices"
    elif isinstance(graph, Geography):
        names = [name.strip() for name in (settings.coordinates or "").split(",")]
        if len(names) > 2:
            raise SettingsError(f"coordinates={settings.coordinates!r:.60}: name one column or two")
        own, needs = {"coordinates": tuple(filter(None, names))}, "coordinates"
    else:
        own, needs = {"geotags": settings.geotags, "file": settings.geotags_file}, "geotags"
    if any(getattr(graph, name) for name in own):
        own = {}
    elif not any(own.values()):
        raise SettingsError(f"the regularizer {graph.name} needs the setting {needs}")
    if isinstance(graph, Linked):
        return graph.model_copy(update=own | {"separator": graph.separator or settings.link_separator})
    return graph.model_copy(update=own | {"radius": graph.radius or settings.place_radius})


def points_of(graph: Geography | GeographyPhi, corpus: Corpus) -> Points:
    if isinstance(graph, Geography):
        return graph.points(corpus)
    return locate(tokens_of(corpus, modality_named(corpus, graph.geotags) or ""), graph.gazetteer(None))


def measured(graph: OnGraph, corpus: Corpus) -> OnGraph | None:
    """With its radius chosen. None for geotags that have no coordinates: they are only a modality."""
    if not isinstance(graph, Geography | GeographyPhi):
        return graph
    points = points_of(graph, corpus)
    if np.isnan(points).all():
        if isinstance(graph, Geography):
            raise InputError(f"no document has coordinates in '{', '.join(graph.coordinates)}'")
        if not graph.file:
            return None
        if graph.file.is_file():
            raise InputError(f"{graph.file} lists none of the geotags in '{graph.geotags}'")
    return graph.model_copy(update={"radius": graph.radius or usual_radius(points, graph.nearest)})
