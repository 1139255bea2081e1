import copy

import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.errors import ArtmError, SettingsError
from artm_engine.models.exports import tables
from artm_engine.models.judging.matching import similarities
from tests.models.test_naming import ENGLISH, names
from tests.models.themes import LABELS, TEXTS, THEMES

CORPUS = Corpus.from_texts(TEXTS)
WAYS = {
    "default": {},
    "em": {"algorithm": "em", "init": "clusters"},
    "online": {"algorithm": "online", "init": "clusters"},
    "gibbs": {"algorithm": "gibbs", "init": "clusters", "max_passes": 30},
    "sparse": {"recipe": "sparse"},
}


@pytest.fixture
def model():
    return ARTM(4).fit(CORPUS)


def topic_of(model, theme):
    theta = model.transform([THEMES[theme]])[0, : model.settings_.n_topics]
    return model.topic_ids_[theta.argmax()]


def by_id(model, column="name"):
    return dict(model.topics().select("id", column).rows())


@pytest.mark.parametrize("way", WAYS)
def test_a_merge_and_a_split_leave_the_other_topics_their_ids_names_and_meaning(way, tmp_path):
    model = ARTM(4, **WAYS[way]).fit(CORPUS)
    first, sea, music = copy.copy(model), topic_of(model, "sea"), topic_of(model, "music")
    new = len(model.topic_ids_)

    model.merge_topics([music, sea], CORPUS)
    assert sea not in model.topic_ids_ and model.n_passes_ > first.n_passes_
    assert topic_of(model, "sea") == topic_of(model, "music") == music
    model.save(tmp_path)
    model = ARTM.load(tmp_path)
    model.split_topic(music, CORPUS)

    assert {topic_of(model, "sea"), topic_of(model, "music")} == {new, new + 1}
    assert model.edits_["heirs"] == {sea: [new, new + 1], music: [new, new + 1]}
    assert model.topics()["background"].to_list() == sorted(model.topics()["background"])
    alike = similarities(first, model)
    # The sparse recipe gives one theme to the background, and that theme's topic fades with any further pass.
    others = {topic for topic, share in by_id(first, "share").items() if share > 0.1} - {sea, music, 4}
    assert others
    for topic in others:
        assert alike[topic, model.topic_ids_.index(topic)] > 0.98
        assert by_id(model)[topic] == by_id(first)[topic]


def test_a_merge_without_documents_adds_the_counts_and_keeps_the_rest_exactly(model):
    old, cohesion = model.fitted_.state, model.health()["cohesion"]
    model.merge_topics([3, 1])
    state, beta = model.fitted_.state, old.beta["text"]
    assert model.topic_ids_ == [0, 2, 3] and model.n_topics == 3 and model.n_passes_ == old.passes
    np.testing.assert_array_equal(state.phi[:, :2], old.phi[:, [0, 2]])
    counts = old.n_wt[:, 1] + old.n_wt[:, 3]
    np.testing.assert_allclose(state.n_wt[:, 2], counts)
    np.testing.assert_allclose(state.phi[:, 2], (counts + beta) / (counts + beta).sum(), rtol=2e-3)
    np.testing.assert_allclose(state.shares[2], old.shares[[1, 3]].sum())
    np.testing.assert_array_equal(model.health()["cohesion"], [cohesion[0], cohesion[2], np.nan])
    assert "perplexity" not in model.scores_ and model.scores_["dead_topics"] == 0
    assert "perplexity" in model.resume(CORPUS, 1).scores_


def test_topics_can_be_merged_into_the_background_and_out_of_it():
    model = ARTM(4, n_background=1).fit(CORPUS)
    model.merge_topics([4, 0], CORPUS)
    assert by_id(model, "background") == {1: False, 2: False, 3: False, 4: True}
    model.merge_topics([1, 4], CORPUS)
    assert by_id(model, "background") == {1: False, 2: False, 3: False}


def test_an_id_is_never_used_twice(model):
    model.merge_topics([0, 3])
    model.split_topic(0, CORPUS)
    model.merge_topics([4, 5])
    model.split_topic(4, CORPUS, parts=3)
    assert model.topic_ids_ == [1, 2, 6, 7, 8]
    assert list(model.get_feature_names_out()) == [f"topic_{t}" for t in model.topic_ids_]
    with pytest.raises(SettingsError, match="no topic 3 any more: it went into 6, 7, 8"):
        model.hide_topics(3)


def test_names_and_hiding_change_no_number_and_can_be_undone(model, tmp_path):
    automatic, theta, scores = names(model), model.transform(CORPUS), model.scores_
    model.edit(CORPUS, rename={1: " Новое\n имя ", 2: automatic[3]}, hide=[0])
    model.save(tmp_path)
    model = ARTM.load(tmp_path)
    assert names(model)[:3] == [automatic[0], "Новое имя", automatic[3]] and len(set(names(model))) == 4
    assert model.health()["name"].to_list() == model.topic_scores()["name"].to_list() == names(model)
    assert by_id(model, "hidden") == {0: True, 1: False, 2: False, 3: False}
    assert 0 not in tables.documents_table(model, CORPUS, model.infer(CORPUS))["top1_topic"]
    np.testing.assert_array_equal(model.transform(CORPUS), theta)
    assert model.scores_ == scores
    model.edit(rename={1: "", 2: ""}, unhide=0)
    assert names(model)[:3] == automatic[:3] and not model.topics()["hidden"].any()


