import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from artm_engine import ARTM
from artm_engine.em import scratch
from artm_engine.regularizers import Decorrelate, SelectTopics, SmoothPhi, SmoothTheta, SparsePhi, SparseTheta
from tests import planted
from tests.reference import COLD, PLAIN

ALGORITHMS = ["collapsed", "em", "online"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_model_is_the_same_bit_for_bit_on_any_number_of_threads(algorithm):
    X = scipy.sparse.random_array((3000, 9000), density=0.01, rng=0, format="csr")
    options = {"algorithm": algorithm, "max_passes": 3, "regularizers": [Decorrelate(), SparseTheta()]}
    one, *others = (ARTM(90, **options, batch_size=1500, n_jobs=n).fit(X) for n in (1, 2, 5))
    for other in others:
        assert np.array_equal(one.phi_, other.phi_)
        assert np.array_equal(one.transform(X), other.transform(X))
        assert one.history_ == other.history_
    assert not np.array_equal(one.phi_, ARTM(90, **options, batch_size=1500, random_state=1).fit(X).phi_)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_planted_topics_are_found_even_in_documents_sorted_by_topic(algorithm):
    X, phi, theta = planted.plant(n_documents=1000, n_words=200)
    model = ARTM(4, algorithm=algorithm).fit(X[np.argsort(theta.argmax(axis=1))])
    distances = np.abs(model.components_[:, None] - phi[None]).sum(axis=2)
    assert distances[linear_sum_assignment(distances)].max() < 0.15
    assert model.converged_
    assert model.n_passes_ < model.settings_.max_passes


def test_a_tau_means_the_same_offline_and_online():
    X = planted.counts(n_documents=1000, n_words=200)
    for smoothing in (SmoothPhi(tau=0.5), SmoothPhi(tau=5, relative=False)):
        options = COLD | {"regularizers": [smoothing], "max_passes": 100}
        offline, online = (ARTM(4, **options | {"algorithm": name}).fit(X) for name in ("em", "online"))
        assert offline.phi_.min(axis=0).mean() == pytest.approx(online.phi_.min(axis=0).mean(), rel=0.1)


def test_a_rare_word_outlasts_many_online_updates():
    X = np.zeros((3000, 3))
    X[:, :2], X[0, 2] = 5, 1
    model = ARTM(2, **PLAIN | {"algorithm": "online"}, batch_size=1, learning_decay=0.1, max_passes=1).fit(X)
    assert model.phi_[2].max() > 0


def test_a_fit_does_not_converge_before_its_trajectory_ends():
    X = planted.counts()
    assert ARTM(4, tol=1e-2).fit(X).n_passes_ < 60
    late = ARTM(4, tol=1e-2, regularizers=[SparsePhi(start=600, ramp=50)]).fit(X)
    assert late.converged_
    assert late.n_passes_ > 650


def test_running_out_of_passes_is_reported():
    model = ARTM(4, max_passes=3).fit(planted.counts())
    assert not model.converged_
    assert "ran out of passes" in model.notes_[0]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.builds(
            lambda kind, tau, relative: kind(tau=tau, relative=relative),
            st.sampled_from([SparsePhi, SparseTheta, SmoothPhi, SmoothTheta, Decorrelate, SelectTopics]),
            st.sampled_from([0.01, 0.5, 1, 30, 1e12, -1e12]),
            st.booleans(),
        ),
        max_size=3,
    ),
    st.sampled_from(ALGORITHMS),
    st.booleans(),
)
def test_every_theta_is_a_distribution_under_any_regularization(regularizers, algorithm, reuse_theta):
    X = planted.counts(n_documents=40, length=8)
    X[[0, 39]] = 0
    model = ARTM(6, regularizers=regularizers, algorithm=algorithm, reuse_theta=reuse_theta, max_passes=8)
    inference = model.fit(X, holdout=0.2).infer(X)
    assert (inference.theta >= 0).all()
    np.testing.assert_allclose(inference.theta.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)
    assert np.isfinite([value for row in (*model.history_, model.scores_) for value in row.values()]).all()
    assert np.flatnonzero(inference.empty).tolist() == [0, 39]
    assert model.scores_["dead_topics"] == model.topics()["dead"].sum()


def test_an_empty_document_gets_the_topics_shares():
    model = ARTM(4).fit(planted.counts())
    np.testing.assert_allclose(model.transform(np.zeros((1, 90)))[0], model.topics()["share"], atol=1e-6)


def test_a_wiped_out_document_keeps_one_topic_and_is_counted():
    X = planted.counts()
    model = ARTM(
        4, **PLAIN | {"regularizers": [SparseTheta(tau=20, relative=False, start=20)]}, max_passes=25
    )
    inference = model.fit(X, holdout=0.1).infer(X)
    assert inference.wiped[X.sum(axis=1) < 20].all()
    assert not inference.wiped[X.sum(axis=1) > 80].any()
    assert (inference.theta[inference.wiped].max(axis=1) == 1).all()
    assert model.scores_["wiped_documents"] == inference.wiped.sum()
    assert f"wiped out {inference.wiped.sum()} documents" in model.notes_[0]


def test_dead_topics_are_named_and_get_no_documents():
    X = planted.counts()
    regularizers = [SparsePhi(tau=1e6, topics=[1, 3]), SmoothTheta()]
    model = ARTM(5, regularizers=regularizers).fit(X)
    assert model.topics()["dead"].to_list() == [False, True, False, True, False]
    assert model.notes_[0] == "2 of 5 topics are dead, with no words left: 1, 3."
    assert not model.transform(X)[:, [1, 3]].any()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_arrays_mapped_from_disk_give_the_same_model(algorithm, monkeypatch):
    corpus = planted.in_batches(planted.counts(), 50)
    model = ARTM(5, algorithm=algorithm, reuse_theta=True, document_weights="equal", max_passes=4)
    in_memory = model.fit(corpus).phi_
    monkeypatch.setattr(scratch, "MEMORY_LIMIT", 0)
    assert np.array_equal(model.fit(corpus).phi_, in_memory)
    assert all(isinstance(theta.base, np.memmap) for theta in model.fitted_.state.thetas)
