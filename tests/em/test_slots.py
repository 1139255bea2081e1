import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.em.blocks import Weighting, make_blocks
from artm_engine.em.cluster_start import plain_state
from artm_engine.em.scratch import Scratch
from artm_engine.em.slots import choice, layout
from artm_engine.em.slots.step import SlotStep
from artm_engine.em.workers import Workers
from artm_engine.regularizers import SparsePhi, SparseTheta
from tests import planted
from tests.reference import norm

TOPICS = 300
QUICK = {"n_topics": TOPICS, "recipe": "long-texts", "init": "kmeans", "tol": 0}


@pytest.fixture(scope="module")
def X():
    X = planted.plant(n_documents=400, n_words=500, n_topics=30, length=40)[0]
    X[0], X[1], X[2] = 0, X[3:8].sum(axis=0), X[2] * 0.4
    return X


def is_packed(model):
    return all(theta.shape[1] == layout.COLUMNS for theta in model.fitted_.state.thetas)


def slots_of(model, X):
    """Which topics each document has slots for, and its n_td."""
    (theta,) = model.fitted_.state.thetas
    starts = layout.first_rows(np.cumsum([0, *np.count_nonzero(X, axis=1)]), TOPICS)
    cells = np.arange(len(X)).repeat(np.diff(starts))[:, None], theta[:, :16].astype(int)
    held, n_td = np.zeros((len(X), TOPICS), bool), np.zeros((len(X), TOPICS))
    held[cells], n_td[cells] = True, theta[:, 16:]
    assert held.sum() == 16 * len(theta)
    return held, n_td


def test_a_pass_agrees_with_numpy(X):
    X, alpha = X[:120], 0.02
    model = ARTM(**QUICK, alpha=alpha, max_passes=3).fit(X)
    state = model.fitted_.state
    phi, masses = state.phi[:, :TOPICS].astype(float), state.masses[0].copy()

    def assigned(n, held, n_td):
        """Words × topics. A token's own share is left out of the topics that have slots."""
        theta = n_td + alpha
        own = np.minimum(n, 1)[:, None] * norm(phi * theta, 1)
        left = np.maximum(theta - own, 0.05 * theta) * np.maximum(phi - own / (masses + 1e-30), 0.05 * phi)
        return n[:, None] * norm(np.where(held, left, alpha * phi), 1)

    before, after = slots_of(model, X), slots_of(model.resume(X, 1), X)
    for d, (held, n_td) in enumerate(zip(*before, strict=True)):
        window = (np.arange(TOPICS) >= 144) == (d + 3) % 2
        expected = assigned(X[d], held, n_td).sum(axis=0) * (held | window)
        largest = np.sort(expected)[-held.sum() :]
        np.testing.assert_allclose(np.sort(after[1][d][after[0][d]]), largest, rtol=2e-3, atol=1e-6)
        np.testing.assert_allclose(after[1][d], expected * after[0][d], rtol=2e-3, atol=1e-6)
    assert (after[0] & ~before[0]).any()
    n_wt = sum(map(assigned, X, *after))
    np.testing.assert_allclose(model.fitted_.state.n_wt[:, :TOPICS], n_wt, rtol=2e-3, atol=1e-5)
    p = norm((after[1] + alpha) * (masses > 0), 1) @ phi.T
    loss = -(X[X > 0] * np.log(p[X > 0])).sum() / X.sum()
    assert model.history_[-1]["perplexity"] == pytest.approx(np.exp(loss), rel=1e-4)


def test_threads_and_stops_change_nothing(X, tmp_path):
    corpus = planted.in_batches(X, 150)
    whole = ARTM(**QUICK, max_passes=6, n_jobs=1).fit(corpus)
    ARTM(**QUICK, max_passes=3, n_jobs=3).fit(corpus).save(tmp_path / "model")
    assert is_packed(whole)
    assert np.array_equal(whole.phi_, ARTM.load(tmp_path / "model").resume(corpus, 3).phi_)


def test_it_predicts_as_well_as_a_dense_theta(X, monkeypatch):
    packed = ARTM(TOPICS, recipe="long-texts", max_passes=20).fit(X[:340])
    monkeypatch.setattr(choice, "FEWEST_TOPICS", 10**6)
    dense = ARTM(TOPICS, recipe="long-texts", max_passes=20).fit(X[:340])
    assert is_packed(packed) and not is_packed(dense)
    assert packed.score(X[340:]) > dense.score(X[340:]) - 0.02


@pytest.mark.parametrize(
    ("options", "packed"),
    [
        ({"regularizers": [SparsePhi(tau=0.5, start=0)]}, True),
        ({"n_background": 2}, False),
        ({"regularizers": [SparseTheta(tau=0.1, start=5)]}, False),
        ({"n_topics": 200}, False),
        ({"alpha": 0}, False),
        ({"alpha": 1}, False),
        ({"init": "random"}, False),
        ({"algorithm": "em"}, False),
    ],
)
def test_only_the_fits_that_it_serves_are_packed(X, options, packed):
    model = ARTM(**QUICK | options, max_passes=2).fit(X)
    assert is_packed(model) == packed
    assert np.isfinite(model.phi_).all()


def test_a_fit_from_a_random_start_resumes_dense(X):
    options = QUICK | {"init": "random"}
    resumed = ARTM(**options, max_passes=1).fit(X).resume(X, 1)
    assert np.array_equal(resumed.phi_, ARTM(**options, max_passes=2).fit(X).phi_)


def test_a_regularizer_of_theta_can_join_a_packed_fit(X):
    model = ARTM(**QUICK, max_passes=10).fit(X)
    model.set_params(regularizers=[SparseTheta(tau=1e-4, start=0)]).resume(X, 1)
    assert not is_packed(model)
    assert model.history_[-1]["perplexity"] == pytest.approx(model.history_[-2]["perplexity"], rel=0.03)


@pytest.mark.parametrize("topic", [-1, TOPICS, np.nan])
def test_a_damaged_theta_is_fitted_again(X, topic):
    model = ARTM(**QUICK, max_passes=1).fit(X)
    model.fitted_.state.thetas[0][5, 3] = topic
    slots_of(model.resume(X, 1), X)
    assert np.isfinite(model.phi_).all()


def test_the_first_slots_agree_with_numpy():
    rng = np.random.default_rng(0)
    phi, X = rng.dirichlet(np.full(500, 0.1), TOPICS).T, rng.poisson(rng.uniform(0, 0.3, (50, 1)), (50, 500))
    X[0] = 0
    corpus = Corpus.from_matrix(X)
    state = plain_state(corpus, TOPICS, Weighting({}, None))
    state.phi[:, :TOPICS], state.masses[:] = phi, 1
    (block,) = make_blocks(corpus, state.weighting, Scratch())
    theta = SlotStep(state, corpus.vocabulary, Workers(1)).first_theta(block)
    starts = layout.first_rows(block.by_document.indptr, TOPICS)
    shares, leads = phi / phi.sum(axis=1, keepdims=True), phi >= np.sort(phi)[:, [-16]]
    left = X @ (shares * ~leads)
    n_td = X @ (shares * leads) + np.outer(left.sum(axis=1), left.sum(axis=0)) / left.sum()
    for expected, rows in zip(n_td, np.split(theta, starts[1:-1]), strict=True):
        topics, counts = rows[:, :16].ravel().astype(int), rows[:, 16:].ravel()
        assert len(set(topics)) == len(topics)
        assert np.allclose(counts, expected[topics], atol=1e-5)
        assert np.allclose(np.sort(counts), np.sort(expected)[-len(counts) :], atol=1e-5)
