"""k-means on the directions of the documents' tf-idf in its leading singular vectors."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.clustering.projection import project
from artm_engine.em.merging import one_thread
from artm_engine.em.workers import Workers

DIMENSIONS = 20, 64
# The first centres are chosen among this many documents, and this many a cluster, or up to twice as many.
SEEDING_DOCUMENTS, SEEDING_A_CLUSTER = 2500, 4
ITERATIONS = 30


def cluster(counts: Any, n_clusters: int, n_topics: int, seed: int, workers: Workers) -> NDArray[np.int32]:
    """Each document's cluster, from a CSR matrix in which none is empty."""
    from sklearn.cluster import KMeans, kmeans_plusplus
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import normalize

    n_documents, n_words = counts.shape
    n_clusters = min(n_clusters, n_documents)
    idf = np.log((1 + n_documents) / np.maximum(1, np.bincount(counts.indices, minlength=n_words)))
    weighted = counts.copy()
    weighted.data = np.log1p(counts.data) * idf.astype(np.float32)[counts.indices]
    rank = min(int(np.clip(n_topics, *DIMENSIONS)), n_documents, n_words)
    step = max(1, n_documents // max(SEEDING_DOCUMENTS, SEEDING_A_CLUSTER * n_clusters))
    # Repeated documents give fewer clusters than were asked for.
    with one_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        points = normalize(project(normalize(weighted, copy=False), rank, seed, workers))
        # scikit-learn would convert float32 points again for every centre.
        seeds = points[seed % step :: step].astype(np.float64)
        centres = kmeans_plusplus(seeds, n_clusters, random_state=seed)[0]
        return np.asarray(KMeans(n_clusters, init=centres, max_iter=ITERATIONS).fit_predict(points))