@pytest.mark.parametrize("way", WAYS)
def test_banned_words_stay_at_zero_and_count_for_nothing(way, tmp_path):
    model = ARTM(4, **WAYS[way]).fit(CORPUS)
    rows = [CORPUS.encoder.word_id(word) for word in ("piano", "ёлка")]
    notes = model.ban_words(["Pianos", "ёлками", "zeppelin"])
    assert any("does not know: 'zeppelin'" in note for note in notes)
    model.save(tmp_path)
    for each in model, ARTM.load(tmp_path).resume(TEXTS, 5):
        assert not each.phi_[rows].any() and sorted(each.edits_["banned"]) == ["piano", "елка"]
        np.testing.assert_allclose(each.phi_.sum(axis=0), 1, rtol=1e-5)
        np.testing.assert_array_equal(*each.transform(["piano boat piano river", "boat river"]))
        assert each.infer(["piano"]).empty.all()
        assert "piano" not in str(each.topics(100).rows()) + str(tables.phi_table(each)["word"].to_list())
        assert np.isfinite(each.evaluate(TEXTS)["heldout_perplexity"])


def test_edits_outlast_an_update(model):
    model.edit(TEXTS, merge=[3, 0], rename={1: "Mine"}, hide=2, ban="piano")
    before = by_id(model)
    model.update([f"{text} piano" for text in TEXTS[:40]])
    assert by_id(model) == before and model.edits_["hidden"] == [2]
    assert not model.phi_[model.encoder_.word_id("piano")].any()


def test_unbanning_undoes_a_ban_at_once_or_by_training(model):
    phi, w = model.phi_, CORPUS.encoder.word_id("piano")
    model.ban_words("piano")
    model.unban_words("pianos")
    np.testing.assert_array_equal(model.phi_, phi)
    model.ban_words("piano", CORPUS)
    model.unban_words("piano", CORPUS)
    np.testing.assert_allclose(model.phi_[w], phi[w], atol=0.005)
    assert model.unban_words("boat") == ["Were not banned: 'boat'."]


@pytest.mark.parametrize("options", [{}, {"phrases": True}, {"ngrams": 2}])
def test_a_ban_takes_the_phrases_that_hold_the_word(options):
    corpus = Corpus.from_texts(ENGLISH, **options)
    model = ARTM(3).fit(corpus)
    assert "shuttle" in str(names(model))
    model.ban_words("shuttles", corpus)
    shown = [model.topics(100, modality).rows() for modality in corpus.vocabulary.modalities]
    assert "shuttle" not in str(shown) and "orbit" in str(shown)


def test_a_ban_takes_a_word_out_of_a_namer_s_names():
    model = ARTM(3).fit(ENGLISH)
    model.name_topics(lambda topic: " ".join(topic.words[:7]).upper())
    rare = min((name.split()[-1] for name in names(model)), key=len)
    model.ban_words(rare.lower())
    assert not any(rare in name.upper().replace(",", "").split() for name in names(model))


def test_a_matrix_s_columns_are_banned_by_number():
    X = CORPUS.matrix()
    model = ARTM(4).fit(X)
    model.edit(X, ban=[3], split=[0])
    assert not model.components_[:, 3].any() and model.transform(X).shape == (len(TEXTS), 5)


def test_part_of_the_documents_is_not_trained_on_unless_asked(model):
    part, passes = (
        [text for text, label in zip(TEXTS, LABELS, strict=True) if label == "sea"],
        model.n_passes_,
    )
    notes = model.merge_topics([0, 1], part)
    assert model.n_passes_ == passes and any("25% of the words" in note for note in notes)
    model.edit(part, edit_passes=2)
    assert model.n_passes_ == passes + 2


@pytest.mark.parametrize(
    ("X", "edits", "message"),
    [
        (None, {"merge": [0, 1], "hide": 9}, "no topic 9; the ids are 0, 2, 3"),
        (None, {"merge": [1, 1]}, "two or more different"),
        (None, {"merge": ["0,x"]}, "valid integer"),
        (None, {"split": 1}, "split needs the training documents"),
        (None, {"ban": "boat", "rename": {0: "A", 1: "a"}}, "cannot both be called"),
        (None, {"rename": {0: "x" * 201}}, "at most 200"),
        (None, {"hide": [0, 1, 2, 3]}, "must stay visible"),
        (None, {"hide": 1, "unhide": 1}, "both hide and unhide"),
        (None, {"ban": " ".join(THEMES.values()).split()}, "every word"),
        (None, {"colour": 1}, "unknown setting"),
        (["nothing known"], {"merge": [0, 1]}, "no document has a word"),
        (TEXTS[:1], {"split": 1}, "too few"),
        ([], {"split": 1}, "too few|no document"),
        (CORPUS, {"merge": [0, 1], "namer": lambda topic: topic.missing}, "failed on topic"),
    ],
)
def test_a_failed_edit_leaves_the_model_as_it_was(model, X, edits, message):
    def everything():
        state = model.fitted_.state
        return str(
            [model.get_params(), model.fitted_.roster, vars(model.fitted_.progress), state.n_wt.tolist()]
        )

    before, topics = everything(), model.topics()
    with pytest.raises(ArtmError, match=message):
        model.edit(X, **edits)
    assert everything() == before and model.topics().equals(topics)
