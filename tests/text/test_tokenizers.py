import subprocess
import sys

import pytest

from artm_engine import ArtmError, Corpus, register_tokenizer


def test_tokens_are_used_as_given_with_their_places():
    corpus = Corpus.from_texts(["The #tag. 42 x", None], tokenizer=str.split, stop_words=["x"])
    assert corpus.vocabulary.labels == ["#tag.", "42", "The"]
    order = corpus.batches[0].order
    assert (order.starts.tolist(), order.sentences.tolist()) == ([0, 4, 10], [0, 0, 1])
    assert corpus.encoder.encode(["42 the #tag."]).matrix().toarray().tolist() == [[1, 1, 0]]


def test_a_language_that_is_set_applies_to_the_tokens():
    corpus = Corpus.from_texts(["the|Cats|cat"], tokenizer=lambda text: text.split("|"), language="en")
    assert corpus.vocabulary.tokens == ["cat"]


def test_the_cache_never_mistakes_one_tokenizer_for_another(tmp_path):
    (tmp_path / "a.csv").write_text("text\nab-cd ef\n")
    for separator, expected in (("-", ["ab", "cd ef"]), (" ", ["ab-cd", "ef"])):
        register_tokenizer(lambda text, separator=separator: text.split(separator), "cut")
        corpus = Corpus.read(tmp_path / "a.csv", tokenizer="cut", cache=tmp_path / "cache")
        assert corpus.vocabulary.tokens == expected


@pytest.mark.parametrize(
    ("tokenizer", "message"),
    [("absent", "not registered"), (str.lower, "list of strings"), (int, "failed on 'cats'")],
)
def test_a_bad_tokenizer_is_named(tokenizer, message):
    with pytest.raises(ArtmError, match=message):
        Corpus.from_texts(["cats"], tokenizer=tokenizer)


def test_another_process_must_register_the_tokenizer_itself(tmp_path):
    Corpus.from_texts(["a+b c"], tokenizer=str.split).encoder.save(tmp_path)
    code = """
from artm_engine import ArtmError, register_tokenizer
from artm_engine.corpus.encoder import Encoder
encoder = Encoder.load(".")
try:
    encoder.encode(["a+b"])
except ArtmError as error:
    print(error)
register_tokenizer(str.split)
print(encoder.encode(["a+b"]).matrix().toarray())
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    refusal, counts = done.stdout.splitlines()
    assert "register_tokenizer(function, 'split')" in refusal
    assert counts == "[[1. 0.]]"
