import gc
import pickle
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from artm_engine import ARTM, ArtmError, Corpus
from tests import planted

SPACE = ["rocket", "orbit", "satellites", "launch", "astronauts", "planet"]
FOOD = ["bread", "butter", "cheese", "baking", "kitchen", "recipes"]
RNG = np.random.default_rng(0)
TEXTS = [" the ".join(RNG.choice(words, 4)) for words in [SPACE, FOOD] * 40]


@parametrize_with_checks([ARTM(3, max_passes=5), ARTM(3, algorithm="online", max_passes=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_strings_in_and_topics_out():
    model = ARTM(2).fit(TEXTS)
    assert sorted(sorted(words) for words in model.topics(6)["words"].to_list()) == [
        sorted(SPACE),
        sorted(FOOD),
    ]
    space, food, unknown = model.transform(["Rockets launched into orbit", "Cheese recipe", "zebra"])
    assert min(space.max(), food.max()) > 0.8
    assert space.argmax() != food.argmax()
    assert unknown == pytest.approx([0.5, 0.5], abs=0.05)


@pytest.mark.parametrize("wrap", [iter, tuple, np.array, Corpus.from_texts])
def test_any_collection_of_strings_gives_the_same_model(wrap):
    assert np.array_equal(ARTM(2).fit_transform(wrap(TEXTS)), ARTM(2).fit(TEXTS).transform(TEXTS))


def test_a_documents_theta_does_not_depend_on_its_company():
    X = planted.counts()
    model = ARTM(4, document_weights="equal").fit(X)
    assert np.array_equal(model.transform(X)[::-7], model.transform(X[::-7]))


def test_a_matrix_is_used_as_given_and_left_unchanged():
    X = scipy.sparse.csr_array(planted.counts(), dtype=np.float32)
    before = X.copy()
    model = ARTM(1, recipe="plsa").fit(X)
    np.testing.assert_allclose(model.components_[0], X.sum(axis=0) / X.sum(), rtol=1e-5)
    assert (before != X).nnz == 0


def test_it_works_in_a_pipeline():
    labels = [0, 1] * 40
    for steps in ([ARTM(2)], [CountVectorizer(stop_words=["the"]), ARTM(2)]):
        assert make_pipeline(*steps, LogisticRegression()).fit(TEXTS, labels).score(TEXTS, labels) == 1


def test_lda_is_plsa_with_smoothing():
    X = planted.counts()
    plsa, lda = (ARTM(4, recipe=recipe).fit(X) for recipe in ("plsa", "lda"))
    assert plsa.settings_.regularizers == []
    assert plsa.phi_.min() == 0 < lda.phi_.min()
    assert plsa.scores_["perplexity"] < lda.scores_["perplexity"]


@pytest.mark.parametrize("algorithm", ["collapsed", "em", "online"])
def test_the_delivered_model_has_learned_from_held_out_documents(algorithm):
    X = np.hstack([planted.counts(), 5 * np.eye(120)])
    model = ARTM(4, recipe="plsa", algorithm=algorithm).fit(X, holdout=0.25)
    assert model.scores_["heldout_unknown_share"] > 0.03
    expected_counts = model.components_.T @ model.topics()["share"].to_numpy() * X.sum()
    assert expected_counts[90:].min() > 2


def test_a_seed_is_drawn_and_recorded_when_none_is_given():
    X = planted.counts()
    model = ARTM(4, random_state=None).fit(X)
    assert np.array_equal(model.phi_, ARTM(4, random_state=model.settings_.random_state).fit(X).phi_)


def test_scores_come_by_pass():
    rows = []
    model = ARTM(4, max_passes=12, tol=0, score_every=5).fit(
        planted.counts(), holdout=0.1, on_pass=rows.append
    )
    assert rows == model.history_
    assert [row["pass"] for row in rows if "perplexity" in row] == list(range(1, model.n_passes_ + 1))
    assert [row["pass"] for row in rows if "heldout_perplexity" in row] == [5, 10, 12]
    assert model.scores_["heldout_perplexity"] == rows[11]["heldout_perplexity"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_topics": 0}, "n_topics=0: input should be greater"),
        ({"n_topics": 2.5}, "n_topics=2.5"),
        ({"algorithm": "fastest"}, "algorithm='fastest'"),
        ({"n_jobs": 0}, "n_jobs: 0 threads"),
        ({"modality_weights": {"tags": 2}}, "names 'tags'; the modalities are: text"),
        ({"modality_weights": {"text": 0}}, "cannot have the weight 0"),
        ({"modality_weights": {"text": -1}}, "modality_weights.text=-1"),
    ],
)
def test_a_bad_setting_is_named(options, message):
    with pytest.raises(ArtmError, match=message):
        ARTM(**options).fit(planted.counts())


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.zeros((3, 4)), "no document has a known word"),
        (np.array([[1, -1]]), "Negative"),
        (np.array([[1, np.nan]]), "NaN"),
        (np.array([[1, 1e30]]), "limit of 1e\\+15"),
        ([], "no documents|empty"),
        ("one string", "not a single one"),
    ],
)
def test_bad_documents_are_refused(X, message):
    with pytest.raises(ArtmError, match=message):
        ARTM().fit(X)


def test_a_pickled_model_predicts_the_same():
    model = ARTM(2).fit(TEXTS)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).transform(TEXTS), model.transform(TEXTS))


def test_memory_stays_flat_over_many_fits():
    X = planted.counts(n_words=2000)
    model = ARTM(50, max_passes=2).fit(X)
    tracemalloc.start()
    sizes = []
    for _ in range(20):
        model.fit(X).transform(X)
        gc.collect(0)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[1] < model.phi_.nbytes
