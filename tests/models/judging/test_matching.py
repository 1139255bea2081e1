"""Matching, stability and consensus."""

from itertools import combinations, permutations

import numpy as np
import pytest

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.models.judging.consensus import fit_consensus, mean_counts
from artm_engine.models.judging.matching import match_topics, pair_up, similarities
from artm_engine.models.judging.stability import stability
from tests.planted import plant, with_tags

COUNTS, PHI, _ = plant(n_documents=200)
WORDS = [f"w{w}" for w in range(COUNTS.shape[1])]


def fit(n_topics=4, X=COUNTS, **options):
    return ARTM(n_topics=n_topics, **{"init": "random"} | options).fit(X)


def overlap(first, second):
    return np.sqrt(first.components_) @ np.sqrt(second.components_).T


def best_order(similarity):
    rows = range(len(similarity))
    return list(max(permutations(rows), key=lambda order: similarity[rows, order].sum()))


def test_each_measure_is_its_formula():
    first, second = fit(), fit(5, random_state=1)
    a, b = first.components_, second.components_
    cosine = a @ b.T / np.outer(np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1))
    shared = [[len({*np.argsort(-s)[:10]} & {*np.argsort(-t)[:10]}) / 10 for t in b] for s in a]
    for measure, expected in {
        "bhattacharyya": overlap(first, second),
        "cosine": cosine,
        "top_words": shared,
    }.items():
        np.testing.assert_allclose(similarities(first, second, measure), expected, atol=1e-6)


def test_pairs_have_the_largest_sum_and_not_the_largest_first():
    partners, values = pair_up(np.array([[0.9, 0.8], [0.7, 0.1], [0.1, 0.1]]))
    assert (partners.tolist(), values.tolist()) == ([1, 0, -1], [0.8, 0.7, 0])


def test_models_match_by_word_whatever_their_vocabularies_and_sizes():
    first = fit(X=Corpus.from_matrix(COUNTS, WORDS), init="clusters")
    second = fit(5, Corpus.from_matrix(COUNTS[:, :0:-1], WORDS[:0:-1]), init="clusters", n_background=1)
    expected = np.sqrt(first.components_[:, :0:-1]) @ np.sqrt(second.components_[:5]).T
    np.testing.assert_allclose(similarities(first, second), expected, atol=1e-6)
    table, reverse = match_topics(first, second), match_topics(second, first)
    assert table["topic"].to_list() == [0, 1, 2, 3, None] and sorted(table["other_topic"]) == [0, 1, 2, 3, 4]
    assert {*table.select("topic", "other_topic").rows()} == {*reverse.select("other_topic", "topic").rows()}


def test_stability_is_the_mean_similarity_of_a_topics_versions():
    models = [fit(6, random_state=seed) for seed in range(3)]
    orders = [best_order(overlap(models[0], model)) for model in models]
    pairs = list(combinations(range(3), 2))
    by_topic = [overlap(models[i], models[j])[orders[i], orders[j]] for i, j in pairs]
    matched = [(s := overlap(models[i], models[j]))[range(6), best_order(s)] for i, j in pairs]
    found = stability(models)
    assert found.overall == pytest.approx(np.mean(matched))
    np.testing.assert_allclose(found.topics["stability"], np.mean(by_topic, axis=0), atol=1e-6)
    np.testing.assert_allclose(found.topics["worst"], np.min(by_topic, axis=0), atol=1e-6)


def test_the_planted_number_of_topics_is_more_stable_than_too_many():
    right, many = (fit_consensus(ARTM(n_topics=n), COUNTS, 3).stability.overall for n in (4, 12))
    assert right > 0.99 and many < right - 0.05


