import copy
import pickle
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import gammaln, softmax

from artm_engine import ARTM, ArtmError
from artm_engine.em.gibbs.sampler import Sampler
from artm_engine.em.workers import Workers
from artm_engine.regularizers import SparsePhi
from tests import planted

ALPHA, BETA = 0.3, {"text": 0.2, "tags": 0.6}


def gibbs(n_topics=4, **options):
    return ARTM(n_topics, **{"algorithm": "gibbs", "max_passes": 30} | options)


def tokens_of(X):
    """The document and the word of each token, in the sampler's order."""
    return [np.repeat(each, X[X > 0].astype(int)) for each in X.nonzero()]


def every_assignment(n_tokens, n_topics):
    """Assignments × tokens × topics, one-hot."""
    return np.eye(n_topics)[np.array(list(product(range(n_topics), repeat=n_tokens)))]


def log_evidence(counts, prior):
    """The Dirichlet-multinomial, up to a constant, of counts shaped assignments × outcomes × groups."""
    return (gammaln(counts + prior).sum(axis=1) - gammaln((counts + prior).sum(axis=1))).sum(axis=1)


def sweeps(model, corpus, n):
    state = model.fitted_.state
    with Workers(1) as workers:
        sampler = Sampler(state, corpus, 1, False, workers)
        for _ in range(n):
            sampler.advance()
            yield np.concatenate(state.assignments)


@pytest.mark.parametrize(
    ("n_topics", "X"), [(3, [[2, 0, 1, 0], [0, 0, 0, 0], [1, 1, 0, 1]]), (19, [[2, 0, 0, 0], [1, 0, 1, 0]])]
)
def test_training_samples_the_exact_posterior(n_topics, X):
    X = np.array(X, float)
    documents, words = tokens_of(X)
    z = every_assignment(len(words), n_topics)
    n_td, n_wt = np.einsum("zit,id->ztd", z, np.eye(len(X))[documents]), np.eye(4)[words].T @ z
    exact = softmax(
        log_evidence(n_td, ALPHA)
        + log_evidence(n_wt[:, :2], BETA["text"])
        + log_evidence(n_wt[:, 2:], BETA["tags"])
    )
    corpus = planted.with_tags(X, 2)
    model = gibbs(n_topics, alpha=ALPHA, beta=BETA).fit(corpus)
    drawn = np.array(list(sweeps(model, corpus, 15_000)))

    def partitions(topics):
        """Which tokens share a topic, as a number."""
        first, second = np.triu_indices(len(words), 1)
        return (topics[:, first] == topics[:, second]) @ 2 ** np.arange(len(first))

    expected = np.bincount(partitions(z.argmax(axis=2)), exact)
    seen = np.bincount(partitions(drawn), minlength=len(expected)) / len(drawn)
    # Total variation: about half of the bound is expected from the noise of so many draws.
    assert np.abs(seen - expected).sum() / 2 < 0.055 * np.sqrt(np.count_nonzero(expected) / 122)
    assert np.bincount(drawn.ravel()) / drawn.size == pytest.approx(1 / n_topics, rel=0.15)


@pytest.mark.parametrize(("n_topics", "words"), [(3, [1, 1, 4, 7, 7, 9]), (19, [2, 5, 5])])
def test_inference_gives_the_exact_posterior_mean(n_topics, words):
    model = gibbs(n_topics, alpha=ALPHA, beta=1, inference_passes=400_000).fit(planted.counts(n_words=12))
    z = every_assignment(len(words), n_topics)
    n_td = z.sum(axis=1)
    posterior = softmax(
        log_evidence(n_td[:, :, None], ALPHA) + (z * np.log(model.phi_[words])).sum(axis=(1, 2))
    )
    exact = (posterior @ n_td + ALPHA) / (len(words) + n_topics * ALPHA)
    assert model.transform(np.bincount(words, minlength=12)[None])[0] == pytest.approx(exact, abs=2e-3)


def test_one_topics_perplexity_leaves_each_token_out():
    X = planted.counts(n_documents=20)
    scores = gibbs(1, beta=BETA).fit(planted.with_tags(X, 30)).history_[-1]
    for name, n_w, beta in (("perplexity", X[:, :60], 0.2), ("perplexity/tags", X[:, 60:], 0.6)):
        n_w = n_w.sum(axis=0)
        p = (n_w[n_w > 0] - 1 + beta) / (n_w.sum() - 1 + len(n_w) * beta)
        assert scores[name] == pytest.approx(np.exp(-np.average(np.log(p), weights=n_w[n_w > 0])), rel=1e-5)


@pytest.mark.parametrize("init", ["random", "clusters"])
def test_the_average_is_nearer_to_the_planted_topics_than_the_last_sample(init):
    X, phi, _ = planted.plant()
    model = gibbs(init=init, max_passes=300).fit(X)
    last = np.full(phi.shape, 0.01)
    np.add.at(last, (model.fitted_.state.assignments[0], tokens_of(X)[1]), 1)

    def distance(found):
        overlaps = np.sqrt(phi) @ np.sqrt(found / found.sum(axis=1, keepdims=True)).T
        return np.sqrt(1 - overlaps.max(axis=1)).mean()

    assert distance(model.components_) < min(0.1, distance(last))


