"""Drawing each topic towards words that are found together."""

from threading import Lock
from typing import Annotated, Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import PhiTerms, PhiView, ratio
from artm_engine.em.simd import Floats
from artm_engine.regularizers.base import Regularizer, Topics
from artm_engine.regularizers.trajectory import Strength

LEAST_DOCUMENTS = 3
# On average. The best attested pairs are kept, which bounds the work of a pass.
PAIRS_PER_WORD = 100
# Of one corpus. A sweep over `window` or `most_words` asks for new ones in every trial.
MOST_KEPT = 32

Affinities = tuple[NDArray[np.int64], Any]

_counted: WeakKeyDictionary[Corpus, dict[tuple[int, int], Affinities]] = WeakKeyDictionary()
_counting = Lock()


class Cohere(Regularizer):
    """R = Σ_t ln Σ_uv C_uv φ_ut φ_vt, in the main modality.

    C_uv = max(0, NPMI_uv) ln N_uv, where N_uv is the number of documents in which u and v are near.
    With N_uv alone as the weight, the most frequent words would be drawn into every topic.
    """

    search_range: ClassVar[tuple[float, float] | None] = 0.05, 0.5

    tau: Strength = 0.2
    topics: Topics = "subject"
    modalities: None = None
    window: Annotated[int, Field(ge=2, le=1000)] = 10
    """Two words are near if they fit in a window of this many."""
    most_words: Annotated[int, Field(ge=2, le=20_000)] = 4000
    """How many of the most frequent words it acts on."""

    def phi(self, view: PhiView) -> Floats | PhiTerms:
        if view.modality != view.corpus.vocabulary.main:
            return PhiTerms()
        words, c = self.affinities(view.corpus)
        phi, addend = view.phi[words], np.zeros(view.phi.shape, np.float32)
        pulled = phi * (c @ phi)
        addend[words] = pulled * ratio(2, pulled.sum(axis=0, dtype=np.float64)).astype(np.float32)
        return addend

    def affinities(self, corpus: Corpus) -> Affinities:
        """The words that it acts on, and C over them. Every fit of one corpus shares the counting."""
        with _counting:
            known, key = _counted.setdefault(corpus, {}), (self.most_words, self.window)
            known[key] = known.pop(key) if key in known else _affinities(corpus, *key)
            if len(known) > MOST_KEPT:
                del known[next(iter(known))]
            return known[key]


def _affinities(corpus: Corpus, n_words: int, window: int) -> Affinities:
    from artm_engine.corpus.cooccurrence import count_neighbours

    words, pairs, totals = count_neighbours(corpus, n_words, window, LEAST_DOCUMENTS)
    n_uv, n = pairs.data, max(1, totals.sum())
    chance = np.repeat(totals / n, np.diff(pairs.indptr)) * totals[pairs.indices]
    weights = np.maximum(0, np.log(n_uv / chance)) / -np.log(n_uv / n) * np.log(n_uv)
    if (excess := np.count_nonzero(weights) - PAIRS_PER_WORD * n_words) > 0:
        weights *= n_uv >= np.partition(n_uv[weights > 0], excess)[excess]
    pairs.data = weights.astype(np.float32)
    pairs.eliminate_zeros()
    return words, pairs
