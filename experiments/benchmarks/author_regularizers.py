"""What the author and correlation regularizers do: `python -m experiments.benchmarks.author_regularizers`.

Each is measured against the same model without it, at its default τ, with a tenth of the documents held out.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import entropy, multivariate_normal

from artm_engine import ARTM, Corpus
from artm_engine.em.log_normal.moments import log_ratios
from artm_engine.regularizers.correlation import CorrelateTopics
from experiments.benchmarks.authors import TOPICS, corpus_of
from experiments.benchmarks.tables import print_header, print_row

Measure = Callable[[ARTM, Corpus, Corpus], float]


def score(name: str) -> Measure:
    return lambda model, training, held_out: model.evaluate(held_out)[name]


def cosine(model: ARTM, training: Corpus, held_out: Corpus) -> float:
    psi = model.author_topics().select("^topic_.*$").to_numpy()
    psi = psi / np.linalg.norm(psi, axis=1, keepdims=True)
    return float((psi @ psi.T)[np.triu_indices(len(psi), 1)].mean())


def mean_entropy(model: ARTM, training: Corpus, held_out: Corpus) -> float:
    return float(np.mean(entropy(model.author_topics().select("^topic_.*$").to_numpy(), axis=1)))


def main_share(model: ARTM, training: Corpus, held_out: Corpus) -> float:
    shared = model.document_authors(training).filter(pl.len().over("id") > 1)
    return float(shared.group_by("id").agg(pl.max("share"))["share"].to_numpy().mean())


def log_density(model: ARTM, training: Corpus, held_out: Corpus) -> float:
    """Of held-out η, under the training documents' μ and Σ. One topic is left out, as η sums to zero."""

    def eta(corpus: Corpus) -> Any:
        n_d = corpus.matrix()[:, corpus.vocabulary.modalities[corpus.vocabulary.main]].sum(axis=1)
        every = np.ones(TOPICS)
        return log_ratios(model.transform(corpus), n_d, every, CorrelateTopics().offset)[n_d > 0, 1:TOPICS]

    known = eta(training)
    return float(np.mean(multivariate_normal(known.mean(axis=0), np.cov(known.T)).logpdf(eta(held_out))))


def zero_correlations(model: ARTM, training: Corpus, held_out: Corpus) -> float:
    return float(np.mean(model.topic_correlations()[np.triu_indices(TOPICS, 1)] == 0))


# No document of the first two has several authors, so ru_rt's keywords stand in for them.
BOTH, SHARED = ("postnauka", "movie_scale"), ("ru_rt",)
ENTROPY = "Mean entropy of an author's topics", mean_entropy
PERPLEXITY = "Held-out perplexity", score("heldout_perplexity")
MAIN_SHARE = "Main author's share of a shared document", main_share
# The corpora, the model without and with it, and the measure.
CASES: list[tuple[tuple[str, ...], str, str, tuple[str, Measure]]] = [
    (BOTH, "plain", "authors", PERPLEXITY),
    (BOTH, "averaged", "authors", ("Held-out perplexity from the authors", score("author_perplexity"))),
    (BOTH, "authors", "smooth_psi", ENTROPY),
    (BOTH, "authors", "sparse_psi", ENTROPY),
    (BOTH, "authors", "sparse_psi", ("Zeros in Ψ", score("sparsity_psi"))),
    (BOTH, "authors", "decorrelate_psi", ("Mean cosine of two authors", cosine)),
    (SHARED, "authors", "sparse_pi", MAIN_SHARE),
    (SHARED, "authors", "smooth_pi", MAIN_SHARE),
    (BOTH, "plain", "correlated", ("Held-out log-normal log-density", log_density)),
    (BOTH, "plain", "correlated", PERPLEXITY),
    (BOTH, "correlated", "correlation_sparsity=0.1", ("Zeros in Σ", zero_correlations)),
]
MODELS: dict[str, dict[str, Any]] = {
    "plain": {},
    "authors": {"authors": "author"},
    # The plain model, with each author's documents averaged.
    "averaged": {"authors": "author", "exact_authors": False, "author_strength": 1e-9},
    "correlated": {"correlated": True},
    "correlation_sparsity=0.1": {"correlation_sparsity": 0.1},
}


@cache
def fitted(name: str, model: str) -> tuple[ARTM, Corpus, Corpus]:
    corpus = corpus_of(name)
    training, held_out = map(corpus.subset, corpus.split(0.1, 0))
    options = MODELS.get(model, MODELS["authors"] | {"regularizers": [model]})
    options = options | ({"authors": "keywords"} if name in SHARED else {})
    # No model takes the authors for words.
    weights = dict.fromkeys(list(corpus.vocabulary.modalities)[1:], 0.0)
    return ARTM(TOPICS, modality_weights=weights, n_jobs=1, **options).fit(training), training, held_out


def main() -> None:
    print_header("Added", "Corpus", "Measure", "Without", "With")
    for names, without, added, (title, measure) in CASES:
        for name in names:
            values = (measure(*fitted(name, model)) for model in (without, added))
            print_row(f"`{added}`", name, title, *(f"{value:.4g}" for value in values))


if __name__ == "__main__":
    main()
