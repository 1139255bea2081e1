"""The coherence regularizer: its counts, its update, and what it does to text that it has not seen."""

import numpy as np

from artm_engine import ARTM, Corpus
from artm_engine.regularizers import Cohere
from tests import planted
from tests.reference import distance, e_step, norm, times_gradient, two_passes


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
