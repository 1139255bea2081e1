import numpy as np
import pytest

from artm_engine import ARTM, ArtmError
from artm_engine.regularizers import SparseAssignments, Thetaless
from tests import planted
from tests.reference import assignments

X = planted.counts(n_documents=300)


@pytest.mark.parametrize("algorithm", ["collapsed", "em", "online"])
def test_sparse_assignments_leave_more_tokens_with_exactly_one_topic(algorithm):
    def single(regularizers):
        model = ARTM(4, algorithm=algorithm, regularizers=regularizers).fit(X)
        return np.average((assignments(model.phi_, model.transform(X)) > 1e-3).sum(axis=2) == 1, weights=X)

    assert single([SparseAssignments(tau=0.5, start=10)]) > single([]) + 0.1


def test_thetaless_brings_its_settings_and_infers_the_same_after_loading(tmp_path):
    model = ARTM(4, regularizers=[Thetaless()]).fit(X)
    model.save(tmp_path / "model")
    q = model.phi_ / np.maximum(model.phi_.sum(axis=1, keepdims=True), 1e-30)
    theta = ARTM.load(tmp_path / "model").transform(X)
    np.testing.assert_allclose(theta, X @ q / X.sum(axis=1, keepdims=True), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "documents", "message"),
    [
        ({"recipe": "thetaless", "algorithm": "online"}, X, "thetaless needs algorithm='em', not 'online'"),
        ({"regularizers": ["thetaless"], "algorithm": "collapsed"}, X, "thetaless needs algorithm='em'"),
        ({"recipe": "thetaless"}, planted.with_tags(X, 4), "thetaless takes one modality"),
        ({"regularizers": [{"kind": "sparse_assignments", "relative": True}]}, X, "relative=True"),
        ({"recipe": "robust", "n_background": 0}, X, "n_background is 0"),
    ],
)
def test_what_has_no_meaning_is_refused(options, documents, message):
    with pytest.raises(ArtmError, match=message):
        ARTM(4, **options).fit(documents)


@pytest.mark.parametrize("algorithm", ["collapsed", "em", "online"])
def test_the_robust_background_takes_rare_and_new_words(algorithm):
    rare, new = np.eye(300)[:, :100], np.zeros((300, 1))
    model = ARTM(4, recipe="robust", algorithm=algorithm).fit(np.hstack([X, rare, new]))
    joint = model.phi_ * model.topics()["share"].to_numpy()
    background = joint[:, 4] / joint.sum(axis=1)
    assert background[90:190].mean() > 0.7
    assert background[190] > 0.9
    assert background[np.argsort(-X.sum(axis=0))[:10]].max() < 0.2


def test_several_background_topics_differ():
    roots = np.sqrt(ARTM(2, n_background=2).fit(X).components_[2:])
    assert np.sqrt(1 - roots[0] @ roots[1]) > 0.2


@pytest.mark.parametrize("options", [{"algorithm": "online"}, {"n_background": 0}, {"n_background": 3}])
def test_the_sparse_recipe_gives_way_to_other_settings(options):
    assert ARTM(4, recipe="sparse", **options).fit(X).scores_["sparsity_phi"] > 0.7


def test_the_fast_recipe_comes_close_to_the_default():
    fast, default = (ARTM(4, recipe=recipe).fit(X, holdout=0.2) for recipe in ("fast", "default"))
    assert fast.n_passes_ < default.n_passes_
    assert fast.scores_["heldout_perplexity"] < 1.05 * default.scores_["heldout_perplexity"]
