import numpy as np
import pytest
from sklearn.base import clone

from artm_engine import ARTM, ArtmError, Corpus, fit_consensus
from artm_engine.em import cluster_start
from artm_engine.models.counting import choice, folds
from artm_engine.models.counting.density import crowding, density_search, least_crowded
from artm_engine.models.counting.rule import read_curve
from artm_engine.models.counting.selection_path import plateau
from artm_engine.models.counting.survey import count_topics
from artm_engine.regularizers import SmoothPhi
from tests import planted
from tests.models.themes import TEXTS

X = planted.counts(n_documents=340, n_words=120, n_topics=6)
SIZES = np.arange(1, 129)


def auto(**options):
    return ARTM("auto", **{"n_jobs": 1} | options)


def chosen(model):
    return model.fitted_.progress.topic_count


@pytest.mark.parametrize("n_topics", [2, 3, 10, 30])
def test_auto_finds_the_planted_number(n_topics):
    model = auto().fit(planted.counts(n_documents=500, n_words=400, n_topics=n_topics, length=150, seed=7))
    assert model.settings_.n_topics == n_topics
    assert model.notes_[0].endswith(f"points clearly to {n_topics}.")


def test_the_search_widens_until_it_holds_the_number(monkeypatch):
    monkeypatch.setattr(choice, "FIRST_TOP", 3)
    assert auto().fit(X).settings_.n_topics == 6


def test_noise_has_no_clear_number():
    model = auto().fit(planted.counts(n_topics=1))
    assert model.settings_.n_topics == 2
    assert "no clear number" in model.notes_[0]


@pytest.mark.parametrize("options", [{}, {"recipe": "sparse"}, {"algorithm": "gibbs", "max_passes": 5}])
def test_the_fit_is_the_one_with_that_number_given(options):
    model, given = auto(n_jobs=2, **options).fit(X, holdout=0.05), ARTM(6, **options).fit(X, holdout=0.05)
    assert np.array_equal(model.phi_, given.phi_)
    assert model.scores_ == given.scores_
    assert model.n_topics == clone(model).n_topics == "auto"


def test_the_choice_never_sees_the_held_out_documents():
    others = planted.counts(n_documents=300, n_words=120, n_topics=5, seed=1)
    both = np.vstack([X, others])
    assert auto().fit(both).settings_.n_topics == 11
    assert chosen(auto().fit(both, holdout=range(len(X), len(both)))) == chosen(auto().fit(X))


@pytest.mark.parametrize("seed", [0, None])
def test_a_checkpoint_and_a_saved_model_keep_the_choice(seed, tmp_path, monkeypatch):
    def interrupt(row):
        if row["pass"] == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        auto(random_state=seed).fit(X, on_pass=interrupt, checkpoint=tmp_path / "c")
    monkeypatch.delattr(choice, "search")
    model = auto(random_state=seed).fit(X, checkpoint=tmp_path / "c")
    assert np.array_equal(model.phi_, ARTM(6, random_state=model.settings_.random_state).fit(X).phi_)
    model.save(tmp_path / "m")
    loaded = ARTM.load(tmp_path / "m").resume(X[:100], passes=2)
    assert (loaded.n_topics, loaded.settings_.n_topics, chosen(loaded)) == ("auto", 6, chosen(model))


def test_a_consensus_chooses_once():
    found = fit_consensus(auto(), X, 2, holdout=0.05)
    assert np.array_equal(found.model.phi_, fit_consensus(ARTM(6), X, 2, holdout=0.05).model.phi_)
    assert [member.n_topics for member in found.members] == ["auto", 6]
    assert found.model.notes_[0].startswith("Chose 6 topics")


