"""The start for a large collection: topics form on a sample, and are refined on ever larger ones.

Most of a fit's passes only decide what the topics are about, which a sample shows as well as the whole.
The whole collection is needed for the rarer words, and those settle in a few passes.
"""

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.cluster_start import Once, always, cluster_start, plain_loop, plain_state, spread_counts
from artm_engine.em.state import State
from artm_engine.em.workers import Workers

# The first sample's non-zeros.
SMALLEST_SAMPLE, SAMPLE_A_TOPIC = 4_000_000, 40_000
# Each sample is this many times the last.
GROWTH = 3
# A collection is large from this many times the first sample. Below it, stages cost more than they save.
LARGE = 10
FIRST_PASSES, FEWEST_PASSES = 40, 4
# A stage ends early once two passes together change the perplexity by less than this share.
SETTLED = 3e-4
# Keeps the words that a sample lacks within every topic's reach.
SHARED = 0.002


def first_sample(n_topics: int) -> int:
    return max(SMALLEST_SAMPLE, SAMPLE_A_TOPIC * n_topics)


def is_large(n_nonzeros: int, n_topics: int) -> bool:
    return n_nonzeros > LARGE * first_sample(n_topics)


def passes_over(n_nonzeros: int, n_topics: int) -> int:
    """Every stage costs about the same, until it is down to a few passes."""
    return int(np.clip(FIRST_PASSES * first_sample(n_topics) / n_nonzeros, FEWEST_PASSES, FIRST_PASSES))


def staged_start(state: State, corpus: Corpus, seed: int, workers: Workers, once: Once = always) -> None:
    rng, n_topics = np.random.default_rng(seed), state.n_topics
    sizes = np.concatenate([np.diff(batch.indptr) for batch in corpus.batches])
    rows = rng.permutation(np.flatnonzero(sizes))
    reached, size = sizes[rows].cumsum(), first_sample(n_topics)
    stage, n_tokens = plain_state(corpus, n_topics, state.weighting), 0.0
    # A sample of over half the collection would save little.
    while not n_tokens or 2 * size <= reached[-1]:
        sample = corpus.bags(np.sort(rows[: 1 + reached.searchsorted(size)]))
        priors = plain_state(sample, n_topics, state.weighting)
        stage.alpha, stage.beta, stage.n_w = priors.alpha, priors.beta, sample.word_counts
        if n_tokens:
            spread_counts(stage, n_tokens, sample, SHARED, rng, workers)
        else:
            cluster_start(stage, sample, seed, workers, once)
        _train(stage, sample, passes_over(size, n_topics), workers)
        n_tokens, size = float(sample.word_counts.sum()), GROWTH * size
    state.n_wt[:, :n_topics] = stage.n_wt[:, :n_topics]
    spread_counts(state, n_tokens, corpus, SHARED, rng, workers)


def _train(stage: State, sample: Corpus, n_passes: int, workers: Workers) -> None:
    loop = plain_loop(stage, sample, workers)
    for _ in range(n_passes):
        loop.advance()
        if len(stage.losses) > 2 and np.ptp(stage.losses[-3:]) < SETTLED:
            break
    stage.thetas, stage.losses = [], []
