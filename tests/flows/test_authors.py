"""Authors and correlated topics through the command line, a sweep and the explorer."""

import json
from pathlib import Path

import polars as pl
from playwright.sync_api import expect

from tests.explore.marked_up import MARKUP
from tests.flows.test_explorer_page import NARROW, arrives, opened  # noqa: F401
from tests.models.bylined import THEMES, written


def test_a_run_its_tables_and_its_views(artm, opened):  # noqa: F811
    # Ann and Dan write mostly together, so that their topics are correlated.
    pair = {name: THEMES[name] for name in ("Ann", "Dan")}
    themes = THEMES | {MARKUP.replace(";", ""): "flour butter oven pastry sugar"}
    pl.concat([written(40, 0, themes), written(60, 1, pair)[1::2]]).write_csv("in.csv")
    options = "--topics", 5, "--authors", "by", "--correlated", "--no-track", "--n-jobs", 1
    report = json.loads(artm("run", "in.csv", *options, "--out", "out", "--json").out)
    assert report["scores"]["author_accuracy"] == 1
    assert pl.read_csv("out/authors.csv")["top1_share"].min() > 0.9
    assert pl.read_parquet("out/author-topics.parquet").shape == (5, 8)
    shares = pl.read_csv("out/document-authors.csv")
    assert (shares["id"].n_unique(), round(shares["share"].sum(), 3)) == (70, 70)
    own = pl.read_csv("out/authors.csv").filter(pl.col("author").is_in(list(pair)))["top1_topic"]
    assert set(pl.read_csv("out/topic-correlations.csv").select("topic", "other_topic").row(0)) == set(own)

    Path("new.csv").write_text("text,by\nwheat and barley,\ncomet,Ann\n")
    artm("transform", "out/model", "new.csv", "--out", "new.parquet")
    assert pl.read_parquet("new.parquet")["likely_author"].to_list() == ["Вера", None]

    with opened(Path("out/explorer.html").read_text("utf-8"), viewport=NARROW) as page:
        page.get_by_role("link", name="Authors", exact=True).click()
        arrives(page, "Authors")
        page.get_by_label("Name", exact=True).fill("вер")
        expect(page.locator(".authors li")).to_have_count(1)
        page.get_by_role("link", name="Вера").click()
        arrives(page, "Вера")
        page.locator(".topic-rows a").first.click()
        expect(page.locator(".card", has_text="Who wrote").locator("li").first).to_contain_text("Вера")
        page.get_by_role("link", name="Correlations", exact=True).click()
        arrives(page, "Correlated topics")
        expect(page.locator(".node")).to_have_count(5)
        page.get_by_role("slider").fill("1")
        expect(page.locator("line.correlation")).to_have_count(1)


def test_a_sweep_searches_their_settings(artm):
    written(40).write_csv("in.csv")
    Path("sweep.yaml").write_text(
        "input: in.csv\ntopics: 4\nauthors: by\ncorrelated: true\ntrials: 3\nfinalists: 1\nn_jobs: 1\n"
        "author_strength: 1.0..50.0\nregularizers:\n  - {kind: sparse_psi, tau: 0.01..0.3}\n"
    )
    artm("sweep", "sweep.yaml", "--out", "out", "--no-track")
    trials = pl.read_csv("out/trials.csv")
    assert trials["author_strength"].drop_nulls().n_unique() > 1
    assert trials["correlation_sparsity"].count() > 0
    assert any("sparse_psi" in name for name in trials.columns)
