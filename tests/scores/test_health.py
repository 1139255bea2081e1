import numpy as np
import pytest

from artm_engine import ARTM, Corpus, score_topics
from artm_engine.regularizers import SparsePhi
from artm_engine.scores.health import diagnose

THEMES = np.kron(np.eye(6), np.linspace(2, 1, 20) / 30)


def documents(length):
    return np.random.default_rng(0).multinomial(length, np.tile(THEMES, (100, 1)))


@pytest.mark.parametrize("length", [4, 200])
def test_each_fault_is_told_from_the_others_in_short_and_long_texts(length):
    copy = 0.9 * THEMES[0] + 0.1 * THEMES[1]
    scattered = np.isin(np.arange(120), [19, 39, 59, 79, 99, 119]) / 6
    common = THEMES.mean(axis=0)
    phi = np.array([copy, *THEMES, copy, scattered, common, THEMES[2], 0 * common, common], np.float32)
    shares = np.array([5, *[10] * 6, 4, 1, 5, 0.01, 0, 10])
    cohesion = score_topics(phi, documents(length)).each_topic["cohesion"]
    found = diagnose(phi.T, shares / shares.sum(), 12, cohesion)
    assert found["status"] == ["duplicate", *["ok"] * 6, "duplicate", *["junk"] * 3, "dead", "background"]
    assert [found["reason"][t] for t in (0, 1, 7, 8, 9, 10)] == [
        "it repeats topic 1",
        None,
        "it repeats topic 0",
        "its top words do not occur together",
        "its words are those of the whole collection",
        "it holds almost no tokens",
    ]
    assert found["similarity"][0] == pytest.approx(0.9 / np.hypot(0.9, 0.1))
    rest = np.delete(shares, 9) @ np.delete(phi, 9, axis=0)
    assert found["commonness"][9] == pytest.approx(np.minimum(common, rest / rest.sum()).sum())


def test_one_leading_word_in_common_does_not_make_a_duplicate():
    phi = np.hstack([np.full((2, 1), 0.3), 0.7 * THEMES[:2]]).astype(np.float32)
    found = diagnose(phi.T, np.full(2, 0.5), 2, np.ones(2))
    assert found["similarity"][1] > 0.75
    assert found["status"] == ["ok", "ok"]


def test_a_good_model_is_healthy_and_says_nothing():
    model = ARTM(6).fit(documents(30))
    assert model.health()["status"].to_list() == ["ok"] * 6
    assert model.notes_ == []


def test_a_topic_of_few_words_is_not_judged_by_what_fills_its_list():
    model = ARTM(2).fit(["river boat harbour sailor", "piano violin concert opera"] * 20)
    assert model.topics()["words"].list.len().to_list() == [8, 8]
    assert model.health()["cohesion"].to_list() == pytest.approx([1, 1])


def test_topics_of_noise_are_junk_and_the_notes_say_so(tmp_path):
    noise = np.random.default_rng(0).multinomial(30, np.full(120, 1 / 120), 3000)
    ARTM(3, max_passes=5, tol=0).fit(noise).save(tmp_path / "m")
    model = ARTM.load(tmp_path / "m")
    assert "ok" not in model.health()["status"]
    assert model.notes_[0].startswith("The health table flags topics as junk: ")


@pytest.mark.parametrize(
    ("n_documents", "n_words", "length"), [(3000, 120, 30), (1000, 1000, 50), (2000, 3000, 8)]
)
def test_noise_in_bags_of_uneven_length_is_junk(n_documents, n_words, length):
    rng, p_w = np.random.default_rng(0), 1 / np.arange(n_words / 10, 1.1 * n_words)[:n_words]
    lengths = np.ceil(rng.lognormal(np.log(length), 1, n_documents)).astype(int)
    model = ARTM(5, max_passes=20).fit(rng.multinomial(lengths, p_w / p_w.sum()))
    assert "ok" not in model.health()["status"]


def test_themes_in_bags_of_uneven_length_cohere_though_common_words_lead_them():
    rng, phi = np.random.default_rng(0), np.hstack([0.4 * THEMES, np.full((6, 6), 0.1)])
    lengths = np.ceil(rng.lognormal(4, 1, 600)).astype(int)
    model = ARTM(6, distinctness=0).fit(rng.multinomial(lengths, np.tile(phi, (100, 1))))
    assert (model.phi_.argmax(axis=0) >= 120).all()
    assert model.health()["cohesion"].min() > 0.5


def test_the_broad_topics_of_one_field_are_not_junk_but_those_of_its_shuffled_words_are(corpora):
    abstracts = Corpus.read(corpora / "cora" / "cora.jsonl.xz")
    health = ARTM(7).fit(abstracts).health()
    assert health["cohesion"].median() < 0.06
    assert health["status"].to_list().count("ok") >= 6

    words = np.array(abstracts.vocabulary.labels)[abstracts.batches[0].order.words]
    texts = np.array_split(np.random.default_rng(0).permutation(words), len(abstracts))
    shuffled = ARTM(7, max_passes=30).fit([" ".join(text) for text in texts])
    assert shuffled.health()["status"].to_list() == ["junk"] * 7


@pytest.mark.parametrize("n_topics", [1, 3])
def test_a_dead_topic_has_finite_figures(n_topics):
    sparsing = SparsePhi(tau=1e6, relative=False, topics=(0,))
    model = ARTM(n_topics, recipe="plsa", regularizers=[sparsing], scores=["pmi", "umass", "cv"])
    health = model.fit(documents(30)).health()
    assert health["status"][0] == "dead"
    assert np.isfinite(health.select("share", "cohesion", "commonness", "similarity").to_numpy()).all()
    assert np.isfinite(model.topic_scores().drop("id", "name").to_numpy()).all()
