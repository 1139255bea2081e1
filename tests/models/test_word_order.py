"""The bigram and sentence models: their likelihoods in plain NumPy, and how they combine with the rest."""

import random
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.em.order.pairs import Pairs
from artm_engine.errors import InputError, SettingsError
from artm_engine.regularizers import BigramTopics, Regularizer, SmoothTheta, SparseSegments
from artm_engine.scores.perplexity import HeldOut
from tests.models.passages import TEXTS, WORDS, corpus, jumbled, passages, sentences_of
from tests.reference import distance, norm, times_gradient
from tests.regularizers.test_gradients import matrices

ONE_PASS = {"n_topics": 3, "algorithm": "em", "init": "random", "max_passes": 2, "tol": 0, "n_jobs": 1}
ROWS = [{"text": text, "by": f"author {d % 7}", "tag": f"tag {d % 3}"} for d, text in enumerate(TEXTS)]
MODELS = [
    {"bigram_model": True},
    {"sentence_model": "twitter-lda"},
    {"sentence_model": "senLDA"},
    {"message_author": "By"},
    {"regularizers": [SparseSegments(start=2)]},
]
each_model = pytest.mark.parametrize(
    "options", MODELS, ids=lambda options: str(next(iter(options.items())))[:40]
)


def sentence_likelihood(sentences, phi, priors, n_topics):
    total = 0
    for d, words in sentences:
        rest, common = priors[d, :n_topics].sum(), phi[words, n_topics:] @ priors[d, n_topics:]
        total += np.log(
            priors[d, :n_topics] / rest @ (rest * phi[words, :n_topics] + common[:, None]).prod(axis=0)
        )
    return total


@pytest.mark.parametrize("n_background", [0, 2])
def test_a_pass_of_the_sentence_model_follows_its_likelihood(n_background):
    given, smoothing = (
        jumbled(),
        SmoothTheta(tau=0.3, relative=False, topics="background" if n_background else "all"),
    )
    options = {"sentence_model": "twitter-lda", "n_background": n_background, "regularizers": [smoothing]}
    model, sentences = ARTM(**ONE_PASS, **options).fit(given), sentences_of(given)
    phi, theta, _ = matrices(model)
    new_phi, new_theta, n_wt = matrices(model.resume(given, 1))

    assert np.allclose(
        n_wt, times_gradient(lambda x: sentence_likelihood(sentences, x, theta, 3), phi), atol=1e-3
    )
    assert distance(new_phi, norm(n_wt, 0)) < 2e-5
    loss = -sentence_likelihood(sentences, phi, theta, 3) / given.word_counts.sum()
    assert model.history_[-1]["perplexity"] == pytest.approx(np.exp(loss), rel=1e-4)
    if not n_background:

        def likelihood(theta):
            return sum(np.log(theta[d] @ phi[words].prod(axis=0)) for d, words in sentences)

        assert distance(new_theta, norm(times_gradient(likelihood, theta) + 0.3, 1)) < 2e-5


def test_senlda_draws_every_topic_from_one_vector():
    given = jumbled()
    model, sentences = ARTM(**ONE_PASS, sentence_model="senlda").fit(given), sentences_of(given)
    state, phi = model.fitted_.state, matrices(model)[0]
    pi = norm(state.learned["sentence_counts"].values[0] + state.shares, 0)
    _, theta, n_wt = matrices(model.resume(given, 1))

    def likelihood(phi, pi):
        return sum(np.log(pi @ phi[words].prod(axis=0)) for _, words in sentences)

    assert np.allclose(n_wt, times_gradient(lambda x: likelihood(x, pi), phi), atol=1e-3)
    counts = model.fitted_.state.learned["sentence_counts"].values[0]
    assert np.allclose(counts, times_gradient(lambda x: likelihood(phi, x), pi), atol=1e-3)
    first = [norm(pi * phi[words].prod(axis=0), 0) for d, words in sentences if d == 0]
    assert np.allclose(theta[0], np.mean(first, axis=0), atol=1e-5)


