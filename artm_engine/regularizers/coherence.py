"""Drawing each topic towards words that are found together."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import PhiTerms, PhiView, ratio
from artm_engine.em.simd import Floats
from artm_engine.regularizers.base import Topics
from artm_engine.regularizers.pair_counts import CountsPairs, derived
from artm_engine.regularizers.trajectory import Strength

LEAST_DOCUMENTS = 3
# On average. The best attested pairs are kept, which bounds the work of a pass.
PAIRS_PER_WORD = 100

Affinities = tuple[NDArray[np.int64], Any]


class Coherence(CountsPairs):
    """N_uv is the number of documents in which u and v are near, and N_u of those that have u."""

    topics: Topics = "subject"
    most_words: Annotated[int, Field(ge=2, le=20_000)] = 4000
    """How many of the most frequent words it acts on."""
    weights: str

    def affinities(self, corpus: Corpus) -> Affinities:
        """The words that it acts on, and C over them."""
        key = self.weights, self.corpus, self.window, self.most_words
        return derived(corpus, key, lambda: self._affinities(corpus))

    def _affinities(self, corpus: Corpus) -> Affinities:
        pairs = self.pairs(corpus, least=LEAST_DOCUMENTS, once=True)
        c = pairs.counts
        n_uv, sizes = c.data.astype(np.float64), np.diff(c.indptr)
        if self.weights == "npmi":
            n = max(1, pairs.totals.sum())
            chance = np.repeat(pairs.totals / n, sizes) * pairs.totals[c.indices]
            weights = np.maximum(0, np.log(n_uv / chance)) / -np.log(n_uv / n) * np.log(n_uv)
        elif self.weights == "counts":
            by_chance = np.repeat(pairs.frequencies, sizes) * pairs.frequencies[c.indices]
            weights = n_uv * (pairs.n_documents * n_uv > by_chance)
        else:
            weights = n_uv / pairs.frequencies[c.indices]
        if (excess := np.count_nonzero(weights) - PAIRS_PER_WORD * self.most_words) > 0:
            weights *= n_uv >= np.partition(n_uv[weights > 0], excess)[excess]
        c.data = weights.astype(np.float32)
        c.eliminate_zeros()
        c.sort_indices()
        return pairs.words, c


class Cohere(Coherence):
    """R = Σ_t ln Σ_uv C_uv φ_ut φ_vt, in the main modality."""

    search_range: ClassVar[tuple[float, float] | None] = 0.05, 0.5

    tau: Strength = 0.2
    weights: Literal["npmi", "counts"] = "npmi"
    """C_uv is max(0, NPMI_uv) ln N_uv; or N_uv where PMI_uv > 0, which favours the most frequent words."""

    def phi(self, view: PhiView) -> Floats | PhiTerms:
        if view.modality != view.corpus.vocabulary.main:
            return PhiTerms()
        words, c = self.affinities(view.corpus)
        phi, addend = view.phi[words], np.zeros(view.phi.shape, np.float32)
        pulled = phi * (c @ phi)
        addend[words] = pulled * ratio(2, pulled.sum(axis=0, dtype=np.float64)).astype(np.float32)
        return addend


class SmoothNeighbours(Coherence):
    """R = Σ_wt ln φ_wt Σ_{v≠w} C_wv n_vt, in the main modality."""

    tau: Strength = 0.2
    weights: Literal["conditional", "npmi"] = "conditional"
    """C_wv is p(w|v) = N_wv/N_v; or as in `cohere`."""

    def phi(self, view: PhiView) -> Floats | PhiTerms:
        if view.modality != view.corpus.vocabulary.main:
            return PhiTerms()
        words, c = self.affinities(view.corpus)
        addend = np.zeros(view.phi.shape, np.float32)
        addend[words] = c @ view.n_wt[words]
        return addend
