"""The memory that a fit will need, and refusing one that cannot have it."""

from bisect import bisect
from functools import partial

from artm_engine.budget import current
from artm_engine.corpus.batch import MAX_DOCUMENTS, MAX_NONZEROS
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.footprint import footprint
from artm_engine.em.simd import padded

# The most arrays of words × topics that are alive at once, by the start, and of a batch's documents × topics.
WORD_ARRAYS = {"clusters": 11, "stages": 13, "kmeans": 8, "random": 4}
DOCUMENT_ARRAYS = 3
# For each non-zero of the one batch that is being worked on.
BYTES_A_NONZERO = 80


def estimate(n_documents: int, n_nonzeros: int, n_words: int, n_topics: int, init: str = "clusters") -> int:
    """The bytes that must be in memory at a run's peak. The rest of the documents' data can be on disk."""
    share = min(1, MAX_NONZEROS / max(1, n_nonzeros), MAX_DOCUMENTS / max(1, n_documents))
    rows = WORD_ARRAYS[init] * n_words + DOCUMENT_ARRAYS * share * n_documents
    working = BYTES_A_NONZERO * share * n_nonzeros + 4 * rows * padded(n_topics)
    return footprint(n_documents, n_words) + int(working)


def check_fit(corpus: Corpus, n_topics: int, memory_budget: str | None, init: str = "clusters") -> None:
    budget, n_words = current(memory_budget), len(corpus.vocabulary)
    needed = partial(estimate, len(corpus), corpus.n_nonzeros, init=init)
    topics = bisect(range(1, n_topics), budget.size, key=lambda n: needed(n_words, n))
    words = bisect(range(1, n_words), budget.size, key=lambda n: needed(n, n_topics))
    remedies = [f"use at most {topics:,} topics"] if topics else []
    remedies += [f"keep at most {words:,} words (raise min_df)"] if words else []
    job = f"a fit of {n_topics:,} topics to {len(corpus):,} documents and {n_words:,} words"
    budget.require(needed(n_words, n_topics), job, remedies)
