"""A start near a good optimum: cluster the documents, train twice too many topics briefly, and merge them.

From a random start EM keeps two topics on one subject while another holds two subjects. With spare topics
every subject gets one, and merging then removes the doubles.
"""

import copy
import warnings
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Weighting, weighted_counts, word_weights
from artm_engine.em.hooks import Regularization
from artm_engine.em.initialisation import blank_state, take_counts
from artm_engine.em.loop import Loop, Plan
from artm_engine.em.merging import merged_counts, one_thread
from artm_engine.em.priors import SHORT_LENGTH, choose_alpha, choose_beta
from artm_engine.em.simd import Floats
from artm_engine.em.slots.layout import first_rows, is_packed, unpacked
from artm_engine.em.state import State
from artm_engine.em.workers import Workers

SPARE = 2
PASSES = 10
MOMENTUM = 0.8
# Larger collections are started from a sample.
MAX_DOCUMENTS = 50_000
MAX_NONZEROS = 4_000_000
DIMENSIONS = 20, 64
SEEDING_DOCUMENTS, SEEDING_PER_CLUSTER = 2500, 50
# From this many clusters on, k-means++ on every document would cost more than the rest of the start.
MANY_CLUSTERS, SEEDING_AMONG_MANY = 512, 4
# Merging compares topics in as many documents as make this many cells of Θ.
MERGING_CELLS = 2**25
# Every topic starts with this share of each word's count, so that none is out of its reach.
SHARED, SHARED_AFTER_MERGE = 0.1, 0.01

T = TypeVar("T")


class Once(Protocol):
    """Gives what `compute` returns, perhaps from an earlier call with this key. The result is only read."""

    def __call__(self, key: Hashable, compute: Callable[[], T], /) -> T: ...


def always(_: Hashable, compute: Callable[[], T], /) -> T:
    return compute()


def k_means_start(state: State, corpus: Corpus, seed: int, workers: Workers, once: Once = always) -> None:
    """One cluster for each subject topic."""

    def count(sample: Corpus, _: np.random.Generator) -> Floats:
        clusters = blank_state(sample, state.n_topics, 0, state.weighting)
        _count_clusters(clusters, _weighted(sample, state), state.n_topics, seed)
        return clusters.n_wt[:, : state.n_topics]

    _start_from_sample(state, corpus, seed, workers, once, "kmeans", count, SHARED)


