"""Collections in which the columns' effects on the topics are known."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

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

    def columns(self, model: ARTM) -> NDArray[np.intp]:
        """The model's column for each planted topic."""
        return linear_sum_assignment(-np.sqrt(self.phi) @ np.sqrt(model.components_).T)[1]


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
    counted = Corpus.from_matrix(counts, [f"w{w}" for w in range(WORDS)])
    table = counted.documents.hstack(
        pl.DataFrame(columns, ["treated", "dose", "noise"]).with_columns(group=groups)
    )
    return Planted(Corpus(counted.batches, counted.encoder, lambda: table), phi)