def test_a_start_from_clusters_is_ahead_after_one_sweep():
    X = planted.counts()
    first = {init: gibbs(init=init).fit(X).history_[0]["perplexity"] for init in ("random", "clusters")}
    assert first["clusters"] < 0.7 * first["random"]


def test_the_seed_decides_the_model():
    corpus = planted.in_batches(planted.counts(), 50)
    phi = gibbs(n_jobs=1).fit(corpus).phi_
    assert np.array_equal(gibbs(n_jobs=3).fit(corpus).phi_, phi)
    assert not np.array_equal(gibbs(random_state=1).fit(corpus).phi_, phi)


def test_a_documents_theta_depends_on_its_words_alone():
    X = planted.counts()
    model = gibbs().fit(X)
    theta = model.transform(X)
    assert np.array_equal(model.transform(X[::-3]), theta[::-3])
    assert np.array_equal(model.transform(planted.in_batches(X, 7)), theta)
    model = gibbs(2).fit(["cats chase mice", "mice fear cats", "banks lend money", "money fills banks"] * 5)
    assert np.array_equal(*model.transform(["cats money mice banks", "banks mice money cats"]))


def test_empty_documents_get_the_topics_shares():
    X = planted.counts()
    X[[0, 7, -1]] = X[20:40] = 0
    model = gibbs().fit(planted.in_batches(X, 10))
    inference = model.infer(X)
    assert np.array_equal(inference.empty, ~X.any(axis=1))
    assert inference.theta[7] == pytest.approx(model.topics()["share"].to_numpy())
    assert inference.theta.sum(axis=1) == pytest.approx(1)


def test_more_topics_than_tokens_and_the_smallest_priors_stay_finite():
    X = np.array([[1, 1, 0], [0, 1, 0]])
    model = gibbs(40, alpha=1e-9, beta=1e-9).fit(X)
    assert model.transform(np.eye(3)).sum(axis=1) == pytest.approx(1)
    assert np.isfinite(list(model.scores_.values())).all()


def test_held_out_documents_are_scored_and_then_learned_from():
    X = planted.counts()
    model = gibbs(max_passes=100).fit(X, holdout=0.2)
    em = ARTM(4).fit(X, holdout=0.2)
    assert model.scores_["heldout_perplexity"] == pytest.approx(em.scores_["heldout_perplexity"], rel=0.05)
    assert model.n_passes_ == 115
    assert model.fitted_.state.n_wt.sum(axis=1) == pytest.approx(X.sum(axis=0), rel=1e-4)


def test_a_modalitys_weight_repeats_its_tokens():
    X = planted.counts()
    weighted = gibbs(modality_weights={"tags": 3}).fit(planted.with_tags(X, 30))
    repeated = gibbs().fit(planted.with_tags(X * np.repeat([1, 3], [60, 30]), 30))
    assert np.array_equal(weighted.phi_, repeated.phi_)
    ignored = gibbs(modality_weights={"tags": 0}, beta={"text": 0.01}).fit(planted.with_tags(X, 30))
    assert np.array_equal(ignored.components_, gibbs().fit(X[:, :60]).components_)


def test_a_chain_takes_over_from_em_and_from_other_documents():
    X = planted.counts()
    model = ARTM(4).fit(X)
    for documents in (X, X[::-1], X[:50]):
        model.set_params(algorithm="gibbs").resume(documents, 3)
        assert model.fitted_.state.n_wt.sum(axis=1) == pytest.approx(documents.sum(axis=0), rel=1e-4)
        assert model.history_[-1]["perplexity"] < 1.15 * model.history_[-4]["perplexity"]
    assert not model.set_params(algorithm="em", reuse_theta=False).resume(X[:50], 1).fitted_.state.assignments


def test_copies_of_a_model_go_on_alike():
    X = planted.counts()
    model = gibbs().fit(X)
    copies = copy.copy(model), pickle.loads(pickle.dumps(model))
    for each in (model, *copies):
        assert np.array_equal(each.resume(X, 5).phi_, gibbs(max_passes=35).fit(X).phi_)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("regularizers", [SparsePhi()]),
        ("recipe", "sparse"),
        ("n_background", 1),
        ("n_topics", 70_000),
        ("momentum", 0.5),
        ("tol", 1e-3),
        ("alpha", 0),
        ("beta", 0),
        ("beta", {"text": 0.1, "tags": 0}),
        ("modality_weights", {"tags": 0.5}),
        ("document_weights", "equal"),
        ("document_passes", 5),
        ("reuse_theta", False),
        ("batch_size", 10),
        ("learning_decay", 0.9),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused_by_name(name, value):
    with pytest.raises(ArtmError, match=f"^algorithm='gibbs' .*{name}.*$"):
        gibbs(**{name: value}).fit(planted.with_tags(planted.counts(), 30))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 0.5]], "whole counts"),
        ([[1e12, 1]], "the documents have 1e"),
        ([[1e7, 1e7]], "a document has 2e"),
    ],
)
def test_counts_that_cannot_be_sampled_are_refused(X, message):
    for method in (gibbs().fit, gibbs().fit(np.eye(2)).transform):
        with pytest.raises(ArtmError, match=message):
            method(csr_array(X))


def test_a_word_too_frequent_to_count_exactly_is_refused():
    with pytest.raises(ArtmError, match="a word has 2e"):
        gibbs().fit(np.array([[1e7, 1], [1e7, 1]]))
