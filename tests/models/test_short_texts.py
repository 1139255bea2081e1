import json
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax
from sklearn.metrics import normalized_mutual_info_score as nmi

from artm_engine import ARTM, Corpus
from artm_engine.corpus.pooling import membership, periods, values
from artm_engine.errors import ArtmError
from artm_engine.models.fitting.recipes import resolve
from artm_engine.regularizers.one_topic import OneTopic
from artm_engine.regularizers.word_pairs import Biterms, WordNetwork
from artm_flows.sweeps.usual import usual_settings
from tests.reference import distance, norm

QUICK = {"n_topics": 4, "n_jobs": 1, "max_passes": 8, "tol": 0}
WORDS = [[f"z{subject}o{word}x" for word in "bcdfghjklmnp"] for subject in "bcdf"]
MODELS = [
    {"recipe": "short-texts"},
    {"cooccurrence_model": "biterms"},
    {"cooccurrence_model": "wtm"},
    {"cooccurrence_model": "wntm", "n_background": 1},
    {"pool_by": "Author"},
    {"pool_time": "date", "pool_step": "week", "algorithm": "online"},
    {"regularizers": ["smooth_neighbours", {"kind": "cohere", "weights": "counts"}]},
]


def messages(n, length, seed=0):
    """Four subjects of twelve words. An author keeps to one, and so does a week."""
    rng = np.random.default_rng(seed)
    authors = rng.integers(0, 24, n)
    return pl.DataFrame(
        {
            "id": [f"{seed}-{i}" for i in range(n)],
            "text": [" ".join(rng.choice(WORDS[a % 4], length)) for a in authors],
            "author": [f"author {a}" for a in authors],
            "date": [f"2024-01-{1 + 7 * (a % 4) + a // 4:02}" for a in authors],
            "subject": authors % 4,
        }
    )


def agreement(model, frame):
    return nmi(frame["subject"], model.transform(frame).argmax(axis=1))


def kinds(settings):
    return [each.kind for each in settings.regularizers]


@pytest.fixture(scope="module")
def corpus():
    return Corpus.from_texts(messages(300, 4))


@pytest.mark.parametrize("settings", MODELS, ids=str)
def test_a_model_finds_the_subjects_and_goes_on_after_saving(settings, corpus, tmp_path):
    whole = ARTM(**QUICK | settings | {"n_jobs": 2}).fit(corpus)
    assert whole.transform(corpus).shape[0] == len(corpus)
    assert agreement(whole, messages(100, 4, 1)) > 0.9
    ARTM(**QUICK | settings | {"max_passes": 4}).fit(corpus).save(tmp_path / "half")
    resumed = ARTM.load(tmp_path / "half").resume(corpus, 4)
    np.testing.assert_array_equal(resumed.phi_, whole.phi_)
    np.testing.assert_array_equal(resumed.transform(corpus), whole.transform(corpus))
    assert agreement(resumed.update(messages(60, 4, 2).select("id", "text")), messages(100, 4, 1)) > 0.9


