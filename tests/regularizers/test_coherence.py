"""The coherence regularizer: its counts, its update, and what it does to text that it has not seen."""

from itertools import product

import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.corpus import cooccurrence
from artm_engine.corpus.cooccurrence import count_neighbours
from artm_engine.regularizers import Cohere
from tests import planted
from tests.reference import distance, e_step, norm, two_passes
from tests.regularizers.test_updates import times_gradient


def near(texts, words, window):
    counts = np.zeros((len(words), len(words)), int)
    for text in texts:
        pairs = {(u, v) for (i, u), (j, v) in product(enumerate(text), repeat=2) if abs(i - j) < window}
        counts += [[u != v and (u, v) in pairs for v in words] for u in words]
    return counts


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("ordered", [True, False])
def test_pairs_are_counted_once_a_document(seed, ordered, monkeypatch):
    monkeypatch.setattr(cooccurrence, "ROWS_AT_ONCE", 5)
    rng = np.random.default_rng(seed)
    texts = [[f"w{w}" for w in rng.zipf(1.4, rng.integers(0, 30)) % 20] for _ in range(40)]
    corpus = Corpus.from_texts(texts)
    if not ordered:
        corpus = Corpus.from_matrix(corpus.matrix(), corpus.vocabulary.tokens)
    found = count_neighbours(corpus, 12, window=3, least=2)
    expected = near(texts, [corpus.vocabulary.tokens[w] for w in found.words], 3 if ordered else 99)
    assert corpus.word_counts[found.words].min() >= np.delete(corpus.word_counts, found.words).max()
    np.testing.assert_array_equal(found.documents.toarray(), expected * (expected >= 2))
    np.testing.assert_array_equal(found.totals, expected.sum(axis=1))


def test_a_large_corpus_is_sampled(monkeypatch):
    monkeypatch.setattr(cooccurrence, "MOST_TOKENS", 50)
    assert count_neighbours(Corpus.from_texts([["a", "b"]] * 90), 2, 2, 1).documents[0, 1] == 23


def test_the_update_follows_the_objective():
    X = planted.counts(n_documents=60, n_words=15, length=8)
    X = X[X.any(axis=1)][:, X.any(axis=0)]
    n_uv = ((X > 0).T @ (X > 0).astype(float)) * (1 - np.eye(X.shape[1]))
    p_uv = np.maximum(n_uv, 1) / n_uv.sum()
    npmi = np.log(p_uv * n_uv.sum() ** 2 / np.outer(n_uv.sum(0), n_uv.sum(0))) / -np.log(p_uv)
    c = np.maximum(npmi, 0) * np.log(np.maximum(n_uv, 1)) * (n_uv >= 3)
    first, second = two_passes(X, n_topics=5, regularizers=[Cohere(tau=7, relative=False, start=1)])
    _, n_wt = e_step(X, first)
    addend = times_gradient(lambda phi: np.log(np.diag(phi.T @ c @ phi)).sum(), first)
    assert distance(second, norm(n_wt + 7 * addend, 0)) < 1e-5 < 1e-3 < distance(second, norm(n_wt, 0))


def test_it_does_nothing_without_repeated_pairs_and_spares_other_modalities():
    corpus = planted.with_tags(np.eye(8) + np.eye(8)[::-1], 2)
    fits = (ARTM(2, regularizers=each, max_passes=5).fit(corpus) for each in ([], ["cohere"]))
    np.testing.assert_allclose(*(fit.phi_ for fit in fits), atol=1e-6)


def test_it_raises_coherence_on_text_that_its_counts_did_not_come_from(corpora):
    corpus = Corpus.read(corpora / "nips" / "nips.jsonl.xz")
    training, unseen = map(corpus.subset, corpus.split(0.2, 0))
    plain, coherent = (ARTM(20, regularizers=each, max_passes=20).fit(training) for each in ([], ["cohere"]))
    before, after = plain.evaluate(unseen), coherent.evaluate(unseen)
    assert after["npmi"] > before["npmi"] + 0.02
    assert after["heldout_perplexity"] < 1.05 * before["heldout_perplexity"]
