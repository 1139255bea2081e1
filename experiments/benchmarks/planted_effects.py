"""Collections in which the columns' effects on the topics are known."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from artm_engine import ARTM, Corpus

TOPICS, WORDS = 8, 600
FORMULA = "~ treated + dose + noise"
# Terms × topics. Every row sums to zero, as shares sum to one.
EFFECTS = np.zeros((3, TOPICS))
EFFECTS[0, :4] = 0.06, 0.03, -0.03, -0.06
EFFECTS[1, 2:6] = 0.04, -0.04, 0.02, -0.02


class Planted(NamedTuple):
    corpus: Corpus
    phi: NDArray[np.float64]
    effects: NDArray[np.float64]
    """The true ones, terms × topics."""

    def columns(self, model: ARTM) -> NDArray[np.intp]:
        """The model's column for each planted topic."""
        return linear_sum_assignment(-np.sqrt(self.phi) @ np.sqrt(model.components_[: len(self.phi)]).T)[1]


def plant(seed: int, n_documents: int, length: int, n_clusters: int | None, mixing: float = 2) -> Planted:
    """With clusters, `treated` and `noise` belong to the cluster, which also has its own taste in topics."""
    rng = np.random.default_rng(seed)
    phi = rng.dirichlet(np.full(WORDS, 0.05), TOPICS)
    n_groups = n_clusters or n_documents
    groups = np.arange(n_documents)
    if n_clusters:
        groups = rng.choice(n_groups, n_documents, p=rng.dirichlet(np.full(n_groups, 5.0)))
    columns = np.column_stack(
        [groups % 2, rng.uniform(-0.5, 0.5, n_documents), rng.normal(size=n_groups)[groups]]
    )
    means = 1 / TOPICS + (columns - [0.5, 0, 0]) @ EFFECTS
    if n_clusters:
        tastes = rng.uniform(-0.035, 0.035, (n_groups, TOPICS))
        means += (tastes - tastes.mean(axis=1, keepdims=True))[groups]
    theta = rng.gamma(mixing * means) + 1e-300
    theta /= theta.sum(axis=1, keepdims=True)
    counts = rng.multinomial(1 + rng.poisson(length - 1, n_documents), theta @ phi)
    return Planted(_corpus(counts, columns, groups), phi, EFFECTS)


class LogisticNormal(NamedTuple):
    """The structural topic model's kind of collection, with Zipf's law and lengths that vary widely."""

    topics: int
    documents: int
    length: int
    spread: float
    """Of ln θ. The lower, the more mixed every document is."""
    clusters: int | None = None
    background: float = 0
    """The share of words from a topic that no column affects."""

    def plant(self, seed: int) -> Planted:
        """`treated` and `dose` each move two topics, and so, a little, the shares of all the others."""
        rng, zipf = np.random.default_rng(seed), 1 / np.arange(10.0, 1010)
        phi = np.vstack([rng.gamma(0.15, size=(self.topics, len(zipf))) * np.sqrt(zipf), zipf])
        phi /= phi.sum(axis=1, keepdims=True)
        means, slopes = rng.normal(0, 0.3, self.topics), np.zeros((3, self.topics))
        slopes[0, :2], slopes[1, 1:3] = (0.5, -0.5), (0.3, -0.3)
        slopes *= max(1, self.spread / 1.5)

        def draw(groups: NDArray[np.intp]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
            n, n_groups = len(groups), groups.max() + 1
            columns = np.column_stack([groups % 2, rng.normal(size=n), rng.normal(size=n_groups)[groups]])
            logits = means + columns @ slopes + rng.normal(0, self.spread, (n, self.topics))
            if self.clusters:
                logits += rng.normal(0, 0.3, (n_groups, self.topics))[groups]
            rest = np.zeros((n, 1))
            if self.background:
                rest = rng.beta(20 * self.background, 20 * (1 - self.background), (n, 1))
            return columns, np.hstack([softmax(logits, axis=1) * (1 - rest), rest])

        # The true effects are those of a regression on the true θ of a far larger collection.
        columns, theta = draw(np.arange(150_000))
        effects = np.linalg.lstsq(np.c_[np.ones(len(theta)), columns], theta)[0][1:, :-1]
        effects[2] = 0
        groups = (
            rng.integers(self.clusters, size=self.documents) if self.clusters else np.arange(self.documents)
        )
        columns, theta = draw(groups)
        lengths = np.ceil(self.length * rng.lognormal(-0.18, 0.6, self.documents)).astype(int)
        return Planted(
            _corpus(rng.multinomial(lengths, theta @ phi), columns, groups), phi[:-1], effects.astype(float)
        )


def _corpus(counts: NDArray[np.int64], columns: NDArray[np.float64], groups: NDArray[np.intp]) -> Corpus:
    counted = Corpus.from_matrix(counts, [f"w{w}" for w in range(counts.shape[1])])
    table = counted.documents.hstack(
        pl.DataFrame(columns, ["treated", "dose", "noise"]).with_columns(group=groups)
    )
    return Corpus(counted.batches, counted.encoder, lambda: table)
