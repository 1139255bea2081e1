"""The time of a whole pass with one sweep: both halves of the E-step, the likelihood and the M-step."""

import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.cuda.finding import find_card
from artm_engine.em.device import CardWorkers
from artm_engine.em.shard import Plan
from artm_engine.em.workers import Workers
from experiments.benchmarks.gpu.data import Fit

FITS = {
    "plain": Fit(Plan()),
    "collapsed": Fit(Plan(collapsed=True, momentum=0.9, informed_start=True), alpha=0.05, beta=0.01),
}
COPIES = 10


class Timing(NamedTuple):
    setup: float
    """Up to the end of the first pass: the start, the copies to the GPU, and any compiling."""
    seconds: float
    perplexities: list[float]


def time_passes(fit: Fit, corpus: Corpus, n_topics: int, workers: Workers, n_passes: int) -> Timing:
    started = time.perf_counter()
    loop = fit.loop(corpus, n_topics, workers)

    def advance() -> None:
        loop.advance()
        if isinstance(workers, CardWorkers):
            workers.card.wait()

    advance()
    setup = time.perf_counter() - started
    return Timing(setup, _median_time(advance, n_passes), np.exp(loop.state.losses).tolist())


def copy_bandwidth(n_bytes: int) -> float:
    """Bytes read and written in a second, by copies within the GPU's memory."""
    card = find_card()
    source = card.put(np.random.default_rng(0).random(n_bytes // 4, np.float32))
    target = card.empty(source.shape)

    def copy() -> None:
        for _ in range(COPIES):
            target.copy_to_device(source, stream=card.stream)
        card.wait()

    return 2 * n_bytes * COPIES / _median_time(copy, 5)


def traffic(corpus: Corpus, n_topics: int) -> tuple[int, int]:
    """The bytes that a pass's kernels ask for, many of which caches serve, and the fewest that must move.

    Each half of the E-step reads a non-zero's 8 bytes and a row. Θ, Φ and n_wt are each read and written.
    """
    row = 4 * n_topics
    least = 16 * corpus.n_nonzeros + 2 * row * (len(corpus) + 2 * len(corpus.vocabulary))
    return least + 2 * row * corpus.n_nonzeros, least


def _median_time(work: Callable[[], None], n_times: int) -> float:
    times = []
    for _ in range(n_times):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)
