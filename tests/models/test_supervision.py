"""Labels, targets and suggested tags."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import f1_score, r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils.estimator_checks import check_estimator

from artm_engine import ARTM, Corpus
from artm_engine.em.simd import pad
from artm_engine.em.workers import Workers
from artm_engine.errors import ArtmError
from artm_engine.models.extensions import prepared
from artm_engine.models.judging.consensus import fit_consensus
from artm_engine.models.supervision.calibration import choose_thresholds
from artm_engine.models.supervision.start import share_out
from artm_engine.models.supervision.tilt import Slopes
from artm_engine.regularizers import LabelShares
from artm_engine.text.cells import read_values
from tests.models.themes import THEMES

NAMES = list(THEMES)
MOODS = ["awful", "boring", "dreadful"], ["superb", "lovely", "splendid"]


def records(n, seed):
    """One theme or two, and a few words that give the rating away but make no topic of their own."""
    rng, rows = np.random.default_rng(seed), []
    for d in range(n):
        tags, rating = [NAMES[d % 4], *([NAMES[(d + 1) % 4]] if d % 3 == 0 else [])], rng.random()
        words = [rng.choice(THEMES[tag].split()) for tag in [tags[0]] * 18 + [tags[-1]] * 12]
        words += [rng.choice(MOODS[int(rng.random() < rating)]) for _ in range(8)]
        rows.append({"text": " ".join(words), "group": tags[0], "tags": tags, "year": 2000 + 10 * rating})
    return rows


TRAINING, TEST = pl.DataFrame(records(240, 0)), pl.DataFrame(records(120, 1))
CORPUS = Corpus.from_texts(TRAINING, max_df=1.0)
TEXTS, GROUPS = TEST["text"].to_list(), TEST["group"].to_numpy()


def fit(X=CORPUS, y=None, holdout=0.0, **settings):
    return ARTM(**{"n_topics": 4, "n_jobs": 1, "max_passes": 15} | settings).fit(X, y, holdout=holdout)


def read(frame, **options):
    return Corpus.from_texts(frame, max_df=1.0, **options)


@pytest.fixture(scope="module")
def both():
    return fit(label="GROUP", target="year")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"n_topics": 12},
        {"labeled_lda": True, "n_background": 1},
        {"algorithm": "online"},
        {"algorithm": "gibbs", "inference_passes": 10},
        {"recipe": "sparse"},
    ],
)
def test_one_label_is_predicted(settings):
    model = fit(label="group", **settings)
    predicted, probabilities = model.predict(TEXTS), model.predict_proba(TEXTS)
    assert np.mean(predicted == GROUPS) == model.evaluate(TEST)["heldout_accuracy"] > 0.9
    assert (model.classes_[probabilities.argmax(axis=1)] == predicted).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_several_labels_pass_their_thresholds():
    model, marks = fit(label="tags"), MultiLabelBinarizer().fit([NAMES])
    truth, given = marks.transform(TEST["tags"].to_list()), marks.transform(model.predict(TEXTS))
    assert (given == (model.predict_proba(TEXTS) > list(model.thresholds_.values()))).all()
    assert f1_score(truth, given, average="micro") > 0.95
    wrong = TEST.with_columns(tags=pl.col("tags").shift(3, fill_value=["sea"]).list.head(1))
    scores, truth = model.evaluate(wrong), marks.transform(wrong["tags"].to_list())
    for mean in ("micro", "macro"):
        assert scores[f"heldout_f1_{mean}"] == pytest.approx(f1_score(truth, given, average=mean))


def test_each_label_has_the_threshold_that_suits_it():
    rng = np.random.default_rng(0)
    outputs = np.column_stack([np.full(4000, 2), rng.random((4000, 2))]).astype(np.float32)
    assert choose_thresholds(outputs, outputs > [0, 0.2, 0.7])[1:] == pytest.approx([0.2, 0.7], abs=0.01)


def test_tilting_predicts_a_target_that_plain_topics_miss():
    rng = np.random.default_rng(0)
    p = rng.dirichlet(np.ones(4), 700) @ rng.dirichlet(np.ones(60), 4)
    X = rng.multinomial(80, p)
    y = 2000 + (X - 80 * p) @ rng.normal(size=60)
    model, plain = (fit(X[:500], y[:500], target="y", n_topics=8, prediction_steps=n) for n in (None, 0))
    predicted = model.predict(X[500:])
    assert r2_score(y[500:], predicted) == pytest.approx(model.score(X[500:], y[500:]))
    assert model.score(X[500:], y[500:]) > max(0.5, plain.score(X[500:], y[500:]) + 0.1)
    weights = model.prediction_weights()["weight"].to_numpy()
    np.testing.assert_allclose(predicted, model.transform(X[500:]) @ weights, atol=1e-2)


def test_the_pull_is_the_gradient_of_the_counts(both):
    rng, state = np.random.default_rng(0), both.fitted_.state
    corpus = both.encoder_.encode(TEXTS[:6])
    counts = corpus.matrix().toarray().astype(float)
    counts *= counts.sum() / 6 / counts.sum(axis=1, keepdims=True)
    phi, theta, u = (rng.random((n, 4), np.float32) for n in (counts.shape[1], 6, 6))

    def objective(phi):
        return (u * theta * (counts / (theta @ phi.T) @ phi)).sum()

    steps = 1e-6 * np.eye(phi.size).reshape(-1, *phi.shape)
    gradient = [(objective(phi * np.exp(h)) - objective(phi * np.exp(-h))) / 2e-6 for h in steps]
    n_wt, pulls = Slopes(corpus, state, Workers(1)).pulls(pad(phi), theta, u)
    np.testing.assert_allclose(pulls.ravel(), gradient, atol=1e-4)
    np.testing.assert_allclose(n_wt, phi * ((counts / (theta @ phi.T)).T @ theta), atol=1e-4)


def test_a_label_does_not_seed_the_gibbs_sampler():
    model = fit(label="group", algorithm="gibbs")
    assert (model.transform(TEST) == model.transform(TEXTS)).all()


@pytest.mark.parametrize(
    ("reading", "settings"),
    [
        ({}, {"target": "year", "coordinates": ["YEAR", "lon"]}),
        ({}, {"label": "group", "authors": "Group"}),
        ({}, {"label": "group", "message_author": "group"}),
        ({"language_column": "lang"}, {"label": "lang"}),
        ({"text": ["text", "group"], "modalities": ["group"]}, {"label": "group"}),
    ],
)
def test_an_answer_that_inference_would_read_is_refused(reading, settings):
    frame = TRAINING.with_columns(pl.col("year") - 2000, lon=0.0, lang=pl.Series(["en", "de"] * 120))
    with pytest.raises(ArtmError, match="inference sees"):
        fit(read(frame, **reading), **settings)


def test_a_target_may_be_the_time():
    model = fit(read(TRAINING.cast({"year": int})), target="year", time="year")
    assert (model.transform(TEST.cast({"year": int})) == model.transform(TEXTS)).all()


def test_a_copy_with_another_label_is_held_out_with_its_original():
    twice = pl.concat([TRAINING, TRAINING.with_columns(group=pl.lit("other"))])
    _, held = prepared(ARTM(label="group"), read(twice)).split(0.2, 0)
    assert len(held) == 96 and (held[:48] + 240 == held[48:]).all()


@pytest.mark.parametrize("modalities", [(), ("group",)])
def test_labels_are_the_same_in_any_letter_case_and_spacing(modalities):
    def typed(frame, every):
        group = pl.col("group")
        odd = pl.when(pl.int_range(pl.len()) % every == 0).then(" " + group.str.to_uppercase())
        return frame.with_columns(group=odd.otherwise(group))

    model = fit(read(typed(TRAINING, 7), modalities=modalities), label="group")
    assert model.classes_.tolist() == sorted(NAMES) and model.score(typed(TEST, 1)) > 0.9
    assert any("'FARM' and 'farm' for one label" in note for note in model.notes_)
    assert model.update(typed(TEST, 1)).classes_.tolist() == sorted(NAMES)


def test_numbers_and_gaps_that_were_saved_as_text_are_the_same_labels():
    model = fit(y=["1", "2", "1.0", "N/A"] * 60, label="y", regularizers=[LabelShares(shares={1: 2, 2: 1})])
    assert model.classes_.tolist() == ["1", "2"]


@pytest.mark.parametrize("modalities", [(), ("group", "year", "denied")])
def test_a_documents_answers_never_reach_its_theta(modalities):
    def denying(frame):
        return frame.with_columns(denied=pl.col("group").shift(2), year=pl.col("year").round())

    corpus = read(denying(TRAINING), modalities=modalities)
    model = fit(corpus, label="group", target="year", negative_label="denied")
    assert (model.transform(denying(TEST)) == model.transform(TEXTS)).all()


def test_labels_that_the_words_do_not_give_score_as_chance():
    rng = np.random.default_rng(0)
    noise = TRAINING.with_columns(group=rng.integers(0, 2, 240), year=rng.random(240))
    scores = fit(read(noise, modalities=["group"]), label="group", target="year", holdout=0.4).scores_
    assert scores["heldout_accuracy"] < 0.65 and scores["heldout_r2"] < 0.1


def test_vowpal_wabbit_gives_labels_and_targets_and_hides_them(tmp_path):
    for name, frame in ("training", TRAINING), ("test", TEST):
        lines = (f"d |text {text} |Group {group} |year {year:.1f}\n" for text, group, _, year in frame.rows())
        (tmp_path / f"{name}.vw").write_text("".join(lines), "utf-8")
    model = fit(Corpus.read(tmp_path / "training.vw"), label="group", target="year", n_topics=12)
    test = model.encoder_.read(tmp_path / "test.vw")
    assert (model.transform(test) == model.transform([text.split() for text in TEXTS])).all()
    scores = model.evaluate(test)
    assert scores["heldout_accuracy"] > 0.9 and scores["heldout_r2"] > 0.3
    # Every answer is scored, though training had neither its value nor that spelling of its modality.
    (tmp_path / "odd.vw").write_text(f"d |text {TEXTS[0]} |group other |year 3000\n", "utf-8")
    scores = model.evaluate(model.encoder_.read(tmp_path / "odd.vw"))
    assert scores["heldout_accuracy"] == 0 and scores["heldout_rmse"] > 900
    (tmp_path / "two.vw").write_text("a |text boat |group x\nb |text piano |Group y\n", "utf-8")
    with pytest.raises(ArtmError, match="spell it one way"):
        fit(Corpus.read(tmp_path / "two.vw"), label="group")


def test_labeled_lda_keeps_a_document_to_its_labels_topics():
    labelled = TRAINING.with_columns(tags=pl.when(pl.int_range(240) >= 8).then("tags"))
    model = ARTM(label="tags", labeled_lda=True, n_jobs=1).fit(read(labelled))
    used = model.fitted_.state.thetas[0][:, :4] > 0
    assert model.topic_ids_ == [0, 1, 2, 3] and used[:8].all()
    assert (used[8:] == MultiLabelBinarizer().fit_transform(TRAINING["tags"].to_list())[8:]).all()


def test_a_label_that_is_all_held_out_keeps_its_topic():
    rows = np.flatnonzero(TRAINING["group"] == "farm")
    model = fit(label="group", labeled_lda=True, holdout=rows)
    assert model.scores_["heldout_accuracy"] == 0 and model.score(TEST) > 0.9


def test_topics_are_shared_out_by_size_and_one_each_first():
    assert share_out(np.array([1.0, 90, 30]), 6).tolist() == [0, 1, 1, 1, 1, 2]
    assert share_out(np.array([1.0, 90, 30]), 2).tolist() == [1, 2]
    many = ARTM(label="y", max_passes=1).fit(CORPUS, np.arange(240) % 30)
    assert many.settings_.n_topics == 30


def test_guides_keep_their_topics_beside_labels():
    model = fit(label="group", guides={"Boats": ["boat", "harbour", "sailor"]})
    assert "boat" in model.topics()["words"][0] and model.score(TEST) > 0.9


def test_a_few_labelled_documents_are_enough():
    y = [group if d in (1, 2, 4, 7) else None for d, group in enumerate(TRAINING["group"])]
    assert fit(y=y, label="group").score(TEXTS, GROUPS) > 0.9


def test_negative_labels_lower_the_denied_probabilities():
    frame = TRAINING.with_columns(
        group=pl.when(pl.int_range(240) < 40).then("group"), denied=pl.col("group").shift(1)
    )
    corpus, denied = read(frame), frame["denied"][1:].replace_strict(sorted(NAMES), range(4)).to_numpy()

    def denied_mass(**more):
        state = fit(corpus, label="group", **more).fitted_.state
        return (state.thetas[0][1:, :4] @ state.phi[-4:, :4].T)[np.arange(239), denied].mean()

    assert denied_mass(negative_label="denied") < 0.8 * denied_mass()


def test_many_denials_wipe_out_no_topics_label():
    wrong = [NAMES[(d + 1 + d // 4 % 3) % 4] for d in range(240)]
    frame = TRAINING.with_columns(group=pl.when(pl.int_range(240) < 4).then("group"), denied=pl.Series(wrong))
    model = fit(read(frame), label="group", negative_label="denied")
    assert model.phi_[-4:].max(axis=0) == pytest.approx(1, abs=0.01)
    assert max(row["perplexity/group"] for row in model.fitted_.progress.history[5:]) < 1.1


def test_a_target_with_no_tilting_is_trained_to_the_end():
    usual, untilted = (fit(target="year", prediction_steps=steps).fitted_.settings.tol for steps in (None, 0))
    assert usual > untilted == fit().fitted_.settings.tol


def test_label_shares_are_approached():
    shares = dict.fromkeys(NAMES, 1) | {"sea": 7}
    model = fit(label="group", n_topics=12, regularizers=[LabelShares(shares=shares, tau=3)])
    assert (model.phi_[-4:] @ model.fitted_.state.shares)[sorted(NAMES).index("sea")] > 0.45


@pytest.mark.parametrize(
    "values", [[10, 9, 2, 33], [0.5, 1.5, 2.0, 3.0], [True, False, True, False], ["10", "09", "2", "=x"]]
)
def test_y_comes_back_in_its_own_type(values):
    y = np.tile(values, 60)
    model = fit(CORPUS.matrix(), y, label="y")
    assert model.classes_.tolist() == sorted(set(values))
    assert type(model.predict(CORPUS.matrix()).tolist()[0]) is type(values[0])
    assert model.score(CORPUS.matrix(), y) == np.mean(model.predict(CORPUS.matrix()) == y) > 0.9


def test_y_is_the_same_as_the_column_and_serves_scikit_learn(both):
    given = fit(read(TRAINING.drop("group")), pd.Series(TRAINING["group"]), label="GROUP", target="year")
    assert (given.phi_ == both.phi_).all()
    marks = pd.DataFrame(MultiLabelBinarizer().fit_transform(TRAINING["tags"]), columns=sorted(NAMES))
    assert fit(y=marks, label="tags").predictions(TEXTS).equals(fit(label="tags").predictions(TEXTS))


def test_a_search_stratifies_sorted_labels_and_scores_probabilities():
    frame, scoring = TEST.sort("group"), ["accuracy", "roc_auc_ovr"]
    search = GridSearchCV(
        ARTM(label="y", max_passes=5), {"n_topics": [4]}, cv=2, scoring=scoring, refit=False
    )
    results = search.fit(frame["text"].to_list(), frame["group"].to_numpy()).cv_results_
    assert all(results[f"mean_test_{name}"] > 0.8 for name in scoring)


@pytest.mark.parametrize("setting", ["label", "target"])
def test_scikit_learns_checks(setting):
    unmet = {
        "check_classifiers_regression_target": "a fraction may be a label",
        "check_supervised_y_2d": "one column is taken without a warning",
        "check_fit2d_1sample": "refused in other words",
    }
    model = ARTM(3, max_passes=3, n_jobs=1, **{setting: "y"})
    check_estimator(model, expected_failed_checks=unmet, on_skip=None)


def test_without_a_label_y_is_ignored():
    model = fit(y=TRAINING["group"])
    assert (model.phi_ == fit().phi_).all()
    assert not any(hasattr(model, name) for name in ("predict", "predict_proba", "classes_"))


def test_saving_threads_and_resuming_change_nothing(both, tmp_path):
    both.save(tmp_path / "model")
    settings = {"label": "GROUP", "target": "year", "tol": 0}
    whole, resumed = fit(**settings), fit(**settings, max_passes=6, n_jobs=2).resume(CORPUS, 9)
    assert ARTM.load(tmp_path / "model").predictions(TEXTS).equals(both.predictions(TEXTS))
    assert resumed.predictions(TEXTS).equals(whole.predictions(TEXTS))
    assert both.predictions(TEXTS).columns == ["predicted", "predicted_target"]
    assert both.predict([""]).tolist()[0] in NAMES


def test_predictions_outlast_edits_and_a_consensus():
    model = fit(label="group", target="year", n_topics=8)
    model.merge_topics([0, 1])
    assert model.score(TEST) > 0.7 and any("approximate" in note for note in model.notes_)
    model.edit(CORPUS, split=2, ban="boat")
    assert model.score(TEST) > 0.9 and not any("approximate" in note for note in model.notes_)
    model.edit(CORPUS, split=3, edit_passes=0)
    assert any("approximate" in note for note in model.notes_)
    given = ARTM(4, label="group", labeled_lda=True, n_jobs=1)
    assert fit_consensus(given, CORPUS, 2, holdout=0.2).model.scores_["heldout_accuracy"] > 0.9


@pytest.mark.parametrize("settings", [{}, {"labeled_lda": True}, {"target": "year"}])
def test_an_update_learns_a_new_label(settings):
    model = fit(label="tags", **settings)
    rng, words = np.random.default_rng(0), ["planet", "comet", "galaxy", "orbit", "rocket", "meteor"]
    space = [" ".join(rng.choice(words, 30)) for _ in range(60)]
    model.update(pl.DataFrame({"text": space, "tags": [["space"]] * 60}))
    assert model.predict(space[:5]).tolist() == [["space"]] * 5 and model.score(TEST) > 0.9
    model.update(TEST[:40].drop("tags"), TEST["tags"][:40])
    assert model.score(TEST) > 0.9 and len(model.thresholds_) == 5


def test_an_update_keeps_a_target_predicted():
    model = fit(target="year", n_topics=8)
    before, alpha = model.score(TEST), model.settings_.alpha
    assert model.update(pl.DataFrame(records(240, 2))).score(TEST) > before - 0.05 > 0.5
    assert model.settings_.alpha == alpha


def test_suggested_tags_come_from_the_words_alone():
    model = fit(suggest="tags", n_suggestions=2, holdout=0.2)
    table = model.suggestions(TEST)
    assert table.equals(model.suggestions(TEXTS)) and model.scores_["heldout_suggestion_recall"] > 0.9
    p = model.transform(TEXTS) @ model.phi_[-4:].T
    np.testing.assert_allclose(table["probabilities"].to_list(), -np.sort(-p)[:, :2], rtol=1e-5)
    assert table["suggested"].list.first().to_list() == np.array(sorted(NAMES))[p.argmax(axis=1)].tolist()


def test_lists_that_were_saved_as_text_are_lists():
    cells = pl.Series(["['a', \"o'b\"]", "[1, 2]", "[]", "[draft] x", None, "c; d"])
    assert read_values(cells, ";").rows() == [
        *[(0, "a"), (0, "o'b"), (1, "1"), (1, "2")],
        *[(3, "[draft] x"), (5, "c"), (5, "d")],
    ]
    joined = read(TRAINING.with_columns(pl.col("tags").list.join("; ")))
    assert any("list_separator ';'" in note for note in fit(joined, label="tags").notes_)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"label": "kind"}, "no column 'kind'"),
        ({"label": "text"}, "holds the documents' words"),
        ({"label": "year"}, "use target for numbers"),
        ({"label": "y", "y": ["a"] * 240}, "the one value 'a'"),
        ({"label": "y", "y": [1, 2]}, "y has 2 values"),
        ({"target": "group"}, "'sea', which is not a number"),
        ({"target": "y", "y": [3] * 240}, "is 3 in every document"),
        ({"labeled_lda": True}, "labeled_lda needs label"),
        ({"label": "group", "labeled_lda": True, "n_topics": 3}, "each of the 4 labels"),
        ({"label": "group", "negative_label": "tags"}, "has 'sea' in both"),
        ({"regularizers": ["label_shares"]}, "needs the setting label"),
        ({"label": "group", "regularizers": [LabelShares(shares={"sea": 1})]}, "no share for the label"),
        ({"label": "y", "y": ["a", "b", *[None] * 238], "holdout": [0, 1]}, "is held out"),
    ],
)
def test_what_cannot_be_learned_is_refused(settings, message):
    with pytest.raises(ArtmError, match=message):
        fit(**settings)