@pytest.mark.parametrize("settings", MODELS, ids=str)
def test_one_word_and_empty_documents_work(settings):
    frame = pl.concat([messages(80, 1), messages(3, 0, 1)], how="vertical_relaxed")
    model = ARTM(**QUICK | settings).fit(frame, holdout=0.1)
    np.testing.assert_allclose(model.transform(frame).sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(model.phi_.sum(axis=0), 1, rtol=1e-5)


@pytest.mark.parametrize("settings", [{"pool_by": "author"}, {"pool_time": "date", "pool_step": "week"}])
def test_pools_find_what_single_words_cannot(settings):
    frame = messages(1500, 1)
    plain, pooled = (ARTM(4, n_jobs=1, max_passes=60, **each).fit(frame) for each in ({}, settings))
    assert agreement(plain, frame) < 0.4
    assert agreement(pooled, frame) > 0.8


def test_every_text_weighs_the_same_in_the_pools():
    table = {
        "text": ["river", "boat", "harbour", "sailor", "anchor"],
        "author": [["a"], ["a", "b"], [], ["b"], ["a"]],
    }
    table["date"] = ["1 May 2024", "2024-05-01 10:00", "2024-05-01", None, "2024-05-02"]
    corpus = Corpus.from_texts(pl.DataFrame(table))
    authors, days = values(corpus, "AUTHOR", True), periods(corpus, "date", "day", None, True)
    by_author = [[1, 0.5, 0, 0, 1], [0, 0.5, 0, 1, 0], [0, 0, 1, 0, 0]]
    assert membership([authors], 5).toarray().tolist() == by_author
    both = [[1, 0.5, 0, 0, 0], [0, 0, 0, 0, 1], [0, 0.5, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 0]]
    assert membership([authors, days], 5).toarray().tolist() == both
    as_modality = Corpus.from_texts(pl.DataFrame(table), modalities=["author"])
    assert sorted(membership([values(as_modality, "author", True)], 5).toarray().tolist()) == sorted(
        by_author
    )


@pytest.mark.parametrize(
    "settings",
    [{}, {"cooccurrence_model": "wntm"}, {"regularizers": [{"kind": "smooth_neighbours", "tau": 3}]}],
)
def test_another_corpus_supplies_the_pairs_and_is_not_needed_afterwards(settings, tmp_path):
    other = tmp_path / "other.jsonl"
    other.write_text(
        "".join(json.dumps({"text": text}) + "\n" for text in messages(200, 8, 1)["text"].to_list())
    )
    frame = messages(900, 1)
    assert agreement(ARTM(4, n_jobs=1).fit(frame), frame) < 0.3
    ARTM(4, n_jobs=1, max_passes=60, tol=0, cooccurrence_corpus=other, **settings).fit(frame).save(
        tmp_path / "m"
    )
    other.unlink()
    model = ARTM.load(tmp_path / "m")
    assert agreement(model, frame) > 0.6
    assert agreement(model.update(messages(30, 1, 2)), frame) > 0.6


def test_one_topic_leaves_a_document_out_of_its_own_counts(corpus):
    options = {"algorithm": "em", "beta": 0.5, "regularizers": [OneTopic(tau=2, relative=False)]}
    model = ARTM(**QUICK | options | {"n_topics": 2, "max_passes": 2}).fit(corpus)
    before, X = model.fitted_.state, corpus.matrix().toarray()
    p = np.zeros((len(X), 2))
    np.put_along_axis(
        p, before.learned["one_topic_topics"].values, before.learned["one_topic_shares"].values, 1
    )
    left = (
        np.maximum(before.phi[:, :2] * before.masses[0] - 3 * X[:, :, None] * p[:, None], 0.5)
        / before.masses[0]
    )
    n_wt = model.resume(corpus, 1).fitted_.state.n_wt[:, :2]
    p = softmax((X[:, :, None] * np.log(left)).sum(axis=1) + np.log(n_wt.sum(axis=0)), axis=1)
    assert distance(model.phi_, norm(n_wt + 2 * X.T @ p + 0.5, 0)) < 1e-4


def test_each_word_votes_alone(corpus):
    model, new = ARTM(**QUICK, recipe="short-texts").fit(corpus), ["zbocx", "zbocx zcocx " * 2, "zdobx " * 25]
    X = model.encoder_.encode(new).matrix().toarray()
    votes = X @ norm(model.phi_ * model.fitted_.state.shares, 1) + model.settings_.alpha
    np.testing.assert_allclose(model.transform(new), norm(votes ** [[1], [2], [3]], 1), atol=1e-5)


def test_the_default_takes_the_recipe_only_for_many_short_texts():
    short = np.random.default_rng(0).multinomial(5, np.full(60, 1 / 60), 1200)

    def chosen(X=short, **settings):
        return kinds(resolve(ARTM(**settings)._given(), Corpus.from_matrix(X)))

    assert chosen() == ["one_topic", "sharp_theta"]
    assert chosen(regularizers=["decorrelate"]) == ["decorrelate", "sharp_theta"]
    assert (
        chosen(regularizers=[], inference_passes=30) == chosen(algorithm="em") == chosen(recipe="fast") == []
    )
    assert chosen(recipe="long-texts") == []
    long_among_short, small_weights = np.vstack([short, np.full((2, 60), 20)]), np.full((1200, 60), 0.01)
    assert (
        chosen(short[:150]) == chosen(short * 10) == chosen(long_among_short) == chosen(small_weights) == []
    )
    assert ARTM(**QUICK).fit(short).resume(short[:100], 1).settings_.recipe == "short-texts"


def test_a_long_document_keeps_its_smaller_topics(corpus):
    model, long = ARTM(**QUICK).fit(corpus), " ".join(WORDS[0] * 6 + WORDS[1] * 3 + WORDS[2])
    assert "sharp_theta" in kinds(model.settings_)
    alone, among = model.transform([long]), model.transform(["zbocx", long])
    np.testing.assert_allclose(np.sort(alone[0]), [0, 0.1, 0.3, 0.6], atol=0.02)
    assert (among == np.vstack([model.transform(["zbocx"]), alone])).all()


def test_long_documents_in_an_update_are_not_given_one_topic(corpus):
    model = ARTM(**QUICK).fit(corpus)
    before = model.phi_.copy()
    model.update([" ".join(WORDS[a] * 5 + WORDS[b] * 3) for a, b in permutations(range(4), 2)])
    assert (model.phi_ * (before < 1e-3)).sum(axis=0).max() < 0.02


def test_short_documents_that_mix_topics_keep_the_plain_fit():
    rng = np.random.default_rng(0)
    phi, recipes = rng.dirichlet(np.full(500, 0.05), 10), []
    for theta in rng.dirichlet(np.full(10, 0.1), 1500), np.eye(10).repeat(150, axis=0):
        counts = Corpus.from_matrix(rng.multinomial(20, theta @ phi))
        recipes.append(resolve(ARTM()._given(), counts).recipe)
    assert recipes == ["default", "short-texts"]


def test_an_update_counts_each_new_token_once(corpus):
    model = ARTM(**QUICK).fit(corpus)
    assert "one_topic" in kinds(model.settings_)
    state = model.update(messages(200, 4, 3)).fitted_.state
    np.testing.assert_allclose(state.n_wt.sum(axis=1), state.n_w, rtol=1e-3)
    assert "one_topic" in kinds(model.settings_)


def test_the_default_clusters_real_titles_better_with_it(corpora):
    titles = Corpus.read(corpora / "short_texts" / "stackoverflow.jsonl.xz")
    labels = titles.documents["label"]
    with_it, without = (
        nmi(labels, ARTM(20, n_jobs=1, **each).fit_transform(titles).argmax(axis=1))
        for each in ({}, {"recipe": "long-texts"})
    )
    assert with_it > without + 0.05


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cooccurrence_window": 5}, "needs word order, but the input is a bag of words"),
        ({"regularizers": [{"kind": "cohere", "window": 5}]}, "needs word order"),
        ({"regularizers": [Biterms(tau=-1)]}, "cannot be negative"),
        ({"regularizers": [WordNetwork(tokens_of=("tags",))]}, "names the modality 'tags'"),
        ({"regularizers": ["pools"]}, "needs a column"),
        ({"cooccurrence_corpus": "no such file.txt"}, "no such file"),
        ({"cooccurrence_model": "wtm", "algorithm": "gibbs"}, "takes no regularizers"),
        ({"pool_by": "writer"}, "no column 'writer'"),
        ({"pool_by": "id"}, "nothing to pool"),
        ({"pool_time": "author"}, "not a date"),
        ({"pool_step": "day"}, "needs pool_time"),
        ({"pool_time": "date", "pool_step": "moon"}, "not a step"),
    ],
)
def test_bad_settings_are_refused(settings, message, corpus):
    bags = corpus.recoded(Corpus.from_matrix(corpus.matrix()).batches, corpus.encoder)
    with pytest.raises(ArtmError, match=message):
        ARTM(**QUICK | settings).fit(bags)


def test_a_sweep_of_short_texts_may_keep_one_topic(corpus):
    def searched(documents, **settings):
        return [
            each["kind"] for each in usual_settings(ARTM(**settings)._given(), {}, documents)["regularizers"]
        ]

    assert "one_topic" in searched(corpus)
    assert "one_topic" not in searched(corpus, recipe="long-texts") + searched(corpus.subset(np.arange(100)))
