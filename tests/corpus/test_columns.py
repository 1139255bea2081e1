import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.corpus.columns.adding import with_columns
from artm_engine.corpus.columns.values import Values
from artm_engine.errors import InputError
from artm_engine.text.cells import read_numbers, read_values

TEXTS = ["river boat harbour", "piano violin concert", "boat harbour sailor", "violin melody piano"]
TAGS = [("tags", Values(column="tag", separator=";"))]


def tagged(corpus):
    words = corpus.vocabulary
    span = words.modalities["tag"]
    return [
        [words.tokens[span][w] for w in np.flatnonzero(row)] for row in corpus.matrix().toarray()[:, span]
    ]


def frame(tags, texts=TEXTS):
    return pl.DataFrame({"text": texts[: len(tags)], "Tag": tags})


def test_a_column_becomes_a_modality_that_a_saved_model_counts_in_new_documents(tmp_path):
    corpus = with_columns(Corpus.from_texts(frame(["sea; water", "music", None, " music "])), TAGS)
    assert tagged(corpus) == [["sea", "water"], ["music"], [], ["music"]]
    assert with_columns(corpus, TAGS) is corpus
    ARTM(2, n_jobs=1).fit(corpus).save(tmp_path / "m")
    encoder, new = ARTM.load(tmp_path / "m").encoder_, frame(["music;unknown", "sea"])
    new.write_csv(tmp_path / "new.csv")
    for counted in (
        encoder.read(tmp_path / "new.csv"),
        encoder.encode(Corpus.from_texts(new)),
        encoder.encode(Corpus.from_texts(new, modalities=["tag"])),
    ):
        assert tagged(counted) == [["music"], ["sea"]]
    assert tagged(encoder.encode(TEXTS[:1])) == [[]]


def test_an_update_admits_new_values():
    model = ARTM(2, n_jobs=1).fit(with_columns(Corpus.from_texts(frame(["sea", "music"] * 2)), TAGS))
    new = frame(["port"], ["harbour harbour boat"])
    assert tagged(model.update(new).encoder_.encode(Corpus.from_texts(new))) == [["port"]]


def test_a_matrix_keeps_its_columns(tmp_path):
    X = np.eye(4) + 1
    plain = Corpus.from_matrix(X)
    corpus = Corpus(plain.batches, plain.encoder, lambda: plain.documents.with_columns(tag=pl.lit("a")))
    ARTM(2, n_jobs=1).fit(with_columns(corpus, TAGS)).save(tmp_path / "m")
    model = ARTM.load(tmp_path / "m")
    assert model.n_features_in_ == 4
    assert tagged(model.encoder_.encode(plain)) == [[]] * 4
    assert tagged(model.encoder_.encode(corpus)) == [["a"]] * 4


@pytest.mark.parametrize(("tags", "message"), [({"x": [1]}, "no column 'tag'"), ({"tag": [" "]}, "is empty")])
def test_a_missing_or_empty_column_is_named(tags, message):
    with pytest.raises(InputError, match=message):
        with_columns(Corpus.from_texts(pl.DataFrame({"text": TEXTS[:1]} | tags)), TAGS)


def test_a_whole_number_is_one_value_however_it_is_stored():
    assert read_values(pl.Series([3.0, None, float("nan"), 2.5])).rows() == [(0, "3"), (3, "2.5")]


@pytest.mark.parametrize(
    "cells",
    [
        ["1234.5", "-2"],
        ["1234,5", "−2"],
        ["1,234.5", "-2"],
        ["1.234,5", " -2 "],
        ["1\xa0234,50", "-2"],
        [1234.5, -2.0],
    ],
)
def test_numbers_are_read_as_people_write_them(cells):
    missing = ["N/A", ""] if isinstance(cells[0], str) else [None, float("nan")]
    np.testing.assert_array_equal(read_numbers(pl.Series(cells + missing)), [1234.5, -2, np.nan, np.nan])


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["1,234", "5"], "decimals or thousands"), (["good"], "'good'"), (["inf"], "'inf'")],
)
def test_a_doubtful_number_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        read_numbers(pl.Series("y", cells))
