import polars as pl
import pytest

from artm_engine.text.side_tables import read_side_table
from experiments.sample_files import xlsx_of

PAIRS = [("taxi", "taxi"), ("horse", "лошадь, конь"), ("#tag", '5" метка'), ("dog", "собака")]


def read(path):
    return read_side_table(path, 2, lambda cells: cells == ["en", "ru"], [], phrases=True)


@pytest.mark.parametrize("above", ["", "# Words, mine\n\nen{0}ru\n", "Словарь\nen{0}ru\n"])
@pytest.mark.parametrize("separator", ["\t", ";", " | ", " — ", "  "])
def test_a_table_is_read_however_it_is_typed(tmp_path, above, separator):
    lines = above.format(separator) + "\r\n".join(map(separator.join, PAIRS))
    (path := tmp_path / "pairs.txt").write_bytes(lines.encode("utf-16"))
    header, rows = read(path)
    assert header == ["en", "ru"] * bool(above) and rows.rows() == PAIRS


@pytest.mark.parametrize(("suffix", "form"), [("csv", "csv"), ("pq", "parquet"), ("jsonl", "ndjson")])
def test_a_saved_frame_is_read(tmp_path, suffix, form):
    getattr(pl.DataFrame(PAIRS, ["en", "ru"], orient="row"), f"write_{form}")(
        path := tmp_path / f"a.{suffix}"
    )
    header, rows = read(path)
    assert header == ["en", "ru"] and rows.rows() == PAIRS


def test_a_workbook_is_read(tmp_path):
    cells = [["Words"], [], ["en", "ru"], *PAIRS, ["seven", 7]]
    (path := tmp_path / "pairs.xlsx").write_bytes(xlsx_of(Cover=[["A", "title"]], Words=cells))
    header, rows = read(path)
    assert header == ["en", "ru"] and rows.rows() == [*PAIRS, ("seven", "7")]


def test_a_row_far_down_is_no_header(tmp_path):
    (path := tmp_path / "pairs.csv").write_text("a,b\n" * 9 + "en,ru\n")
    assert read(path).rows.height == 10
