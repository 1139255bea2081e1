"""Coherence against its definitions, and against gensim."""

import os
import shutil
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artm_engine import score_topics
from artm_engine.scores import CV, NPMI, PMI, Cohesion, UMass
from experiments.benchmarks import libraries
from experiments.benchmarks.fitters.job import Documents

EPSILON = 1e-12
AS_GENSIM = {"c_npmi": NPMI(epsilon=EPSILON), "c_uci": PMI(), "u_mass": UMass(), "c_v": CV()}


def words(rows):
    return [list(map(str, row)) for row in rows]


def by_definition(texts, listed, window):
    units = []
    for text in filter(None, texts):
        size = min(window or len(text), len(text))
        units += [set(text[i : i + size]) for i in range(len(text) - size + 1)]

    def p(*group):
        return sum(set(group) <= unit for unit in units) / len(units)

    def normalised(joint, chance):
        return -1 if not joint else 0 if np.isclose(joint, 1) else np.log(joint / chance) / -np.log(joint)

    def context(u):
        return [normalised(p(u, v) + EPSILON, p(u) * p(v)) if p(u) * p(v) else 0 for v in listed]

    rarer = [u for u in listed if p(u) <= 0.5]
    telling = listed if window or len(rarer) < 2 else rarer

    def pooled(u):
        joint, chance = np.mean([(p(u, v), p(u) * p(v)) for v in telling if v != u], axis=0)
        lucky = not window and joint - chance < 0.5 * np.sqrt((joint + chance) / len(units))
        return min(normalised(joint, chance), 0 if lucky else 1)

    pairs, vectors = list(combinations(listed, 2)), np.array([*map(context, listed)])
    total = vectors.sum(axis=0)
    return {
        "pmi": np.mean([np.log((p(u, v) + EPSILON) / (p(u) * p(v) or 1)) for u, v in pairs]),
        "umass": np.mean([np.log((p(u, v) + EPSILON) / (p(u) or 1)) for u, v in pairs]),
        "cv": np.mean([v @ total / (np.linalg.norm(v) * np.linalg.norm(total) or 1) for v in vectors]),
        "cohesion": np.median([*map(pooled, telling)]),
    }


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.integers(0, 6), max_size=20), max_size=6), st.sampled_from([None, 2, 10]))
def test_each_measure_is_finite_and_agrees_with_listing_every_window(texts, window):
    texts, lists = [[0], *texts], [[0, 1, 2, 3], [5, 9, 0], [4, 2], [3], []]
    scores = [each(window=window, name=each.kind) for each in (PMI, UMass, CV)]
    scores.append(Cohesion(window=window, name="pooled"))
    found = score_topics(words(lists), words(texts), scores).each_topic
    assert np.isfinite([*found.values()]).all()
    for t, listed in enumerate(lists[:3]):
        expected = list(by_definition(texts, listed, window).values())
        assert [values[t] for values in found.values()] == pytest.approx(expected, abs=1e-9)
    assert [values[3] for values in found.values()] == [np.log(EPSILON), np.log(EPSILON), 0, -1]


def test_long_lists_are_counted_in_parts_with_the_same_result():
    rng = np.random.default_rng(0)
    texts, lists = words(rng.integers(0, 1200, (30, 200))), words(rng.permutation(1200)[:900] for _ in "abc")
    together = score_topics(lists, texts, [NPMI(words=1000)]).each_topic["npmi_1000"]
    assert together[2] == pytest.approx(score_topics(lists[2:], texts, [NPMI(words=900)]).overall["npmi_900"])


def with_gensim(texts, lists):
    """Measures × topics, from gensim and from us."""
    if not shutil.which(os.environ.get("UV", "uv")):
        pytest.skip("gensim is installed with uv, which is not on PATH")
    indptr, tokens = np.cumsum([0, *map(len, texts)]), np.concatenate(texts).astype(np.int32)
    documents = Documents(indptr, tokens, np.array([""]), np.full(len(texts), ""))
    theirs = libraries.score("gensim", documents, lists=lists, measures=list(AS_GENSIM)).phi
    return theirs, np.array(
        [*score_topics(words(lists), words(texts), AS_GENSIM.values()).each_topic.values()]
    )


def test_it_matches_gensim_where_no_window_slides_over_a_repeat():
    rng = np.random.default_rng(0)
    p = rng.dirichlet(np.full(400, 2))
    long = [np.tile(rng.choice(400, rng.integers(110, 150), False, p), 2) for _ in range(10)]
    medium = [rng.choice(400, rng.integers(1, 100), False, p) for _ in range(40)]
    short = [rng.integers(0, 30, rng.integers(1, 11)) for _ in range(60)]
    texts = long + medium + short
    lists = [list(range(10)), *rng.choice(np.unique(np.concatenate(texts)), (5, 10), False).tolist()]
    theirs, ours = with_gensim(texts, lists)
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_gensim_forgets_a_word_when_one_of_its_copies_leaves_the_window():
    texts = [[0, 2, 3, 4, 5, 0, 6, 7, 8, 1, 9, 10], [2, 3], [0]]
    (_, their_pmi, their_umass, _), (_, our_pmi, our_umass, _) = with_gensim(texts, [[0, 1]])
    # Of the five windows, the first three hold both words. gensim misses word 0 in the second and third.
    assert our_pmi == pytest.approx(np.log((3 / 5) / (4 / 5 * 3 / 5)))
    assert their_pmi == pytest.approx(np.log((1 / 5) / (2 / 5 * 3 / 5)))
    assert our_umass == pytest.approx(their_umass)
