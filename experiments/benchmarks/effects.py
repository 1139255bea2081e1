"""How often the effects' 95% intervals cover planted and null effects, and their time beside topica's.

Every collection gets its own fit with the default settings, so errors in Φ count too.

    python -m experiments.benchmarks.effects [--collections N] [--part coverage|logistic|speed]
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
from experiments.benchmarks.planted_effects import EFFECTS, FORMULA, LogisticNormal, Planted, plant
from experiments.benchmarks.tables import print_header, print_row
from experiments.demo import paragraphs

# Documents, their mean length, and clusters. Bias shows most in large collections, whose intervals are short.
SETTINGS = [(2000, length, clusters) for length in (10, 40, 300) for clusters in (None, 50, 8)]
SETTINGS += [(12_000, 10, None), (12_000, 40, None)]
# Each with the number of background topics that the model is given.
LOGISTIC = [
    (LogisticNormal(4, 2000, 60, 1.5), 0),
    (LogisticNormal(20, 3000, 80, 1.5), 0),
    (LogisticNormal(10, 10_000, 60, 1.5), 0),
    (LogisticNormal(10, 2000, 20, 2.5), 0),
    (LogisticNormal(10, 2000, 80, 0.8), 0),
    (LogisticNormal(10, 2000, 80, 1.5, clusters=30), 0),
    (LogisticNormal(10, 2000, 80, 1.5, background=0.3), 1),
    (LogisticNormal(10, 2000, 80, 1.5, background=0.3), 0),
]


def intervals(planted: Planted, n_clusters: int | None, n_background: int = 0) -> np.ndarray:
    """Ours, then the usual sandwich on inferred θ; each as estimate, low and high, of terms × topics."""
    background: dict[str, Any] = {"n_background": n_background} if n_background else {}
    model = ARTM(n_topics=len(planted.phi), n_jobs=1, **background).fit(planted.corpus)
    order, table = planted.columns(model), planted.corpus.documents
    found = model.estimate_effects(planted.corpus, FORMULA, cluster="group" if n_clusters else None)
    ours = found.select("estimate", "low", "high").to_numpy().reshape(-1, 4, 3)[order, 1:]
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
        found = [intervals(plant(seed, n_documents, length, n_clusters), n_clusters) for seed in seeds]
        for own in np.stack(found, axis=2):
            estimate, low, high = own
            covered = (low <= EFFECTS) & (high >= EFFECTS)
            slope = (estimate.mean(axis=0) * EFFECTS).sum() / (EFFECTS**2).sum()
            cells += [
                f"{covered[:, EFFECTS != 0].mean():.1%}",
                f"{covered[:, EFFECTS == 0].mean():.1%}",
                f"{slope:.2f}",
            ]
        print_row(f"{n_documents:,}", length, n_clusters or "none", *cells)


def logistic(n_collections: int) -> None:
    """The planted effects are the four largest, which an error of scale harms most."""
    measures = "planted", "all non-null", "null", "estimate / truth"
    print_header(
        *("Topics", "Documents", "Words", "Spread", "Clusters", "Background", "Background topics"),
        *(f"Ours: {m}" for m in measures),
        *(f"Inferred θ: {m}" for m in measures),
    )
    planted = np.s_[:, [0, 0, 1, 1], [0, 1, 1, 2]]
    for setting, (kind, n_background) in enumerate(LOGISTIC):
        collections = [kind.plant(1000 * (200 + setting) + n) for n in range(n_collections)]
        truth, cells = np.array([each.effects for each in collections]), []
        found = [intervals(each, kind.clusters, n_background) for each in collections]
        for estimate, low, high in np.stack(found, axis=2):
            covered = (low <= truth) & (high >= truth)
            cells += [f"{part.mean():.1%}" for part in (covered[planted], covered[:, :2], covered[:, 2])]
            cells.append(f"{(estimate * truth)[planted].sum() / (truth[planted] ** 2).sum():.2f}")
        sizes = kind.topics, f"{kind.documents:,}", kind.length, kind.spread, kind.clusters or "none"
        print_row(*sizes, f"{kind.background:.0%}", n_background, *cells)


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
    parser.add_argument("--part", choices=["coverage", "logistic", "speed"])
    options = parser.parse_args()
    if options.part in (None, "coverage"):
        coverage(options.collections)
    if options.part in (None, "logistic"):
        logistic(options.collections // 2)
    if options.part in (None, "speed"):
        speed()
