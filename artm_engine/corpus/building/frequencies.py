"""In how many documents each term is, and the usual limits on that."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.tokens import Tokens
from artm_engine.text.documents import count_marked
from artm_engine.text.pipeline import ahead

T = TypeVar("T")

USUAL_MIN_DF, DOCUMENTS_PER_MIN_DF = 5, 50
USUAL_MAX_DF, DOCUMENTS_FOR_MAX_DF = 0.5, 20
# If the usual limit takes most of the words of many documents, it is taking their subject.
HIGHER_MAX_DF, MOST_WORDS, MANY_DOCUMENTS = 0.9, 0.6, 0.1


class Frequencies(NamedTuple):
    """For each term, its modality's place and its documents; and how many have any of the main modality."""

    modality: NDArray[np.int64]
    is_main: NDArray[np.bool_]
    frequency: NDArray[np.int64]
    n_documents: int

    @classmethod
    def of(cls, tokens: Tokens) -> "Frequencies":
        modality = np.array(tokens.terms.modality, np.int64)
        is_main = modality == tokens.terms.names.index(tokens.terms.main)
        return cls(modality, is_main, *document_frequencies(tokens, is_main))


def usual_min_df(n_documents: int) -> int:
    return min(USUAL_MIN_DF, 1 + n_documents // DOCUMENTS_PER_MIN_DF)


def usual_max_df(
    tokens: Tokens, words: NDArray[np.bool_], frequency: NDArray[np.int64], n_documents: int
) -> float:
    max_df = USUAL_MAX_DF if n_documents >= DOCUMENTS_FOR_MAX_DF else 1.0
    common = words & (frequency > max_df * n_documents)
    return HIGHER_MAX_DF if _strips(tokens.batches, common, words, frequency) else max_df


def document_frequencies(tokens: Tokens, is_main: NDArray[np.bool_]) -> tuple[NDArray[np.int64], int]:
    """The number of documents that hold each term, and that hold any term of the main modality."""

    def count(batch: Batch) -> tuple[NDArray[np.int64], int]:
        indptr = batch.indptr
        if not is_main.all():
            indptr = np.flatnonzero(is_main.take(batch.words)).searchsorted(indptr)
        return np.bincount(batch.words, minlength=len(is_main)), int(np.count_nonzero(np.diff(indptr)))

    frequency, n_documents = np.zeros(len(is_main), np.int64), 0
    for by_term, n in each_batch(tokens.batches, count):
        frequency += by_term
        n_documents += n
    return frequency, n_documents


def each_batch(batches: Sequence[Batch], function: Callable[[Batch], T]) -> Iterator[T]:
    """The function's results in order. Threads also make the batches that are made on demand."""
    return ahead(partial(lambda i: function(batches[i]), i) for i in range(len(batches)))


def _strips(
    batches: Sequence[Batch],
    common: NDArray[np.bool_],
    is_main: NDArray[np.bool_],
    frequency: NDArray[np.int64],
) -> bool:
    """Whether many documents are made mostly of the common words."""
    if frequency[common].sum() <= MOST_WORDS * MANY_DOCUMENTS * frequency[is_main].sum():
        return False
    stripped = filled = 0
    for batch in batches:
        lost, had = (count_marked(each.take(batch.words), batch.indptr) for each in (common, is_main))
        stripped += int(np.count_nonzero(lost > MOST_WORDS * had))
        filled += int(np.count_nonzero(had))
    return stripped > MANY_DOCUMENTS * filled
