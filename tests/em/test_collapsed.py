import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from threadpoolctl import threadpool_limits

from artm_engine import ARTM
from artm_engine.em import cluster_start
from artm_engine.regularizers import SmoothPhi, SparsePhi, SparseTheta
from tests import planted
from tests.reference import COLD, assignments, distance, e_step, norm, two_passes


def working(model):
    state = model.fitted_.state
    return [x[:, : state.width].astype(float) for x in (state.phi, state.thetas[0], state.n_wt)]


@pytest.mark.parametrize("n_topics", [2, 16, 21])
def test_a_collapsed_pass_agrees_with_numpy(n_topics):
    X, alpha, beta = planted.counts() * np.linspace(0.3, 1.5, 90), 0.07, 0.2
    model = ARTM(n_topics, alpha=alpha, beta=beta, momentum=0.5, max_passes=3).fit(X)
    phi, theta, n_wt = working(model)
    phi_counts = phi * model.fitted_.state.masses[0]

    def left_out(theta):
        """Assign by the counts that are left once one token's own share is taken from them."""
        own = np.minimum(X, 1)[:, :, None] * assignments(phi, theta)
        theta_counts = (theta * (X.sum(axis=1, keepdims=True) + alpha * n_topics))[:, None]
        word = np.maximum(phi_counts - own, 0.05 * phi_counts) / phi_counts.sum(axis=0)
        return X[:, :, None] * norm(np.maximum(theta_counts - own, 0.05 * theta_counts) * word, 2)

    theta = norm(left_out(theta).sum(axis=1) + alpha, 1)
    fresh = left_out(theta).sum(axis=0)
    expected = norm(np.maximum(fresh + 0.5 * (fresh - n_wt), 0.3 * fresh) + beta, 0), theta, fresh
    for ours, reference in zip(working(model.resume(X, 1)), expected, strict=True):
        np.testing.assert_allclose(ours, reference, rtol=1e-3, atol=1e-6)


def test_pseudo_counts_go_only_where_regularizers_leave_something():
    X = planted.counts()
    sparsing = [SparsePhi(tau=3, relative=False, start=1), SparseTheta(tau=2, relative=False, start=1)]
    X = X[X.sum(axis=1) > 40]
    first, second = two_passes(X, n_topics=5, alpha=0.5, beta=0.25, regularizers=sparsing)
    _, n_wt = e_step(X, first, 10, lambda _, n_td: -2 + 0.5 * (n_td >= 2))
    assert distance(second, norm(n_wt - 3 + 0.25 * (n_wt >= 3), 0)) < 1e-5
    assert (second == 0).mean() > 0.5


def test_the_delivered_topics_follow_from_the_working_ones():
    model = ARTM(4, n_background=1, beta=0.2, distinctness=0.3).fit(planted.counts())
    phi = norm(working(model)[0] * model.fitted_.state.masses[0] - 0.18, 0)
    subject = phi[:, :4]
    sums = subject.sum(axis=1, keepdims=True)
    phi[:, :4] = norm(subject / (1 + 0.3 * (sums - subject) / (subject * sums).sum(axis=0)), 0)
    assert distance(model.phi_, phi) < 1e-5


def test_distinctness_plays_down_shared_words_and_leaves_training_alone():
    X = planted.counts()
    X[:, 0] += X.sum(axis=1) // 5
    plain, distinct = (ARTM(4, distinctness=tau).fit(X) for tau in (0, 1))
    assert np.array_equal(working(plain)[0], working(distinct)[0])
    assert (distinct.phi_[0] < 0.75 * plain.phi_[0]).all()


def worst_match(model, phi):
    distances = np.abs(model.components_[:, None] - phi[None]).sum(axis=2)
    return distances[linear_sum_assignment(distances)].max()


def test_the_default_finds_every_planted_topic_where_plain_em_misses_some():
    X, phi, _ = planted.plant(n_documents=4000, n_words=600, n_topics=25, length=25)
    for seed in range(3):
        assert worst_match(ARTM(25, random_state=seed).fit(X), phi) < 0.8
    assert worst_match(ARTM(25, **COLD, max_passes=30).fit(X), phi) > 1.2


def test_a_sample_starts_a_large_collection(monkeypatch):
    monkeypatch.setattr(cluster_start, "MAX_DOCUMENTS", 100)
    X, phi, _ = planted.plant(n_documents=1000, n_words=400)
    for algorithm in ("collapsed", "em"):
        model = ARTM(4, algorithm=algorithm, init="clusters").fit(planted.in_batches(X, 300))
        assert worst_match(model, phi) < 0.2
        assert model.phi_[X.sum(axis=0) > 0].max(axis=1).min() > 0


def test_the_start_does_not_depend_on_the_threads_of_other_libraries():
    X = planted.counts(n_documents=3000, n_words=500)
    with threadpool_limits(1):
        alone = ARTM(30, max_passes=1).fit(X)
    assert np.array_equal(alone.phi_, ARTM(30, max_passes=1).fit(X).phi_)


@pytest.mark.parametrize("X", [np.ones((1, 1)), np.ones((50, 3)), np.eye(3), np.array([[0, 0], [2, 1e-9]])])
def test_tiny_and_repetitive_collections_fit_without_warnings(X, recwarn):
    model = ARTM(7, n_background=1).fit(X)
    np.testing.assert_allclose(model.transform(X).sum(axis=1), 1, atol=1e-6)
    assert not recwarn.list


def test_the_priors_shrink_with_the_data_and_can_be_set():
    X = planted.counts(length=4, n_words=400)
    corpus = planted.with_tags(X, 10)
    settings = ARTM(20).fit(corpus).settings_
    assert settings.alpha == pytest.approx(0.1 * X.sum() / 120 / 20)
    assert settings.beta == pytest.approx(
        {"text": X[:, :390].sum() / 390 / 200, "tags": X[:, 390:].sum() / 2000}
    )
    assert ARTM(20, beta={"tags": 2}).fit(corpus).settings_.beta == settings.beta | {"tags": 2}
    plain = ARTM(20, algorithm="em").fit(X).settings_
    assert (plain.alpha, plain.beta, plain.momentum, plain.distinctness) == (0, {"text": 0}, 0, 0)


def test_a_topic_named_by_a_regularizer_takes_its_seed_words():
    X, phi, _ = planted.plant(n_documents=400)
    corpus = planted.with_tags(np.hstack([X, np.ones((400, 1))]), 1)
    for t in range(4):
        words = [f"w{w}" for w in np.argsort(-phi[t])[:3]]
        seeds = SmoothPhi(tau=2, stop=10, words=words, topics=[2], modalities=["text"])
        model = ARTM(4, regularizers=[seeds]).fit(corpus)
        assert np.abs(model.components_[2] - phi).sum(axis=1).argmin() == t
