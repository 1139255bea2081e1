"""What the user is told of links and places that could not be used."""

import numpy as np
import polars as pl

from artm_engine.corpus.columns.geotags import locate
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.graphs.names import tokens_of
from artm_engine.corpus.graphs.network import MOST_SHARED, Records
from artm_engine.em.state import State
from artm_engine.errors import InputError
from artm_engine.regularizers.graphs.base import OnGraph
from artm_engine.regularizers.graphs.geography import Geography, GeographyPhi
from artm_engine.regularizers.graphs.links import Linked
from artm_engine.regularizers.graphs.neighbours import stored_records
from artm_engine.text.documents import counted, listing

EXAMPLES = 5


def remarks(graph: OnGraph, state: State, corpus: Corpus) -> list[str]:
    if isinstance(graph, Linked):
        return _on_links(graph, stored_records(state, graph.slot) or graph.gather(corpus, None, True))
    if isinstance(graph, Geography) and (n := int(np.isnan(graph.points(corpus)[:, 0]).sum())):
        return [f"Found no coordinates for {counted(n, 'document')}."]
    if isinstance(graph, GeographyPhi):
        tokens = tokens_of(corpus, graph.modality(corpus) or "")
        if len(lost := tokens.filter(np.isnan(locate(tokens, graph.gazetteer(state))[:, 0]))):
            return [f"Found no coordinates for {counted(len(lost), 'geotag')}: {_some(lost)}."]
    return []


def require_links(graph: Linked, corpus: Corpus) -> None:
    records = graph.gather(corpus, None, True)
    if not graph.linking.weights(records, *graph.linking.vertices_of(records)).nnz:
        lost = _unknown_ends(graph, records)
        what = f"values of '{graph.vertices}'" if graph.vertices else "documents"
        raise InputError(
            f"no link joins two {what}" + (f"; these names match none: {_some(lost)}" if len(lost) else "")
        )


def _unknown_ends(graph: Linked, records: Records) -> pl.Series:
    """For each link that leads nowhere, the name that is not known."""
    names = graph.linking.vertices_of(records)[0].implode()
    source, target = pl.col("source"), pl.col("target")
    lost = (
        pl.when(~target.is_in(names)).then(target).when(pl.col("listed") & ~source.is_in(names)).then(source)
    )
    return records.edges.select(lost.str.split("\n").list.first()).to_series().drop_nulls()


def _on_links(graph: Linked, records: Records) -> list[str]:
    documents, edges = records
    found = []
    if len(lost := _unknown_ends(graph, records)):
        what = f"values of '{graph.vertices}'" if graph.vertices else "documents"
        found.append(f"Left out {counted(len(lost), 'link')} to or from unknown {what}: {_some(lost)}.")
    if loops := (edges["source"] == edges["target"]).sum():
        what = "group" if graph.vertices else "document"
        found.append(f"Left out {counted(int(loops), 'link')} from a {what} to itself.")
    others = edges.filter(pl.col("source") != pl.col("target")).select("source", "target")
    if repeats := len(others) - others.n_unique():
        found.append(f"Added {counted(repeats, 'repeated link')} to the weight of the first.")
    ids = documents.filter("named")["id"]
    if not graph.vertices and len(shared := ids.filter(~ids.is_first_distinct()).unique(maintain_order=True)):
        found.append(
            f"Found {counted(len(shared), 'id')} on several documents, of which links lead to one, "
            f"the first of the latest input: {_some(shared)}."
        )
    by_sharing = graph.vertices and not (graph.column or graph.file)
    if by_sharing and (crowded := (documents["vertices"].list.len() > MOST_SHARED).sum()):
        found.append(
            f"Made no links from {counted(int(crowded), 'document')} "
            f"with over {MOST_SHARED} values of '{graph.vertices}'."
        )
    return found


def _some(names: pl.Series) -> str:
    return listing(names.unique(maintain_order=True), EXAMPLES)
