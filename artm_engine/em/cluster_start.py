"""A start near a good optimum: cluster the documents, train twice too many topics briefly, and merge them.

From a random start EM keeps two topics on one subject while another holds two subjects. With spare topics
every subject gets one, and merging then removes the doubles.
"""

import warnings
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import weighted_counts, word_weights
from artm_engine.em.hooks import Regularization, ratio
from artm_engine.em.initialisation import blank_state, take_counts
from artm_engine.em.loop import Loop, Plan
from artm_engine.em.priors import choose_alpha, choose_beta
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.em.workers import Workers

SPARE = 2
PASSES = 10
MOMENTUM = 0.8
# Larger collections are started from a sample.
MAX_DOCUMENTS = 50_000
MAX_NONZEROS = 4_000_000
DIMENSIONS = 20, 64
# Every topic starts with this share of each word's count, so that none is out of its reach.
SHARED = 0.1


def k_means_start(state: State, corpus: Corpus, seed: int, workers: Workers) -> None:
    """One cluster for each subject topic."""
    rng = np.random.default_rng(seed)
    sample = _sample(corpus, rng)
    _count_clusters(state, _weighted(sample, state), state.n_topics, seed)
    _start(state, sample, corpus, SHARED, rng, workers)


def cluster_start(state: State, corpus: Corpus, seed: int, workers: Workers) -> None:
    rng = np.random.default_rng(seed)
    sample, weights = _sample(corpus, rng), state.weighting.modalities
    spare, matrix = blank_state(sample, SPARE * state.n_topics, 0, state.weighting), _weighted(sample, state)
    spare.alpha = choose_alpha(sample, weights, spare.width)
    spare.beta = choose_beta(sample, weights, spare.width)
    _count_clusters(spare, matrix, state.n_topics, seed)
    _start(spare, sample, sample, SHARED, rng, workers)

    plan = Plan(collapsed=True, momentum=MOMENTUM, informed_start=True)
    loop = Loop(spare, Regularization([], spare.width, 0), sample, plan, workers)
    for _ in range(PASSES):
        loop.advance()
    n_td = np.concatenate(spare.thetas)[:, : spare.width] * matrix.sum(axis=1)[:, None]
    with _blas().limit(limits=1):
        state.n_wt[:, : state.n_topics] = _merge(spare.n_wt[:, : spare.width].T, n_td.T, state.n_topics).T
    _start(state, sample, corpus, SHARED / 10, rng, workers)


def _weighted(sample: Corpus, state: State) -> Any:
    matrix = sample.matrix()
    if (by_word := word_weights(sample, state.weighting.modalities)) is not None:
        matrix.data *= by_word[matrix.indices]
    return matrix


def _count_clusters(state: State, matrix: Any, n_dimensions: int, seed: int) -> None:
    """Give each subject topic the counts of one cluster."""
    with _blas().limit(limits=1):
        clusters = _cluster(matrix, state.n_topics, int(np.clip(n_dimensions, *DIMENSIONS)), seed)
    cells = matrix.indices.astype(np.int64) * state.n_wt.shape[1] + np.repeat(
        clusters, np.diff(matrix.indptr)
    )
    np.add.at(state.n_wt.reshape(-1), cells, matrix.data)


@cache
def _blas() -> Any:
    """BLAS and OpenMP are held to one thread, or the result could depend on the machine's cores."""
    import sklearn.cluster  # noqa: F401 (loads the libraries to be limited)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _sample(corpus: Corpus, rng: np.random.Generator) -> Corpus:
    sizes = np.concatenate([np.diff(batch.indptr) for batch in corpus.batches])
    if sizes.all() and len(sizes) <= MAX_DOCUMENTS and sizes.sum() <= MAX_NONZEROS:
        return corpus
    rows = rng.permutation(np.flatnonzero(sizes))[:MAX_DOCUMENTS]
    return corpus.subset(np.sort(rows[: 1 + np.searchsorted(np.cumsum(sizes[rows]), MAX_NONZEROS)]))


def _cluster(counts: Any, n_clusters: int, n_dimensions: int, seed: int) -> NDArray[np.int32]:
    """k-means on the directions of the documents' tf-idf in its leading singular vectors."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    n_documents, n_words = counts.shape
    idf = np.log((1 + n_documents) / np.maximum(1, np.bincount(counts.indices, minlength=n_words)))
    weighted = counts.copy()
    weighted.data = np.log1p(counts.data) * idf.astype(np.float32)[counts.indices]
    rank = min(n_dimensions, n_documents, n_words)
    left, sizes, _ = randomized_svd(normalize(weighted, copy=False), rank, n_iter=3, random_state=seed)
    k_means = KMeans(min(n_clusters, n_documents), n_init=1, max_iter=30, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Repeated documents.
        return np.asarray(k_means.fit_predict(normalize(left * sizes)))


def _start(
    state: State, sample: Corpus, corpus: Corpus, shared: float, rng: np.random.Generator, workers: Workers
) -> None:
    """Scale the sample's counts to the corpus, spread a share of every word unevenly, and make Φ."""
    n_w = weighted_counts(corpus, state.weighting.modalities).astype(np.float32)[:, None]
    counts = state.n_wt[:, : state.width]
    counts *= (1 - shared) * float(corpus.word_counts.sum() / sample.word_counts.sum())
    counts += (0.5 + rng.random(counts.shape, np.float32)) * (n_w * np.float32(shared / state.width))
    counts[:, state.n_topics :] *= 1 / shared
    take_counts(state, corpus, workers)


def _merge(n_tw: Floats, n_td: Floats, n_topics: int) -> Floats:
    """Join the pairs that are small, and alike in both their words and their documents, until few are left.

    A pair costs n_s·n_t/(n_s + n_t), as in Ward's method, times its two squared Hellinger distances.
    """
    counts = [np.array(n_tw, order="C"), np.array(n_td, order="C")]
    roots = [_roots(each) for each in counts]
    distances = [1 - each @ each.T for each in roots]
    sizes, left = counts[0].sum(axis=1, dtype=np.float64), np.ones(len(n_tw), np.bool_)
    while (excess := left.sum() - n_topics) > 0:
        costs = distances[0] * distances[1] * ratio(np.outer(sizes, sizes), np.add.outer(sizes, sizes))
        first, second = np.nonzero(np.triu(np.outer(left, left), 1))
        # A third of the way at a time, in disjoint pairs, so that the distances come from matrix products.
        grown: list[int] = []
        free = left.copy()
        for pair in np.argsort(costs[first, second], kind="stable"):
            s, t = first[pair], second[pair]
            if free[s] and free[t]:
                free[s] = free[t] = left[t] = False
                for each in (*counts, sizes):
                    each[s] += each[t]
                grown.append(s)
                if len(grown) >= excess // 3:
                    break
        for each, root, distance in zip(counts, roots, distances, strict=True):
            root[grown] = _roots(each[grown])
            distance[grown] = 1 - root[grown] @ root.T
            distance[:, grown] = distance[grown].T
    return counts[0][left][np.argsort(-sizes[left], kind="stable")]


def _roots(counts: Floats) -> Floats:
    roots = np.sqrt(counts * ratio(1, counts.sum(axis=1, keepdims=True)).astype(np.float32))
    # Products of tiny roots would be denormal, which is very slow.
    return np.asarray(roots * (roots > 1e-12))
