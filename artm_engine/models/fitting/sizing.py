"""The memory that a fit will need, and refusing one that cannot have it."""

from bisect import bisect
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from artm_engine.budget import current
from artm_engine.corpus.batch import MAX_DOCUMENTS, MAX_NONZEROS
from artm_engine.corpus.building.footprint import footprint
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.simd import padded

# The most arrays of words × topics that are alive at once, by the start, and of a batch's documents × topics.
WORD_ARRAYS = {"clusters": 12, "stages": 13, "kmeans": 6, "random": 5}
DOCUMENT_ARRAYS = 3
# For each non-zero of the one batch in hand: while it is read or indexed, and beside the fit's arrays.
BYTES_A_NONZERO, BYTES_A_FITTED_NONZERO = 70, 30
# The table itself, the index's and the explorer's.
METADATA_COPIES = 3
# Pairs of words stop growing with the collection, and so does the sample that predictions are learned from.
BYTES_A_PAIR, PAIRS_A_NONZERO, MOST_PAIRS = 40, 18, 10_000_000
PREDICTING_ARRAYS, MOST_PREDICTED = 5, 50_000

# By a regularizer's kind: its arrays of words × topics while training, and of all the documents × topics.
ON_WORDS = {"one_topic": 2, "thetaless": 4, "guide_topics": 1, "word_network": 2, "biterms": 2}
ON_DOCUMENTS = {
    **dict.fromkeys(("guide_topics", "negative_labels", "correlate_topics"), 3),
    **dict.fromkeys(("links", "net_plsa", "itopic", "geography", "author_topics"), 7),
    "regress": 4,
}
ON_PAIRS = {"word_network", "biterms", "cohere", "coherence"}
BYTES_A_POOLED_NONZERO = 24
ANSWERS = {"label", "target"}


@dataclass(frozen=True)
class Size:
    n_documents: int
    n_nonzeros: int
    n_words: int
    n_topics: int
    init: str = "clusters"
    parts: Collection[str] = ()
    """See `parts_of`."""
    metadata: int = 0

    @classmethod
    def of(cls, corpus: Corpus, n_topics: int, init: str, parts: Collection[str], weighed: bool) -> Self:
        """The metadata is `weighed` only on request, since that loads it."""
        table = (
            int(corpus.documents.drop("id").estimated_size()) if weighed and corpus.vocabulary.named else 0
        )
        return cls(len(corpus), corpus.n_nonzeros, len(corpus.vocabulary), n_topics, init, parts, table)

    @property
    def shared(self) -> int:
        """The bytes that fits of one corpus have in common."""
        return footprint(self.n_documents, self.n_words) + METADATA_COPIES * self.metadata

    @property
    def own(self) -> int:
        """The other bytes that must be in memory at the peak. The rest of the data can be on disk."""
        n_documents, n_nonzeros, parts = self.n_documents, self.n_nonzeros, set(self.parts)
        share = min(1, MAX_NONZEROS / max(1, n_nonzeros), MAX_DOCUMENTS / max(1, n_documents))
        # The start's arrays are gone before the regularizers make theirs.
        in_training = WORD_ARRAYS["random"] + sum(ON_WORDS.get(part, 0) for part in parts)
        rows = max(WORD_ARRAYS[self.init], in_training) * self.n_words
        rows += int(DOCUMENT_ARRAYS * share * n_documents)
        rows += sum(ON_DOCUMENTS.get(x, 0) for x in parts) * n_documents
        if parts & ANSWERS:
            rows += PREDICTING_ARRAYS * min(n_documents, MOST_PREDICTED)
        size = BYTES_A_FITTED_NONZERO * share * n_nonzeros + 4 * rows * padded(self.n_topics)
        if parts & ON_PAIRS:
            size += BYTES_A_PAIR * min(MOST_PAIRS, PAIRS_A_NONZERO * n_nonzeros, self.n_words**2)
        if "pools" in parts:
            size += BYTES_A_POOLED_NONZERO * n_nonzeros
        return int(max(size, BYTES_A_NONZERO * share * n_nonzeros))

    @property
    def total(self) -> int:
        return self.shared + self.own


def parts_of(settings: Mapping[str, Any]) -> set[str]:
    """What adds to a fit's memory, from settings whose regularizers are decided."""
    return {each.kind for each in settings["regularizers"]} | {x for x in ANSWERS if settings.get(x)}


def check_fit(
    corpus: Corpus,
    n_topics: int,
    memory_budget: str | None,
    init: str = "clusters",
    parts: Collection[str] = (),
) -> None:
    budget = current(memory_budget)
    size = Size.of(corpus, n_topics, init, parts, budget.is_set)
    if size.total <= budget.room:
        return
    topics = bisect(range(1, n_topics), budget.room, key=lambda n: replace(size, n_topics=n).total)
    words = bisect(range(1, size.n_words), budget.room, key=lambda n: replace(size, n_words=n).total)
    remedies = [f"use at most {topics:,} topics"] if topics else []
    remedies += [f"keep at most {words:,} words (raise min_df)"] if words else []
    if replace(size, metadata=0).total <= budget.room:
        remedies.append("leave the long columns other than the text out of the input")
    job = f"a fit of {n_topics:,} topics to {len(corpus):,} documents and {size.n_words:,} words"
    budget.require(size.total, job, remedies)


def fits_at_once(corpus: Corpus, n_topics: int, parts: Collection[str]) -> int:
    """How many such fits the budget in force has room for, and at least one."""
    budget = current()
    size = Size.of(corpus, n_topics, "clusters", parts, budget.is_set)
    return max(1, (budget.room - size.shared) // size.own)
