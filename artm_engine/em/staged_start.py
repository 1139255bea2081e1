"""The start for a large collection: spare topics form on a sample, and are merged on ever larger ones.

Most of a fit's passes only decide what the topics are about, which a sample shows as well as the whole.
The whole collection is needed for the rarer words, and those settle in a few passes.
"""

import math

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import weighted_counts
from artm_engine.em.cluster_start import (
    SPARE,
    Counted,
    Once,
    always,
    document_sizes,
    k_means_start,
    plain_state,
    start_from,
    train_and_merge,
)
from artm_engine.em.initialisation import take_counts
from artm_engine.em.pieces import pieces
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.em.workers import Workers

# The first sample's non-zeros. The sizes and the work below are in first samples.
SMALLEST_SAMPLE, SAMPLE_A_TOPIC = 1_000_000, 10_000
# However long they are, a few documents miss the smaller subjects.
DOCUMENTS_A_TOPIC = 20
LARGE = 2
# Each sample is this many times the last.
GROWTH = 3
STAGE_WORK, STAGE_PASSES = 20, (2, 10)
FINAL_WORK, FEWEST_PASSES = 50, 3
# Before it meets more documents, a word counts as seen this many more times, in topics of any kind.
DOUBT = 3
SHARED = 0.002


def first_sample(corpus: Corpus, n_topics: int) -> int:
    mean_size = corpus.n_nonzeros // max(1, int(np.count_nonzero(document_sizes(corpus))))
    return max(SMALLEST_SAMPLE, n_topics * max(SAMPLE_A_TOPIC, DOCUMENTS_A_TOPIC * mean_size))


def is_large(n_nonzeros: int, first: int) -> bool:
    return n_nonzeros > LARGE * first


def passes_over(n_nonzeros: int, first: int) -> int:
    """For a large collection. They grow without bound towards the usual fit's sizes, so there is no step."""
    return max(FEWEST_PASSES, round(FINAL_WORK / (n_nonzeros / first - LARGE)))


def stages(n_nonzeros: int, first: int, n_topics: int) -> list[tuple[float, int, int]]:
    """Each sample's non-zeros, topics and passes. The spare topics dwindle as the samples near the whole."""
    steps = math.log(n_nonzeros / first, GROWTH)
    later = [
        (n_nonzeros / GROWTH**k, math.ceil(n_topics * SPARE ** (k / steps)))
        for k in range(math.ceil(steps) - 1, 0, -1)
    ]
    return [
        (size, width, round(np.clip(STAGE_WORK * first / size, *STAGE_PASSES)))
        for size, width in [(first, SPARE * n_topics), *later]
    ]


def staged_start(state: State, corpus: Corpus, seed: int, workers: Workers, once: Once = always) -> None:
    def count(rng: np.random.Generator) -> Counted:
        sizes, first = document_sizes(corpus), first_sample(corpus, state.n_topics)
        rows = rng.permutation(np.flatnonzero(sizes))
        reached, plan = sizes[rows].cumsum(), stages(corpus.n_nonzeros, first, state.n_topics)
        kept = [width for _, width, _ in plan[1:]] + [state.n_topics]
        counts = None
        for (size, width, n_passes), n_kept in zip(plan, kept, strict=True):
            sample = corpus.bags(np.sort(rows[: 1 + reached.searchsorted(size)]))
            stage = plain_state(sample, width, state.weighting)
            if counts is None:
                k_means_start(stage, sample, seed, workers)
            else:
                stage.n_wt[:, :width], counts = _extended(counts, sample, state), None
                take_counts(stage, sample, workers)
            counts = train_and_merge(stage, sample, n_passes, n_kept, workers)
            del stage
        assert counts is not None
        return _extended(counts, corpus, state), corpus.word_counts.sum()

    start_from(count, "stages", SHARED, state, corpus, seed, workers, once)


def _extended(counts: Floats, corpus: Corpus, state: State) -> Floats:
    """Turn a sample's n_wt into a guess at that of more documents, in place.

    Scaling alone would lock a rare word to the topics that it first met.
    """
    n_w = weighted_counts(corpus, state.weighting.modalities).astype(np.float32)[:, None]
    n_t = counts.sum(axis=0, dtype=np.float64)
    # Fractional counts, such as shares of a document, would drown in whole ones.
    one = min(1, corpus.word_counts.sum() / corpus.n_nonzeros)
    doubt = (DOUBT * one * n_t / n_t.sum()).astype(np.float32)
    for rows in pieces(counts):
        part = counts[rows]
        part += doubt
        part *= n_w[rows] / part.sum(axis=1, keepdims=True)
    return counts
