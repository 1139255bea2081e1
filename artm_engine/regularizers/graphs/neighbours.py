"""Sums over a vertex's neighbours, and what a fit keeps of its graph."""

from __future__ import annotations

import io
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from artm_engine.em.learned import Learned
from artm_engine.em.simd import Floats
from artm_engine.em.state import State

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.graphs.network import Records, Sparse

# A vertex is a hub if it makes up the whole pull on more than this many others.
HUB = 5


@dataclass(frozen=True)
class Neighbours:
    """The weights w_uv. With `points`, they are pointsᵀ·weights·points less its diagonal, never formed."""

    weights: Sparse
    points: Sparse | None = None
    """Distinct points × the vertices at them."""
    groups: Sparse | None = None
    """Vertices × their documents, unless each vertex is a document."""
    unit: float = 1.0
    """The weight of an ordinary edge. A vertex with less in all is drawn less by a relative τ."""

    def total(self, p: Floats) -> Floats:
        """Σ_v w_uv p(t|v), for each u."""
        if self.points is None:
            return np.asarray(self.weights @ p)
        total: Floats = self.points.T @ (self.weights @ (self.points @ p))
        total -= p
        return np.maximum(total, 0, out=total)

    @cached_property
    def degree(self) -> Floats:
        """Σ_v w_uv, as a column."""
        n = self.weights.shape[1] if self.points is None else self.points.shape[1]
        return self.total(np.ones((n, 1), np.float32))

    @cached_property
    def evenly(self) -> Floats:
        """The factor that makes each vertex's weights add up to 1 at most, as a column."""
        return np.asarray(1 / np.maximum(self.degree, np.float32(self.unit)))

    @cached_property
    def voice(self) -> Floats:
        """The factor for what a vertex tells its neighbours, as a column: 1, and less for a hub.

        A paper that everyone cites says little of any of them, and would draw them all into its own topic.
        """
        reach = self.weights.T @ self.evenly if self.points is None else self.total(self.evenly)
        return np.asarray(np.sqrt(HUB / np.maximum(reach, HUB)), np.float32)

    @cached_property
    def voiced_degree(self) -> Floats:
        return self.total(self.voice)

    @cached_property
    def sizes(self) -> Floats:
        """|D_v|, as a column."""
        return np.asarray(self._groups.sum(axis=1), np.float32)[:, None]

    def of_vertices(self, theta: Floats) -> Floats:
        """p(t|v)."""
        return theta if self.groups is None else np.asarray(self.groups @ theta / self.sizes)

    def of_documents(self, by_vertex: Floats, mean: bool) -> Floats:
        """The sum over each document's groups, or the mean."""
        total: Floats = self._groups.T @ by_vertex
        if mean:
            total /= np.maximum(self._groups.sum(axis=0), 1)[:, None]
        return total

    @property
    def _groups(self) -> Sparse:
        assert self.groups is not None
        return self.groups


def packed(table: pl.DataFrame) -> Learned:
    """As Parquet's bytes: in an array of strings, every id would be as long as the longest."""
    table.rechunk().write_parquet(file := io.BytesIO(), statistics=False)
    return Learned(np.frombuffer(file.getvalue(), np.uint8), ".")


def unpacked(state: State, name: str) -> pl.DataFrame | None:
    import polars as pl

    return pl.read_parquet(state.learned[name].values.tobytes()) if name in state.learned else None


def packed_records(name: str, records: Records) -> dict[str, Learned]:
    documents = packed(records.documents.drop("stored"))
    return {f"{name} documents": documents, f"{name} edges": packed(records.edges)}


def stored_records(state: State, name: str) -> Records | None:
    from artm_engine.corpus.graphs.network import Records

    tables: list[Any] = [unpacked(state, f"{name} {part}") for part in Records._fields]
    return None if tables[0] is None else Records(*tables)
