import numpy as np
import pytest
from scipy.special import softmax

from artm_engine import ARTM, Corpus
from artm_engine.em.log_normal.moments import Moments, Prior
from artm_engine.errors import SettingsError
from artm_engine.regularizers import SparseTheta
from artm_engine.regularizers.correlation import CorrelateTopics
from tests import planted

N_TOPICS = 6


def paired(n_documents, seed, n=N_TOPICS, length=40):
    """Topic t owns ten words, and goes with topic t ^ 1."""
    rng = np.random.default_rng(seed)
    eta = 1.5 * rng.normal(size=(n_documents, n // 2)).repeat(2, axis=1) + 0.8 * rng.normal(
        size=(n_documents, n)
    )
    return Corpus.from_matrix(
        rng.multinomial(length, softmax(eta, axis=1).repeat(10, axis=1) / 10), range(10 * n)
    )


def owners(model):
    return dict(zip(model.topic_ids_, model.components_.argmax(axis=1) // 10, strict=True))


def linked(model, **options):
    owner, graph = owners(model), model.correlation_graph(**options)
    return sorted(sorted((owner[a], owner[b])) for a, b in graph.select("topic", "other_topic").rows())


@pytest.fixture(scope="module")
def corpus():
    return paired(500, 0)


@pytest.fixture(scope="module")
def model(corpus):
    return ARTM(N_TOPICS, correlated=True, n_jobs=1).fit(corpus)


def test_the_graph_is_the_planted_one(model):
    assert linked(model) == [[0, 1], [2, 3], [4, 5]]
    assert model.correlation_graph(least=-1).height == 15


def test_inference_expects_a_topic_beside_its_partner(model):
    [theta] = model.transform(3 * np.eye(60)[:10].sum(axis=0, keepdims=True))
    by_owner = theta[np.argsort(list(owners(model).values()))]
    # With no word of theirs, a plain model gives the other five the same.
    assert by_owner[1] > 1.5 * by_owner[2:].max()


def test_it_predicts_better_than_the_same_model_without_it(corpus, model):
    plain, new = ARTM(N_TOPICS, alpha=model.settings_.alpha, n_jobs=1).fit(corpus), paired(300, 1)
    assert model.score(new) > plain.score(new)
    assert linked(plain, X=new) == linked(model)
    with pytest.raises(SettingsError, match="correlated=True"):
        plain.correlation_graph()


def test_sparsity_gives_exact_zeros():
    sparse = ARTM(16, correlation_sparsity=0.25, n_jobs=1).fit(paired(600, 0, 16, 200))
    assert linked(sparse, least=-1) == [[t, t + 1] for t in range(0, 16, 2)]


def test_theta_is_the_same_alone_after_loading_and_for_any_threads(corpus, model, tmp_path):
    model.save(tmp_path / "model")
    theta = model.transform(corpus)
    assert (ARTM.load(tmp_path / "model").transform(corpus.subset([7])) == theta[7]).all()
    stopped = ARTM(N_TOPICS, correlated=True, max_passes=model.n_passes_ - 1, n_jobs=2).fit(corpus)
    stopped.set_params(max_passes=None).resume(corpus)
    assert (stopped.transform(corpus) == theta).all()


@pytest.mark.parametrize(
    "options",
    [
        {"regularizers": [SparseTheta(tau=0.5)], "n_background": 1},
        {"algorithm": "online"},
        {"regularizers": [CorrelateTopics(tau=1e6, start=0, ridge=1e-3)], "algorithm": "em"},
        {"regularizers": [CorrelateTopics(tau=0)]},
        {"n_topics": 1},
        {"max_passes": 1},
    ],
)
def test_zeros_empty_documents_and_a_singular_covariance(options):
    counts = planted.counts(n_documents=4)
    counts[1] = 0
    model = ARTM(**{"n_topics": 8, "max_passes": 14} | options, correlated=True, n_jobs=1).fit(counts)
    assert np.allclose(model.transform(counts).sum(axis=1), 1)
    assert (np.abs(model.topic_correlations()) <= 1).all()


@pytest.mark.parametrize("seed", range(5))
def test_moments_add_up_and_the_prior_is_never_indefinite(seed):
    rng = np.random.default_rng(seed)
    theta, n_d = rng.dirichlet([0.1] * 19, 12).astype(np.float32), np.full(12, 50, np.float32)
    parts = slice(None), slice(3), slice(3, None)
    whole, new, old = (Moments.of(theta[rows], n_d[rows], np.ones(19), 0.3) for rows in parts)
    assert all(map(np.allclose, new.on_top_of(old, 0.25), whole))
    precision = Prior.of(whole, np.ones(19), rng.random(), 1e-3).precision[:19, :19]
    assert np.linalg.eigvalsh(precision)[0] > -1e-3


def test_an_update_and_edits_keep_what_was_learned(corpus):
    model = ARTM(N_TOPICS, correlated=True, n_jobs=1).fit(corpus)
    before, alpha = model.topic_correlations(), model.settings_.alpha
    model.update(paired(5, 2))
    assert 0 < np.abs(model.topic_correlations() - before).max() < 0.05
    assert model.settings_.alpha == alpha
    model.hide_topics(*[topic for topic, owner in owners(model).items() if owner == 0])
    assert linked(model) == [[2, 3], [4, 5]]


def test_what_cannot_work_is_refused(corpus):
    with pytest.raises(SettingsError, match="gibbs"):
        ARTM(3, correlated=True, algorithm="gibbs").fit(corpus)
    with pytest.raises(SettingsError, match="at most 2,000 topics"):
        ARTM(2001, correlated=True).fit(corpus)
