import json
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from backports import zstd

from artm_engine.errors import InputError
from artm_engine.text.documents import Chunk
from artm_engine.text.metadata import DocumentTable
from artm_engine.text.readers.memory import read_texts
from experiments.sample_files import parquet_of, xlsx_of

TEXTS = ["Cats chase mice, at night", "Собаки лают на луну всю ночь"]
COLUMNS = {"id": ["007", "1e5"], "text": TEXTS, "by": ["Ann", "Bob"]}
FRAME = pd.DataFrame(COLUMNS)
ROWS = [list(COLUMNS), *FRAME.to_numpy().tolist()]
RECORDS = FRAME.to_dict("records")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.zst", zstd.compress(FRAME.to_csv(index=False).encode())),
        ("a.txt", FRAME.to_csv(index=False, sep="\t").encode("utf-16")),
        ("a.xlsx", xlsx_of(Data=ROWS)),
        ("a.xlsx", xlsx_of(Cover=[["Survey"], ["2024"]], Data=[[], ["Title"], *ROWS[:2], [], ROWS[2]])),
        ("a.parquet", parquet_of(**COLUMNS)),
        ("a.parquet.zst", zstd.compress(parquet_of(**COLUMNS))),
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a.json", FRAME.to_json(orient="records", lines=True)),
        ("a.json", json.dumps(COLUMNS)),
        *(("a.json", FRAME.to_json(orient=orient, index=True)) for orient in ("columns", "split", "index")),
        ("a.json", FRAME.to_json(orient="table", index=False)),
        ("a.json", FRAME.set_index("id").to_json(orient="index")),
    ],
    ids=lambda value: value if len(value) < 15 else "",
)
def test_a_table_reads_the_same_in_every_format(load, name, content):
    table = load(name, content)
    assert (table.ids, table.texts, table.metadata) == (["007", "1e5"], TEXTS, {"by": ["Ann", "Bob"]})


def test_a_workbook_says_which_sheet_it_read_and_shows_numbers_as_typed(load):
    book = xlsx_of(Old=[["id", "text", "n"], [7, "a", 0.1 + 0.2]], New=[["text"], ["b"]])
    first = load("a.xlsx", book)
    assert (first.ids, first.metadata) == (["7"], {"n": ["0.3"]})
    assert "Read the sheet 'Old' and not 'New'" in first.notes
    assert load("a.xlsx", sheet="new").texts == ["b"]
    with pytest.raises(InputError, match="no sheet '2024', only 'Old', 'New'"):
        load("a.xlsx", sheet=2024)
    with pytest.raises(InputError, match="row 4: 3 cells"):
        load("a.xlsx", xlsx_of(S=[[], ["id", "text"], [1, "a"], [2, "b", "c"]]))


def test_parquet_keeps_types(load):
    extra = {"day": [date(2024, 1, 2), None], "at": [datetime(2024, 1, 2, 3), None], "tags": [["a"], []]}
    table = load("a.parquet", parquet_of(id=[1, 2], text=[b"bytes", None], **extra), modalities="tags")
    assert (table.ids, table.texts, table.metadata) == (["1", "2"], ["bytes", ""], extra)
    assert table.bags == [[("tags", "a", 1)], []]


def test_whole_numbers_that_a_gap_made_floats_are_the_same_ids_and_tags(load):
    columns = {"id": [11.0, None, 2.5], "text": ["a", "b", "c"], "desk": [3.0, 4.0, None]}
    table = load("a.parquet", parquet_of(**columns), modalities="desk")
    assert table.ids == ["11", "1", "2.5"]
    assert table.bags == [[("desk", "3", 1)], [("desk", "4", 1)], []]
    for ids in (columns["id"], np.array(columns["id"], np.float32)):
        assert next(read_texts(columns["text"], ids=ids)).ids == ["11", None, "2.5"]