def test_counts_are_averaged_over_matched_topics():
    members = [fit(random_state=seed) for seed in range(3)]
    aligned = [m.fitted_.state.n_wt[:, best_order(np.sqrt(PHI) @ np.sqrt(m.components_).T)] for m in members]
    mean = mean_counts(members)
    order = best_order(np.sqrt(PHI) @ np.sqrt(mean / mean.sum(axis=0)))
    np.testing.assert_allclose(mean[:, order], np.mean(aligned, axis=0), atol=1e-3)


@pytest.mark.parametrize("algorithm", ["collapsed", "em", "online", "gibbs"])
def test_a_consensus_recovers_planted_topics_and_is_an_ordinary_model(algorithm, tmp_path):
    options = ARTM(n_topics=4, algorithm=algorithm, max_passes=60)
    model = fit_consensus(options, COUNTS, 3, holdout=0.1).model
    assert pair_up(np.sqrt(PHI) @ np.sqrt(model.components_).T)[1].min() > 0.95
    assert not hasattr(options, "fitted_") and model.get_params() == options.get_params()
    model.save(tmp_path / "m")
    loaded = ARTM.load(tmp_path / "m")
    assert loaded.scores_ == model.scores_ and {"stability", "seeds_heldout_perplexity"} <= {*loaded.scores_}
    np.testing.assert_array_equal(loaded.transform(COUNTS), model.transform(COUNTS))
    assert loaded.resume(COUNTS, 2).n_passes_ == model.n_passes_ + 2


def test_background_topics_and_modalities_go_through():
    found = fit_consensus(ARTM(n_topics=4, n_background=1), with_tags(COUNTS, 10), 2)
    assert found.stability.topics["id"].to_list() == [0, 1, 2, 3]
    np.testing.assert_allclose(found.model.phi_.sum(axis=0), 2, rtol=1e-4)


def test_no_seed_trains_on_the_held_out_documents_and_the_consensus_ends_on_all():
    found = fit_consensus(ARTM(n_topics=4, random_state=7), COUNTS, 3, holdout=0.2)
    kept, held = Corpus.from_matrix(COUNTS).split(0.2, 7)
    assert [member.random_state for member in found.members] == [7, 8, 9]
    for member in found.members:
        np.testing.assert_array_equal(member.fitted_.state.n_w, COUNTS[kept].sum(axis=0))
    np.testing.assert_array_equal(found.model.fitted_.state.n_w, COUNTS.sum(axis=0))
    unseen = fit_consensus(ARTM(n_topics=4, random_state=7), COUNTS[kept], 3).model.evaluate(COUNTS[held])
    assert found.model.scores_["heldout_perplexity"] == pytest.approx(unseen["heldout_perplexity"], rel=1e-3)


@pytest.mark.parametrize("callback", ["on_pass", "on_seed_pass"])
def test_an_interrupted_consensus_goes_on_to_the_same_model(callback, tmp_path):
    def stop(*seen):
        if seen[-1]["pass"] == 3 and seen[:-1] != (0,):
            raise KeyboardInterrupt

    arguments = ARTM(n_topics=6), COUNTS, 3
    with pytest.raises(KeyboardInterrupt):
        fit_consensus(*arguments, holdout=0.1, checkpoint=tmp_path, **{callback: stop})
    resumed = fit_consensus(*arguments, holdout=0.1, checkpoint=tmp_path)
    whole = fit_consensus(ARTM(n_topics=6, n_jobs=1), COUNTS, 3, holdout=0.1)
    np.testing.assert_array_equal(resumed.model.components_, whole.model.components_)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: similarities(fit(), fit(), "euclid"), "euclid"),
        (lambda: similarities(fit(), fit(X=COUNTS[:, 1:])), "same columns"),
        (lambda: stability([fit()]), "at least 2"),
        (lambda: fit_consensus(ARTM(), COUNTS, 1), "seeds=1"),
        (lambda: fit_consensus(ARTM(), COUNTS, holdout=2), "share"),
        (lambda: fit_consensus(ARTM(n_topics=0), COUNTS), "n_topics"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ArtmError, match=message):
        call()
