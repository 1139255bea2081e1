import pytest

from artm_engine import Corpus


@pytest.mark.parametrize(
    ("table", "n_documents"),
    [
        ("id,text,sum\na,cats purr,1\nb,dogs bark,2\nTotal,,$3\n,,\n", 2),
        ("text;sum\ncats purr;1\ndogs bark;2\nИТОГО:;3,0\n", 2),
        ("text,id\ncats purr,1\ndogs bark,2\nTotal,3\n", 3),
        ("text,sum\ncats purr,1\nTotal,2\ndogs bark,3\n", 3),
        ("id,text,sum\nShell,cats purr,1\nTotal,dogs bark,2\n", 2),
        ("text\ncats purr\ntotal\n", 2),
    ],
)
def test_only_a_last_row_of_totals_is_no_document(tmp_path, table, n_documents):
    (path := tmp_path / "table.csv").write_text(table, "utf-8")
    assert len(Corpus.read(path)) == n_documents
