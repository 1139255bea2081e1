import json

import polars as pl

from artm_engine import ARTM


def test_a_run_chooses_its_topics_and_keeps_the_evidence(artm, texts, tmp_path):
    printed = artm("run", texts, "--topics", "auto", "--no-track", "--out", tmp_path / "out")
    assert "Chose 3 topics" in printed.out + printed.err
    assert ARTM.load(tmp_path / "out/model").settings_.n_topics == 3
    curve = pl.read_csv(tmp_path / "out/topic-count.csv")
    assert curve["topics"][curve["merit"].arg_max()] == 3


def test_the_report_reads_an_experiment_file_and_writes_only_where_it_is_told(artm, texts, tmp_path):
    file = tmp_path / "experiment.yaml"
    file.write_text(f"input: {json.dumps(str(texts))}\ntopics: auto\nmin_topics: 5\nout: run\n")
    assert "clearly to 3; the settings allow no fewer than 5" in artm("topic-count", file).out
    found = json.loads(
        artm("topic-count", file, "--min-topics", 2, "--json", "--out", tmp_path / "report").out
    )
    assert (found["number"], found["verdict"]) == (3, "clear")
    for name in ("criteria", "by_topics", "selection", "density"):
        table = pl.read_csv(tmp_path / "report" / f"{name.replace('_', '-')}.csv")
        assert table["topics"].to_list() == [row["topics"] for row in found[name]] != []
    assert (tmp_path / "report/topic-count.png").read_bytes().startswith(b"\x89PNG")
    assert not (tmp_path / "run").exists()


def test_the_report_replaces_no_file_of_the_users(artm, texts, tmp_path):
    (tmp_path / "criteria.csv").write_text("mine")
    assert "not written by artm" in artm("topic-count", texts, "--out", tmp_path, status=1).err
    assert (tmp_path / "criteria.csv").read_text() == "mine"
