import copy
import random

import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.corpus.identity import hash_strings
from artm_engine.corpus.updates import memory
from artm_engine.em import online
from artm_engine.errors import InputError, SettingsError
from artm_engine.regularizers.coherence import Cohere
from tests.models.themes import THEMES
from tests.planted import plant

OLD = [words.split() for words in THEMES.values()]
SPACE = ["galaxy", "planet", "comet", "telescope", "orbit", "nebula", "asteroid", "rocket"]


def day(seed, themes=OLD, n=30):
    pick = random.Random(seed)
    return [" ".join(pick.choices(theme, k=30)) for _ in range(n) for theme in themes]


@pytest.fixture(scope="module")
def fitted():
    return ARTM(n_topics=4).fit(day(0))


@pytest.fixture
def model(fitted):
    return copy.copy(fitted)


def names(model):
    return dict(model.topics().select("id", "name").rows())


def topic_of(model, word):
    return model.topic_ids_[model.transform([word])[0].argmax()]


def count(model, word):
    w = model.encoder_.word_id(word)
    return 0 if w is None else model.fitted_.state.n_wt[w].sum()


def test_a_plain_update_is_em_on_the_new_documents_over_the_stored_counts(monkeypatch):
    monkeypatch.setattr(online, "LEAST_FIRMNESS", 1)
    monkeypatch.setattr(online, "RECENCY", 0)
    old, new = np.split(plant(n_documents=200)[0], 2)
    new = new * (old.sum(axis=0) > 0)
    model = ARTM(n_topics=4, algorithm="em", reuse_theta=False, document_passes=3, max_passes=5).fit(old)
    stored, phi = model.fitted_.state.n_wt[:, :4] * 0.75, model.phi_.astype(float)
    documents = np.unique(new, axis=0)
    model.update(new, update_passes=2, max_new_topics=0, forgetting=0.25)
    for _ in range(2):
        theta = np.full((len(documents), 4), 0.25)
        for _ in range(3):
            theta *= documents / np.maximum(theta @ phi.T, 1e-30) @ phi
            theta /= np.maximum(theta.sum(axis=1, keepdims=True), 1e-30)
        n_wt = stored + phi * ((documents / np.maximum(theta @ phi.T, 1e-30)).T @ theta)
        phi = n_wt / n_wt.sum(axis=0)
    assert model.phi_ == pytest.approx(phi, abs=1e-5)


def test_daily_updates_come_near_a_refit():
    counts = plant(n_documents=2200, n_words=300, n_topics=8, length=20)[0]
    model = ARTM(n_topics=8)
    for part in np.split(counts[200:], 10):
        model.partial_fit(part)
    refit = ARTM(n_topics=8).fit(counts[200:])
    assert model.score(counts[:200]) > refit.score(counts[:200]) - 0.05
    assert model.fitted_.state.n_wt.sum(axis=1) == pytest.approx(model.fitted_.state.n_w, rel=1e-3, abs=1e-3)


def test_the_result_depends_on_neither_threads_nor_saving(model, tmp_path):
    model.save(tmp_path / "m")
    loaded = ARTM.load(tmp_path / "m").set_params(n_jobs=1)
    new = day(1, [*OLD, SPACE])
    assert loaded.update(new).version_ == model.set_params(n_jobs=3).update(new).version_
    loaded.save(tmp_path / "m")
    assert ARTM.load(tmp_path / "m").changes_ == model.changes_


def test_a_document_is_known_by_its_id_or_else_by_its_content(model):
    version = model.version_
    assert model.update(day(0)[::-1]).version_ == version and model.changes_.repeated == 120
    assert model.update(Corpus.from_texts(day(0), ids=range(120))).version_ == version
    assert model.update(["boat 1", "boat 2", "boat 2", "boat zebra", "", None]).changes_.documents == 3
    assert model.update([{"id": "x", "text": "piano"}, {"id": "y", "text": "piano"}]).changes_.documents == 2
    changes = model.update([{"id": "x", "text": "violin"}, {"id": None, "text": "piano"}]).changes_
    assert (changes.documents, changes.repeated, changes.revised) == (0, 2, 1)


