"""Hierarchies from the command line and the experiment file, and their tree in a browser."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from artm_engine import ARTM
from artm_engine.explore.page import Explorer
from tests.explore.marked_up import MARKUP
from tests.flows.test_explorer_page import NARROW, arrives, opened, sound  # noqa: F401
from tests.models.families import NEWCOMERS, TEXTS


@pytest.fixture
def source(home):
    pl.DataFrame({"text": [*TEXTS, ""]}).write_ndjson("texts.jsonl")
    return "texts.jsonl"


def is_tree(printed, sizes):
    topics = json.loads(printed.out)["topics"]
    levels = {topic["id"]: topic["level"] for topic in topics}
    assert np.bincount([*levels.values()]).tolist() == [0, *sizes] and len(levels) == len(topics)
    for topic in topics:
        assert {levels[each] for each in topic["parents"]} == {topic["level"] - 1} - {0}
    return topics


def test_a_run_and_what_follows_it(artm, source):
    printed = artm("run", source, "--levels", "3,6", "--out", "out", "--no-track", "--json")
    [sea] = (t["id"] for t in is_tree(printed, [3, 6]) if t["level"] == 1 and "ocean" in t["words"])
    for name, n_topics in ("theta", 6), ("theta-levels", 3):
        theta = pl.read_parquet(f"out/{name}.parquet").drop("id")
        assert theta.shape == (len(TEXTS) + 1, n_topics)
        np.testing.assert_allclose(theta.sum_horizontal(), 1, atol=1e-5)
    assert pl.read_csv("out/documents.csv")["level1_topic"][::3].to_list() == [sea] * 40 + [None]
    assert len(pl.read_csv("out/hierarchy.csv")) == 9 and len(pl.read_csv("out/psi.csv")) == 6
    phi = pl.read_parquet("out/phi-levels.parquet")
    assert "ocean" in phi.top_k(4, by=f"topic_{sea}")["word"]

    artm("transform", "out", source, "--out", "new.csv")
    assert pl.read_csv("new.csv")["level1_topic"][0] == sea
    found = json.loads(artm("search", "out", "whale piano", "--topic", sea, "--json").out)
    assert {each["row"] % 3 for each in found["results"]} == {0}

    lines = artm("edit", "out", "--rename", f"{sea}=Sea", "--out", "out").out.splitlines()
    at = next(i for i, line in enumerate(lines) if " Sea " in line)
    assert "├" in lines[at + 1] and "└" in lines[at + 2] and "ocean" in lines[at + 2]
    assert pl.read_csv("out/documents.csv")["level1_name"][0] == "Sea"
    assert "Sea" in pl.read_csv("out/hierarchy.csv")["name"]

    pl.DataFrame({"text": NEWCOMERS}).write_ndjson("more.jsonl")
    topics = is_tree(artm("update", "out", "more.jsonl", "--out", "later", "--no-track", "--json"), [3, 7])
    assert topics[-1]["parents"] == [sea]


@pytest.mark.parametrize(
    "lines",
    ["levels: [3, 6]", "levels: [3, 6]\ntopics: 5..7", "levels: {choices: [[2, 6], [3, 7]]}"],
    ids=["default", "last level", "all levels"],
)
def test_a_sweep_recommends_what_a_run_repeats(artm, source, lines):
    Path("sweep.yaml").write_text(f"input: {source}\ntrials: 4\nfinalists: 1\nn_jobs: 1\n{lines}\n")
    artm("sweep", "sweep.yaml", "--out", "out", "--no-track")
    assert "failed" not in pl.read_csv("out/trials.csv")["state"]
    artm("run", "out/recommended.yaml", "--out", "again", "--no-track")
    assert ARTM.load("again/model").hierarchy().equals(ARTM.load("out/model").hierarchy())


def test_the_tree_is_drilled_into(opened):  # noqa: F811
    model = ARTM(levels=[2, 3, 6], n_jobs=1).fit(TEXTS)
    middle = model.level_ids(2)[0]
    shown, hidden = model.parent_links().filter(parent=middle)["child"]
    model.edit(rename={middle: MARKUP, shown: "Shown", hidden: "Secret"}, hide=[hidden])
    with opened(Explorer.of(model, TEXTS).html) as page:
        page.get_by_role("link", name="Tree").click()
        arrives(page, "Tree")
        leaf = page.get_by_role("link", name="Shown")
        expect(leaf).to_have_count(0)
        page.locator("summary", has_text="onerror").locator(".value").click()
        expect(page.locator(".leaf")).to_have_count(1)
        leaf.click()
        arrives(page, "Shown")
        page.locator(".card", has_text="Parent topics").get_by_role("link").click()
        arrives(page, MARKUP)
        expect(page.locator(".documents mark").first).to_be_visible()
        assert "Secret" not in page.content()
        page.set_viewport_size(NARROW)
        sound(page)
