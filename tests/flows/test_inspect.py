import json
from dataclasses import asdict

import pytest

from artm_engine import Corpus, inspect_corpus
from artm_flows.cli import main
from artm_flows.inspection import inspect

TABLE = """id,text,author
007,The cats chase 12 mice at https://a.org,Ann
008,the <b>cats</b> chase mice,Bob
009,,Ann
010,Dogs chase cats and a zebra,Bob
"""


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setenv("ARTM_HOME", str(tmp_path / "home"))
    (tmp_path / "in.csv").write_text(TABLE)
    return tmp_path / "in.csv"


def test_inspect_says_what_was_read_dropped_and_repeated(table, capsys):
    flags = ["--min-df", "2", "--stop-words", "dog", "--modality", "author"]
    assert main(["inspect", str(table), "--json", *flags]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found == asdict(inspect(table, min_df=2, stop_words=["dog"], modalities=["author"]))
    assert (found["documents"], found["empty_ids"], found["language"]) == (4, ["009"], "english")
    assert found["modalities"] == {"text": 3, "author": 2}
    assert (found["words"], found["lengths"]["max"]) == (8, 3)
    assert found["top_words"] == {"cats": 3, "chase": 3, "mice": 2}
    assert {reason: each["count"] for reason, each in found["dropped"].items()} == {
        "function words": 5,
        "stop_words": 1,
        "numbers": 1,
        "URLs and e-mail addresses": 1,
        "markup": 2,
        "min_df": 1,
    }
    assert found["duplicates"] == {"documents": 1, "groups": 1, "examples": [["007", "008"]]}

    assert main(["inspect", str(table), *flags]) == 0
    shown = capsys.readouterr().out
    assert "1 × rare words (min_df): zebra" in shown and "007 = 008" in shown


def test_an_experiment_file_names_a_plugin_tokenizer(table):
    (table.parent / "mine.py").write_text(
        "from artm_engine import register_tokenizer\n\n"
        "@register_tokenizer\ndef first_word(text):\n    return text.split()[:1]\n"
    )
    (table.parent / "run.yaml").write_text("input: in.csv\nplugins: [mine.py]\ntokenizer: first_word\n")
    assert inspect(table.parent / "run.yaml").top_words == {"Dogs": 1, "The": 1, "the": 1}


def test_a_matrix_can_be_inspected():
    found = inspect_corpus(Corpus.from_matrix([[1, 2], [0, 0], [1, 2]]))
    assert (found.words, found.empty_documents, found.dropped) == (6, 1, {})
    assert found.duplicates["examples"] == [["0", "2"]]
