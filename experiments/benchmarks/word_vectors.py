"""Word vectors beside gensim's word2vec, on the same tokens of three English corpora."""

import json
import lzma
import time
from itertools import product
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from artm_engine import ARTM, Corpus
from artm_engine.models.vectors.similarity import read_ratings
from experiments.benchmarks import libraries
from experiments.benchmarks.corpora import FILES, SHARED
from experiments.benchmarks.fitters.job import Documents
from experiments.benchmarks.tables import print_header, print_row

TEXTS = FILES["20ng"], FILES["reuters"], "movie_scale/movie_scale.jsonl.xz"
RATINGS = {"WordSim-353": "wordsim/ws-353-all.tsv", "SimLex-999": "wordsim/simlex-999.tsv"}
THREADS, SEEDS = 2, 3
SETTINGS: dict[str, dict[str, Any]] = {"Ours": {}, "Ours, 7 passes": {"max_passes": 7}}


def main() -> None:
    lines = (line for name in TEXTS for line in lzma.decompress((SHARED / name).read_bytes()).splitlines())
    corpus = Corpus.from_texts(json.loads(line)["text"] for line in lines)
    orders = [batch.order for batch in corpus.batches if batch.order]
    indptr = np.concatenate([[0], *(np.diff(order.indptr) for order in orders)]).cumsum()
    tokens = np.concatenate([order.words for order in orders])
    documents = Documents(indptr, tokens, np.array(corpus.vocabulary.tokens), np.full(len(corpus), ""))
    rated = [read_ratings(SHARED / name, corpus.encoder) for name in RATINGS.values()]
    print(f"{len(tokens):,} tokens; {' and '.join(str(len(each.pairs)) for each in rated)} pairs")
    print_header("Vectors", *RATINGS, "Zeros", "s")

    for (title, settings), seed in product(SETTINGS.items(), range(SEEDS)):
        # A corpus of its own, so that the pairs are counted again.
        fresh, started = corpus.recoded(corpus.batches, corpus.encoder), time.perf_counter()
        model = ARTM(for_vectors=True, n_jobs=THREADS, random_state=seed, **settings).fit(fresh)
        vectors, seconds = model.word_vectors().vectors, time.perf_counter() - started
        scores = (f"{model.word_similarity(SHARED / name):.3f}" for name in RATINGS.values())
        print_row(
            f"{title}, seed {seed}",
            *scores,
            f"{1 - vectors.nnz / np.prod(vectors.shape):.0%}",
            f"{seconds:.1f}",
        )
    for name, sg in (("CBOW", 0), ("Skip-gram", 1)):
        peer = libraries.run("gensim", "gensim_word2vec", documents, {"sg": sg, "threads": THREADS})
        print_row(name, *(_correlation(peer.phi.T, each) for each in rated), "0%", f"{peer.seconds:.1f}")


def _correlation(vectors: Any, rated: Any) -> str:
    first, second = np.array(rated.pairs).T
    return f"{spearmanr((vectors[first] * vectors[second]).sum(axis=1), rated.ratings).statistic:.3f}"


if __name__ == "__main__":
    main()
