import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.em import panels
from artm_engine.em.blocks import cut, make_blocks
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import Regularization
from artm_engine.em.inference import uniform_theta
from artm_engine.em.scratch import Scratch
from artm_engine.em.workers import Workers
from artm_engine.regularizers.base import Regularizer
from tests.reference import COLD, e_step


@pytest.fixture(scope="module")
def counts():
    """A document of every length from empty to several groups, and a long one."""
    rng = np.random.default_rng(0)
    X = np.zeros((52, 700))
    for d, length in enumerate(rng.permutation([*range(51), 700])):
        X[d, rng.choice(700, length, replace=False)] = rng.integers(1, 9, length)
    return X


def fitted(counts, n_topics, passes):
    return ARTM(n_topics, **COLD, max_passes=2, inference_passes=passes).fit(counts)


@pytest.mark.parametrize("n_topics", [3, 4, 21, 64, 65, 201])
@pytest.mark.parametrize("passes", [panels.FEWEST_PASSES - 1, panels.FEWEST_PASSES, 7])
def test_documents_of_every_length_agree_with_numpy(counts, n_topics, passes):
    model, filled = fitted(counts, n_topics, passes), counts.any(axis=1)
    theta, _ = e_step(counts[filled], model.phi_.astype(float), passes)
    np.testing.assert_allclose(model.transform(counts)[filled], theta, atol=1e-5)


@pytest.mark.parametrize("n_topics", [21, 100])
def test_a_document_too_long_for_a_panel_gets_the_same_theta(counts, n_topics, monkeypatch):
    model = fitted(counts, n_topics, 10)
    theta = model.transform(counts)
    monkeypatch.setattr(panels, "LARGEST_PANEL", panels.TILE_FLOATS)
    without = model.transform(counts)
    np.testing.assert_allclose(without, theta, atol=1e-6)
    # Only the order of additions tells that the other kernel ran.
    assert (without != theta)[np.count_nonzero(counts, axis=1).argmax()].any()


@pytest.mark.parametrize("n_topics", [5, 100])
def test_theta_does_not_depend_on_the_other_documents(counts, n_topics):
    model = fitted(counts, n_topics, 10)
    alone = np.vstack([model.transform(document[None]) for document in counts])
    np.testing.assert_array_equal(alone, model.transform(counts))


@pytest.mark.parametrize("collapsed", [False, True])
@pytest.mark.parametrize(
    ("alpha", "regularizers"),
    [(0, []), (0.5, []), (0, [{"kind": "sparse_theta", "tau": 3, "relative": False}])],
)
def test_passes_in_one_call_give_what_they_give_one_by_one(counts, collapsed, alpha, regularizers):
    corpus = Corpus.from_matrix(counts)
    state = ARTM(5, recipe="long-texts", alpha=alpha, max_passes=2).fit(corpus).fitted_.state
    bound = Regularization([Regularizer.build(each) for each in regularizers], 5, 0)
    step = EStep(state, bound, corpus, Workers(1), training=True, collapsed=collapsed)
    block = next(make_blocks(corpus, state.weighting, Scratch()))
    cuts, together, apart = cut(block.by_document, 16), *(uniform_theta(len(block), 5) for _ in range(2))
    step.fit_theta(block, cuts, together, 5, restart=False)
    for _ in range(5):
        step.fit_theta(block, cuts, apart, 1, restart=False)
    np.testing.assert_allclose(together, apart, atol=1e-5)
