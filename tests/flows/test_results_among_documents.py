import pytest

import artm_flows
from artm_engine import Corpus
from tests.models.themes import THEMES


@pytest.mark.parametrize("out", ["docs", "docs/topics"])
def test_results_inside_the_input_are_not_read_as_documents(home, tmp_path, out):
    (docs := tmp_path / "docs").mkdir()
    for name, text in THEMES.items():
        (docs / f"{name}.txt").write_text(text)
    before = Corpus.read(docs)
    artm_flows.run(docs, topics=2, max_passes=2, out=tmp_path / out, track=False)
    assert (tmp_path / out / "explorer.html").exists()
    for after in Corpus.read(docs), Corpus.read(docs / "**" / "*.*"):
        assert after.documents.equals(before.documents) and after.notes == before.notes