def following(model, phi, min_count, discount, backoff):
    """p(w|v,t) as v × w × t, with a last v for the start of a sentence."""
    pairs, n_words = Pairs.stored(model.fitted_.state), len(phi)
    n_vwt, n_vt = np.zeros((n_words + 1, *phi.shape)), np.zeros((n_words + 1, 1, phi.shape[1]))
    n_vwt[pairs.words], n_vt[:-1, 0] = pairs.n_vwt[:, : phi.shape[1]], pairs.n_vt[:, : phi.shape[1]]
    n_vw = n_vwt.sum(axis=2, keepdims=True)
    assert n_vw[n_vw > 0].min() == pytest.approx(min_count)
    kept = n_vwt * np.maximum(n_vw - discount, 0) / np.maximum(n_vw, 1e-30)
    return (kept + (n_vt - kept.sum(axis=1, keepdims=True) + backoff) * phi) / (n_vt + backoff)


@pytest.mark.parametrize("smoothing", [(1, 0, 1e-9), (2, 0.75, 5)])
def test_a_pass_of_the_bigram_model_follows_its_likelihood(smoothing):
    given, options = jumbled(), dict(zip(("min_count", "discount", "backoff"), smoothing, strict=True))
    model = ARTM(**ONE_PASS, regularizers=[BigramTopics(**options)]).fit(given)
    d, v, w = np.array([(d, *pair) for d, words in sentences_of(given) for pair in pairwise([-1, *words])]).T
    phi, theta, _ = matrices(model)
    p = following(model, phi, *smoothing)
    assert np.allclose(p.sum(axis=1), 1)
    _, new_theta, n_wt = matrices(model.resume(given, 1))

    def likelihood(p, theta):
        return np.log((p[v, w] * theta[d]).sum(axis=1)).sum()

    assert distance(new_theta, norm(times_gradient(lambda x: likelihood(p, x), theta), 1)) < 2e-5
    n_vwt, pairs = times_gradient(lambda x: likelihood(x, new_theta), p), Pairs.stored(model.fitted_.state)
    assert np.allclose(pairs.n_vwt[:, :3], n_vwt[pairs.words], atol=1e-3)
    assert np.allclose(pairs.n_vt[:, :3], n_vwt[:-1].sum(axis=1), atol=1e-3)
    assert np.allclose(n_wt, n_vwt.sum(axis=0), atol=1e-3)


def test_a_held_out_halves_order_has_the_halves_counts():
    given = jumbled()
    held_out = HeldOut(given, np.arange(len(given.vocabulary)) > 0)
    for k, half in enumerate((held_out.given, held_out.scored)):
        order = held_out._order(0, k)
        counts = [
            np.bincount(own[own >= 0], minlength=8) for own in np.split(order.words, order.indptr[1:-1])
        ]
        assert np.array_equal(counts, half.matrix().toarray())


@each_model
def test_no_model_predicts_words_that_were_drawn_at_random(options):
    pick, words = random.Random(0), [word for own in WORDS for word in own]
    texts = [" ".join(" ".join(pick.choices(words, k=4)) + "." for _ in range(6)) for _ in range(300)]
    given = corpus([{"text": text, "by": d % 9} for d, text in enumerate(texts)])
    model = ARTM(8, **options, max_passes=8).fit(given, holdout=0.3)
    assert model.scores_["heldout_perplexity"] > len(words) * 0.99


def test_ngrams_tell_nothing_of_the_scored_words():
    given = corpus(ngrams=2)
    held_out, pairs = HeldOut(given, given.word_counts > 0), given.vocabulary.modalities["ngrams_2"]
    assert held_out.scored.word_counts[pairs].any() and not held_out.given.word_counts[pairs].any()


