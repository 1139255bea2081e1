"""Which documents shaped each topic, and which of a document's links are more than a courtesy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from artm_engine.corpus.answers import modality_named
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.graphs.names import places_in, tokens_of
from artm_engine.corpus.graphs.network import Sparse
from artm_engine.em.hooks import ratio
from artm_engine.em.simd import Floats
from artm_engine.models.links.sources import used_graphs
from artm_engine.regularizers.graphs.base import OnTheta
from artm_engine.regularizers.graphs.links import Linked, Links
from artm_engine.regularizers.graphs.neighbours import stored_records
from artm_engine.scores.summary import slices
from artm_engine.scores.topics import top_words

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM


@dataclass(frozen=True)
class Influence:
    """A model's links, between vertices that are documents or groups."""

    model: ARTM
    names: pl.Series
    weights: Sparse
    """From the citing vertex to the cited."""
    p: Floats
    """p(t|v)."""
    n_given: int
    """How many of the first vertices are the given documents; 0 if they are groups."""
    modality: str | None
    cited: pl.Series
    """The tokens of the citation modality, or else `names`."""

    @classmethod
    def of(cls, model: ARTM, corpus: Corpus, theta: Floats) -> Influence | None:
        settings, state = model.settings_, model.fitted_.state
        modality = modality_named(corpus, settings.citations)
        graph = next((each for each in used_graphs(model.fitted_) if isinstance(each, Linked)), None)
        if graph is None and modality is None:
            return None
        graph = graph or Links(column=modality, separator=settings.link_separator)
        earlier = stored_records(state, graph.slot)
        records = graph.gather(corpus, earlier, False)
        everyone = np.zeros((len(records.documents), state.width), np.float32)
        if isinstance(graph, OnTheta):
            everyone = graph.surroundings(state, records)
        everyone[: len(corpus)] = theta
        names, groups = graph.linking.vertices_of(records)
        weights = graph.linking.weights(records, names, groups)
        if groups is None:
            names, p = records.documents["id"], everyone
        else:
            p = groups @ everyone
            p *= ratio(1, p.sum(axis=1, keepdims=True)).astype(np.float32)
        cited = tokens_of(corpus, modality) if modality else names
        return cls(model, names, weights, p, len(corpus) * (groups is None), modality, cited)

    def by_topic(self, most: int = 20) -> pl.DataFrame:
        """`influence` is p(c|t), the document's share of the topic's citations; `topic_share` is p(t|c)."""
        n_ct, citations = self._counts()
        p_ct = (n_ct * ratio(1, n_ct.sum(axis=0, dtype=np.float64))).astype(np.float32)
        shown = self._subjects()
        best = top_words(np.ascontiguousarray(p_ct[:, shown]), len(shown), most)
        places, ranks = np.nonzero(best >= 0)
        rows, columns = best[places, ranks], shown[places]
        topics = self.model.topics()[columns]
        table = {
            "topic": topics["id"],
            "name": topics["name"],
            "rank": ranks + 1,
            "cited": self.cited.gather(rows),
            "influence": p_ct[rows, columns].astype(float).round(6),
            "topic_share": ratio(n_ct[rows, columns], n_ct[rows].sum(axis=1)).round(4),
            "citations": citations[rows].astype(float).round(2),
        }
        return pl.DataFrame(table).filter(pl.col("influence") > 0)

    def by_link(self) -> pl.DataFrame:
        """`influence` is Σ_t min(p(t|source), p(t|target)) over subject topics; `topic` adds most to it."""
        links = (self.weights[: self.n_given] if self.n_given else self.weights).tocoo()
        shown = self._subjects()
        p = self.p[:, shown]
        shared, largest = np.zeros(links.nnz), np.zeros(links.nnz, np.intp)
        for part in slices(links.nnz, len(shown)) if len(shown) else ():
            common = np.minimum(p[links.row[part]], p[links.col[part]])
            shared[part], largest[part] = common.sum(axis=1), shown[common.argmax(axis=1)]
        topic = pl.Series(np.array(self.model.topic_ids_)[largest]).scatter(np.flatnonzero(shared == 0), None)
        ends = {"source": self.names.gather(links.row), "target": self.names.gather(links.col)}
        return pl.DataFrame(ends | {"weight": links.data, "influence": shared.round(4), "topic": topic})

    def flows(self) -> Floats:
        """Topics × topics: Σ w_uv p(s|u) p(t|v), the links from topic s to topic t."""
        return np.asarray(self.p.T @ (self.weights @ self.p))

    def rows_of(self, names: pl.Series) -> pl.Series:
        """Their rows among the given documents, or null."""
        return places_in(names, self.names.head(self.n_given))

    def _counts(self) -> tuple[Floats, Floats]:
        if self.modality is None:
            return self.weights.T @ self.p, self.weights.sum(axis=0).astype(np.float32)
        state, words = self.model.fitted_.state, self.model.encoder_.vocabulary.modalities[self.modality]
        return np.maximum(state.n_wt[words, : state.width], 0), state.n_w[words].astype(np.float32)

    def _subjects(self) -> np.ndarray:
        topics = self.model.topics()
        return np.flatnonzero(~(topics["background"] | topics["hidden"] | topics["dead"]).to_numpy())
