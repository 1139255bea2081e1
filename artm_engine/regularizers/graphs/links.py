"""Links between documents, or between groups of them such as authors."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import ThetaTerms
from artm_engine.em.learned import Learned
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.errors import InputError
from artm_engine.regularizers.base import Topics
from artm_engine.regularizers.graphs.base import OnGraph, OnPhi, OnTheta
from artm_engine.regularizers.graphs.neighbours import Neighbours, packed_records, stored_records

# Every fit imports this module, and most need neither polars nor graphs.
if TYPE_CHECKING:
    from artm_engine.corpus.graphs.network import Linking, Records, Sparse


class Linked(OnGraph):
    """One that names no links of its own gets the model's."""

    column: str | None = None
    file: Path | None = None
    vertices: str | None = None
    separator: str | None = None
    directed: bool = False
    """For iTopicModel: whether only the source of an edge is drawn. Otherwise each edge goes both ways."""

    @property
    def slot(self) -> str:
        return f"{self.kind} {self.column} {self.vertices}"

    @property
    def linking(self) -> Linking:
        from artm_engine.corpus.graphs.network import Linking

        return Linking(self.column, self.file, self.vertices, self.separator)

    def gather(self, corpus: Corpus, earlier: Records | None, training: bool) -> Records:
        return self.linking.gather(corpus, earlier, read_file=training)

    def learned_from(self, state: State, corpus: Corpus, updating: bool) -> Records:
        earlier = stored_records(state, self.slot)
        if self.file and not (earlier or self.file.is_file()):
            raise InputError(f"links_file: there is no file {self.file}")
        if earlier and not updating:
            # A model may train on where its side file is gone.
            listed = earlier._replace(
                documents=earlier.documents.clear(), edges=earlier.edges.filter("listed")
            )
            earlier = listed if self.file and not self.file.is_file() else None
        return self.gather(corpus, earlier, True)

    def neighbours(self, records: Records) -> Neighbours:
        names, groups = self.linking.vertices_of(records)
        weights = self.linking.weights(records, names, groups)
        unit = float(np.median(weights.data)) if weights.nnz else 1.0
        return Neighbours(self._both_ways(weights), groups=groups, unit=unit)

    def _both_ways(self, weights: Sparse) -> Sparse:
        both: Sparse = (weights + weights.T).tocsr()
        return both


class _OnTokens(Linked):
    def modality(self, corpus: Corpus) -> str | None:
        from artm_engine.corpus.answers import modality_named

        return modality_named(corpus, self.vertices or "id")

    def among_tokens(self, state: State, corpus: Corpus, modality: str) -> Neighbours:
        from artm_engine.corpus.graphs.names import places_in, tokens_of
        from artm_engine.corpus.graphs.network import sparse

        records = self.gather(corpus, stored_records(state, self.slot), True)
        graph, tokens = self.neighbours(records), tokens_of(corpus, modality)
        names = self.linking.vertices_of(records)[0] if self.vertices else records.documents["id"]
        rows = names.to_frame().with_row_index()["index"]
        own = sparse(places_in(names, tokens), rows, None, (len(tokens), len(names)))
        return Neighbours((own @ graph.weights @ own.T).tocsr(), unit=graph.unit)

    def kept(self, state: State, corpus: Corpus) -> dict[str, Learned]:
        return packed_records(self.slot, self.gather(corpus, stored_records(state, self.slot), True))


class Quadratic:
    """R = −½ Σ_(u,v) w_uv Σ_t (p(t|u) − p(t|v))²."""

    def addend(self, p: Floats, total: Floats, degree: Floats) -> Floats:
        return p * (total - degree * p)


class _Divergence(Linked):
    """R = ½ Σ_(u,v) w_uv Σ_t p(t|v) ln p(t|u), with p(t|v) held constant."""

    def addend(self, p: Floats, total: Floats, degree: Floats) -> Floats:
        return total / np.float32(2)

    def compiled(self, total: Floats) -> ThetaTerms:
        return ThetaTerms(constant=total / 2)

    def _both_ways(self, weights: Sparse) -> Sparse:
        return weights if self.directed else super()._both_ways(weights)


class Links(Linked, OnTheta):
    """R = Σ_(d,c) n_dc Σ_t θ_td θ_tc: rewards linked documents for sharing their main topics."""

    # Every pair shares a background topic, which would grow at the expense of the rest.
    topics: Topics = "subject"

    def told(self, p: Floats, state: State) -> Floats:
        """Less the mean θ, as in a graph's modularity. Otherwise random links feed the largest topic."""
        learned = state.learned.get(f"{self.slot} theta")
        return p - learned.values.mean(axis=0, dtype=np.float64).astype(np.float32) if learned else p

    def addend(self, p: Floats, total: Floats, degree: Floats) -> Floats:
        return p * total

    def compiled(self, total: Floats) -> ThetaTerms:
        return ThetaTerms(linear=total)


class NetPlsa(Quadratic, Linked, OnTheta):
    """The quadratic objective, where p(t|v) is the mean θ of the vertex's documents."""


class ITopic(_Divergence, OnTheta):
    """iTopicModel, where p(t|v) is the mean θ of the vertex's documents."""


class NetPlsaPhi(Quadratic, _OnTokens, OnPhi):
    """The quadratic objective over the tokens of `vertices`, or over a modality of the documents' ids."""


class ITopicPhi(_Divergence, _OnTokens, OnPhi):
    """iTopicModel over the tokens of `vertices`, or over a modality of the documents' ids."""