def test_order_predicts_better_where_it_matters():
    pick = random.Random(0)
    chains = [
        " ".join(" ".join((own * 2)[pick.randrange(8) :][:5]) + "." for own in WORDS) for _ in range(80)
    ]
    for texts, options in ((chains, MODELS[0]), (TEXTS, MODELS[1]), (TEXTS, MODELS[2])):
        plain, ordered = (ARTM(4, **own).fit(corpus(texts), holdout=0.2).scores_ for own in ({}, options))
        assert ordered["heldout_perplexity"] < 0.85 * plain["heldout_perplexity"]


def test_sparse_segments_removes_topics_for_good():
    def zeros(passes, regularizers):
        model = ARTM(4, regularizers=regularizers, max_passes=20, inference_passes=passes).fit(corpus())
        return model.transform(TEXTS) == 0

    even, odd = (zeros(passes, [SparseSegments()]) for passes in (30, 31))
    assert np.array_equal(even, odd) and even.mean() > 0.5 and not zeros(30, []).any()


def test_word_pairs_are_listed_by_topic():
    model = ARTM(4, bigram_model=True).fit(corpus([f"{text} Orchard tractor." * 2 for text in TEXTS]))
    top = model.word_pairs(3).sort("count").row(-1, named=True)
    assert (top["first"].lower(), top["second"]) == ("orchard", "tractor") and top["probability"] > 0.5
    assert model.word_pairs(3)["topic"].value_counts()["count"].to_list() == [3] * 4
    with pytest.raises(SettingsError, match="bigram_model"):
        ARTM(2, max_passes=1).fit(corpus()).word_pairs()


def test_an_authors_other_messages_decide_an_unclear_one():
    pick = random.Random(0)
    rows = [
        {"text": " ".join([*pick.choices(WORDS[d % 2], k=4), "bank"]), "by": "AB"[d % 2]} for d in range(60)
    ]
    model = ARTM(2, message_author="by").fit(corpus(rows))
    theta = model.transform(pl.DataFrame({"text": ["bank"] * 4, "BY": ["a", "B", "new", None]}))
    assert theta[:2].argmax(axis=1).tolist() == model.transform(rows[:2]).argmax(axis=1).tolist()
    assert theta[:2].max(axis=1).min() > 0.85 and abs(theta[2:] - 0.5).max() < 0.1


@each_model
def test_a_fit_is_the_same_saved_resumed_and_on_more_threads(options, tmp_path):
    given = corpus(ROWS, modalities="tag")
    options = options | {"n_topics": 4, "n_background": 1, "tol": 0, "document_weights": "equal"}
    whole = ARTM(**options, max_passes=6, n_jobs=1).fit(given)
    ARTM(**options, max_passes=3, n_jobs=3).fit(given).save(tmp_path / "model")
    resumed = ARTM.load(tmp_path / "model").resume(given, 3)
    assert np.array_equal(resumed.phi_, whole.phi_)
    assert np.array_equal(resumed.transform(ROWS), whole.transform(ROWS))
    assert whole.fitted_.state.n_t.sum() == pytest.approx(given.word_counts.sum(), rel=0.02)


@each_model
def test_odd_documents_get_a_theta(options):
    long = " ".join(WORDS[0] * 5000)
    model = ARTM(4, **options, max_passes=8).fit(corpus([*ROWS, {"text": "piano"}, {"text": ""}]))
    inference, sea = (
        model.infer([long, "piano", "", "zzz"]),
        model.phi_[model.encoder_.word_id("boat")].argmax(),
    )
    assert np.allclose(inference.theta.sum(axis=1), 1) and inference.theta[0, sea] > 0.85
    assert inference.empty.tolist() == [False, False, True, True] and not inference.wiped.any()
    assert np.allclose(model.transform([""]).sum(), 1)
    assert np.isfinite(ARTM(2, **options).fit([{"text": w, "by": "a"} for w in WORDS[0] * 2]).phi_).all()


