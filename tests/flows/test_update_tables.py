import random
from pathlib import Path

import polars as pl
import pytest

import artm_flows
from artm_flows.browsing.indexes import open_index
from tests.flows.test_refresh import THEMES


def day(name):
    """With an empty text and a repeated one."""
    pick = random.Random(name)
    texts = [" ".join(pick.choices(theme, k=30)) for _ in range(10) for theme in THEMES]
    texts = [*texts, "", texts[0]]
    return pl.DataFrame({"text": texts, "mark": [f"{name}{i % 31}" for i in range(len(texts))]})


@pytest.fixture
def run(home):
    """Fits `out` to the first table, and updates it with each of the others."""

    def run(first, *others, **settings):
        first.write_csv("input.csv")
        artm_flows.run("input.csv", topics=3, out="out", track=False, **settings)
        for table in others:
            table.write_csv("input.csv")
            artm_flows.update("out", "input.csv", out="out", track=False, **settings)

    return run


def sheet(folder="out"):
    return pl.read_csv(f"{folder}/documents.csv", infer_schema=False)


def kept():
    return [sheet(each)["mark"].to_list() for each in sorted(Path().glob("out/earlier/0*"))]


def check_joins():
    documents, indexed = sheet(), open_index("out").documents
    assert documents["id"].equals(pl.read_parquet("out/theta.parquet")["id"])
    assert documents["id"].is_unique().all()
    joined = documents.join(indexed, on="id")
    assert len(joined) == len(documents) and (joined["mark"] == joined["mark_right"]).all()
    return documents


@pytest.mark.parametrize("first_id", [None, 1])
def test_row_numbers_are_those_of_the_index_and_earlier_rows_are_kept(first_id, run):
    a, b = (day(name) if first_id is None else day(name).with_row_index("id", first_id) for name in "ab")
    run(a, b)
    documents = check_joins()
    assert documents["mark"].equals(b["mark"])
    assert documents["id_input"].cast(int).to_list() == [i + (first_id or 0) for i in range(len(b))]
    assert kept() == [a["mark"].to_list()]
    assert len(pl.read_parquet("out/earlier/0001/theta.parquet")) == len(a)


def test_a_growing_input_keeps_its_ids_in_any_order_and_leaves_no_copies(run):
    a, b = day("a"), day("b")
    run(a, pl.concat([b, a]))
    assert check_joins()["id"].cast(int).to_list() == [*range(32, 64), *range(32)]
    assert kept() == []


def test_pieces_have_the_ids_of_the_index(run):
    run(day("a"), day("b"), split_into=10)
    documents = check_joins()
    assert (documents["id"].str.split("#").list.first() == documents["chunk_of"]).drop_nulls().all()


def test_with_no_index_neither_an_empty_day_nor_a_known_one_loses_rows(run):
    a, b = day("a"), day("b")
    run(a, b, a, b[:0], pl.concat([a, b]), pl.concat([a, b, day("c")]), index=False)
    assert kept() == [each["mark"].to_list() for each in (a, b, a)]


@pytest.mark.parametrize("with_text", [False, True])
def test_a_run_without_text_tells_of_any_in_the_copies(run, with_text):
    run(day("a"), day("b"), with_text=with_text)
    report = artm_flows.run("input.csv", topics=3, out="out", track=False, excerpts=False)
    assert any("earlier/0001/documents.csv still holds text" in note for note in report.notes) == with_text