@pytest.mark.parametrize(
    ("options", "number"),
    [({"max_topics": 4}, 4), ({"min_topics": 9}, 9), ({"regularizers": [SmoothPhi(topics=[7])]}, 8)],
)
def test_bounds_hold_and_the_note_says_what_the_data_supports(options, number):
    model = auto(**options).fit(X)
    assert model.settings_.n_topics == number
    assert "clearly to 6; the settings allow no" in model.notes_[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_topics": 9, "max_topics": 4}, "above max_topics"),
        ({"max_topics": 5000}, "at most 1,000"),
        ({"n_topics": "many"}, "neither a number nor auto"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(ArtmError, match=message):
        auto().set_params(**options).fit(X)


@pytest.mark.parametrize("matrix", [np.ones((1, 4)), np.ones((30, 4)), np.eye(8), np.arange(9.0)[:, None]])
def test_a_collection_with_nothing_to_test_still_gets_a_model(matrix):
    assert "no clear number" in auto().fit(matrix).notes_[0]


def test_texts_tags_empty_documents_and_fractions_are_counted():
    assert auto().fit([*TEXTS, ""]).settings_.n_topics == 4
    tagged = planted.with_tags(np.hstack([X, planted.counts(n_documents=340, n_words=20, seed=3)]), 20)
    assert chosen(auto().fit(tagged)) == chosen(auto().fit(X))
    assert auto().fit(np.log1p(X)).settings_.n_topics == 6


def test_folds_hold_each_document_out_once_with_its_copy():
    found = folds.make_folds(Corpus.from_matrix(np.vstack([X, X])), 0)
    assert sorted(np.concatenate([fold.held for fold in found])) == list(range(2 * len(X)))
    assert all(len(set(fold.held % len(X))) == len(fold.held) / 2 for fold in found)


def test_a_large_collection_is_sampled(monkeypatch):
    monkeypatch.setattr(cluster_start, "MAX_DOCUMENTS", 200)
    monkeypatch.setattr(folds, "MAX_WORDS", 90)
    n_documents, n_words = folds.make_folds(Corpus.from_matrix(X), 0)[0].matrix.shape
    assert n_documents <= 100 and n_words == 90


def test_a_gain_that_never_ends_gives_a_range_around_the_best_merit():
    reading = read_curve(SIZES, 7 - 0.2 * np.log(SIZES), 1e5)
    # ln T / T^¼ is highest at e⁴.
    assert (reading.verdict, reading.best) == ("range", 55)
    assert reading.low == round(128**0.7) < reading.number < reading.high
    assert "supports a range" in choice.bounded(reading, 2, 200).note


def test_a_corner_is_clear_unless_too_few_tokens_show_it():
    losses = 7 - 0.01 * np.minimum(SIZES, 17) - 0.005 * np.log(SIZES)
    assert (read_curve(SIZES, losses, 1e5).number, read_curve(SIZES, losses, 1e5).verdict) == (17, "clear")
    assert read_curve(SIZES, losses, 20).verdict == "none"
    faint = [
        "faint" in choice.bounded(read_curve(SIZES, each, 1e5), 2, 200).note for each in (losses, losses / 5)
    ]
    assert faint == [False, True]


def test_a_rounded_peak_is_a_range():
    reading = read_curve(SIZES, 7 - 0.05 * np.sin(np.minimum(SIZES - 1, 90) / 30), 1e6)
    assert reading.verdict == "range" and reading.low < reading.number == 48


def test_a_chance_bump_on_a_flat_curve_is_a_range():
    gain = 0.46 * (1 - np.exp(-(SIZES - 1) / 3)) + 0.025 * (SIZES == 17)
    assert read_curve(SIZES, 7 - gain, 1e6).verdict == "range"


def test_one_coarse_split_does_not_hide_the_topics_within_it():
    languages = np.log(2) * (SIZES > 1)
    assert read_curve(SIZES, 7 - languages - 0.02 * np.minimum(SIZES - 1, 19), 1e5).number == 20
    assert read_curve(SIZES, 7 - languages - 0.2 * np.log(np.maximum(SIZES / 2, 1)), 1e5).low > 10


def test_a_plateau_is_neither_the_start_nor_the_end_of_the_path():
    assert plateau([128, 128, 127, 126, 60, 31, 30, 30, 12, 1, 1, 1, 1], 128) == 30
    assert plateau([128, 128, 128, 100, 70, 40, 10, 1], 128) is None


def test_the_density_search_removes_doubles():
    def phi_of(size):
        return np.eye(8, dtype=np.float32)[:, np.arange(size) % 8]

    assert crowding(phi_of(10)) == (pytest.approx(2 / 45), 6)
    steps = density_search(phi_of, 12, 20)
    assert steps["topics"] == [12, 11, 10, 9, 8]
    assert least_crowded(steps) == 8


def test_the_density_search_turns_when_topics_grow_more_alike():
    def phi_of(size):
        return np.eye(40, dtype=np.float32)[:, np.arange(size) % (size - 1)] + (20 / size) ** 4 / 30

    steps = density_search(phi_of, 20, 24)
    assert steps["topics"] == [20, 18]
    assert least_crowded(steps) is None


def test_every_criterion_of_the_report_finds_planted_topics():
    matrix = planted.counts(n_documents=500, n_words=400, n_topics=12, length=150)
    found = count_topics(matrix, n_jobs=1)
    assert (found.number, found.low, found.high, found.verdict) == (12, 12, 12, "clear")
    assert all(10 <= answer <= 15 for answer in found.criteria["topics"])
    assert found.by_topics["gain"].to_list() == chosen(auto().fit(matrix))["curve"]["gain"]


def test_a_report_needs_documents_to_hold_out():
    with pytest.raises(ArtmError, match="too few different documents"):
        count_topics(np.ones((30, 4)))
