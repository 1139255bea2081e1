"""Time and effects through the command line, an experiment file and the explorer."""

import json
from unittest.mock import Mock

import polars as pl
import pytest
from playwright.sync_api import expect

from artm_engine import ARTM, Corpus
from artm_engine.explore.page import Explorer
from artm_engine.models.effects import estimation
from artm_flows.cli import main
from artm_flows.experiment import Experiment
from artm_flows.steps import held_out_rows
from tests.flows.test_explorer_page import NARROW, opened, sound  # noqa: F401
from tests.models.dated import news, topic_of

MARKUP = "<img src=x onerror=hit=1>"


def test_run_update_and_effects(home, tmp_path, capsys, monkeypatch):
    def artm(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    source, later, out = tmp_path / "news.csv", tmp_path / "later.csv", tmp_path / "out"
    news().write_csv(source)
    news(range(50, 57), seed=1).drop("desk").write_csv(later)
    (tmp_path / "job.yaml").write_text(
        "input: news.csv\ntopics: 3\neffects: ~ desk\neffects_cluster: author\n"
    )
    monkeypatch.setattr(estimation, "regress", regress := Mock(wraps=estimation.regress))
    artm("run", tmp_path / "job.yaml", "--time", "date", "--time-step", "week", "--no-track", "--out", out)
    assert regress.call_count == 1
    assert pl.read_csv(out / "trends.csv").shape == (21, 6)
    assert sorted(pl.read_csv(out / "events.csv")["kind"]) == ["event", "permanent", "permanent"]

    printed = json.loads(artm("effects", out, source, "--json"))
    assert (printed["documents"], printed["clusters"]) == (456, 12)
    assert [row["low"] for row in printed["effects"]] == pl.read_csv(out / "effects.csv")["low"].to_list()
    assert "log(page)" in artm("effects", out, source, "~ log(page)")
    assert main(["effects", str(out), str(source), "--formula", "~ date"]) == 2
    assert "circular" in capsys.readouterr().err

    effects = pl.read_csv(out / "effects.csv")
    artm("edit", out, "--rename", "1=Mine", "--out", out)
    renamed = pl.read_csv(out / "effects.csv")
    assert renamed.drop("name").equals(effects.drop("name")) and set(renamed.filter(id=1)["name"]) == {"Mine"}
    assert "<title>news</title>" in (out / "explorer.html").read_text(encoding="utf-8")

    artm("update", out, later, "--no-track", "--out", tmp_path / "updated")
    assert pl.read_csv(tmp_path / "updated" / "trends.csv")["interval"][-1] == "2024-04-22"


def test_the_views(opened):  # noqa: F811
    frame = news().with_columns(pl.col("desk").replace("Sport", f"S{MARKUP}"))
    model = ARTM(n_topics=3, time="date", effects="~ desk + page", n_jobs=1).fit(frame)
    model.hide_topics(topic_of(model, "market"))
    with opened(Explorer.of(model, frame).html, viewport=NARROW) as page:
        page.get_by_role("link", name="Effects", exact=True).click()
        expect(page.locator(".effects li")).to_have_count(2)
        expect(page.locator(".effects li:not(.unsure)")).to_have_count(1)
        expect(page.get_by_role("button", name=MARKUP)).to_be_visible()
        sound(page)
        page.get_by_role("link", name="Time", exact=True).click()
        expect(page.locator("figure svg")).to_have_count(2)
        sound(page)
        page.locator(".card", has_text="Events").get_by_role("link").click()
        expect(page.locator(".card", has_text="An event")).to_contain_text("It peaks in 2024-03-18")
        expect(page.locator(".card", has_text="An event").locator("svg")).to_have_count(0)
        expect(page.locator(".effects li")).to_have_count(2)
        sound(page)


def test_the_explorer_takes_the_step_and_the_order_of_the_models_dates():
    frame = news(range(12)).with_columns(pl.col("date").str.to_date().dt.strftime("%d/%m/%Y"))
    frame = frame.filter(pl.col("date") < "13")
    model = ARTM(n_topics=3, time="Date", time_step="week", date_order="dmy", n_jobs=1).fit(frame)
    [line] = Explorer.of(model, frame).plots.over_time(0).axes[0].lines
    shares = model.trends().filter(id=0)["share"]
    assert list(line.get_ydata()) == pytest.approx(shares.to_list(), abs=0.01) and len(shares) == 3


def test_the_latest_documents_are_held_out_in_the_given_order_of_dates(tmp_path):
    frame = news(range(5)).with_columns(pl.col("date").str.to_date().dt.strftime("%d/%m/%Y"))
    settings = {"input": tmp_path, "holdout": 0.2, "holdout_latest": "date", "model": {"date_order": "dmy"}}
    rows = held_out_rows(Experiment.model_validate(settings), Corpus.from_texts(frame))
    assert set(frame["date"][rows]) == {"05/03/2024"}