def test_ids_that_start_again_are_row_numbers_but_a_correction_is_no_new_document():
    def rows(texts, name="{}"):
        return [{"id": name.format(n), "text": text} for n, text in enumerate(texts, 1)]

    first = rows(day(0))
    model = ARTM(n_topics=4).fit(first)
    changes = model.update(rows(["boat 1", "boat 2", *day(0)[2:]])).changes_
    assert (changes.documents, changes.revised) == (0, 2)
    for grown, n_new in ((first + rows(day(1)[:5]), 5), (rows(day(2))[::-1], len(first)), (first, 0)):
        assert model.update(grown).changes_.documents == n_new
        assert not model.update(grown).changes_.documents
    assert not model.update(rows(day(3), "d{}")).update(rows(day(4), "d{}")).changes_.documents


@pytest.mark.parametrize(("file", "options"), [("a.txt", {}), ("a.csv", {}), ("a.csv", {"split_into": 10})])
def test_row_numbers_are_not_ids(file, options, tmp_path):
    def written(seed):
        (tmp_path / file).write_text("\n".join(["text"] * file.endswith("csv") + day(seed)), "utf-8")
        return tmp_path / file

    model = ARTM(n_topics=4).fit(Corpus.read(written(0), cache=tmp_path / "cache", **options))
    assert not model.update(model.encoder_.read(written(0), **options)).changes_.documents
    new = model.encoder_.read(written(1), **options)
    assert model.update(new).changes_.documents == len(new)


def test_the_stored_hashes_never_change():
    assert hash_strings(["", "a", "ёлка 7"]).tolist() == [0, 6686611964701228038, 13231282870685957495]


def test_a_rare_word_enters_with_its_earlier_uses_and_is_not_stored_as_text(tmp_path):
    model = ARTM(n_topics=4).fit(Corpus.from_texts([*day(0), "boat kayak"], min_df=4))
    model.update(["sailor kayak", "anchor kayak kayak"]).save(tmp_path / "m")
    assert not any(b"kayak" in file.read_bytes() for file in (tmp_path / "m").iterdir())
    model = ARTM.load(tmp_path / "m").update(["harbour kayaks"])
    assert model.changes_.new_words == ["kayaks"] and count(model, "kayak") == pytest.approx(4)
    assert topic_of(model, "kayak") == topic_of(model, "boat")


def test_common_stop_and_banned_words_stay_out():
    def filled(texts):
        return [f"{text} reuters the zebra" for text in texts]

    model = ARTM(n_topics=4).fit(Corpus.from_texts(filled(day(0)), stop_words=["zebra"]))
    model.edit(ban=["boat"])
    assert not model.update(filled(day(1))).changes_.n_new_words
    assert not model.phi_[model.encoder_.word_id("boat")].any()


def test_the_waiting_words_are_bounded(model, monkeypatch):
    monkeypatch.setattr(memory, "MAX_WAITING", 10)
    model.update(
        [f"boat kayak w{'x' * n}y" for n in range(2)] + [" ".join(f"z{'q' * n}" for n in range(1, 40))]
    )
    assert len(model.fitted_.memory.waiting) == 10
    assert model.update(["kayak river"]).changes_.new_words == ["kayak"]


def test_other_modalities_and_bags_of_words_grow():
    rows = [{"text": text, "by": f"author{d % 4}"} for d, text in enumerate(day(0))]
    model = ARTM(n_topics=4).fit(Corpus.from_texts(rows, modalities=["by"]))
    model.update([{"text": text, "by": "newcomer"} for text in day(1, [SPACE])])
    assert model.topics(1, "by")["words"][4].to_list() == ["newcomer"]
    assert model.topics(1, "by")["words"][0][0].startswith("author")

    bags = ARTM(n_topics=4).fit([text.split() for text in day(0)])
    assert bags.update([["boat", "Kayaks"]]).changes_.new_words == ["Kayaks"]
    assert bags.update(Corpus.from_matrix([[1, 2]], ["canoe", "boat"])).changes_.new_words == ["canoe"]


