import numpy as np
import pytest

from artm_engine import ARTM, ArtmError
from artm_engine.regularizers import FixedSparsity, SmoothPhi
from tests import planted
from tests.reference import COLD, distance, e_step, norm, two_passes

X, PHI, _ = planted.plant(n_documents=400, length=150)


def largest(rows, top=None, mass=None):
    kept = np.zeros_like(rows)
    for row, out in zip(rows, kept, strict=True):
        for rank, i in enumerate(np.argsort(-row)):
            if rank < top if top else out.sum() < mass * row.sum():
                out[i] = row[i]
    return kept


@pytest.mark.parametrize("per", ["topic", "word"])
@pytest.mark.parametrize("rule", [{"top": 2}, {"top": 500}, {"mass": 0.6}])
def test_it_keeps_the_largest_regularized_counts(rule, per):
    smooth = SmoothPhi(tau=3, relative=False, topics=[1])
    first, _ = two_passes(X + 0.1, n_topics=4, regularizers=[smooth])
    model = ARTM(4, **COLD, max_passes=2)
    model.set_params(regularizers=[FixedSparsity(per=per, start=1, **rule), smooth]).fit(X + 0.1)
    n_wt = e_step(X + 0.1, first)[1] + [0, 3, 0, 0]
    expected = largest(n_wt, **rule) if per == "word" else largest(n_wt.T, **rule).T
    assert distance(model.phi_, norm(expected, 0)) < 1e-5


@pytest.mark.parametrize("algorithm", ["collapsed", "em", "online"])
def test_the_delivered_topics_have_their_planted_top_words_and_no_others(algorithm, tmp_path):
    model = ARTM(4, algorithm=algorithm, init="clusters", regularizers=[FixedSparsity(top=5)])
    model.fit(X, holdout=0.1).save(tmp_path / "model")
    found = [set(np.flatnonzero(topic)) for topic in ARTM.load(tmp_path / "model").components_]
    assert [len(words) for words in found] == [5] * 4
    for topic in PHI:
        assert any(words <= set(np.argsort(-topic)[:6]) for words in found)


def test_a_share_of_mass_is_taken_once_and_leaves_the_background_whole():
    early, late = (
        ARTM(4, n_background=1, regularizers=[FixedSparsity(mass=0.8)], max_passes=n, tol=0).fit(X).phi_ > 0
        for n in (31, 80)
    )
    np.testing.assert_array_equal(early, late)
    assert late[:, :4].sum(axis=0).max() < 20 and late[:, 4].all()


@pytest.mark.parametrize("algorithm", ["collapsed", "online"])
def test_a_share_of_mass_added_to_a_trained_model_is_taken_once(algorithm, tmp_path):
    model = ARTM(4, algorithm=algorithm, max_passes=40, tol=0).fit(X)
    model.set_params(max_passes=99, regularizers=[FixedSparsity(mass=0.8)]).resume(X, 1).save(tmp_path / "m")
    assert np.count_nonzero(model.phi_, axis=0).max() < 20
    np.testing.assert_array_equal(ARTM.load(tmp_path / "m").resume(X, 9).phi_ > 0, model.phi_ > 0)


def test_ties_do_not_let_more_words_in():
    model = ARTM(1, regularizers=[FixedSparsity(top=3)]).fit(np.ones((5, 8)))
    assert np.count_nonzero(model.phi_) == 3


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        ({}, {}, "one of top and mass"),
        ({"top": 3, "mass": 0.5}, {}, "one of top and mass"),
        ({"top": 3}, {"max_passes": 30}, "fixed_sparsity starts after 30 passes"),
    ],
)
def test_a_rule_that_could_not_hold_is_refused(rule, options, message):
    with pytest.raises(ArtmError, match=message):
        ARTM(4, regularizers=[{"kind": "fixed_sparsity", **rule}], **options).fit(X)
