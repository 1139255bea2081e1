"""Clustering and retrieval against a column of classes."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.pairwise import cosine_similarity

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.scores import Clustering, Retrieval, TopicView, direction
from artm_flows.cli import main

THEMES = {"sea": "river boat harbour sailor anchor", "music": "piano violin orchestra concert melody"}
ROWS = [{"text": text, "Group": group} for group, text in THEMES.items()] * 20


def view_of(theta, classes, n_background=0):
    corpus = Corpus.from_texts(
        pl.DataFrame({"text": ["boat piano"] * len(theta), "group": classes}), max_df=1.0
    )
    width = theta.shape[1]
    phi = np.ones((2, width), np.float32) / 2
    return TopicView(phi, np.ones(width) / width, width - n_background, corpus, [], lambda: theta)


@pytest.fixture(scope="module")
def mixed():
    """Θ with a background topic, and none, one or two classes a document that follow it loosely."""
    rng = np.random.default_rng(0)
    theta = rng.dirichlet(np.ones(5), 330).astype(np.float32)
    ranked = np.argsort(-theta[:, :4] - 0.3 * rng.random((330, 4)), axis=1)
    classes = [[f"c{t}" for t in row[: rng.choice([0, 1, 1, 2])]] for row in ranked]
    return theta[:, :4], classes, view_of(theta, classes, n_background=1)


@pytest.mark.parametrize(
    ("measure", "expected"), [("nmi", normalized_mutual_info_score), ("ari", adjusted_rand_score)]
)
def test_clustering_is_over_subject_topics_and_documents_of_one_class(mixed, measure, expected):
    theta, classes, view = mixed
    pairs = [(own[0], row.argmax()) for own, row in zip(classes, theta, strict=True) if len(own) == 1]
    found = Clustering(column="group", measure=measure).overall(view)
    assert found == pytest.approx(expected(*zip(*pairs, strict=True)))


@pytest.mark.parametrize("n", [1, 10, 1000])
def test_retrieval_is_the_precision_of_the_nearest_other_documents(mixed, n):
    theta, classes, view = mixed
    rows = [d for d, own in enumerate(classes) if own]
    nearest = np.array(rows)[np.argsort(-cosine_similarity(theta[rows]), axis=1)[:, 1 : n + 1]]
    hits = [[bool({*classes[d]} & {*classes[e]}) for e in own] for d, own in zip(rows, nearest, strict=True)]
    assert Retrieval(column="group", n=n).overall(view) == pytest.approx(np.mean(hits))


def test_a_theta_that_says_nothing_scores_as_chance_on_sorted_classes():
    view = view_of(np.full((400, 2), 0.5, np.float32), ["a"] * 200 + ["b"] * 200)
    assert Clustering(column="group").overall(view) == 0
    assert Retrieval(column="group").overall(view) == pytest.approx(0.5, abs=0.02)


def test_a_run_reports_them_from_its_file_and_flags(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ARTM_HOME", str(tmp_path / "home"))
    pl.DataFrame(ROWS).write_csv(tmp_path / "posts.csv")
    (tmp_path / "run.yaml").write_text("input: posts.csv\nscores: [{kind: clustering, column: group}]")
    flag = "--score", "{kind: retrieval, column: group, n: 5}"
    for arguments, label in [((), "clustering_group"), (flag, "retrieval_group_5")]:
        main(["run", str(tmp_path / "run.yaml"), "--topics", "2", "--no-track", "--json", *arguments])
        assert json.loads(capsys.readouterr().out)["scores"][label] == 1
    assert direction("clustering_group", [Clustering(column="group")]) == "maximize"


@pytest.mark.parametrize("kind", ["clustering", "retrieval"])
@pytest.mark.parametrize(
    ("column", "message"), [("genre", "no column 'genre'"), ("id", "share one"), ("same", "two classes")]
)
def test_a_column_that_cannot_judge_is_refused_before_training(kind, column, message):
    passes = []
    with pytest.raises(ArtmError, match=message):
        model = ARTM(2, scores=[{"kind": kind, "column": column}])
        model.fit([row | {"same": "a"} for row in ROWS], on_pass=passes.append)
    assert not passes
