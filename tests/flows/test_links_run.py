"""Links and places through the command line, and in a real browser."""

import json

import polars as pl
import pytest
from playwright.sync_api import expect

from artm_flows.cli import main
from tests.explore.marked_up import MARKUP
from tests.flows.test_explorer_page import NARROW, WIDE, arrives, opened, sound  # noqa: F401
from tests.models.links.papers import EDGES, TABLE, agreement


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("links")
    table = TABLE.drop("cites", "team").with_columns(
        title=pl.lit(MARKUP), city=pl.col("city") + MARKUP.replace(";", "")
    )
    table.write_csv(folder / "papers.csv")
    EDGES.write_csv(folder / "edges.csv")
    settings = {"input": "papers.csv", "topics": 3, "links_file": "edges.csv", "coordinates": ["lat", "lon"]}
    (folder / "run.yaml").write_text(json.dumps(settings))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARTM_HOME", str(folder / "home"))
        main(
            ["run", str(folder / "run.yaml"), "--geotags", "city", "--no-track", "--out", str(folder / "out")]
        )
        (folder / "edges.csv").unlink()
        main(
            ["transform", str(folder / "out"), str(folder / "papers.csv"), "--out", str(folder / "again.csv")]
        )
    return folder


def test_a_run_exports_the_linked_theta_and_its_tables(results):
    theta = pl.read_parquet(results / "out/theta.parquet").drop("id").to_numpy()
    assert agreement(theta) > 0.97
    assert pl.read_csv(results / "again.csv").drop("id").to_numpy() == pytest.approx(theta, abs=1e-6)
    names = "influence", "links", "places", "topic-areas"
    assert [len(pl.read_csv(results / f"out/{name}.csv")) for name in names] == [60, len(EDGES), 183, 3]


@pytest.mark.parametrize("viewport", [WIDE, NARROW])
def test_the_explorer_shows_links_and_a_map(results, opened, viewport):  # noqa: F811
    with opened((results / "out/explorer.html").read_text("utf-8"), viewport=viewport) as page:
        page.get_by_role("link", name="Places", exact=True).click()
        arrives(page, "Places")
        expect(page.locator("circle.place")).to_have_count(len(TABLE))
        page.get_by_role("link", name="Links", exact=True).click()
        arrives(page, "Links")
        expect(page.locator(".facts")).to_contain_text(str(len(EDGES)))
        page.locator(".link-cards h2 a").first.click()
        expect(page.get_by_text("Half of it is within")).to_be_visible()
        sound(page)
        page.locator(".card", has_text="Shares of this topic's citations").get_by_role("link").first.click()
        arrives(page, MARKUP)
