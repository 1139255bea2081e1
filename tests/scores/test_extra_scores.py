"""The `scores` setting, users' own scores, and other libraries' topics."""

import json
import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM, ArtmError, Corpus, score_topics
from artm_engine.scores import NPMI, Score, direction
from tests import planted

SPACE, FOOD = "rockets orbit satellites launch planet", "bread butter cheese kitchen recipes"
TEXTS = [SPACE, FOOD] * 20
PLUGIN = """
from artm_engine.scores import Score

class Letters(Score):
    direction = "minimize"
    scale: float = 1

    def each_topic(self, view):
        return [self.scale * len("".join(words)) for words in view.top_words(5)]
"""


class Peak(Score):
    direction = "maximize"

    def each_topic(self, view):
        return view.phi.max(axis=0)


class Confidence(Score):
    direction = "maximize"

    def overall(self, view):
        return view.theta.max(axis=1).mean()


class Constant(Score):
    direction = "minimize"
    value: object

    def each_topic(self, view):
        return self.value


class Aimless(Score):
    def overall(self, view):
        return 0


@pytest.fixture(scope="module")
def model():
    scores = ["umass", "cv", {"kind": "pmi", "words": 100}, NPMI(words="kernel"), Peak(), "confidence"]
    return ARTM(4, n_background=1, scores=scores).fit(planted.counts(), holdout=0.1)


def test_a_models_score_is_the_mean_over_its_subject_topics(model):
    table = model.topic_scores()
    for name in ("npmi", "umass", "cv", "pmi_100", "npmi_kernel", "kernel_purity", "peak"):
        assert model.scores_[name] == pytest.approx(table[name][:4].mean())
    assert table["peak"].to_list() == pytest.approx(model.phi_.max(axis=0))
    assert model.scores_["confidence"] == pytest.approx(model.transform(planted.counts()).max(axis=1).mean())
    assert table.equals(model.topic_scores(planted.counts()))


def test_kernel_coherence_is_over_the_words_that_belong_to_the_topic(model):
    joint = model.phi_ * model.topics()["share"].to_numpy()
    kernels = [list(map(str, np.flatnonzero(inside))) for inside in joint.sum(axis=1) / 4 < joint.T]
    documents = Corpus.from_matrix(planted.counts(), range(90))
    expected = score_topics(kernels, documents, [NPMI(words=90)]).each_topic["npmi_90"]
    assert model.topic_scores()["npmi_kernel"].to_list() == pytest.approx(expected)


def test_extra_scores_come_by_pass_only_with_score_every(model):
    assert not any("umass" in row for row in model.history_)
    every = ARTM(4, scores=["umass"], score_every=2, max_passes=4, tol=0).fit(planted.counts())
    assert [row["pass"] for row in every.history_ if "umass" in row] == [2, 4]


def test_every_reported_score_has_a_direction(model):
    found = {name: direction(name, model.scores) for name in model.scores_}
    assert [found[name] for name in ("heldout_perplexity", "dead_topics")] == ["minimize"] * 2
    assert [found[name] for name in ("npmi_kernel", "peak")] == ["maximize"] * 2
    assert direction("perplexity/tags") == "minimize"
    with pytest.raises(ArtmError, match="no score is reported as 'umass'"):
        direction("umass")


def test_diversity_counts_the_words_that_topics_share():
    found = score_topics([["a", "b", "c", "d"], ["a", "e"], []], [["a", "b"]])
    assert found.overall["diversity"] == pytest.approx(5 / 6)
    assert found.each_topic["diversity"].tolist() == [3 / 4, 1 / 2, 0]


def test_coherence_can_be_counted_in_another_collection(tmp_path):
    other = [f"{u} {v}" for u in SPACE.split() for v in FOOD.split()]
    (tmp_path / "wiki.csv").write_text("\n".join(["text", *other]))
    model = ARTM(2, scores=[NPMI(words=5), NPMI(words=5, reference=tmp_path / "wiki.csv")]).fit(TEXTS)
    assert (model.scores_["npmi_5"], model.scores_["npmi_5_wiki"]) == pytest.approx((1, -1))
    assert model.evaluate(other, [NPMI(words=5)])["npmi_5"] == -1