@each_model
def test_updates_and_edits_keep_the_model(options):
    model = ARTM(4, **options, max_passes=8).fit(corpus(ROWS, modalities="tag"))
    before = model.fitted_.state.learned
    fresh = [
        {"text": f"{passages(seed)[0]} Kayak paddle.", "by": "new", "tag": "x"} for seed in range(100, 120)
    ]
    model.update(fresh)
    model.merge_topics(model.topic_ids_[:2])
    after = model.fitted_.state.learned
    assert np.allclose(model.transform(fresh).sum(axis=1), 1)
    if "bigram_totals" in before:
        assert after["bigram_totals"].values.sum() == pytest.approx(
            before["bigram_totals"].values.sum() + 20 * 21
        )
        assert ("kayak", "paddle") in {(v.lower(), w) for _, v, w, *_ in model.word_pairs(100).iter_rows()}
    if "message_author" in options:
        assert (
            after["sentence_counts"].values.sum() == pytest.approx(80)
            and "new" in after["sentence_authors"].values
        )


def test_online_em_fits_a_sentence_model():
    model = ARTM(4, sentence_model="twitter-lda", algorithm="online", batch_size=16, init="clusters").fit(
        corpus()
    )
    assert model.transform([passages(0)[0]]).max() > 0.99


def test_a_bag_of_words_is_refused():
    given = corpus()
    bag = Corpus.from_matrix(given.matrix(), given.vocabulary.tokens)
    for options in (*MODELS[:3], MODELS[4], {"segments": "tiling"}, {"recipe": "ngrams"}):
        with pytest.raises(InputError, match="needs the order of the words, and this is a bag of words"):
            ARTM(4, **options).fit(bag)
    with pytest.raises(InputError, match="bag of words"):
        ARTM(4, bigram_model=True, max_passes=1).fit(given).transform(bag)
    with pytest.raises(InputError, match="needs sentences"):
        ARTM(2, sentence_model="senlda").fit(WORDS)
    assert len(ARTM(2, bigram_model=True).fit(WORDS * 2).word_pairs())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bigram_model": True, "sentence_model": "senlda"}, "each replaces the E-step"),
        ({"bigram_model": True, "algorithm": "online"}, "algorithm='online'"),
        ({"sentence_model": "senlda", "algorithm": "gibbs"}, "algorithm='gibbs'"),
        ({"sentence_model": "senlda", "message_author": "by"}, "is for twitter-lda"),
        ({"sentence_model": "senlda", "recipe": "thetaless"}, "thetaless works through the plain E-step"),
        ({"bigram_model": True, "regularizers": ["sparse_segments"]}, "sparse_segments works through"),
        ({"message_author": "writer"}, "no column 'writer'"),
    ],
)
def test_what_cannot_be_fitted_is_refused_by_name(options, message):
    with pytest.raises((SettingsError, InputError), match=message):
        ARTM(4, **options).fit(corpus(ROWS))


def test_the_ngrams_recipe_gives_collocations_a_modality():
    texts = [f"{text} Nuclear submarine." if "boat" in text[:60] else text for text in TEXTS * 3]
    model = ARTM(4, recipe="ngrams").fit([f"{text} Page {i}." for i, text in enumerate(texts)])
    assert "nuclear submarine" in {
        w.lower() for own in model.topics(modality="phrases_2")["words"] for w in own
    }
    with pytest.raises(InputError, match="phrase_modalities=True"):
        ARTM(4, recipe="ngrams").fit(corpus())


def test_a_hook_sees_each_words_place(monkeypatch):
    monkeypatch.setattr("artm_engine.em.order.moving.ASSIGNMENTS_AT_ONCE", 40)
    given, seen = jumbled(), []

    class Onlooker(Regularizer):
        needs_order = True

        def assignments(self, view):
            places = view.places
            seen.extend(
                zip(view.documents[places.entries], places.positions, view.words[places.entries], strict=True)
            )
            assert np.array_equal(places.n_sw.sum(axis=0), view.counts)
            return 0.0

    ARTM(**ONE_PASS, regularizers=[Onlooker()]).fit(given)
    order = given.batches[0].order
    documents = np.split(order.words, order.indptr[1:-1])
    assert seen[: len(order.words)] == [
        (d, i, w) for d, own in enumerate(documents) for i, w in enumerate(own)
    ]
