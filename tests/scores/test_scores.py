from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artm_engine import ARTM, Corpus
from artm_engine.corpus.batch import Batch, TokenOrder
from artm_engine.em.workers import Workers
from artm_engine.regularizers import SparsePhi, SparseTheta
from artm_engine.scores import coherence
from artm_engine.scores.coherence import count_together, npmi
from artm_engine.scores.perplexity import HeldOut
from artm_engine.scores.topics import top_words
from tests import planted
from tests.reference import COLD, e_step


def ordered(texts, n_words):
    corpus = Corpus.from_matrix(np.array([np.bincount(text, minlength=n_words) for text in texts]))
    (batch,) = corpus.batches
    order = TokenOrder(
        np.cumsum([0, *map(len, texts)]), np.array([w for text in texts for w in text], np.int32)
    )
    return corpus.recoded([Batch(batch.indptr, batch.words, batch.counts, order)], corpus.encoder)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.integers(0, 7), max_size=25), min_size=1, max_size=6), st.sampled_from([None, 2, 10])
)
def test_npmi_agrees_with_listing_every_window(texts, window):
    units = []
    for text in filter(None, texts):
        size = min(window or len(text), len(text))
        units += [set(text[i : i + size]) for i in range(len(text) - size + 1)]

    def pair(u, v):
        p_u, p_v, p_uv = (
            sum(words <= unit for unit in units) / max(1, len(units)) for words in ({u}, {v}, {u, v})
        )
        return -1 if p_uv == 0 else 0 if p_uv == 1 else np.log(p_uv / p_u / p_v) / -np.log(p_uv)

    lists = np.array([[0, 1, 2, 3], [5, 3, 0, -1], [4, -1, -1, -1]], np.int32)
    expected = [np.mean([pair(*p) for p in combinations(words[words >= 0], 2)] or -1) for words in lists]
    assert npmi(count_together(lists, ordered(texts, 8), window)) == pytest.approx(expected)


@pytest.mark.parametrize("window", [None, 10])
def test_pairs_are_the_same_in_any_chunks_stretches_and_threads(window, monkeypatch):
    rng = np.random.default_rng(0)
    corpus = ordered([rng.integers(0, 30, n) for n in rng.integers(0, 90, 3000)], 30)
    lists = np.array([[0, 1, 2], [5, 2, 31]], np.int32)
    whole = count_together(lists, corpus, window)
    monkeypatch.setattr(coherence, "CHUNK_TOKENS", 1)
    monkeypatch.setattr(coherence, "STRETCH", 7)
    with Workers(3) as workers:
        assert all(map(np.array_equal, count_together(lists, corpus, window, workers), whole))


def test_top_words_are_sorted_and_leave_out_zeros():
    phi = np.random.default_rng(0).random((500, 7), np.float32)
    phi[3:, 6] = 0
    ranked = top_words(phi, 7, 10)
    assert np.array_equal(ranked[:6], np.argsort(-phi, axis=0).T[:6, :10])
    assert ranked[6].tolist() == [*np.argsort(-phi[:3, 6]), *[-1] * 7]


def test_sparsity_and_kernel_scores_agree_with_their_definitions():
    X = planted.counts()
    model = ARTM(4, n_background=1, regularizers=[SparsePhi(), SparseTheta()]).fit(X, holdout=0.1)
    phi = model.phi_.astype(float)
    joint = phi * model.topics()["share"].to_numpy()
    p_tw = (joint / np.maximum(joint.sum(axis=1, keepdims=True), 1e-300))[:, :4]
    kernel = p_tw > 0.25
    expected = {
        "sparsity_phi": (phi[:, :4] == 0).mean(),
        "sparsity_theta": (model.transform(X)[:, :4] == 0).mean(),
        "kernel_size": kernel.sum(axis=0).mean(),
        "kernel_purity": (phi[:, :4] * kernel).sum(axis=0).mean(),
        "kernel_contrast": ((p_tw * kernel).sum(axis=0) / kernel.sum(axis=0)).mean(),
    }
    assert {name: model.scores_[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert 0.1 < expected["sparsity_theta"] < 1


def test_theta_sparsity_by_pass_counts_the_zeros_of_that_pass():
    model = ARTM(4, n_background=1, regularizers=[SparseTheta()], reuse_theta=True).fit(planted.counts())
    assert model.history_[-1]["sparsity_theta"] == pytest.approx(
        (model.fitted_.state.thetas[0][:, :4] == 0).mean()
    )


def test_held_out_perplexity_scores_one_half_with_theta_from_the_other():
    X = planted.counts(n_documents=200) * 1.5
    train, test = X[:150].copy(), X[150:]
    train[:, :30] = 0
    model = ARTM(4, **COLD, max_passes=10, inference_passes=10).fit(train)
    known = train.sum(axis=0) > 0
    halves = HeldOut(Corpus.from_matrix(test), known)
    first, second = (half.matrix().toarray().astype(float) for half in (halves.given, halves.scored))
    assert np.array_equal(first + second, test * known)
    assert first.sum() == pytest.approx(second.sum(), rel=0.1)

    theta, _ = e_step(first, model.phi_.astype(float))
    theta[first.sum(axis=1) == 0] = model.topics()["share"]
    p = np.maximum(theta @ model.phi_.T, 1e-3 * train.sum(axis=0) / train.sum())
    scores = model.evaluate(test)
    log_likelihood = (second[second > 0] * np.log(p[second > 0])).sum() / second.sum()
    assert scores["heldout_perplexity"] == pytest.approx(np.exp(-log_likelihood), rel=1e-4)
    assert scores["heldout_unknown_share"] == pytest.approx(test[:, ~known].sum() / test.sum())
    assert model.score(test) == pytest.approx(log_likelihood, rel=1e-4)


def test_losing_words_makes_perplexity_worse_but_finite():
    X = planted.counts()
    dense, sparse = (ARTM(4, regularizers=[SparsePhi(tau=tau)]).fit(X, holdout=0.2).scores_ for tau in (0, 3))
    for name in ("perplexity", "heldout_perplexity"):
        assert 1.5 * dense[name] < sparse[name] < np.inf


def test_each_modality_has_its_own_perplexity():
    scores = ARTM(4).fit(planted.with_tags(planted.counts(), 10), holdout=0.2).scores_
    for name in ("perplexity", "heldout_perplexity"):
        assert 1 <= scores[f"{name}/tags"] <= 10 < scores[name] < 80
