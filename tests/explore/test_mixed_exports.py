"""Exports of one table that were saved in different ways give the metadata of a clean one."""

import json

import polars as pl
import pytest

from artm_engine import Corpus
from artm_engine.errors import InputError
from artm_engine.explore.search.filters import Filters
from artm_engine.explore.search.ids import stacked
from artm_engine.explore.search.index import Index
from artm_engine.explore.views.columns import groupings
from artm_engine.models.guides.sheet import read_guides
from tests.explore.library import FRAME, fitted


def test_files_whose_headers_differ_in_letter_case_share_their_columns(tmp_path):
    FRAME[:60].write_csv(tmp_path / "a.csv")
    FRAME[60:].rename(str.upper).write_csv(tmp_path / "b.csv")
    documents = Corpus.read(tmp_path).documents
    assert documents.drop("file").equals(FRAME.drop("text").cast(pl.String))


def test_records_share_a_key_in_any_letter_case_unless_one_has_both(tmp_path):
    rows = [{"text": "sea", "year": 1, "n": 1, "N": 2}, {"text": "sea", "Year": "late", "N": 3}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    documents = Corpus.read(tmp_path / "a.jsonl").documents
    assert documents.drop("id").to_dict(as_series=False) == {
        "year": ["1", "late"],
        "n": [1, None],
        "N": [2, 3],
    }


@pytest.mark.parametrize("options", [{}, {"split_into": 50}])
def test_columns_of_one_header_stay_apart_though_no_row_fills_both(tmp_path, options):
    (tmp_path / "a.csv").write_text("text,m2,m²,n,N\nsea,1,,3,\nsky,,2,4,\n", "utf-8")
    documents = Corpus.read(tmp_path / "a.csv", **options).documents
    assert documents["m2", "m²", "N"].rows() == [("1", None, None), (None, "2", None)]
    assert stacked([documents[:1], documents[1:]])["m2", "m²"].equals(documents["m2", "m²"])


def test_a_filter_sees_added_documents_whose_header_differs():
    index = Index.build(fitted(), FRAME[:60])
    index.add(FRAME[60:].rename(str.upper))
    assert index.documents.equals(FRAME.drop("text"))


def test_a_tab_separated_txt_file_is_a_table_but_indented_lines_are_not(tmp_path):
    FRAME.rename({"text": "comment"}).write_csv(tmp_path / "a.txt", separator="\t")
    assert Corpus.read(tmp_path / "a.txt").documents["subject"].equals(FRAME["subject"])
    (tmp_path / "b.txt").write_text("".join(f"\t{text}\n" for text in FRAME["text"]))
    assert Corpus.read(tmp_path / "b.txt").documents["id"].to_list() == [str(n + 1) for n in range(120)]


def test_numbers_with_a_decimal_comma_are_filtered_and_grouped_as_numbers():
    table = pl.DataFrame({"id": range(5), "price": ["5", "5,5", "1 200,25", "", "4,75"]})
    assert Filters(table).mask({"price": {"min": 5.2}}).tolist() == [False, True, True, False, False]
    assert groupings(table, True)[0][0].kind == "number"
    with pytest.raises(InputError, match="decimals or thousands"):
        Filters(pl.DataFrame({"price": ["5", "1,200"]})).mask({"price": {"min": 6}})


def test_a_guides_name_is_one_however_its_accents_are_stored(tmp_path):
    (tmp_path / "g.csv").write_text("topic,words\nCaf\u00e9,tea\ncafe\u0301,cake\n", "utf-8")
    assert len(read_guides(tmp_path / "g.csv", [])) == 1
