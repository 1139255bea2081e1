"""Passes on one-thread Dask workers against as many local threads, from the same start.

    python -m experiments.benchmarks.cluster TEXT [--cache FOLDER] [--topics 100] [--workers 2] [--passes 10]

`large.py` writes a TEXT; a saved corpus serves too.
CPU time is that of the client, the scheduler and the workers together.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import psutil

from artm_engine import Corpus
from artm_engine.em.remote.crew import current_cluster
from artm_engine.em.remote.loop import RemoteLoop
from artm_engine.em.simd import Floats
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted
from artm_engine.models.fitting.loops import make_loop
from artm_engine.models.fitting.training import Training
from artm_engine.models.settings import ModelSettings
from artm_flows import cluster


def clocks() -> tuple[float, float]:
    us = psutil.Process()
    return time.perf_counter(), sum(sum(each.cpu_times()[:2]) for each in (us, *us.children(recursive=True)))


def train(name: str, fitted: Fitted, corpus: Corpus, workers: Workers, passes: int) -> tuple[Floats, Floats]:
    """Φ, and the median wall and CPU seconds of a pass. The first pass includes loading the documents."""
    marks = [clocks()]
    loop = make_loop(fitted, corpus, workers, current_cluster())
    for _ in range(passes):
        loop.advance()
        marks.append(clocks())
    if isinstance(loop, RemoteLoop):
        loop.close()
    first, *later = np.diff(marks, axis=0)
    usual = np.median(later, axis=0)
    for which, (wall, cpu) in {"the first pass": first, "a later pass": usual}.items():
        print(f"{name}, {which}: {wall:.3f} s, and {cpu:.3f} s of CPU")
    return fitted.delivered.phi, usual


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--cache", type=Path)
    for name, usual in {"topics": 100, "workers": 2, "passes": 10}.items():
        parser.add_argument(f"--{name}", type=int, default=usual)
    parser.add_argument("--init", choices=["random", "kmeans", "clusters"])
    asked = parser.parse_args()
    corpus = Corpus.read(asked.text, cache=asked.cache) if asked.text.is_file() else Corpus.open(asked.text)
    nonzeros = sum(len(batch.words) for batch in corpus.batches)
    print(f"{len(corpus):,} documents, {len(corpus.vocabulary):,} words, {nonzeros:,} non-zeros")
    settings = ModelSettings(n_topics=asked.topics, algorithm="collapsed", init=asked.init)
    with Workers(asked.workers) as workers:
        training = Training(settings, corpus, workers)
        start = training.start()
        phi, threads = train("threads", training.adopt(start), corpus, workers, asked.passes)
        with cluster(asked.workers, n_jobs=asked.workers):
            other, spread = train("workers", training.adopt(start), corpus, workers, asked.passes)
    by_wall, by_cpu = threads / spread
    print(f"The workers' speed is {by_wall:.0%} of the threads' by the clock, and {by_cpu:.0%} by CPU time")
    print(f"The largest L1 distance of a topic: {np.abs(phi - other).sum(axis=0).max():.1e}")


if __name__ == "__main__":
    main()