def test_an_emerging_topic_is_added_once_and_a_fading_one_reported(model):
    before = names(model)
    changes = model.update(day(1, [*OLD[1:], SPACE])).changes_
    assert (changes.emerging, changes.fading) == ([4], [topic_of(model, "boat")])
    assert set(names(model)[4].split(", ")) < set(SPACE) and before.items() < names(model).items()
    assert not model.update(day(2, [*OLD, SPACE])).changes_.emerging
    assert (model.n_topics, topic_of(model, "comet"), set(model.health()["status"])) == (5, 4, {"ok"})


def test_edits_and_names_outlast_updates_and_refits(model):
    sea, music, farm = (topic_of(model, word) for word in ("boat", "piano", "soil"))
    model.edit(rename={sea: "Sea"}, hide=[music], ban=["tomato"])
    model.retire_ids(9).update(day(1))
    refit = ARTM(n_topics=4, random_state=3).fit(day(2, [SPACE, *OLD[2::-1]])).inherit(model)
    assert [topic_of(refit, word) for word in ("boat", "piano", "soil", "comet")] == [sea, music, farm, 9]
    assert (refit.changes_.emerging, refit.changes_.retired) == ([9], [topic_of(model, "снег")])
    for each in (model, refit):
        assert names(each)[sea] == "Sea" and each.topics().filter("hidden")["id"].to_list() == [music]
        assert not each.phi_[each.encoder_.word_id("tomato")].any()
    assert names(refit)[farm] == names(model)[farm]


def test_a_name_stays_when_its_words_move_on():
    wide = [[f"{letter}{'xyz'[i % 3]}{'bcdfghjklmnpqrtv'[i // 3]}k" for i in range(48)] for letter in "bcd"]
    model = ARTM(n_topics=3).fit(day(0, wide))
    before = names(model)
    others = [[word for word in theme if word not in str(before)] for theme in wide]
    model.update(day(1, others), forgetting=0.99, max_new_topics=0)
    assert names(model) == before and sorted(model.changes_.moved) == [0, 1, 2]


@pytest.mark.parametrize(
    "options",
    [
        *({"recipe": recipe} for recipe in ("fast", "plsa", "lda", "sparse", "thetaless", "robust")),
        {"algorithm": "online", "init": "clusters"},
        {"algorithm": "gibbs", "max_passes": 30},
        {"document_weights": "equal", "n_background": 1},
        {"regularizers": [Cohere()]},
    ],
    ids=str,
)
def test_every_kind_of_model_updates(options, tmp_path):
    ARTM(n_topics=4, **options).fit(day(0)).save(tmp_path / "m")
    model = ARTM.load(tmp_path / "m")
    words, first = ("boat", "piano", "soil"), model.fitted_.roster.next_id
    before = [topic_of(model, word) for word in words]
    model.update(day(1, [*OLD, SPACE])).update(["boat"]).update(["zebra"])
    assert [topic_of(model, word) for word in (*words, " ".join(SPACE))] == [*before, first]
    assert np.isfinite(model.phi_).all()


def test_a_failed_update_changes_nothing(model):
    version, n_known = model.version_, len(model.fitted_.memory.documents)
    with pytest.raises(ZeroDivisionError):
        model.update(day(1, [SPACE]), on_pass=lambda row: 1 / 0)
    with pytest.raises(SettingsError, match="forgetting"):
        model.update(day(1), forgetting=1)
    with pytest.raises(InputError, match="features"):
        model.update(np.ones((3, 2)))
    assert (model.version_, len(model.fitted_.memory.documents), model.n_topics) == (version, n_known, 4)
