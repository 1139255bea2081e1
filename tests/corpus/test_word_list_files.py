import pytest

from artm_engine import Corpus
from artm_engine.errors import SettingsError


def test_a_file_of_stop_words_is_refused_by_name_and_taken_by_content(tmp_path):
    (path := tmp_path / "words.txt").write_text("boat\nriver\n")
    texts = ["a boat on the river", "a piano"]
    with pytest.raises(SettingsError, match="is a file"):
        Corpus.from_texts(texts, stop_words=str(path))
    assert list(Corpus.from_texts(texts, stop_words=path.read_text()).vocabulary.labels) == ["piano"]
