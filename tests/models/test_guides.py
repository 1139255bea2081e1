import random

import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.guides.sheet import read_guides
from artm_engine.models.judging.consensus import fit_consensus
from tests.models.themes import LABELS, TEXTS, THEMES

CORPUS = Corpus.from_texts(TEXTS)


@pytest.fixture(scope="module")
def noisy():
    """Some documents lack a seed word, and all have stray words of other subjects."""
    pick, words = random.Random(0), " ".join(THEMES.values()).split()
    return Corpus.from_texts([" ".join(text.split()[:20] + pick.choices(words, k=3)) for text in TEXTS * 2])


def fit(guides, corpus=CORPUS, n_topics=4, **options):
    return ARTM(n_topics, guides=guides, n_jobs=1, **options).fit(corpus)


def themes_of(model):
    """The theme of each topic's first word."""
    return [
        next(name for name, own in THEMES.items() if words[0] in own.replace("ё", "е"))
        for words in model.topics()["words"]
    ]


@pytest.mark.parametrize("options", [{}, {"recipe": "plsa"}, {"guide_form": "multiplicative"}])
def test_seed_words_in_any_form_choose_and_name_the_first_topics(options):
    model = fit({"Winter": "Снега, морозами", "Tunes": ["Pianos", "harpsichord"]}, **options)
    assert themes_of(model)[:2] == ["зима", "music"] and len(set(themes_of(model))) == 4
    assert model.topics()["name"][:2].to_list() == ["Winter", "Tunes"]
    assert "The corpus lacks these words of 'Tunes': 'harpsichord'." in model.notes_


@pytest.mark.parametrize(
    "guide",
    [
        {"texts": "A tractor in the orchard."},
        {"documents": [2, 6]},
        {"fragments": [{"document": 2, "text": TEXTS[2][:60]}]},
        {"fragments": [{"document": 2, "start": 0, "end": 60}]},
    ],
)
def test_examples_guide_a_topic_too(guide):
    assert themes_of(fit({"mine": guide}))[0] == "farm"


def test_black_lists_give_zeros_that_hold_in_a_saved_model(tmp_path):
    guide = {"words": "boat", "not_words": "anchors", "not_documents": ["4"]}
    fit({"sea": guide}).save(tmp_path / "m")
    model = ARTM.load(tmp_path / "m")
    assert model.phi_[model.encoder_.word_id("anchor"), 0] == 0
    barred, other = model.transform([TEXTS[4], TEXTS[8]])[:, 0]
    assert barred == 0 and other > 0.7
    # Another document with that id is not the one that was meant.
    assert model.transform(Corpus.from_texts([TEXTS[8]], ids=["4"]))[0, 0] == other


def test_a_group_divides_its_subject():
    model = fit({"outdoors": {"words": "boat tractor", "topics": 2}})
    assert set(themes_of(model)[:2]) == {"sea", "farm"}
    assert model.guided_topics().select("guide", "id").rows() == [("outdoors", 0), ("outdoors", 1)]


def test_stray_seed_words_give_a_group_no_other_subject(noisy):
    model = fit({"sea": {"words": "boat anchor", "topics": 2}}, noisy, 5)
    assert all(set(words) < set(THEMES["sea"].split()) for words in model.topics(4)["words"][:2])


def test_a_rare_subject_gets_a_topic_only_with_a_guide():
    pick, rare = random.Random(1), ["comet", "orbit", "rocket", "planet", "crater"]
    texts = [*TEXTS * 2, *(" ".join(rare + pick.choices(rare, k=7)) for _ in range(5))]
    corpus = Corpus.from_texts(texts)
    assert all(words[0] not in rare for words in fit(None, corpus, 3).topics()["words"])
    model = fit({"space": "comet"}, corpus, 3)
    assert set(model.topics(5)["words"][0]) == set(rare)
    assert np.flatnonzero(model.transform(corpus).argmax(axis=1) == 0).tolist() == list(range(240, 245))


@pytest.mark.parametrize("seeds", [["boat"], ["boat", "piano"]])
def test_a_spare_topic_does_not_take_a_guides_subject(noisy, seeds):
    largest = fit(seeds, noisy, 10).transform(noisy).argmax(axis=1)
    assert all((largest[t::4] == t).mean() > 0.9 for t in range(len(seeds)))


def test_guides_follow_checkpoints_updates_and_edits(tmp_path):
    guides, options = {"sea": "boat"}, {"n_topics": 5, "tol": 0}
    whole = fit(guides, max_passes=12, **options)
    fit(guides, max_passes=5, **options).save(tmp_path / "m")
    np.testing.assert_array_equal(ARTM.load(tmp_path / "m").resume(CORPUS, 7).phi_, whole.phi_)
    assert themes_of(whole.update(["boat harbour captain"] * 3))[0] == "sea"
    whole.merge_topics([0, 4], CORPUS)
    assert whole.guided_topics()["id"].to_list() == whole.fitted_.roster.heirs.get(0, [0])


