"""Clustering short texts, and coherence on unseen text: `python -m experiments.benchmarks.short_texts`.

The peers' scores are stored; delete an entry of `short_text_scores.json` to have it fitted again.
Their stored `seconds` are from a busy machine, so `speed` times its own fits.
"""

import argparse
import time
from statistics import fmean
from typing import Any

import numpy as np

from artm_engine import ARTM, Corpus
from artm_engine.scores.coherence import count_together, npmi
from artm_engine.scores.topics import top_words
from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.quality import scorer
from experiments.benchmarks.short_text_peers import PEERS, embedding_scores, nmi, peer_scores
from experiments.benchmarks.tables import print_header, print_row

# As many topics as labels, and the peers' seeds. The last corpus played no part in choosing the recipe.
CASES = {"searchsnippets": (8, range(3)), "stackoverflow": (20, range(3)), "ru_lenta_titles": (16, range(1))}
ENGLISH = "searchsnippets", "stackoverflow"
# NMI on SearchSnippets varies by 0.02 between our seeds.
SEEDS = range(10)
OURS: dict[str, dict[str, Any]] = {
    "Ours, default": {},
    "Ours, the fit for long texts": {"recipe": "long-texts"},
    **{f"Ours, {model}": {"cooccurrence_model": model} for model in ("biterms", "wtm", "wntm")},
}
COHERENCE: dict[str, list[dict[str, Any]]] = {
    "none": [],
    "`cohere`": [{"kind": "cohere"}],
    "`cohere`, `weights: counts`": [{"kind": "cohere", "weights": "counts"}],
    "`smooth_neighbours`": [{"kind": "smooth_neighbours"}],
    "`smooth_neighbours`, `weights: npmi`": [{"kind": "smooth_neighbours", "weights": "npmi"}],
}
FASTER_BTM = "topica BTM"
# A BTM is timed at the fewest sweeps that bring it this close to its best NMI.
NEARLY = 0.02


def our_nmi(name: str, settings: dict[str, Any]) -> float:
    training, topics = scorer(name).training, CASES[name][0]
    corpus = Corpus.from_matrix(training.matrix())
    models = (ARTM(topics, random_state=seed, n_jobs=1, **settings) for seed in SEEDS)
    return fmean(nmi(training.labels, model.fit_transform(corpus)) for model in models)


def by_sweeps(peer: str, name: str, score: str) -> dict[int, float]:
    topics, seeds = CASES[name]
    return {
        n: fmean(peer_scores(peer, name, topics, n, seed)[score] for seed in seeds) for n in PEERS[peer][-1]
    }


def clustering() -> None:
    print("NMI of the labels with the largest topic. A peer's: by its own Θ / by the best reading of its Φ.")
    print_header("Model", *(f"{name}, {topics}" for name, (topics, _) in CASES.items()))
    for title, settings in OURS.items():
        print_row(title, *(f"{our_nmi(name, settings):.3f}" for name in CASES))
    for peer in PEERS:
        best = ([max(by_sweeps(peer, name, score).values()) for score in ("own", "best")] for name in CASES)
        print_row(peer, *("{:.3f} / {:.3f}".format(*each) for each in best))
    embedded = {name: embedding_scores(name, CASES[name][0], 0) for name in ENGLISH}
    cells = (
        "{own:.3f} ({seconds:.0f} s)".format(**embedded[name]) if name in embedded else "–" for name in CASES
    )
    print_row("k-means on all-MiniLM-L6-v2", *cells)


def speed() -> None:
    """On one thread. Our time includes inferring Θ, and the peer's is its `fit`."""
    print_header("Corpus", "Sweeps", f"{FASTER_BTM}, s", "Ours, s", "Times faster")
    for name, (topics, _) in CASES.items():
        training, scores = scorer(name).training, by_sweeps(FASTER_BTM, name, "own")
        sweeps = min(n for n, score in scores.items() if score >= max(scores.values()) - NEARLY)
        options = {"topics": topics, "passes": sweeps, "seed": 0, "model": "BTM"}
        theirs, matrix = libraries.run("topica", "topica_short", training, options).seconds, training.matrix()
        start = time.perf_counter()
        for seed in SEEDS:
            ARTM(topics, random_state=seed, n_jobs=1).fit_transform(matrix)
        ours = (time.perf_counter() - start) / len(SEEDS)
        print_row(name, sweeps, f"{theirs:.2f}", f"{ours:.2f}", f"{theirs / ours:.1f}")


def coherence() -> None:
    """Fitted on half of the documents; the top ten words' NPMI is by the documents of the other half."""
    names = "nips", "ru_rt"
    print_header("Regularizer", *(f"{name}: unseen NPMI / perplexity" for name in names))
    halves = []
    for name in names:
        whole = Corpus.from_texts(corpora.load(name).texts())
        halves.append([whole.subset(rows) for rows in whole.split(0.5, 0)])

    def cell(training: Corpus, unseen: Corpus, regularizers: list[dict[str, Any]]) -> str:
        model = ARTM(20, regularizers=regularizers, max_passes=40, n_jobs=1).fit(training)
        words = top_words(np.ascontiguousarray(model.phi_), 20, 10)
        return f"{npmi(count_together(words, unseen, None)).mean():.3f} / {np.exp(-model.score(unseen)):.0f}"

    for title, regularizers in COHERENCE.items():
        print_row(title, *(cell(training, unseen, regularizers) for training, unseen in halves))


def main() -> None:
    parts = {part.__name__: part for part in (clustering, speed, coherence)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for part in [parts[only]] if only else parts.values():
        part()


if __name__ == "__main__":
    main()
