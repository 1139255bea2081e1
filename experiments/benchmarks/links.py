"""Links and places: what they gain, each regularizer's own measure, a peer's link model, and growth.

    python -m experiments.benchmarks.links [cora] [measures] [peer] [scale]

The default strengths were tried on Cora's even rows with other seeds, so NMI is of its odd rows.
"""

import sys
import time
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.metrics import normalized_mutual_info_score

from artm_engine import ARTM, Corpus
from artm_engine.models.links.sources import used_graphs
from artm_engine.regularizers.graphs.base import OnPhi
from experiments.benchmarks import libraries
from experiments.benchmarks.corpora import SCRATCH, SHARED
from experiments.benchmarks.fitters.job import Documents
from experiments.benchmarks.tables import print_header, print_row

SEEDS = range(5)
LINK_MODELS = "links", "net_plsa", "itopic", "net_plsa_phi", "itopic_phi"


@cache
def corpus_of(name: str) -> Corpus:
    return Corpus.read(SHARED / name / f"{name}.jsonl.xz", cache=SCRATCH / "corpora" / "links")


def nmi(theta: NDArray[Any]) -> float:
    labels = corpus_of("cora").documents["label"]
    rows = np.flatnonzero(labels.is_not_null().to_numpy() & (np.arange(len(labels)) % 2 == 1))
    return float(normalized_mutual_info_score(labels.gather(rows).to_list(), theta[rows].argmax(axis=1)))


def rewired(corpus: Corpus, share: float) -> Corpus:
    """With this share of the links led to random documents."""
    rng, table = np.random.default_rng(0), corpus.documents
    ids = table["id"].to_list()
    links = [
        [rng.choice(ids) if rng.random() < share else c for c in own] for own in table["links"].to_list()
    ]
    noisy = table.with_columns(links=pl.Series([list(map(str, own)) for own in links]))
    return Corpus(corpus.batches, corpus.encoder, lambda: noisy)


def cora() -> None:
    corpus = corpus_of("cora")
    rows: list[tuple[str, Corpus, dict[str, Any]]] = [
        ("No links", corpus, {}),
        ("`links` alone", corpus, {"links": "links"}),
        *((f"`link_model: {k}`", corpus, {"links": "links", "link_model": k}) for k in LINK_MODELS[1:]),
        ("`citations` alone", corpus, {"citations": "links"}),
        ("`links` and `citations`", corpus, {"links": "links", "citations": "links"}),
        ("`links`, a third of them random", rewired(corpus, 1 / 3), {"links": "links"}),
        ("`links`, all random", rewired(corpus, 1), {"links": "links"}),
    ]
    print_header("Cora", *(f"{what}, {n} topics" for n in (7, 20) for what in ("NMI (range)", "NPMI")))
    for title, given, options in rows:
        cells = []
        for n_topics in (7, 20):
            models = [ARTM(n_topics, random_state=seed, n_jobs=1, **options).fit(given) for seed in SEEDS]
            each = [nmi(model.transform(given)) for model in models]
            npmi = np.mean([model.scores_["npmi"] for model in models])
            cells += [f"{np.mean(each):.3f} ({min(each):.3f} to {max(each):.3f})", f"{npmi:.3f}"]
        print_row(title, *cells)


def own_measure(model: ARTM, corpus: Corpus) -> float:
    """The mean over the edges' weight: of θ·θ, of the squared distance, or of the KL divergence."""
    [regularizer], state = used_graphs(model.fitted_), model.fitted_.delivered
    corpus = model.encoder_.encode(corpus)
    if isinstance(regularizer, OnPhi):
        modality = regularizer.modality(corpus) or ""
        graph = regularizer.among_tokens(state, corpus, modality)
        p = model.phi_[corpus.vocabulary.modalities[modality]] * state.shares.astype(np.float32)
        p /= p.sum(axis=1, keepdims=True)
    else:
        graph = regularizer.neighbours(regularizer.gather(corpus, None, True))
        p = graph.of_vertices(model.transform(corpus))
    total, degree = graph.total(p), graph.degree
    if regularizer.kind == "links":
        each = p * total
    elif regularizer.kind.startswith("itopic"):
        each = (degree * p - total) * np.log(np.maximum(p, 1e-12))
    else:
        each = 2 * p * (degree * p - total)
    return float(each.sum(dtype=np.float64) / degree.sum(dtype=np.float64))


