"""What an update or a refit did to a model."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.vocabulary import Vocabulary

# A topic fades when it gets under this part of its usual share, where that would be enough documents to tell.
FADING_PART, FADING_DOCUMENTS = 0.25, 8
WORDS_LISTED = 20


@dataclass(frozen=True)
class Changes:
    """Topics are given by id. After a first fit, everything is empty."""

    documents: int = 0
    """Those that were new, and were learned from."""
    repeated: int = 0
    """Those that were skipped as known already."""
    revised: int = 0
    """Those of the skipped whose id is known, but whose content is another."""
    n_new_words: int = 0
    new_words: list[str] = field(default_factory=list)
    """The most frequent of them."""
    emerging: list[int] = field(default_factory=list)
    fading: list[int] = field(default_factory=list)
    moved: list[int] = field(default_factory=list)
    """The topics that keep a name whose words no longer lead them."""
    retired: list[int] = field(default_factory=list)
    """The earlier model's topics that a refit did not find again."""
    earlier_shares: dict[int, float] = field(default_factory=dict)
    recent_shares: dict[int, float] = field(default_factory=dict)
    """Each topic's share of the new documents' tokens; for a refit, of all."""


def in_all(updates: list[Changes]) -> Changes:
    """Several updates in a row, told as one."""
    documents, last = sum(each.documents for each in updates), updates[-1]
    recent: dict[int, float] = {}
    for each in updates:
        for topic, share in each.recent_shares.items():
            recent[topic] = recent.get(topic, 0.0) + share * each.documents / documents
    return replace(
        last,
        documents=documents,
        n_new_words=sum(each.n_new_words for each in updates),
        new_words=[word for each in updates for word in each.new_words][:WORDS_LISTED],
        emerging=[topic for each in updates for topic in each.emerging],
        moved=sorted({topic for each in updates for topic in each.moved}),
        earlier_shares=updates[0].earlier_shares or last.earlier_shares,
        recent_shares=recent,
    )


def fading(earlier: NDArray[np.float64], recent: NDArray[np.float64], n_documents: int) -> NDArray[np.intp]:
    """Columns, given the shares. Emerging topics take from all the others alike, so they are left out."""
    expected = earlier * recent[earlier > 0].sum()
    return np.flatnonzero((recent < FADING_PART * expected) & (expected * n_documents >= FADING_DOCUMENTS))


def commonest(vocabulary: Vocabulary, words: NDArray[np.intp], n_w: NDArray[np.float64]) -> list[str]:
    return [
        vocabulary.labels[w] for w in words[np.argsort(-n_w[words], kind="stable")[:WORDS_LISTED]].tolist()
    ]
