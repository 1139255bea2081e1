"""A start near a good optimum: cluster the documents, train twice too many topics briefly, and merge them.

From a random start EM keeps two topics on one subject while another holds two subjects. With spare topics
every subject gets one, and merging then removes the doubles.
"""

import copy
import math
from collections.abc import Callable, Hashable
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Weighting, make_blocks, weighted_counts, word_weights
from artm_engine.em.clustering.k_means import cluster
from artm_engine.em.hooks import Regularization
from artm_engine.em.initialisation import blank_state, take_counts
from artm_engine.em.loop import Loop, loop_for
from artm_engine.em.merging import merged_counts
from artm_engine.em.pieces import pieces
from artm_engine.em.priors import choose_alpha, choose_beta
from artm_engine.em.scratch import Scratch
from artm_engine.em.shard import Plan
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
# Merging compares topics in no more documents than make this many cells of Θ.
MERGING_CELLS = 2**25
# Every topic starts with this share of each word's count, so that none is out of its reach.
SHARED, SHARED_AFTER_MERGE = 0.1, 0.01

T = TypeVar("T")
Counted = tuple[Floats, float]
"""n_wt, and the tokens of the documents that it is from."""


class Once(Protocol):
    """Gives what `compute` returns, perhaps from an earlier call with this key. The result is only read."""

    def __call__(self, key: Hashable, compute: Callable[[], T], /) -> T: ...


def always(_: Hashable, compute: Callable[[], T], /) -> T:
    return compute()


def k_means_start(state: State, corpus: Corpus, seed: int, workers: Workers, once: Once = always) -> None:
    """One cluster for each subject topic."""

    def count(rng: np.random.Generator) -> Counted:
        sample = sample_documents(corpus, rng)
        clusters = blank_state(sample, state.n_topics, 0, state.weighting)
        _count_clusters(clusters, sample, state.n_topics, seed, workers)
        return clusters.n_wt[:, : state.n_topics], sample.word_counts.sum()

    start_from(count, "kmeans", SHARED, state, corpus, seed, workers, once)


def cluster_start(state: State, corpus: Corpus, seed: int, workers: Workers, once: Once = always) -> None:
    def count(rng: np.random.Generator) -> Counted:
        sample = sample_documents(corpus, rng)
        spare, n_tokens = (
            plain_state(sample, SPARE * state.n_topics, state.weighting),
            sample.word_counts.sum(),
        )
        _count_clusters(spare, sample, state.n_topics, seed, workers)
        spread_counts(spare, n_tokens, sample, SHARED, rng, workers)
        return train_and_merge(spare, sample, PASSES, state.n_topics, workers), n_tokens

    start_from(count, "clusters", SHARED_AFTER_MERGE, state, corpus, seed, workers, once)


def start_from(
    count: Callable[[np.random.Generator], Counted],
    name: str,
    shared: float,
    state: State,
    corpus: Corpus,
    seed: int,
    workers: Workers,
    once: Once,
) -> None:
    def compute() -> tuple[Floats, float, np.random.Generator]:
        rng = np.random.default_rng(seed)
        return *count(rng), rng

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
    return loop_for(workers)(state, Regularization([], state.width, 0), corpus, plan, workers)


def train_briefly(state: State, corpus: Corpus, n_passes: int, workers: Workers, step: int = 1) -> None:
    """The state is left with a dense Θ, of every `step`-th document of each batch."""
    loop = plain_loop(state, corpus, workers)
    for _ in range(n_passes):
        loop.advance()
    loop.collect()
    alphas = state.alpha * (state.n_t > 0)
    state.thetas = [
        unpacked(theta, first_rows(batch.indptr, state.width), alphas, step)
        if is_packed(theta, state.width)
        else theta[::step]
        for theta, batch in zip(state.thetas, corpus.batches, strict=True)
    ]


def train_and_merge(spare: State, corpus: Corpus, n_passes: int, n_topics: int, workers: Workers) -> Floats:
    """The n_wt of `n_topics` topics."""
    step = math.ceil(len(corpus) / min(MAX_DOCUMENTS, MERGING_CELLS / spare.width))
    train_briefly(spare, corpus, n_passes, workers, step)
    blocks = make_blocks(corpus, Weighting(spare.weighting.modalities, None), Scratch())
    return merged_counts(spare, np.concatenate([block.lengths[::step] for block in blocks]), n_topics)[0]


def _count_clusters(state: State, sample: Corpus, n_topics: int, seed: int, workers: Workers) -> None:
    """Give each subject topic the counts of one cluster, for a model that will have `n_topics`."""
    matrix = sample.matrix()
    if (by_word := word_weights(sample, state.weighting.modalities)) is not None:
        matrix.data *= by_word[matrix.indices]
    clusters = cluster(matrix, state.n_topics, n_topics, seed, workers)
    cells = matrix.indices.astype(np.int64) * state.n_wt.shape[1] + np.repeat(
        clusters, np.diff(matrix.indptr)
    )
    np.add.at(state.n_wt.reshape(-1), cells, matrix.data)


def document_sizes(corpus: Corpus) -> NDArray[np.int64]:
    """Each document's non-zeros."""
    return np.concatenate([np.diff(batch.indptr) for batch in corpus.batches])


def sample_documents(corpus: Corpus, rng: np.random.Generator, share: float = 1.0) -> Corpus:
    """The documents that are not empty, or as many as `share` of the limits allows."""
    n_documents, n_nonzeros = int(share * MAX_DOCUMENTS), share * MAX_NONZEROS
    sizes = document_sizes(corpus)
    if sizes.all() and len(sizes) <= n_documents and sizes.sum() <= n_nonzeros:
        return corpus
    rows = rng.permutation(np.flatnonzero(sizes))[:n_documents]
    return corpus.subset(np.sort(rows[: 1 + np.searchsorted(np.cumsum(sizes[rows]), n_nonzeros)]))


def spread_counts(
    state: State, n_tokens: float, corpus: Corpus, shared: float, rng: np.random.Generator, workers: Workers
) -> None:
    """Scale counts of `n_tokens` to the corpus, spread a share of every word unevenly, and make Φ."""
    n_w = weighted_counts(corpus, state.weighting.modalities).astype(np.float32)[:, None]
    scale = (1 - shared) * float(corpus.word_counts.sum() / n_tokens)
    for rows in pieces(state.n_wt):
        counts = state.n_wt[rows, : state.width]
        counts *= scale
        counts += (0.5 + rng.random(counts.shape, np.float32)) * (
            n_w[rows] * np.float32(shared / state.width)
        )
        counts[:, state.n_topics :] *= 1 / shared
    take_counts(state, corpus, workers)
