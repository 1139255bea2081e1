"""One scorer for every library, from its Φ alone."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import normalized_mutual_info_score

from artm_engine import Corpus
from artm_engine.em.blocks import Weighting
from artm_engine.em.hooks import Regularization
from artm_engine.em.inference import infer
from artm_engine.em.initialisation import blank_state
from artm_engine.em.simd import Floats
from artm_engine.em.workers import Workers
from artm_engine.scores.coherence import count_together, npmi
from artm_engine.scores.perplexity import HeldOut
from artm_engine.scores.topics import top_words
from experiments.benchmarks import corpora

SMOOTHING = 0.01, 0.03, 0.1, 0.3, 1.0
MIXING = 1e-4, 1e-3, 1e-2, 1e-1
PASSES = 50
TOP_WORDS = 10


class Scorer:
    def __init__(self, name: str) -> None:
        documents = corpora.load(name)
        self.training, held_out = corpora.split(documents)
        self._everything = Corpus.from_matrix(documents.matrix())
        self._training = Corpus.from_matrix(self.training.matrix())
        self._frequencies = self._training.word_counts / self._training.word_counts.sum()
        self._halves = HeldOut(Corpus.from_matrix(held_out.matrix()), self._frequencies > 0)
        self._scored = self._halves.scored.matrix().tocoo()

    def __call__(self, topics_by_words: NDArray[Any]) -> dict[str, float]:
        """Each model gets its best Θ smoothing, and its best mixing of Φ with the word frequencies."""
        phi = np.ascontiguousarray(topics_by_words.T, np.float32)
        perplexity, *best = min((self._perplexity(phi, *each), *each) for each in product(SMOOTHING, MIXING))
        words = top_words(phi, phi.shape[1], TOP_WORDS)
        scores = {
            "perplexity": perplexity,
            "npmi": float(npmi(count_together(words, self._everything, None)).mean()),
            "diversity": len(np.unique(words[words >= 0])) / words.size,
        }
        if len(set(self.training.labels)) > 1:
            theta = self._theta(self._training, self._mixed(phi, best[1]), best[0])
            scores["nmi"] = float(normalized_mutual_info_score(self.training.labels, theta.argmax(axis=1)))
        return scores

    def _mixed(self, phi: Floats, mixing: float) -> Floats:
        return np.asarray((1 - mixing) * phi + (mixing * self._frequencies[:, None]).astype(np.float32))

    def _theta(self, corpus: Corpus, phi: Floats, smoothing: float) -> Floats:
        n = phi.shape[1]
        state = blank_state(corpus, n, 0, Weighting({}, None))
        state.phi[:, :n], state.n_t[:], state.alpha = phi, 1, smoothing
        with Workers() as workers:
            return infer(state, Regularization([], n, 0), corpus, PASSES, workers).theta

    def _perplexity(self, phi: Floats, smoothing: float, mixing: float) -> float:
        phi = self._mixed(phi, mixing)
        theta, scored = self._theta(self._halves.given, phi, smoothing), self._scored
        p = np.einsum("nt,nt->n", theta[scored.row], phi[scored.col])
        return float(np.exp(-np.average(np.log(p, dtype=np.float64), weights=scored.data)))
