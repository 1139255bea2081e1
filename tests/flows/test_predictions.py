"""Labels, a target and suggested tags through the commands, the pyfunc and the explorer."""

import json

import polars as pl
import pytest
from playwright.sync_api import expect

from artm_engine import ARTM
from artm_engine.explore.page import Explorer
from artm_flows.tracking.pyfunc import TopicModel
from tests.explore.marked_up import MARKUP
from tests.flows.test_explorer_page import NARROW, arrives, opened  # noqa: F401
from tests.models.test_supervision import GROUPS, NAMES, TEST, TEXTS, TRAINING, fit, read


@pytest.fixture
def files(user, home):
    TRAINING.write_ndjson(user.cwd / "training.jsonl")
    TEST.select("text").write_csv(user.cwd / "new.csv")
    return user.cwd


def test_run_transform_edit_and_the_pyfunc_give_the_same_predictions(artm, files):
    flags = "--label group --target year --suggest tags --topics 4 --max-df 1.0 --no-track --json --out out"
    scores = json.loads(artm("run", "training.jsonl", *flags.split()).out)["scores"]
    assert scores["heldout_accuracy"] > 0.9 and {"heldout_r2", "heldout_suggestion_recall"} < scores.keys()
    artm("transform", "out", "new.csv", "--out", "new.parquet", "--n-suggestions", 1)
    table = pl.read_parquet(files / "new.parquet")
    assert table.columns[5:] == ["predicted", "predicted_target", "suggested"]
    assert (table["predicted"] == GROUPS).mean() > 0.9 and table["suggested"].list.len().max() == 1

    served = TopicModel(ARTM.load(files / "out" / "model"))
    assert served.predict(TEXTS)["predicted"].tolist() == table["predicted"].to_list()
    assert list(served.predict([]).columns) == table.columns[1:]

    artm("edit", "out", "--rename", "0=First", "--out", "edited")
    before, after = (pl.read_csv(files / name / "documents.csv") for name in ("out", "edited"))
    assert before.columns == after.columns and "First" in after["top1_name"]
    assert before[table.columns[5:]].equals(after[table.columns[5:]])
    assert len(pl.read_csv(files / "edited" / "prediction-weights.csv")) == 4 * 5
    refused = artm("transform", "out", "new.csv", "--out", "x.csv", "--suggest", "genre", status=2)
    assert "no modality 'genre'" in refused.err


def test_an_edit_remakes_or_removes_every_extensions_tables(artm, files):
    TRAINING.with_columns(pl.col("year").cast(int), by=pl.col("group").shift()).write_ndjson(
        files / "by.jsonl"
    )
    flags = "--label group --time year --authors by --levels 2,4 --max-df 1.0 --no-track --out out"
    artm("run", "by.jsonl", *flags.split())
    artm("edit", "out", "--rename", "0=First", "--out", "out")
    assert "First" in pl.read_csv(files / "out" / "hierarchy.csv")["name"]
    assert len(pl.read_parquet(files / "out" / "theta-levels.parquet")) == len(TRAINING)
    assert "level1_name" in pl.read_csv(files / "out" / "documents.csv").columns
    assert "First" in (files / "out" / "events.csv").read_text("utf-8")
    assert (files / "out" / "authors.csv").exists()
    artm("edit", "out", "--ban", "boat", "--out", "out")
    assert not (files / "out" / "authors.csv").exists()
    assert (files / "out" / "trends.csv").exists() and not (files / "out" / "theta-levels.parquet").exists()


def test_the_pyfunc_reads_a_table_as_the_model_does():
    frame = TRAINING.rename({"text": "body"})
    model = fit(read(frame, text="body"), authors="group")
    table = frame.to_pandas().set_axis(range(7, 247))
    table.loc[7] = None
    served = TopicModel(model).predict(table).iloc[:, :4]
    assert (served.to_numpy() == model.transform(table)).all() and served.index.equals(table.index)
    assert (served.to_numpy() != model.transform(table["body"])).any()


def test_the_pyfunc_reads_each_languages_column():
    frame = TRAINING.filter(pl.col("group") != NAMES[3]).select("text", other=pl.col("text").str.reverse())
    model = fit(read(frame, parallel=["other=none"]))
    for table in frame.select("other"), frame.with_columns(text=None):
        assert not model.infer(table).empty.any()
        assert (TopicModel(model).predict(table.to_pandas()).to_numpy() == model.transform(table)).all()


def test_a_sweep_improves_the_labels_first(artm, files):
    flags = "--label tags --topics 4 --trials 3 --max-passes 8 --no-track --json --out out"
    report = json.loads(artm("sweep", "training.jsonl", *flags.split()).out)
    best = max(trial["scores"]["heldout_f1_micro"] for trial in report["front"])
    assert report["front"][0]["scores"]["heldout_f1_micro"] == best > 0.9


def test_the_explorer_sets_topics_against_labels_and_the_target(opened):  # noqa: F811
    frame = TRAINING.with_columns(pl.col("group").replace("sea", MARKUP))
    model = fit(read(frame), label="group", target="year", holdout=0.2)
    model.hide_topics(1)
    with opened(Explorer.of(model, frame).html, viewport=NARROW) as page:
        page.get_by_role("link", name="Predictions").click()
        arrives(page, "Predictions")
        expect(page.locator(".target-effects li")).to_have_count(3)
        expect(page.locator(".label-topics h3")).to_have_count(4)
        page.locator(".label-topics section", has_text="music").get_by_role("link").first.click()
        labels = page.locator(".card", has=page.get_by_role("heading", name="Labels"))
        expect(labels.locator("li").first).to_contain_text("music")
