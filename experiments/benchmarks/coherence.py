"""Coherence here, in gensim and in tomotopy: `python -m experiments.benchmarks.coherence`.

Every library starts from the same tokens in its own corpus object and the same lists of ten words,
and is timed on one thread, in CPU seconds.
"""

from functools import partial
from typing import Any

import numpy as np

from artm_engine import ARTM, Corpus, score_topics
from artm_engine.models.judging.foreign import corpus_of_tokens
from artm_engine.scores.topics import top_words
from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.fitters.coherence_job import timed
from experiments.benchmarks.tables import print_header, print_row

# gensim's windows take minutes on all the long texts, so those are sampled.
CASES = [("20ng", 2000, 20), ("nips", 100, 100), ("searchsnippets", None, 50)]
MEASURES = {"c_npmi": "npmi", "c_uci": "pmi", "u_mass": "umass", "c_v": "cv"}
PEERS = "gensim", "tomotopy"
HEADER = [
    "Corpus, documents, topics",
    "Measure",
    "Ours, ms",
    *(f"{peer}, ms" for peer in PEERS),
    *(f"Times faster than {peer}" for peer in PEERS),
]


def ours(lists: list[list[int]], corpus: Corpus, label: str) -> Any:
    return score_topics([list(map(str, ids)) for ids in lists], corpus, [label]).each_topic[label]


def main() -> None:
    print_header(*HEADER)
    ratios = []
    for name, size, n_topics in CASES:
        documents = corpora.load(name)
        documents = documents.take(np.random.default_rng(0).permutation(len(documents))[:size])
        phi = ARTM(n_topics, recipe="fast").fit(documents.matrix()).phi_
        lists = [ids for ids in top_words(phi.copy(), n_topics, 10).tolist() if min(ids) >= 0]
        corpus = corpus_of_tokens(documents.texts())
        ours(lists, corpus, "npmi")  # Compiles the kernels, or loads them.
        for measure, label in MEASURES.items():
            seconds = timed(partial(ours, lists, corpus, label)).seconds
            theirs = [
                libraries.score(peer, documents, lists=lists, measures=[measure]).seconds for peer in PEERS
            ]
            ratios.append([each / seconds for each in theirs])
            row = [
                f"{name}, {len(documents):,}, {len(lists)}",
                label,
                *(f"{1000 * each:,.1f}" for each in (seconds, *theirs)),
                *(f"{ratio:,.1f}" for ratio in ratios[-1]),
            ]
            print_row(*row)
    least = (
        f"{ratio:.1f} times against {peer}" for peer, ratio in zip(PEERS, np.min(ratios, 0), strict=True)
    )
    print(f"\nLeast: {', '.join(least)}.")


if __name__ == "__main__":
    main()
