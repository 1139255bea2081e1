"""A graph over documents, some given and some that a model remembers from its training."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from artm_engine.corpus import identity
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.graphs.names import names_in, places_in, spelled
from artm_engine.corpus.graphs.side_tables import read_edges

Sparse = csr_array[Any, Any]

# A paper with thousands of authors would add millions of edges, and says little about any pair.
MOST_SHARED = 100
EDGE = {"source": pl.String, "target": pl.String, "weight": pl.Float64, "listed": pl.Boolean}


class Records(NamedTuple):
    """What a graph is made from, and what a model keeps of it.

    A document's `key` is its id and a hash of its content, so that another collection with the same ids is
    not taken for this one. An end of an edge is a key, or the name as it was given while it has none.
    """

    documents: pl.DataFrame
    """`key` and `id`, with any `vertices`, or `lat` and `lon`."""
    edges: pl.DataFrame = pl.DataFrame(schema=EDGE)
    """`listed` marks those of the side file."""


def keyed(corpus: Corpus) -> pl.DataFrame:
    """`key` and `id`; `named` is false where the id is only a row number."""
    identities = corpus.identities
    table = pl.DataFrame(
        {
            "id": spelled(corpus.documents["id"]).fill_null(""),
            "content": identities[:, identity.CONTENT],
            "named": identities[:, identity.ID] != 0,
        }
    )
    repeat = pl.int_range(pl.len()).over("id", "content") if table["id"].is_duplicated().any() else pl.lit(0)
    return table.select("id", "named", key=pl.concat_str("id", "content", repeat, separator="\n"))


def joined(given: pl.DataFrame, earlier: Records | None) -> pl.DataFrame:
    """The given documents, then the other earlier ones. `stored` is a document's row among those."""
    if earlier is None:
        return given.with_columns(stored=pl.lit(None, pl.UInt32))
    before = earlier.documents.with_row_index("stored")
    given = given.with_columns(stored=places_in(given["key"], before["key"]))
    # A training document that comes without its columns is still where it was.
    rows = given["stored"]
    given = given.with_columns(
        pl.coalesce(name, before[name].gather(rows)) for name in given.columns if name in before.columns
    )
    others = before.filter(~pl.col("stored").is_in(rows.drop_nulls().implode()))
    return pl.concat([given, others], how="diagonal")


@dataclass(frozen=True)
class Linking:
    """Where links come from. With `vertices`, a column of groups, their ends are groups and not documents."""

    column: str | None
    file: Path | None
    vertices: str | None
    separator: str | None

    def gather(self, corpus: Corpus, earlier: Records | None, *, read_file: bool) -> Records:
        given = keyed(corpus)
        if self.vertices:
            members = names_in(corpus, self.vertices, self.separator).unique(["row", "value"]).sort("value")
            lists = members.group_by("row").agg(vertices="value")
            given = given.with_row_index("row").join(lists, "row", "left", maintain_order="left").drop("row")
        documents = joined(given, earlier)
        parts = [Records(documents).edges]
        if self.column:
            known = documents["vertices"].explode().drop_nulls() if self.vertices else documents["id"]
            own = names_in(corpus, self.column, self.separator, known)
            own = own.select(source=given["key"].gather(own["row"]), target="value", weight="weight")
            parts.append(self._resolved(own.with_columns(listed=False), documents, ["target"]))
        if read_file and self.file and self.file.is_file():
            named = documents if earlier is None else _for_earlier_edges(documents)
            listed = read_edges(self.file).with_columns(listed=True)
            parts.append(self._resolved(listed, named, ["source", "target"]))
        edges = pl.concat(parts)
        if earlier is not None:
            waiting = self._resolved(earlier.edges, _for_earlier_edges(documents), ["source", "target"])
            edges = pl.concat([edges, waiting.join(edges, ["source", "target", "listed"], "anti")])
        return Records(documents, edges)

    def _resolved(self, edges: pl.DataFrame, documents: pl.DataFrame, ends: list[str]) -> pl.DataFrame:
        if self.vertices:
            return edges
        for end in ends:
            rows = places_in(edges[end], documents["id"])
            # A column of numbers with gaps is saved as 22.0.
            if edges[end].filter(rows.is_null()).str.ends_with(".0").any():
                rows = rows.fill_null(places_in(edges[end].str.strip_suffix(".0"), documents["id"]))
            edges = edges.with_columns(documents["key"].gather(rows).fill_null(edges[end]).alias(end))
        return edges

    def vertices_of(self, records: Records) -> tuple[pl.Series, Sparse | None]:
        """Their names, and vertices × documents unless each is a document."""
        if not self.vertices:
            return records.documents["key"], None
        members = records.documents.select("vertices").with_row_index("row").explode("vertices").drop_nulls()
        names = members["vertices"].unique().sort()
        ends = places_in(members["vertices"], names), members["row"]
        return names, sparse(*ends, None, (len(names), len(records.documents)))

    def weights(self, records: Records, names: pl.Series, members: Sparse | None) -> Sparse:
        """w_uv for an edge from u to v, without self-loops. Repeated edges add up."""
        edges, n = records.edges, len(names)
        targets = places_in(edges["target"], names)
        weights = sparse(places_in(edges["source"], names), targets, edges["weight"], (n, n))
        if members is not None and self.column:
            citing = places_in(edges["source"], records.documents["key"])
            weights = weights + members @ sparse(citing, targets, edges["weight"], (members.shape[1], n))
        if members is not None and not (self.column or self.file):
            few = members[:, members.sum(axis=0) <= MOST_SHARED]
            # Half in each direction, so that an undirected pair weighs the documents that it shares.
            weights = few @ few.T / np.float32(2)
        pairs = weights.tocoo()
        apart = pairs.row != pairs.col
        return csr_array((pairs.data[apart], (pairs.row[apart], pairs.col[apart])), shape=(n, n))


def _for_earlier_edges(documents: pl.DataFrame) -> pl.DataFrame:
    """A new document's row number is not the id that an earlier link meant."""
    return documents.filter(pl.col("named") | pl.col("stored").is_not_null())


def sparse(rows: pl.Series, columns: pl.Series, weights: pl.Series | None, shape: tuple[int, int]) -> Sparse:
    """Without the entries that lack a row or a column."""
    entries = pl.DataFrame({"i": rows, "j": columns})
    entries = entries.with_columns(w=pl.lit(1.0) if weights is None else weights).drop_nulls()
    ends = entries["i"].to_numpy().astype(np.int32), entries["j"].to_numpy().astype(np.int32)
    return csr_array((entries["w"].to_numpy().astype(np.float32), ends), shape=shape)
