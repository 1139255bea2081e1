"""Each topic's tokens at any relevance, and each token's topics."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.collection import Collection
from artm_engine.explore.views.numbers import short
from artm_engine.explore.views.shown import Shown
from artm_engine.scores.topics import top_words

WEIGHTS = np.linspace(0, 1, 21)
"""The values of λ that the slider has."""
LISTED = 20
WORD_FIELDS = "id", "label", "modality", "count", "p", "topics"
TOPICS_A_WORD, LEAST_SHARE = 8, 0.01


@dataclass(frozen=True)
class Lexis:
    """One modality's tokens, or the phrases found in the text. Row i of `phi` is the token `first + i`."""

    name: str
    first: int
    labels: Sequence[str]
    phi: NDArray[np.float32]
    counts: NDArray[np.float64]
    shares: NDArray[np.float32]
    """p(t) among these tokens."""

    def ranked(self, columns: NDArray[np.intp], weights: Iterable[float]) -> NDArray[np.int32]:
        """For each topic, its `LISTED` most relevant rows at each λ in turn; −1 once it has no more.

        Relevance is λ log φ_wt + (1 − λ) log(φ_wt / p(w)), which ranks as φ_wt p(w)^(λ − 1) does.
        """
        p_w = np.maximum(self.phi @ self.shares, np.float32(1e-20))[:, None]
        phi = self.phi.take(columns, axis=1)
        if not phi.size:
            return np.zeros((len(columns), 0), np.int32)
        scaled = np.empty_like(phi)
        ranks = (
            top_words(np.multiply(phi, p_w ** np.float32(weight - 1), scaled), len(columns), LISTED)
            for weight in weights
        )
        return np.hstack(list(ranks))

    def candidates(self, columns: NDArray[np.intp]) -> list[NDArray[np.int32]]:
        """For each topic, the rows that it lists at some place of the slider."""
        return [np.unique(rows[rows >= 0]) for rows in self.ranked(columns, WEIGHTS)]

    def entries(self, rows: NDArray[np.integer[Any]], shown: Shown) -> list[list[Any]]:
        """`WORD_FIELDS` for some tokens. `p` is p(w), and `topics` is ids alternating with p(t|w)."""
        joint = self.phi[rows] * self.shares
        p_w = joint.sum(axis=1)
        topics = shown.largest(joint / np.maximum(p_w, 1e-30)[:, None], TOPICS_A_WORD, LEAST_SHARE)
        figures = zip(
            rows.tolist(), self.counts[rows].round().astype(int).tolist(), short(p_w), topics, strict=True
        )
        return [[self.first + w, self.labels[self.first + w], self.name, *rest] for w, *rest in figures]


def modalities(collection: Collection) -> list[Lexis]:
    """The main modality first, and none that training left out."""
    model = collection.model
    vocabulary, state = model.encoder_.vocabulary, model.fitted_.delivered
    shares = state.shares.astype(np.float32)
    return [
        Lexis(name, ids.start, vocabulary.labels, model.phi_[ids], state.n_w[ids], shares)
        for name, ids in vocabulary.modalities.items()
        if model.fitted_.state.weighting.modalities.get(name, 1)
    ]


def word_view(collection: Collection, word: int, shown: Shown | None = None) -> dict[str, Any]:
    """One token of the model's vocabulary, with `WORD_FIELDS`."""
    for lexis in modalities(collection):
        if 0 <= word - lexis.first < len(lexis.phi):
            [entry] = lexis.entries(np.array([word - lexis.first]), shown or Shown.of(collection.model))
            return dict(zip(WORD_FIELDS, entry, strict=True))
    raise IndexError(f"there is no word {word}")
