"""Whatever people have becomes a corpus: Python objects, and the public corpora."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.errors import InputError
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.source import locate

TEXTS = ["cats chase mice daily", None, "dogs chase cats often"]
TOKENS = [["New York", "the", "the"], [], ["the"]]


def labels(corpus):
    words = corpus.vocabulary.labels
    return [{words[w]: row[w] for w in np.flatnonzero(row)} for row in corpus.matrix().toarray()]


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns).convert_dtypes().set_index("id"),
        pl.DataFrame,
        pl.LazyFrame,
        lambda columns: pl.DataFrame(columns).iter_rows(named=True),
    ],
)
def test_frames_and_records_are_tables(make):
    columns = {"id": ["007", "b", "c"], "body": TEXTS, "tags": [["x"], [], ["x", "y"]], "n": [1.5, None, 2.5]}
    corpus = Corpus.from_texts(make(columns), text="body", modalities="tags")
    assert corpus.documents.to_dict(as_series=False) == {k: v for k, v in columns.items() if k != "body"}
    assert not labels(corpus)[1] and labels(corpus)[2].keys() >= {"dogs", "chase", "cats", "x", "y"}
    model = ARTM(2, max_passes=2).fit(corpus)
    assert np.array_equal(model.transform(make(columns)), model.transform(corpus))
    assert ARTM(2, max_passes=2).fit_transform(make(columns)).shape[0] == 3


@pytest.mark.parametrize("make", [list, iter, pd.Series, pl.Series, lambda lists: map(tuple, lists)])
def test_lists_of_tokens_are_used_as_given(make):
    corpus = Corpus.from_texts(make(TOKENS), ids="abc")
    assert labels(corpus) == [{"New York": 1, "the": 2}, {}, {"the": 1}]
    assert corpus.batches[0].order.words.tolist() == [0, 1, 1, 1]
    model = ARTM(2, max_passes=2).fit(make(TOKENS))
    assert np.array_equal(model.transform(make(TOKENS)), model.transform(corpus))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_frame_of_numbers_is_a_matrix(make):
    assert ARTM(2, max_passes=2).fit(make({"a": [1, 0], "b": [2.0, 3.0]})).n_features_in_ == 2


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ([["a"], "b c"], "document 1 is not a list of strings"),
        (["a b", ["c"]], "document 1 is of type list"),
        ([{"text": "a"}, "b"], "document 1 is of type str"),
        (pd.DataFrame({"q": ["a b c"], "a": ["d e f"]}), "one or more of 'q', 'a'"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "two columns"),
    ],
)
def test_mixed_or_ambiguous_documents_are_refused(documents, message):
    with pytest.raises(InputError, match=message):
        ARTM(2).fit(documents)


def test_new_input_is_split_only_if_asked(tmp_path):
    (tmp_path / "a.csv").write_text("id,title,body\nd,Cats purr,Dogs bark\n")
    corpus = Corpus.read(tmp_path / "a.csv", text=["title", "body"], split_into="paragraphs")
    assert corpus.documents.rows() == [("d#1", "d"), ("d#2", "d")]
    assert labels(corpus.encoder.read(tmp_path / "a.csv")) == [labels(corpus)[0] | labels(corpus)[1]]
    assert labels(corpus.encoder.read(tmp_path / "a.csv", split_into="paragraphs")) == labels(corpus)


# The files of word pairs have no column of text, and are read a line at a time.
PUBLIC = {
    "20ng": 18_846,
    "nips": 1740,
    "ru_rt": 4167,
    "ru_lenta_titles": 24_908,
    "reuters21578": 21_578,
    "postnauka/postnauka.vw.xz": 1728,
    "postnauka/*.batch": 128,
    "mmro": 1061,
    "ldac_reuters": 395,
    "short_texts": 12_295 + 16_407,
    "cora": 2277,
    "choi": 920,
    "movie_scale": 5006,
    "bible_en_ru": 1176,
    "dict_en_ru": 95_785,
    "geo_lgl": 588,
    "cranfield/docs.jsonl.xz": 1400,
    "cranfield/queries.jsonl.xz": 225,
    "wordsim": 353 + 999,
    "zh_sogou": 1990 + 90,
    "zh_fudan_gbk": 215,
}


@pytest.mark.parametrize("name", PUBLIC)
def test_every_public_corpus_has_its_documents(corpora, name):
    pairs = {"format": "lines"} if name in ("dict_en_ru", "wordsim") else {}
    chunks = locate(corpora / name, ReadSettings(**pairs)).chunks()
    assert sum(chunk.size for chunk in chunks) == PUBLIC[name]


def test_the_gbk_folder_loads_with_its_damage_named(corpora):
    corpus = Corpus.read(corpora / "zh_fudan_gbk")
    assert len(corpus) == 215 and corpus.documents["folder"].null_count() == 0
    (damage,) = [note for note in corpus.notes if "undecodable" in note]
    assert "5 undecodable bytes" in damage and "'C3-Art/C3-Art1212.txt'" in damage
    # The fourth faulty file is sound GB18030, a superset of GBK.
    strict = list(locate(corpora / "zh_fudan_gbk", ReadSettings(encoding="gbk")).chunks())
    assert "In 4 files" in strict[-1].notes[-1]
    assert any("GB18030" in note and "In 215 files" in note for note in corpus.notes)


def test_bigartm_batches_agree_with_their_source(corpora):
    batches, source = (Corpus.read(corpora / "postnauka", format=name) for name in ("bigartm", "vw"))
    source = source.subset([*range(100), *range(1700, 1728)])
    assert batches.documents.equals(source.documents)
    assert labels(batches) == labels(source)
