"""Scoring the topics of any library, from their Φ or their lists of top words."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from artm_engine.corpus.batch import Batch, TokenOrder, recut
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.kernels import merge_repeats
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.simd import Floats
from artm_engine.errors import InputError
from artm_engine.scores.catalogue import build_scores, standard
from artm_engine.scores.kernels import Ints
from artm_engine.scores.summary import Measured, measure
from artm_engine.scores.view import TopicView
from artm_engine.text.metadata import DocumentTable


def score_topics(
    topics: Any,
    documents: Any,
    scores: Iterable[Any] | None = None,
    *,
    words: Iterable[str] | None = None,
    shares: ArrayLike | None = None,
) -> Measured:
    """Score lists of top words, best first, or a topics × words matrix whose rows need not sum to 1.

    `documents` are strings, lists of tokens, a `Corpus` or a matrix of counts. `words` names the columns of
    both matrices; without it, Φ's are the corpus's. `shares` is p(t), for the kernels: equal by default.
    A word that the documents lack counts as never seen with any other.
    """
    chosen = build_scores(scores)
    names = None if words is None else list(map(str, words))
    topics = list(topics) if isinstance(topics, Iterator) else topics
    corpus, ranks_only = _corpus(documents, names), _holds_word_lists(topics)
    labels: Sequence[str]
    if ranks_only:
        phi, labels = _ranks(topics)
    else:
        vocabulary = corpus.vocabulary
        labels = vocabulary.labels if names is None else names
        phi = _phi(topics, vocabulary.modalities[vocabulary.main].stop if names is None else len(names))
    locate = partial(_locate, labels) if ranks_only or names is not None else None
    n = phi.shape[1]
    view = TopicView(phi, _shares(shares, n), n, corpus, labels, locate=locate, ranks_only=ranks_only)
    return measure(view, standard(False, ranks_only) if scores is None else chosen)


def _holds_word_lists(rows: Any) -> bool:
    if not isinstance(rows, list | tuple | np.ndarray) or getattr(rows, "ndim", 1) == 0:
        return False
    if not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        return False
    return isinstance(next((row[0] for row in rows if len(row)), None), str)


def _corpus(documents: Any, names: list[str] | None) -> Corpus:
    documents = list(documents) if isinstance(documents, Iterator) else documents
    if isinstance(documents, Corpus):
        return documents
    if _holds_word_lists(documents):
        return corpus_of_tokens(documents)
    if (
        isinstance(documents, Iterable)
        and getattr(documents, "ndim", 1) == 1
        and not np.ndim(next(iter(documents), ""))
    ):
        # The other library chose the words, so none is dropped for its frequency.
        return Corpus.from_texts(documents, min_df=1, max_df=1.0)
    return Corpus.from_matrix(documents, names)


def corpus_of_tokens(texts: Sequence[Sequence[str]]) -> Corpus:
    """The tokens as they are, in their order."""
    ids: dict[str, int] = {}
    tokens = np.array([ids.setdefault(str(token), len(ids)) for text in texts for token in text], np.int32)
    indptr = np.cumsum([0, *map(len, texts)])
    counts = merge_repeats(indptr, tokens, np.ones(len(tokens), np.float32), len(ids))
    batches = list(recut([Batch(*counts, TokenOrder(indptr, tokens))]))
    return Corpus(batches, Encoder(Vocabulary(list(ids))), DocumentTable(len(texts)).frame)


def _ranks(lists: Sequence[Sequence[str]]) -> tuple[Floats, list[str]]:
    """Words × topics, with weights that fall along each list."""
    listed = list(map(str, chain.from_iterable(lists)))
    rows = dict(zip(dict.fromkeys(listed), count()))
    ids = np.fromiter(map(rows.__getitem__, listed), np.intp, len(listed))
    topics = np.repeat(np.arange(len(lists)), [*map(len, lists)])
    weights = np.zeros((len(rows), len(lists)), np.float32)
    # A word that a list repeats keeps its first place.
    np.maximum.at(weights, (ids, topics), np.arange(len(ids), 0, -1, dtype=np.float32))
    return weights, list(rows)


def _phi(topics: Any, n_words: int) -> Floats:
    try:
        matrix = np.asarray(topics.toarray() if hasattr(topics, "toarray") else topics, np.float64)
    except (ValueError, TypeError):
        raise InputError("topics must be lists of words, or a topics × words matrix of numbers") from None
    if matrix.ndim != 2 or not matrix.size or matrix.shape[1] != n_words:
        raise InputError(
            f"topics has the shape {matrix.shape}: give a row per topic and {n_words} columns, "
            "or name its columns with `words`"
        )
    if not np.isfinite(matrix).all() or matrix.min() < 0:
        raise InputError("the topics' weights must be finite and not negative")
    sums = matrix.sum(axis=1)
    return np.ascontiguousarray(matrix.T / np.where(sums, sums, 1), np.float32)


def _shares(shares: Any, n_topics: int) -> Any:
    try:
        values = np.ones(n_topics) if shares is None else np.asarray(shares, np.float64)
        if values.shape == (n_topics,) and values.min() >= 0 and 0 < values.sum() < np.inf:
            return values / values.sum()
    except (ValueError, TypeError):
        pass
    raise InputError(f"shares must be {n_topics} numbers, one a topic, none negative and not all zero")


def _locate(labels: Sequence[str], lists: Ints, corpus: Corpus) -> Ints:
    """The lists as the corpus's word ids. A word that it lacks gets an id that no document has."""
    vocabulary = corpus.vocabulary
    exact, absent = vocabulary.ids[vocabulary.main], len(vocabulary)

    rows = np.flatnonzero(np.bincount(lists[lists >= 0]))
    # The last place is for −1. Another library's stem is looked up as it is: stemming again may change it.
    table = np.full(len(labels) + 1, -1, np.int32)
    table[rows] = [exact.get(labels[w], absent) for w in rows.tolist()]
    for w in np.flatnonzero(table == absent).tolist():
        if (found := corpus.encoder.word_id(labels[w])) is not None:
            table[w] = found
    ids = table[lists]
    if (ids >= 0).any() and (ids[ids >= 0] == absent).all():
        hint = "" if vocabulary.named else "; name the matrix's columns with `words`"
        raise InputError(f"the documents have none of the topics' words{hint}")
    return ids
