"""Ten passes and an inference over generated links or points, for their CPU time and memory."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from artm_engine import ARTM, Corpus
from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job, rng = Job(), np.random.default_rng(0)
    counts, n = Corpus.from_matrix(job.documents.matrix()), len(job.documents)
    cited = pl.Series(rng.integers(0, n, (n, 5))).cast(pl.List(pl.String))
    spots = rng.uniform(-60, 60, (job.options["points"] or n, 2))
    lat, lon = spots[np.arange(n) % len(spots)].T
    table = counts.documents.with_columns(cites=cited, lat=lat, lon=lon)
    corpus = Corpus(counts.batches, counts.encoder, lambda: table)
    options: dict[str, Any] = {"init": "random", "max_passes": 10, "tol": 0, "n_jobs": 1}
    options |= job.options["settings"]
    ARTM(20, **options).set_params(max_passes=1).fit_transform(corpus.subset(np.arange(n // 20)))
    start = time.process_time()
    with job.measure():
        ARTM(20, **options).fit_transform(corpus)
    job.result.seconds = time.process_time() - start
    job.result.save(Path("result.npz"))


if __name__ == "__main__":
    main()
