import pytest

from artm_engine.corpus.graphs.side_tables import read_edges
from artm_engine.errors import InputError

FORMS = [
    "source,target,weight\n007,б,1\nб,c,2.5\n",
    "Citations, 2024\r\n\r\nWeight;To;From;note\r\n;б;007;x\r\n;;;\r\n2,5;c;б;y",
    "007\tб\nб\tc\t2.5\n",
    "# A graph\n# FromNodeId\tToNodeId\tweight\n007\tб\t1\nб\tc\t2.5\n",
    "% a graph of three\n 007   б 1\nб c  2.5\n",
    'citing, cited, count\n"007", "б", 1\nб, c, 2.5\nc, c, 0\n',
]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", FORMS)
def test_edges_are_read_as_people_save_them(text, encoding, tmp_path):
    (file := tmp_path / "edges.txt").write_bytes(text.encode(encoding))
    assert read_edges(file).rows() == [("007", "б", 1), ("б", "c", 2.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no rows"),
        ("a\nb\n", "needs the columns 'source', 'target'"),
        ("target,weight\na,1\n", "needs the columns 'source', 'target'"),
        ("paper,reference,year\na,b,1999\n", "'target', and starts with 'paper', 'reference', 'year'"),
        ("a,b,-1\n", "has the weight -1"),
        ("source,target,weight\na,b,heavy\n", "'heavy', which is not a number"),
        ("source,target\na,b\nc,d,e\n", "cannot be read as a table"),
    ],
)
def test_bad_edges_are_refused(text, message, tmp_path):
    (file := tmp_path / "edges.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_edges(file)