def cluster_start(state: State, corpus: Corpus, seed: int, workers: Workers, once: Once = always) -> None:
    def count(sample: Corpus, rng: np.random.Generator) -> Floats:
        spare, matrix = plain_state(sample, SPARE * state.n_topics, state.weighting), _weighted(sample, state)
        _count_clusters(spare, matrix, state.n_topics, seed)
        spread_counts(spare, sample.word_counts.sum(), sample, SHARED, rng, workers)
        train_briefly(spare, sample, PASSES, workers)
        step = -(-len(sample) * spare.width // MERGING_CELLS)
        spare.thetas = [np.concatenate(spare.thetas)[::step]]
        return merged_counts(spare, matrix.sum(axis=1)[::step], state.n_topics)[0]

    _start_from_sample(state, corpus, seed, workers, once, "clusters", count, SHARED_AFTER_MERGE)


def _start_from_sample(
    state: State,
    corpus: Corpus,
    seed: int,
    workers: Workers,
    once: Once,
    name: str,
    count: Callable[[Corpus, np.random.Generator], Floats],
    shared: float,
) -> None:
    def compute() -> tuple[Floats, float, np.random.Generator]:
        rng = np.random.default_rng(seed)
        sample = sample_documents(corpus, rng)
        return count(sample, rng), sample.word_counts.sum(), rng

    weighting = tuple(state.weighting.modalities.items()), state.weighting.document_length
    key = name, corpus.key, state.n_topics, weighting, seed
    state.n_wt[:, : state.n_topics], n_tokens, rng = once(key, compute)
    spread_counts(state, n_tokens, corpus, shared, copy.deepcopy(rng), workers)


def plain_state(corpus: Corpus, n_topics: int, weighting: Weighting) -> State:
    """A blank state with no background, and the default fit's pseudo-counts."""
    state = blank_state(corpus, n_topics, 0, weighting)
    state.alpha = choose_alpha(corpus, weighting.modalities, n_topics)
    state.beta = choose_beta(corpus, weighting.modalities, n_topics)
    return state


def plain_loop(state: State, corpus: Corpus, workers: Workers) -> Loop:
    """Collapsed passes with no regularizers, from a state that has been started."""
    plan = Plan(collapsed=True, momentum=MOMENTUM, informed_start=True)
    return Loop(state, Regularization([], state.width, 0), corpus, plan, workers)


def train_briefly(state: State, corpus: Corpus, n_passes: int, workers: Workers) -> None:
    """The state is left with a dense Θ."""
    loop = plain_loop(state, corpus, workers)
    for _ in range(n_passes):
        loop.advance()
    alphas = state.alpha * (state.n_t > 0)
    state.thetas = [
        unpacked(theta, first_rows(batch.indptr, state.width), alphas)
        if is_packed(theta, state.width)
        else theta
        for theta, batch in zip(state.thetas, corpus.batches, strict=True)
    ]


def _weighted(sample: Corpus, state: State) -> Any:
    matrix = sample.matrix()
    if (by_word := word_weights(sample, state.weighting.modalities)) is not None:
        matrix.data *= by_word[matrix.indices]
    return matrix


def _count_clusters(state: State, matrix: Any, n_dimensions: int, seed: int) -> None:
    """Give each subject topic the counts of one cluster."""
    with one_thread():
        clusters = _cluster(matrix, state.n_topics, int(np.clip(n_dimensions, *DIMENSIONS)), seed)
    cells = matrix.indices.astype(np.int64) * state.n_wt.shape[1] + np.repeat(
        clusters, np.diff(matrix.indptr)
    )
    np.add.at(state.n_wt.reshape(-1), cells, matrix.data)


def sample_documents(corpus: Corpus, rng: np.random.Generator, share: float = 1.0) -> Corpus:
    """The documents that are not empty, or as many as `share` of the limits allows."""
    n_documents, n_nonzeros = int(share * MAX_DOCUMENTS), share * MAX_NONZEROS
    sizes = np.concatenate([np.diff(batch.indptr) for batch in corpus.batches])
    if sizes.all() and len(sizes) <= n_documents and sizes.sum() <= n_nonzeros:
        return corpus
    rows = rng.permutation(np.flatnonzero(sizes))[:n_documents]
    return corpus.subset(np.sort(rows[: 1 + np.searchsorted(np.cumsum(sizes[rows]), n_nonzeros)]))


def _cluster(counts: Any, n_clusters: int, n_dimensions: int, seed: int) -> NDArray[np.int32]:
    """k-means on the directions of the documents' tf-idf in its leading singular vectors."""
    from sklearn.cluster import KMeans, kmeans_plusplus
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    n_documents, n_words = counts.shape
    idf = np.log((1 + n_documents) / np.maximum(1, np.bincount(counts.indices, minlength=n_words)))
    weighted = counts.copy()
    weighted.data = np.log1p(counts.data) * idf.astype(np.float32)[counts.indices]
    rank = min(n_dimensions, n_documents, n_words)
    left, sizes, _ = randomized_svd(normalize(weighted, copy=False), rank, n_iter=3, random_state=seed)
    points = normalize(left * sizes)
    k_means = KMeans(min(n_clusters, n_documents), n_init=1, max_iter=30, random_state=seed)
    step = n_documents // max(SEEDING_DOCUMENTS, SEEDING_PER_CLUSTER * n_clusters)
    if k_means.n_clusters >= MANY_CLUSTERS:
        # scikit-learn would convert float32 points again for every centre.
        step = max(1, n_documents // (SEEDING_AMONG_MANY * n_clusters))
        seeds = points[seed % step :: step].astype(np.float64)
        k_means.init = kmeans_plusplus(seeds, k_means.n_clusters, random_state=seed)[0]
    elif step > 1 and counts.nnz < SHORT_LENGTH * n_documents:
        # Among many short texts, choosing the first centres from all would take longer than training.
        k_means.init = kmeans_plusplus(points[seed % step :: step], n_clusters, random_state=seed)[0]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Repeated documents.
        return np.asarray(k_means.fit_predict(points))


def spread_counts(
    state: State, n_tokens: float, corpus: Corpus, shared: float, rng: np.random.Generator, workers: Workers
) -> None:
    """Scale counts of `n_tokens` to the corpus, spread a share of every word unevenly, and make Φ."""
    n_w = weighted_counts(corpus, state.weighting.modalities).astype(np.float32)[:, None]
    counts = state.n_wt[:, : state.width]
    counts *= (1 - shared) * float(corpus.word_counts.sum() / n_tokens)
    counts += (0.5 + rng.random(counts.shape, np.float32)) * (n_w * np.float32(shared / state.width))
    counts[:, state.n_topics :] *= 1 / shared
    take_counts(state, corpus, workers)