def test_the_number_of_topics_leaves_room_for_the_guides():
    guides = {f"guide {i}": "boat" for i in range(15)}
    assert fit(guides, n_topics=None, max_passes=1).settings_.n_topics == 25
    with pytest.raises(SettingsError, match="ask for 15 topics"):
        fit(guides)


def test_guides_for_every_subject_are_not_left_to_share_them_with_spare_topics():
    model = fit({name: " ".join(words.split()[:2]) for name, words in THEMES.items()}, n_topics=None)
    assert model.settings_.n_topics <= len(THEMES) + 2
    found = np.array(model.topics()["name"])[model.transform(CORPUS).argmax(axis=1)]
    assert (found == np.array(LABELS)).mean() > 0.9


@pytest.mark.parametrize(
    ("guides", "error", "message"),
    [
        ({"x": "harpsichord, the"}, InputError, "nothing that the guide 'x' asks for"),
        ({"x": {"words": "boat", "not_words": "boats"}}, SettingsError, "forbids"),
        (["x: boat", "x: piano"], SettingsError, "two guides"),
        ({"x": {}}, SettingsError, "has no words"),
        ({"x": [True]}, SettingsError, "in quotes"),
        ({"x": {"fragments": [{"document": 1, "start": 3}]}}, SettingsError, "either its text"),
    ],
)
def test_a_bad_guide_is_named(guides, error, message):
    with pytest.raises(error, match=message):
        fit(guides)


def test_a_sheet_of_guides_is_read_as_people_save_it(tmp_path):
    path = tmp_path / "guides.csv"
    rows = [
        "My guides;;;",
        "Topic;Word;Documents;Text",
        "Зима;снег, мороз;;",
        "зима;;3;",
        "",
        "sea;;0;a boat",
    ]
    path.write_bytes("\r\n".join(rows).encode("utf-16"))
    winter, sea = read_guides(path, [])
    assert (winter.name, winter.words, winter.documents) == ("Зима", ("снег", "мороз"), ("3",))
    assert (sea.fragments[0].document, sea.fragments[0].text) == ("0", "a boat")
    model = fit(None, Corpus.from_texts(pl.DataFrame({"text": TEXTS, "theme": LABELS})), guide_file=path)
    model.save(tmp_path / "m")
    path.unlink()
    assert themes_of(ARTM.load(tmp_path / "m").update(["снег метель"]))[:2] == ["зима", "sea"]
    model.merge_topics([2, 3], TEXTS)
    assert themes_of(model)[:2] == ["зима", "sea"]


def test_a_sheets_unused_column_is_named_and_its_ids_may_be_listed_or_decimals(tmp_path):
    (tmp_path / "g.csv").write_text(
        'topic,Seed words,avoid,documents\nsea,boat,piano,\nfarm,,,"2.0, 6, 9999"\n'
    )
    model = fit(None, guide_file=tmp_path / "g.csv")
    assert themes_of(model)[:2] == ["sea", "farm"]
    assert "The corpus lacks these documents of 'farm': '9999'." in model.notes_
    assert any("not used: 'avoid'" in note for note in model.notes_)


def test_a_guides_documents_are_never_held_out():
    model = ARTM(4, guides={"mine": {"documents": np.array([2])}}, n_jobs=1)
    assert themes_of(model.fit(CORPUS, holdout=[1, 2, 3]))[0] == "farm"
    assert model.guided_topics()["seeds"][0].len()
    assert themes_of(fit_consensus(model, CORPUS, 2, holdout=[1, 2, 3]).model)[0] == "farm"


@pytest.mark.parametrize(
    "guide", [{"documents": 2}, {"fragments": [{"document": 2, "text": TEXTS[2][-40:]}]}]
)
def test_the_id_of_a_split_document_stands_for_its_pieces(guide):
    assert themes_of(fit({"mine": guide}, Corpus.from_texts(TEXTS, split_into=10)))[0] == "farm"


def test_guides_cannot_change_when_a_fit_is_resumed():
    with pytest.raises(SettingsError, match="guides cannot change"):
        fit({"mine": "boat"}, max_passes=1).set_params(guides={"mine": "piano"}).resume(CORPUS, 1)


def test_guides_keep_their_subjects_beside_labels():
    corpus = Corpus.from_texts(pl.DataFrame({"text": TEXTS, "theme": LABELS}))
    model = fit({"Winter": "снег", "Boats": "boat"}, corpus, label="theme")
    assert themes_of(model)[:2] == ["зима", "sea"] and model.topics()["share"].min() > 0.2
