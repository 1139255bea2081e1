"""The models of word order beside the plain one, and the bigram model beside topica's Topical N-Grams.

    python -m experiments.benchmarks.word_order

Times are CPU times on one thread. Every model is scored on the same held-out articles.
"""

import time
from typing import Any

import numpy as np

from artm_engine import ARTM, Corpus
from artm_engine.regularizers import SparseSegments
from experiments.benchmarks import libraries
from experiments.benchmarks.joined import articles
from experiments.benchmarks.scorer import Scorer
from experiments.benchmarks.tables import print_header, print_row

TOPICS, HELD_OUT = 30, 1000
SWEEPS = 25, 100
MODELS: dict[str, dict[str, Any]] = {
    "plain": {},
    "bigram": {"bigram_model": True},
    "twitter-lda": {"sentence_model": "twitter-lda"},
    "twitter-lda, a background topic": {"sentence_model": "twitter-lda", "n_background": 1},
    "senlda": {"sentence_model": "senlda"},
    "sparse_segments": {"regularizers": [SparseSegments()]},
    "ngrams recipe": {"recipe": "ngrams"},
}


def timed(corpus: Corpus, **options: Any) -> tuple[ARTM, float]:
    # The first fit loads the kernels.
    ARTM(2, n_jobs=1, **options).set_params(max_passes=1).fit(corpus.subset(np.arange(20)))
    start = time.process_time()
    return ARTM(TOPICS, n_jobs=1, **options).fit(corpus), time.process_time() - start


def ours(name: str) -> None:
    training, _, test = articles(name)
    test = test[:HELD_OUT]
    plain, phrased = (
        Corpus.from_texts(training),
        Corpus.from_texts(training, phrases=True, phrase_modalities=True),
    )
    for label, options in MODELS.items():
        model, seconds = timed(phrased if "recipe" in options else plain, **options)
        perplexity, npmi = np.exp(-model.score(test)), model.scores_["npmi"]
        print_row(name, label, f"{perplexity:,.0f}", f"{npmi:.3f}", f"{seconds:.1f}")


def beside_topica(name: str) -> None:
    """Both get the same tokens in order, with no sentences. Φ alone is scored."""
    scorer = Scorer(name)
    documents = scorer.training
    model, seconds = timed(Corpus.from_texts(documents.texts()), bigram_model=True)
    phi = np.zeros((TOPICS, len(documents.words)))
    phi[:, list(map(int, model.encoder_.vocabulary.tokens))] = model.components_
    print_row(name, "bigram model", f"{scorer(phi)['npmi']:.3f}", f"{seconds:.1f}")
    for sweeps in SWEEPS:
        result = libraries.run("topica", "topica_ngrams", documents, {"topics": TOPICS, "passes": sweeps})
        print_row(
            name, f"topica TNG, {sweeps} sweeps", f"{scorer(result.phi)['npmi']:.3f}", f"{result.seconds:.1f}"
        )


def main() -> None:
    print_header("Corpus", "Model", "Held-out perplexity", "NPMI", "Seconds")
    for name in ("reuters", "ru_rt"):
        ours(name)
    print_header("Corpus", "Model", "NPMI", "Seconds")
    beside_topica("reuters")


if __name__ == "__main__":
    main()
