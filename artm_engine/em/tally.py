"""The log-likelihood of tokens, summed word by word."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.e_kernels import SMALLEST

# No token counts as less likely than this times its word's frequency, so a sparse model stays finite.
FLOOR = 1e-3


class Tally:
    def __init__(self, n_w: NDArray[np.float64], vocabulary: Vocabulary) -> None:
        self._modalities = vocabulary.modalities
        self.likelihood = np.zeros(len(n_w))
        self.floors = np.empty(len(n_w), np.float32)
        for words in self._modalities.values():
            self.floors[words] = np.maximum(FLOOR * n_w[words] / (n_w[words].sum() or 1), SMALLEST)

    def perplexities(self, tokens: dict[str, float]) -> dict[str, float]:
        """The perplexity of each modality that has tokens."""
        sums = {name: self.likelihood[words].sum() for name, words in self._modalities.items()}
        return {name: float(np.exp(-sums[name] / n)) for name, n in tokens.items() if n}
