"""Seeds, concepts and intrusion on the command line. Every answer here is made up for the test."""

import json
import logging
from pathlib import Path

import polars as pl
import pytest

import artm_flows
from artm_engine import ARTM


@pytest.fixture
def run(artm, texts):
    return lambda *flags, **status: artm("run", texts, "--topics", 3, "--no-track", *flags, **status)


def test_seeds_add_stability_and_a_later_single_seed_leaves_none_behind(run):
    report = json.loads(run("--seeds", 3, "--n-background", 1, "--out", "out", "--json").out)
    assert report["scores"]["stability"] == ARTM.load("out/model").scores_["stability"] > 0.5
    by_topic = pl.read_csv("out/stability.csv")["stability"].to_list()
    assert [topic["stability"] for topic in report["topics"]] == [*by_topic, None]
    printed = run("--seeds", 2, "--n-background", 1, "--out", "out")
    assert "Stability" in printed.out and "Seed 2 of 2" in printed.err
    assert "Stability" not in run("--out", "out").out and not Path("out/stability.csv").exists()


def test_a_users_file_under_an_optional_name_is_not_removed(run):
    Path("stability.csv").write_text("mine")
    assert "not written by artm" in run("--out", ".", status=1).err
    assert Path("stability.csv").read_text() == "mine"


def test_an_interrupted_run_of_several_seeds_goes_on(run, texts, home, caplog):
    class Stop(logging.Handler):
        def emit(self, record):
            if record.getMessage() == "Seed 2 of 3":
                raise KeyboardInterrupt

    logger, stop = logging.getLogger("artm_flows"), Stop()
    logger.addHandler(stop)
    with caplog.at_level(logging.INFO, "artm_flows"), pytest.raises(KeyboardInterrupt):
        artm_flows.run(texts, topics=3, seeds=3, track=False)
    logger.removeHandler(stop)
    progress = run("--seeds", 3).err
    assert "Resuming" in progress and "Seed 1 of" not in progress and "Seed 3 of 3" in progress
    assert not list((home / "checkpoints").iterdir())


def test_compare_and_stability_agree_on_two_models(artm, run):
    run("--out", "a")
    run("--out", "b", "--topics", 4)
    pairs = json.loads(artm("compare", "a", "b", "--json", "--out", "pairs.parquet").out)
    assert pairs["topics"] == pl.read_parquet("pairs.parquet").to_dicts()
    assert [row["topic"] for row in pairs["topics"]] == [0, 1, 2, None]
    assert json.loads(artm("stability", "a", "b", "--json").out)["stability"] == pytest.approx(
        pairs["similarity"]
    )
    assert "similarity 1.000" in artm("compare", "a", "a").out


def test_a_run_and_the_command_match_the_same_concepts(artm, run, texts):
    Path("plan").mkdir()
    Path("plan/known.csv").write_text('concept,words\n=sea,"boats, rivers, kraken"\nmusic,piano violin')
    Path("plan/run.yaml").write_text(json.dumps({"input": str(texts), "topics": 3, "concepts": "known.csv"}))
    report = json.loads(artm("run", "plan/run.yaml", "--out", "out", "--no-track", "--json").out)
    assert (report["scores"]["concepts/matched"], report["scores"]["concepts/junk"]) == (2, 1)
    assert "kraken" in artm("concepts", "out", "plan/known.csv", "--out", "m.csv").out
    assert Path("m.csv").read_bytes() == Path("out/concept-matches.csv").read_bytes()
    assert pl.read_csv("m.csv")["concept"][0] == "'=sea" and "kraken" in report["notes"][-1]
    assert json.loads(artm("concepts", "out", texts, "--labels", "@by", "--json").out)["matched"] == 3
    assert json.loads(run("--concept-labels", "@BY", "--json").out)["scores"]["concepts/matched"] == 3


def test_bad_concepts_stop_a_run_before_training(run):
    for flags, status, message in [
        (["--concepts", "absent.csv"], 1, "absent.csv"),
        (["--concept-labels", "genre"], 1, "no column 'genre'"),
        (["--concepts", "a.csv", "--concept-labels", "@by"], 2, "not both"),
    ]:
        printed = run(*flags, status=status).err
        assert message in printed and "Training" not in printed


def test_tasks_are_scored_and_neither_the_answers_nor_their_key_is_overwritten(artm, run):
    run("--out", "out")
    make = "intrusion", "out", "--key", "key.csv", "--out"
    artm(*make, "sheet.csv")
    key = Path("key.csv").read_bytes()
    pl.read_csv("sheet.csv").with_columns(answer=pl.read_csv(key)["intruder"]).write_csv("sheet.csv")
    assert "has changed" in artm(*make, "sheet.csv", status=1).err
    assert "key to other tasks" in artm(*make, "new.csv", "--seed", 1, status=1).err
    assert "two different" in artm(*make, "key.csv", status=2).err
    assert Path("key.csv").read_bytes() == key and not Path("new.csv").exists()
    score = "intrusion-score", "sheet.csv", "--key", "key.csv"
    assert "key.csv" in artm(*score, "--out", "key.csv", status=2).err
    scores = json.loads(artm(*score, "--json").out)
    assert scores["precision"] == 1 and len(scores["topics"]) == 3
