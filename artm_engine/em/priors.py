"""The collapsed fit's pseudo-counts and distinctness, from the size of the corpus.

α and β make a tenth of the counts that they are added to, up to a cap that holds for long documents and
large collections.
"""

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import mean_length, weighted_counts

PRIOR_SHARE = 0.1
LARGEST_ALPHA = 0.1
LARGEST_BETA = 0.3
LARGEST_DISTINCTNESS = 0.2
SHORT_LENGTH = 30


def choose_alpha(corpus: Corpus, weights: dict[str, float], n_topics: int) -> float:
    return min(LARGEST_ALPHA, PRIOR_SHARE * mean_length(corpus, weights) / n_topics)


def choose_distinctness(corpus: Corpus) -> float:
    """Short texts have few filler words to play down, and their topics come out distinct as it is."""
    length = mean_length(corpus, {})
    return LARGEST_DISTINCTNESS * length / (length + SHORT_LENGTH)


def choose_beta(
    corpus: Corpus, weights: dict[str, float], n_topics: int, share: float = PRIOR_SHARE
) -> dict[str, float]:
    counts = weighted_counts(corpus, weights)
    return {
        name: float(min(LARGEST_BETA, share * counts[words].sum() / max(1, len(counts[words])) / n_topics))
        for name, words in corpus.vocabulary.modalities.items()
    }
