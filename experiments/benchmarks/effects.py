"""How often the effects' 95% intervals cover planted and null effects, and their time beside topica's.

Every collection gets its own fit with the default settings, so errors in Φ count too.

    python -m experiments.benchmarks.effects [--collections N] [--part coverage|speed]
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from statsmodels.regression.linear_model import OLS

from artm_engine import ARTM, Corpus
from experiments.benchmarks import libraries
from experiments.benchmarks.planted_effects import EFFECTS, FORMULA, TOPICS, plant
from experiments.benchmarks.tables import print_header, print_row
from experiments.demo import paragraphs

# Documents, their mean length, and clusters. Bias shows most in large collections, whose intervals are short.
SETTINGS = [(2000, length, clusters) for length in (10, 40, 300) for clusters in (None, 50, 8)]
SETTINGS += [(12_000, 10, None), (12_000, 40, None)]


def intervals(seed: int, n_documents: int, length: int, n_clusters: int | None) -> np.ndarray:
    """Ours, then the usual sandwich on inferred θ; each as estimate, low and high, of terms × topics."""
    planted = plant(seed, n_documents, length, n_clusters)
    model = ARTM(n_topics=TOPICS, n_jobs=1).fit(planted.corpus)
    order, table = planted.columns(model), planted.corpus.documents
    found = model.estimate_effects(planted.corpus, FORMULA, cluster="group" if n_clusters else None)
    ours = found.select("estimate", "low", "high").to_numpy().reshape(TOPICS, -1, 3)[order, 1:]
    design = table.select(pl.lit(1.0), "treated", "dose", "noise").to_numpy()
    sandwich = {"cov_type": "cluster", "cov_kwds": {"groups": table["group"].to_numpy()}, "use_t": True}
    fits = (OLS(theta, design).fit(**sandwich) for theta in model.transform(planted.corpus).T[order])
    return np.array([ours.T, np.array([np.c_[fit.params, fit.conf_int()][1:] for fit in fits]).T])


def coverage(n_collections: int) -> None:
    measures = "planted", "null", "estimate / truth"
    print_header(
        "Documents",
        "Words",
        "Clusters",
        *(f"Ours: {m}" for m in measures),
        *(f"Inferred θ: {m}" for m in measures),
    )
    for setting, (n_documents, length, n_clusters) in enumerate(SETTINGS):
        seeds = [1000 * (100 + setting) + n for n in range(n_collections)]
        cells = []
        for own in np.stack([intervals(seed, n_documents, length, n_clusters) for seed in seeds], axis=2):
            estimate, low, high = own
            covered = (low <= EFFECTS) & (high >= EFFECTS)
            slope = (estimate.mean(axis=0) * EFFECTS).sum() / (EFFECTS**2).sum()
            cells += [
                f"{covered[:, EFFECTS != 0].mean():.1%}",
                f"{covered[:, EFFECTS == 0].mean():.1%}",
                f"{slope:.2f}",
            ]
        print_row(f"{n_documents:,}", length, n_clusters or "none", *cells)


def speed() -> None:
    corpus = Corpus.from_texts(paragraphs())
    model = ARTM(n_topics=20, n_jobs=1).fit(corpus)
    table = corpus.documents.select("party", "president", pl.col("year").cast(float))
    print_header(
        "State of the Union, 20 topics, ~ party + year",
        "Ours, CPU s",
        "topica, 25 draws",
        "topica, θ as certain",
    )
    with tempfile.TemporaryDirectory() as name:
        columns: dict[str, Any] = {each.name: np.array(each.to_list()) for each in table}
        lengths = np.maximum(corpus.matrix().sum(axis=1), 1)
        np.savez(Path(name, "job.npz"), theta=model.transform(corpus), lengths=lengths, **columns)
        theirs = libraries.execute("topica", "topica_effects", Path(name)).splitlines()
    for cluster, line in zip((None, "president"), theirs, strict=True):
        seconds = []
        for _ in range(3):
            start = time.process_time()
            model.estimate_effects(corpus, "~ party + year", cluster=cluster)
            seconds.append(time.process_time() - start)
        print_row(f"Clusters: {cluster or 'none'}", f"{min(seconds):.3f}", *line.split())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collections", type=int, default=40)
    parser.add_argument("--part", choices=["coverage", "speed"])
    options = parser.parse_args()
    if options.part != "speed":
        coverage(options.collections)
    if options.part != "coverage":
        speed()
