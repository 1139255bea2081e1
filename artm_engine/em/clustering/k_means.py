"""k-means on the directions of the documents' tf-idf in its leading singular vectors.

scikit-learn's takes several times as long, most of all on a small corpus, and its import outlasts a fit.
"""

from typing import Any

import numpy as np

from artm_engine.em.clustering.lloyd import Labels, lloyd
from artm_engine.em.clustering.projection import project
from artm_engine.em.clustering.seeding import first_centres
from artm_engine.em.hooks import ratio
from artm_engine.em.merging import one_thread
from artm_engine.em.workers import Workers

DIMENSIONS = 20, 64
# The first centres are chosen among this many documents, and this many a cluster, or up to twice as many.
SEEDING_DOCUMENTS, SEEDING_A_CLUSTER = 2500, 4


def cluster(counts: Any, n_clusters: int, n_topics: int, seed: int, workers: Workers) -> Labels:
    """Each document's cluster, from a CSR matrix in which none is empty. Repeats may leave some unused."""
    n_documents, n_words = counts.shape
    n_clusters = min(n_clusters, n_documents)
    idf = np.log((1 + n_documents) / np.maximum(1, np.bincount(counts.indices, minlength=n_words)))
    weighted = counts.copy()
    weighted.data = values = np.log1p(counts.data) * idf.astype(np.float32)[counts.indices]
    norms = np.sqrt(np.add.reduceat(np.square(values, dtype=np.float64), counts.indptr[:-1]))
    values *= ratio(1, norms).repeat(np.diff(counts.indptr))
    rank = min(int(np.clip(n_topics, *DIMENSIONS)), n_documents, n_words)
    step = max(1, n_documents // max(SEEDING_DOCUMENTS, SEEDING_A_CLUSTER * n_clusters))
    with one_thread():
        points = project(weighted, rank, seed, workers)
    points *= ratio(1, np.sqrt(np.einsum("ij,ij->i", points, points))).astype(np.float32)[:, None]
    return lloyd(points, first_centres(points[seed % step :: step], n_clusters, seed), workers)