def measures() -> None:
    rows: list[tuple[str, str, str, dict[str, Any]]] = [
        *(("cora", k, "link_strength", {"links": "links", "link_model": k}) for k in LINK_MODELS),
        *(
            ("reuters21578", k, "link_strength", {"link_vertices": "places", "link_model": k})
            for k in LINK_MODELS
        ),
        ("geo_lgl", "geography", "place_strength", {"coordinates": "lat,lon"}),
        ("geo_lgl", "geography_phi", "place_strength", {"geotags": "places"}),
    ]
    print_header("Corpus", "Regularizer", "Measure", "Without", "With", "Perplexity without", "With")
    for name, kind, strength, options in rows:
        corpus = corpus_of(name)
        models = [ARTM(20, n_jobs=1, **own).fit(corpus) for own in (options | {strength: 0}, options)]
        what = "θ·θ, higher" if kind == "links" else "KL, lower" if "itopic" in kind else "distance², lower"
        own = (f"{own_measure(model, corpus):.3f}" for model in models)
        print_row(name, f"`{kind}`", what, *own, *(f"{model.scores_['perplexity']:.0f}" for model in models))


def peer() -> None:
    corpus = corpus_of("cora")
    counts = corpus.matrix()
    indptr = np.append(0, counts.sum(axis=1).cumsum()).astype(np.int64)
    tokens = np.repeat(counts.indices, counts.data.astype(int)).astype(np.int32)
    documents = Documents(indptr, tokens, np.array(list(corpus.vocabulary.tokens)), np.array([""]))
    row = {name: d for d, name in enumerate(corpus.documents["id"])}
    pairs = ((d, row[c]) for d, own in enumerate(corpus.documents["links"].to_list()) for c in own)
    links = sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})
    print_header("Cora, 7 topics, one thread", "NMI, mean of 3 seeds", "Seconds, best of 3")
    runs = []
    for seed in range(3):
        start = time.perf_counter()
        theta = ARTM(7, links="links", random_state=seed, n_jobs=1).fit_transform(corpus)
        runs.append((nmi(theta), time.perf_counter() - start))
    print_row("Ours, `links`", f"{np.mean(runs, axis=0)[0]:.3f}", f"{np.min(runs, axis=0)[1]:.2f}")
    for inference, passes in (("variational", 15), ("variational", 50), ("gibbs", 50)):
        options = {"topics": 7, "inference": inference, "passes": passes, "links": links, "seeds": [0, 1, 2]}
        result = libraries.run("topica", "topica_rtm", documents, options)
        score = np.mean([nmi(theta) for theta in result.phi])
        print_row(f"topica's RTM, {inference}, {passes} iterations", f"{score:.3f}", f"{result.seconds:.2f}")


def scale() -> None:
    sizes, rng = (50_000, 200_000), np.random.default_rng(0)
    print_header("CPU seconds / MB", *(f"{n:,} documents" for n in sizes))
    for title, settings, points in (
        ("Words alone", {}, 0),
        ("5 links each", {"links": "cites"}, 0),
        ("A point each", {"coordinates": "lat,lon"}, 0),
        ("All at 10 points", {"coordinates": "lat,lon"}, 10),
    ):
        cells = []
        for n in sizes:
            tokens, words = rng.integers(0, 2000, 20 * n, np.int32), np.arange(2000).astype(str)
            documents = Documents(20 * np.arange(n + 1), tokens, words, np.array([""]))
            result = libraries.run("artm", "our_links", documents, {"settings": settings, "points": points})
            cells.append(f"{result.seconds:.1f} / {result.megabytes:.0f}")
        print_row(title, *cells)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cora, measures, peer, scale)}
    for name in sys.argv[1:] or parts:
        parts[name]()
