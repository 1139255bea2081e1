import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.cluster import KMeans, kmeans_plusplus

from artm_engine import ARTM, Corpus
from artm_engine.em import cluster_start, merging, staged_start
from artm_engine.em.blocks import Weighting
from artm_engine.em.clustering.lloyd import lloyd
from artm_engine.em.clustering.projection import project
from artm_engine.em.clustering.seeding import first_centres
from artm_engine.em.slots import layout
from artm_engine.em.workers import Workers
from tests import planted


@pytest.mark.parametrize("shape", [(200, 90), (90, 200)])
@pytest.mark.parametrize("own_rank", [0, 3, 12])
def test_the_projection_agrees_with_numpy(shape, own_rank):
    rng = np.random.default_rng(0)
    matrix = (rng.normal(size=(shape[0], own_rank)) @ rng.normal(size=(own_rank, shape[1]))).astype(
        np.float32
    )
    left, sizes, _ = np.linalg.svd(matrix, full_matrices=False)
    points = project(csr_array(matrix), 5, 0, Workers(1))
    assert np.allclose(np.abs(points), np.abs(left * sizes)[:, :5], atol=0.02)


@pytest.mark.parametrize(("n_points", "n_clusters"), [(1, 1), (37, 1), (300, 7), (300, 24)])
def test_k_means_agrees_with_scikit_learn(n_points, n_clusters):
    points = np.random.default_rng(0).normal(size=(n_points, 5)).astype(np.float32)
    first = first_centres(points, n_clusters, 3)
    assert np.array_equal(first, kmeans_plusplus(points, n_clusters, random_state=3)[0])
    expected = KMeans(n_clusters, init=first, max_iter=30, tol=0).fit_predict(points)
    assert np.array_equal(lloyd(points, first, Workers(2)), expected)


def test_repeated_points_share_a_cluster_and_leave_others_unused():
    points = np.tile(np.eye(3, dtype=np.float32), (9, 1))
    labels = lloyd(points, first_centres(points, 6, 0), Workers(1))
    assert sorted(labels[:3]) == [0, 1, 2]
    assert np.array_equal(labels, np.tile(labels[:3], 9))


@pytest.fixture
def doubled():
    """A state in which topics t and t + 20 are nearly the same."""
    rng = np.random.default_rng(0)
    state = cluster_start.plain_state(Corpus.from_matrix(np.ones((70, 90))), 40, Weighting({}, None))
    n_wt, theta = (np.tile(rng.gamma(0.2, size=(n, 20)), 2) * rng.uniform(1, 1.2, (n, 40)) for n in (90, 70))
    state.n_wt[:, :40], state.thetas = n_wt, [theta.astype(np.float32)]
    return state


@pytest.mark.parametrize("limits", [{}, {"SORTED_AT_ONCE": 7}, {"COMPARED_WORDS": 30, "WORDS_A_TOPIC": 1}])
def test_merging_joins_the_doubles_and_puts_the_largest_first(doubled, monkeypatch, limits):
    for name, value in limits.items():
        monkeypatch.setattr(merging, name, value)
    n_wt, n_dt = merging.merged_counts(doubled, np.ones(70, np.float32), 20)
    by_word, by_document = (each[:, :20] + each[:, 20:40] for each in (doubled.n_wt, doubled.thetas[0]))
    order = np.argsort(-by_word.sum(axis=0))
    assert np.allclose(n_wt, by_word[:, order])
    assert np.allclose(n_dt, by_document[:, order])


def test_unpacking_some_documents_gives_their_rows_of_the_whole():
    starts, alphas = np.array([0, 1, 3, 4, 7, 8]), np.full(128, 0.01)
    theta = np.hstack([np.arange(128).reshape(8, 16), np.random.default_rng(0).random((8, 16))])
    assert np.array_equal(
        layout.unpacked(theta, starts, alphas, 3), layout.unpacked(theta, starts, alphas)[::3]
    )


@pytest.mark.parametrize("n_topics", [1, 100, 1000])
def test_the_work_has_no_step_as_a_collection_grows(n_topics):
    first = staged_start.first_sample(Corpus.from_matrix(np.ones((1, 1))), n_topics)

    def work(size):
        passes = min(300, staged_start.passes_over(size, first))
        return size * n_topics * passes + np.prod(staged_start.stages(size, first, n_topics), axis=1).sum()

    sizes = first * np.geomspace(staged_start.LARGE + 1e-3, 1e4, 2000)
    assert staged_start.passes_over(sizes[0], first) > 300
    assert np.abs(np.diff(np.log([work(size) for size in sizes]))).max() < 0.25


@pytest.mark.parametrize("first_sample", [2000, 10**6])
def test_stages_find_the_planted_topics_across_batches(monkeypatch, first_sample):
    monkeypatch.setattr(staged_start, "SMALLEST_SAMPLE", first_sample)
    monkeypatch.setattr(staged_start, "SAMPLE_A_TOPIC", 1)
    X, phi, _ = planted.plant(n_documents=1000, n_words=400)
    X[0] = 0
    model = ARTM(4, init="stages", distinctness=0).fit(planted.in_batches(X, 200))
    assert np.abs(model.components_[:, None] - phi).sum(axis=2).min(axis=0).max() < 0.2


@pytest.mark.parametrize("X", [np.ones((1, 1)), np.ones((50, 3)), np.array([[0, 0], [2, 1e-9]])])
def test_stages_take_tiny_collections(X):
    assert np.allclose(ARTM(3, init="stages", n_background=1).fit(X).transform(X).sum(axis=1), 1)


def test_stages_extend_fractional_counts_alike_at_any_scale():
    def extended(scale):
        corpus = Corpus.from_matrix(scale * np.ones((9, 2)))
        state = cluster_start.plain_state(corpus, 2, Weighting({}, None))
        return staged_start._extended(scale * 3 * np.eye(2, dtype=np.float32), corpus, state) / scale

    assert np.allclose(extended(0.001), extended(1))
