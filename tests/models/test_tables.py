import csv
import json

import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.errors import SettingsError
from artm_engine.models.exports import table_files, tables

THEMES = ["rivers boats harbour sailors anchor", "piano violin orchestra concert melody"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    rows = [
        {"id": f"d{d}", "text": THEMES[d % 2], "by": f"author{d % 2}", "top1_topic": "mine", "город": "Тверь"}
        for d in range(40)
    ]
    rows.insert(1, {"id": "=1+1", "text": ""})
    (folder / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    corpus = Corpus.read(folder / "in.jsonl", modalities=["by"])
    model = ARTM(n_topics=2, n_background=1).fit(corpus)
    tables.write_tables(folder, model, corpus, model.infer(corpus))
    return folder, model, corpus


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_theta_has_every_document_in_order_with_its_exact_id(exported):
    folder, model, corpus = exported
    theta = pl.read_parquet(folder / "theta.parquet")
    assert theta.columns == ["id", "topic_0", "topic_1", "topic_2"]
    assert theta["id"][:3].to_list() == ["d0", "=1+1", "d1"]
    np.testing.assert_array_equal(theta.drop("id"), model.transform(corpus))


def test_phi_is_a_distribution_in_each_modality_and_names_its_words(exported):
    phi = pl.read_parquet(exported[0] / "phi.parquet")
    sums = phi.group_by("modality").agg(pl.col("^topic_.*$").sum()).sort("modality")
    assert sums["modality"].to_list() == ["by", "text"]
    np.testing.assert_allclose(sums.drop("modality"), 1, rtol=1e-5)
    assert phi.filter(token="boat")["word"].to_list() == ["boats"]


def test_documents_list_subject_topics_and_flag_the_empty_one(exported):
    folder, model, corpus = exported
    first, empty, *_ = rows_of(folder / "documents.csv")
    theta = model.transform(corpus)[0, :2]
    assert (int(first["top1_topic"]), float(first["top1_share"])) == pytest.approx(
        (theta.argmax(), theta.max()), abs=1e-4
    )
    assert first["top1_name"] == rows_of(folder / "topics.csv")[theta.argmax()]["name"]
    assert "top3_topic" not in first
    assert (first["top1_topic_input"], first["город"], first["no_known_words"]) == ("mine", "Тверь", "false")
    assert (empty["id"], empty["top1_topic"], empty["no_known_words"]) == ("'=1+1", "", "true")


def test_health_has_each_topics_status_and_scores(exported):
    folder, model, _ = exported
    rows = rows_of(folder / "health.csv")
    assert [row["status"] for row in rows] == model.health()["status"].to_list()
    assert rows[2]["status"] == "background"
    assert [float(row["npmi"]) for row in rows] == pytest.approx(model.topic_scores()["npmi"].to_list())


def test_csv_cells_and_headers_are_never_formulas(tmp_path):
    cells = ["=A1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\tx", "-2.5", "a=b"]
    table = pl.DataFrame(
        {"=name": cells, "^list.*$": [[cell, "z"] for cell in cells], "n": -1, "*": [{"a": 1}] * 8}
    )
    table_files.writer(tmp_path / "t.csv")(table, tmp_path / "t.csv")
    rows = rows_of(tmp_path / "t.csv")
    assert [row["'=name"] for row in rows] == [*("'" + cell for cell in cells[:6]), "-2.5", "a=b"]
    assert list(rows[0].values()) == ["'=A1", "'=A1, z", "-1", '{"a":1}']


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(SettingsError, match=r"\.csv, \.parquet"):
        table_files.writer(tmp_path / "t.xlsx")
