import tracemalloc
from itertools import product

import numpy as np
import pytest

from artm_engine import Corpus
from artm_engine.corpus import cooccurrence
from artm_engine.corpus.cooccurrence import count_pairs
from tests import planted


def near(texts, words, window, once):
    counts = np.zeros((len(words), len(words)), int)
    for text in texts:
        pairs = [(u, v) for (i, u), (j, v) in product(enumerate(text), repeat=2) if abs(i - j) < window]
        own = np.array([[pairs.count((u, v)) * (u != v) for v in words] for u in words])
        counts += own > 0 if once else own
    return counts


def zipf_texts(seed):
    rng = np.random.default_rng(seed)
    return [[f"w{w}" for w in rng.zipf(1.4, rng.integers(0, 30)) % 20] for _ in range(40)]


@pytest.mark.parametrize("once", [True, False])
@pytest.mark.parametrize("ordered", [True, False])
def test_pairs_are_counted_by_places_or_once_a_document(ordered, once):
    texts = zipf_texts(2 * ordered + once)
    corpus = Corpus.from_texts(texts)
    if not ordered:
        corpus = Corpus.from_matrix(corpus.matrix(), corpus.vocabulary.tokens)
    found = count_pairs(corpus, 12, 3, least=2, once=once)
    words = [corpus.vocabulary.tokens[w] for w in found.words]
    expected = near(texts, words, 3 if ordered else 99, once)
    assert corpus.word_counts[found.words].min() >= np.delete(corpus.word_counts, found.words).max()
    np.testing.assert_array_equal(found.counts.toarray(), expected * (expected >= 2))
    np.testing.assert_array_equal(found.totals, expected.sum(axis=1))
    assert found.frequencies.tolist() == [sum(word in text for text in texts) for word in words]


def test_another_modality_is_near_all_of_its_documents_words():
    corpus = planted.with_tags(planted.counts(n_documents=30, n_words=15, length=8), 3)
    _, tags = corpus.vocabulary.modalities
    found, X = count_pairs(corpus, 10, 2, modality=tags), corpus.matrix().toarray()
    assert found.tokens.min() == corpus.vocabulary.modalities[tags].start
    np.testing.assert_allclose(found.counts.toarray(), X[:, found.tokens].T @ X[:, found.words])


@pytest.mark.parametrize("most", [5, 30, 100])
def test_the_most_frequent_pairs_are_kept(most):
    corpus = Corpus.from_texts(zipf_texts(0))
    every = count_pairs(corpus, 20, 5).counts.toarray()
    kept = count_pairs(corpus, 20, 5, most_pairs=most).counts.toarray()
    np.testing.assert_array_equal(kept, every * (every > np.sort(every, axis=None)[-most - 1]))


def test_a_large_corpus_is_sampled(monkeypatch):
    monkeypatch.setattr(cooccurrence, "MOST_TOKENS", 50)
    found = count_pairs(Corpus.from_texts([["a", "b"]] * 90), 2, 2)
    assert (found.counts[0, 1], found.share) == (23, 23 / 90)


def test_memory_is_bounded_by_the_limits_and_not_by_the_corpus(monkeypatch):
    from scipy.sparse import random_array

    monkeypatch.setattr(cooccurrence, "MOST_TOKENS", 200_000)
    corpus = Corpus.from_matrix(random_array((20_000, 5000), density=0.0099, rng=0, format="csr"))
    count_pairs(corpus.subset([0]), 2, None)
    tracemalloc.start()
    found = count_pairs(corpus, 5000, None, most_pairs=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 90_000 < found.counts.nnz <= 100_000
    # The limits are a hundredth of the real ones, and so is the stated gigabyte.
    assert peak < 10e6