def test_one_document_a_line(load):
    table = load("a.txt", "one, two\n\nthree")
    assert (table.ids, table.texts) == (["1", "3"], ["one, two", "three"])
    assert "Skipped 1 blank line" in table.notes
    assert load("b.txt", "d1 |text cat\n").bags == [[("text", "cat", 1)]]


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.csv", "url,kind,review\nhttp://a.b/c,text,{}\nhttp://a.b/d,text,{}\n", "review"),
        ("a.csv", "Export, 2024\n;;\nN;Автор;Отзыв\n1;Ann;{}\n2;Bob;{}\n", "Отзыв"),
        ("a.csv", ",stars,body\n0,5,{}\n1,4,{}\n", "body"),
        ("a.csv", "Answer\n{}\n{}\n", "Answer"),
        (
            "a.csv",
            "When,Tell us what you liked the most\n2024-01-02,{}\n2024-01-03,{}\n",
            "Tell us what you liked the most",
        ),
        ("a.tsv", "1\t{}\n0\t{}\n", "column_2"),
        ("a.csv", "{}\n{}\n", "column_1"),
        ("a.jsonl", '{{"n": 1, "body": "{}"}}\n{{"body": "{}", "who": "Ann Lee"}}', "body"),
    ],
)
@pytest.mark.parametrize(
    "texts", [["Cats chase mice at night and sleep by day"] * 2, ["猫在夜里抓老鼠" * 10] * 2]
)
def test_an_obvious_text_column_is_found_and_named(load, name, content, column, texts):
    table = load(name, content.format(*texts))
    assert table.texts == texts
    assert f"Took the column {column!r} for the text" in table.notes


def test_commas_in_a_lone_column_of_any_name_are_text(load):
    texts = ["Hello there, my friend", "I am fine, thanks"]
    assert load("a.csv", "\n".join(["review", *texts])).texts == texts


@pytest.mark.parametrize("text", [["Title", "body"], "title,body", "title+body"])
def test_columns_are_joined(load, text):
    table = load("a.csv", "title,n,body\nCats,1,They purr\n,2,Dogs bark\n", text=text)
    assert (table.texts, table.metadata) == (["Cats\n\nThey purr", "Dogs bark"], {"n": ["1", "2"]})
    with pytest.raises(InputError, match="no column 'body'"):
        load("a.jsonl", '{"title": "Cats"}', text=text)


def test_pieces_keep_their_metadata_and_modalities(load):
    content = 'id,text,by,chunk_of\nx,"One\ntwo.\r\n \r\nThree",Ann,s\n,,Bob,t\n'
    table = load("a.csv", content, split_into="paragraphs", modalities="by")
    assert (table.ids, table.texts) == (["x#1", "x#2", "1#1"], ["One\ntwo.", "Three", ""])
    assert table.metadata == {
        "by": ["Ann", "Ann", "Bob"],
        "chunk_of": ["x", "x", "1"],
        "chunk_of_": [*"sst"],
    }
    assert table.bags == [[("by", "Ann", 1)], [("by", "Ann", 1)], [("by", "Bob", 1)]]
    assert load("b.txt", "It is\nlate.\nGo", split_into="paragraphs").texts == ["It is\nlate.", "Go"]
    assert load("b.txt", "a b c d e f g", split_into="3").texts == ["a b", "c d", "e f g"]
    with pytest.raises(InputError, match="bag of words"):
        load("a.vw", "d a", split_into=3)


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ([1], [0.5], [1, None, 0.5]),
        ([2**60], [0.5], [str(2**60), None, "0.5"]),
        ([True], ["x"], ["true", None, "x"]),
        ([[]], [[1]], [[], None, [1]]),
        ([["a"]], [[1]], ['["a"]', None, "[1]"]),
        ([["a"]], ["b"], ['["a"]', None, "b"]),
    ],
)
def test_a_column_whose_type_changes_between_chunks_loses_nothing(first, second, whole):
    table = DocumentTable()
    for chunk in (Chunk(1, metadata={"x": first}), Chunk(1, ["b"]), Chunk(1, metadata={"x": second})):
        table.append(chunk)
    assert table.frame().to_dict(as_series=False) == {"id": ["0", "b", "2"], "x": whole}


def test_parquet_keeps_its_partitions_as_columns_and_loses_no_column_silently(load, tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.table({"text": ["a", "b", "c"], "desk": ["arts & film", "sport", None]})
    pq.write_to_dataset(table, tmp_path / "set", partition_cols=["desk"])
    found = load("set")
    assert dict(zip(found.texts, found.metadata["desk"], strict=True)) == {
        "a": "arts & film",
        "b": "sport",
        "c": None,
    }
    pq.write_table(
        table.append_column("desk", table["text"]), tmp_path / "a.parquet.gzip", compression="gzip"
    )
    with pytest.raises(InputError, match="two columns called 'desk'"):
        load("a.parquet.gzip")