def test_a_plug_ins_score_works_from_a_file_and_the_model_opens_without_it(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "in.csv").write_text("\n".join(["text", *TEXTS]))
    (tmp_path / "run.yaml").write_text(
        "{input: in.csv, topics: 2, plugins: [mine.py], scores: [umass, {kind: letters, scale: 2}]}"
    )
    command = [sys.executable, "-m", "artm_flows", "run", "run.yaml", "--out", "out", "--json", "--no-track"]
    environment = os.environ | {"ARTM_HOME": str(tmp_path / "home")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    letters = len((SPACE + FOOD).replace(" ", ""))
    assert json.loads(done.stdout)["scores"]["letters"] == letters
    assert pl.read_csv(tmp_path / "out" / "health.csv")["letters"].mean() == letters

    model = ARTM.load(tmp_path / "out" / "model")
    assert model.topic_scores()["letters"].mean() == letters
    assert model.health(TEXTS).equals(model.health())
    assert "letters" not in model.evaluate(TEXTS, scores=[])
    with pytest.raises(ArtmError, match=r"unknown score 'letters'.*plug-in"):
        model.evaluate(TEXTS)


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (["best"], "unknown score 'best'; there are: .*umass"),
        ("umass", "scores='umass'"),
        ([{"words": 5}], "a score needs a kind"),
        ([{"kind": "npmi", "words": 1}], "words=1"),
        ([{"kind": "npmi", "reference": "nowhere.csv"}], "there is no file or folder"),
        ([{"kind": "pmi", "name": "npmi"}], "'npmi' is taken"),
        ([{"kind": "pmi", "name": "perplexity"}], "'perplexity' is taken"),
        (["aimless"], "needs direction"),
        ([Score()], "has no hook"),
        ([Constant(value=1)], "a finite number for each of 2 topics"),
        ([Constant(value=[1, np.nan])], "a finite number for each of 2 topics"),
    ],
)
def test_a_bad_score_is_named(scores, message):
    with pytest.raises(ArtmError, match=message):
        ARTM(2, scores=scores).fit(TEXTS)


def test_a_built_in_score_cannot_be_replaced():
    with pytest.raises(ArtmError, match="built-in score"):
        type("Diversity", (Peak,), {})


def test_another_librarys_phi_gets_the_scores_that_ours_would(model):
    X, shares = planted.counts(), model.topics()["share"]
    order = np.random.default_rng(0).permutation(90)
    named = Corpus.from_matrix(X, range(90))
    for found in (
        score_topics(7 * model.components_, X, shares=shares),
        score_topics(model.components_[:, order], named, words=order, shares=shares),
    ):
        for name in ("npmi", "cohesion", "kernel_size", "kernel_contrast"):
            assert found.each_topic[name] == pytest.approx(model.topic_scores()[name].to_list(), rel=1e-5)


def test_word_lists_are_found_in_any_form_and_an_unknown_word_costs():
    found = score_topics([["Rocket", "satellit"], ["bread", "zebra"]], iter(TEXTS))
    assert found.each_topic["npmi"] == pytest.approx([1, -1])


@pytest.mark.parametrize(
    ("topics", "options", "message"),
    [
        ([["zebra", "lion"]], {}, "none of the topics' words"),
        ([["bread"]], {"scores": ["kernel_size"]}, "needs Φ"),
        (np.ones((2, 10)), {"scores": ["confidence"]}, "needs Θ"),
        (np.ones((10, 2)), {}, "a row per topic and 10 columns"),
        (-np.ones((2, 10)), {}, "not negative"),
        (np.ones((2, 10)), {"shares": [1]}, "shares must be 2 numbers"),
        (["bread", "butter"], {}, "lists of words"),
        ([], {}, "a row per topic"),
    ],
)
def test_bad_topics_are_refused(topics, options, message):
    with pytest.raises(ArtmError, match=message):
        score_topics(topics, TEXTS, **options)
