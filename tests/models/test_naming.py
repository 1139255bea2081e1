import random

import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.errors import SettingsError
from artm_engine.models.edits.columns import Column, columns_of, with_columns
from artm_engine.models.names import namers
from artm_engine.models.names.terms import akin, topic_terms
from tests.models import themes


def texts_of(*subjects, joint=", "):
    """Each subject's first item is its commonest. Only the words within an item follow each other."""
    pick = random.Random(0)
    return [
        joint.join(pick.choices(items, [4] + [1] * (len(items) - 1), k=20))
        for _ in range(30)
        for items in (subject.split("|") for subject in subjects)
    ]


def names(model):
    return model.topics()["name"].to_list()


def phrase_counts(model):
    return [sum(term.is_phrase for term in terms) for terms in topic_terms(model.fitted_)]


def firsts(model):
    return {name.split(", ")[0] for name in names(model)}


ENGLISH = texts_of(
    "space shuttle|orbit|launch|moon|rocket",
    "hidden units|unit|layer|weight|gradient|unit|unit|unit|unit",
    "support vector machine|kernel|margin|slack",
)


@pytest.fixture(scope="module")
def english():
    return ARTM(3).fit(ENGLISH)


def test_names_start_with_whole_phrases_as_they_are_written(english):
    assert firsts(english) == {"space shuttle", "hidden units", "support vector machine"}
    for name in names(english):
        words = name.replace(",", "").split()
        assert not any(akin(a, b) for i, a in enumerate(words) for b in words[:i])


def test_words_with_punctuation_between_them_make_no_phrase(english):
    assert phrase_counts(english) == [1, 1, 1]


def test_a_loaded_model_has_the_same_names(english, tmp_path):
    english.save(tmp_path)
    assert names(ARTM.load(tmp_path)) == names(english)


@pytest.mark.parametrize(
    "options", [{"phrases": True}, {"phrases": True, "phrase_modalities": True}, {"ngrams": 2}]
)
def test_a_corpus_with_phrases_of_its_own_lends_them(options):
    model = ARTM(3).fit(Corpus.from_texts(ENGLISH, **options))
    assert "space shuttle" in firsts(model)
    assert not any(name.count("shuttle") > 1 for name in names(model))


def test_russian_phrases_agree_in_gender_number_and_case():
    texts = texts_of(
        "верховной рады|депутат|закон|фракция",
        "вооружённых сил|танк|учения|солдат",
        "чемпионате мира|медаль|гонка|финал",
        "Марии Захаровой|брифинг|дипломат|посол",
    )
    expected = {"верховная рада", "вооруженные силы", "чемпионат мира", "мария захарова"}
    assert firsts(ARTM(4).fit(texts)) == expected


def test_chinese_phrases_have_no_spaces_and_do_not_cross_commas():
    model = ARTM(2).fit(texts_of("人民币升值|汇率|美元|银行", "艾滋病防治|医院|患者|疫苗", joint="，"))
    assert firsts(model) == {"人民币升值", "艾滋病防治"}
    assert phrase_counts(model) == [1, 1]


def test_a_name_holds_one_form_of_a_word_and_not_what_all_topics_share():
    tokens = ["said", "israel", "israeli", "israelis", "arab", "peace", "game", "team", "goal"]
    X = np.array([[22, 20, 19, 18, 17, 16, 0, 0, 0], [22, 0, 0, 0, 0, 0, 20, 19, 18]] * 20)
    model = ARTM(2, distinctness=0).fit(Corpus.from_matrix(X, tokens))
    assert {words[0] for words in model.topics()["words"]} == {"said"}
    assert set(names(model)) == {"israel, arab, peace", "game, team, goal"}


def test_a_bag_s_function_words_stay_out_of_names():
    tokens = ["the", "of", "orbit", "moon", "rocket", "что", "быть", "клетка", "ген", "белок"]
    model = ARTM(2).fit(Corpus.from_matrix(np.kron(np.eye(2), [9, 8, 5, 4, 3]).repeat(9, axis=0), tokens))
    assert set(names(model)) == {"orbit, moon, rocket", "клетка, ген, белок"}


def test_a_matrix_without_tokens_is_named_by_its_columns():
    model = ARTM(2).fit(np.array([[9, 5, 2, 0, 0, 0], [0, 0, 0, 2, 5, 9]] * 10))
    assert set(names(model)) == {"columns 0, 1, 2", "columns 5, 4, 3"}


@pytest.mark.parametrize("n_words", [1, 2, 4, 12])
def test_copies_and_dead_topics_get_distinct_names(n_words):
    X = np.random.default_rng(n_words).poisson(3, (20, n_words)) + 1
    model = ARTM(1, n_background=1, max_passes=3).fit(
        Corpus.from_matrix(X, [f"w{w}" for w in range(n_words)])
    )
    copies = [Column(new, (0,)) for new in range(2, 8)]
    dead = [Column(new, counts=np.zeros(n_words)) for new in (8, 9)]
    model.fitted_ = with_columns(model.fitted_, [*columns_of(model.fitted_), *copies, *dead])
    assert len({frozenset(name.split(", ")) for name in names(model)}) == 10
    assert [name.startswith("(dead)") for name in names(model)] == model.topics()["dead"].to_list()


def test_a_kept_name_lapses_when_its_topic_is_about_something_else():
    X = np.kron(np.eye(2), np.arange(1, 41)).repeat(10, axis=0)
    model = ARTM(2).fit(X)
    model.hide_topics(0)
    before = names(model)
    model.fitted_ = with_columns(model.fitted_, [Column(0, (1,)), Column(1, (0,))])
    assert names(model) == before[::-1]


def test_a_namer_sees_words_phrases_and_documents_and_is_not_needed_again(english, tmp_path, monkeypatch):
    model, seen = ARTM(3).fit(ENGLISH), {}
    model.rename_topic(0, "Mine")

    def namer(topic):
        seen[topic.id] = topic
        return topic.phrases[0].title() if topic.id == 1 else None

    model.name_topics(namer, ENGLISH)
    assert set(seen) == {1, 2}
    assert names(model) == ["Mine", seen[1].phrases[0].title(), names(english)[2]]
    best = seen[2].documents[0]
    assert best.text in ENGLISH and seen[2].words[0] in best.text and best.share > 0.9

    model.save(tmp_path)
    monkeypatch.setattr(namers, "_registered", {})
    loaded = ARTM.load(tmp_path).resume(ENGLISH, 3)
    assert names(loaded) == names(model)


def test_a_namer_without_texts_gets_the_known_words_and_cannot_repeat_a_name():
    corpus = Corpus.from_texts(themes.TEXTS)
    model, texts = ARTM(4).fit(corpus), []
    model.name_topics(lambda topic: texts.append(topic.documents[0].text) or "Same", corpus)
    assert names(model) == ["Same", "Same #1", "Same #2", "Same #3"]
    assert all(words[0] in text for words, text in zip(model.topics()["words"], texts, strict=True))
    model.name_topics(lambda topic: f"{topic.id} of {len(topic.documents)}")
    assert names(model)[3] == "3 of 0"


@pytest.mark.parametrize(
    ("namer", "message"),
    [
        (lambda topic: 1 / topic.id, "failed on topic 0: ZeroDivisionError"),
        (lambda topic: ["a"], "not None or up to 200"),
        ("absent", "'absent' is not registered"),
    ],
)
def test_a_bad_namer_is_reported(english, namer, message):
    before = names(english)
    with pytest.raises(SettingsError, match=message):
        english.name_topics(namer)
    assert names(english) == before
