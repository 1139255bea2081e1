import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from artm_engine.corpus.build import make_batches, preprocess
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.errors import InputError, SettingsError, StorageError
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.settings import TextSettings

RECORDS = [
    {"key": "007", "body": "Computers compute. The computers hum!", "tags": ["it", "noise"], "year": 1990},
    {"key": "b", "body": None, "tags": [], "year": 1.5, "odd": 1},
    {"key": "c", "body": "Кошки и computers", "tags": ["it"], "odd": {"a": 1}},
]
COLUMNS = {"text": "body", "id": "key", "modalities": ["tags"]}


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text("\n".join(map(json.dumps, RECORDS)))
    return path


def bags(corpus):
    labels = corpus.vocabulary.labels
    return [{labels[w]: row[w] for w in np.flatnonzero(row)} for row in corpus.matrix().toarray()]


@pytest.mark.parametrize("kept", ["in memory", "cached", "saved", "pickled"])
def test_corpus_holds_counts_modalities_metadata_and_order(table, tmp_path, kept):
    corpus = Corpus.read(table, cache=None if kept == "in memory" else tmp_path / "cache", **COLUMNS)
    if kept == "saved":
        corpus.save(tmp_path / "saved")
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        corpus = Corpus.open(tmp_path / "saved")
    if kept == "pickled":
        corpus = pickle.loads(pickle.dumps(corpus))
    assert corpus.vocabulary.tokens == ["comput", "hum", "кошка", "it", "noise"]
    assert corpus.vocabulary.modalities == {"text": slice(0, 3), "tags": slice(3, 5)}
    assert bags(corpus) == [
        {"computers": 3, "hum": 1, "it": 1, "noise": 1},
        {},
        {"computers": 1, "кошка": 1, "it": 1},
    ]
    assert corpus.word_counts.tolist() == [4, 1, 1, 2, 1]
    assert corpus.documents.to_dict(as_series=False) == {
        "id": ["007", "b", "c"],
        "tags": [["it", "noise"], [], ["it"]],
        "year": [1990, 1.5, None],
        "odd": [None, "1", '{"a": 1}'],
    }
    order = corpus.batches[0].order
    assert (order.indptr.tolist(), order.words.tolist()) == ([0, 4, 4, 6], [0, 0, 0, 1, 2, 0])
    assert order.sentences.tolist() == [0, 0, 1, 1, 0, 0]
    assert RECORDS[0]["body"][order.starts[3] : order.ends[3]] == "hum"
    assert corpus.notes[1:] == ["Kept 1 document with no word of the vocabulary."]
    assert corpus.unfiltered is not None


def test_frequency_limits_adapt_to_the_collection():
    texts = [f"always group{d % 3} five{d // 5} single{d}" for d in range(300)]
    tokens = Corpus.from_texts(texts, keep_words=["single7"]).vocabulary.tokens
    assert set(tokens) == {"single7", *(f"group{i}" for i in range(3)), *(f"five{i}" for i in range(60))}
    assert Corpus.from_texts(["lonely words"]).vocabulary.labels == ["lonely", "words"]


def test_many_documents_span_chunks_and_batches(tmp_path):
    path = tmp_path / "many.csv"
    path.write_text("text,n\n" + "".join(f"w{d // 10},{d}\n" for d in range(110_000)))
    corpus = Corpus.read(path, cache=tmp_path / "cache")
    assert [batch.n_documents for batch in corpus.batches] == [100_000, 10_000]
    part = corpus.subset([109_999, 0, 50_000])
    assert bags(part) == [{"w10999": 1}, {"w0": 1}, {"w5000": 1}]
    assert part.documents["id"].to_list() == part.documents["n"].to_list() == ["109999", "0", "50000"]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([], {}, "no documents"),
        ([None, float("nan"), "the 12"], {}, "no words"),
        (["cat", "dog"], {"min_df": 2}, "lower min_df"),
        (["cat"] * 30, {}, "raise max_df"),
        ("cat", {}, "not a single one"),
        (["cat", 5], {}, "document 1 is of type int"),
        (["cat"], {"ids": [1, 2]}, "more ids"),
        (["cat"], {"ids": []}, "fewer ids"),
    ],
)
def test_unusable_texts_say_why(texts, options, message):
    with pytest.raises(InputError, match=message):
        Corpus.from_texts(texts, **options)


def test_unknown_option_is_named(table):
    with pytest.raises(SettingsError, match="unknown setting 'mindf'"):
        Corpus.read(table, mindf=2)


def test_bag_of_words_is_used_as_given_unless_limits_are_set(tmp_path):
    path = tmp_path / "a.vw"
    path.write_text("a |who Ann:2 |lemma the 12 the\nb |lemma the")
    corpus = Corpus.read(path, text="lemma")
    assert list(corpus.vocabulary.modalities) == ["lemma", "who"]
    assert bags(corpus) == [{"the": 2, "12": 1, "Ann": 2}, {"the": 1}]
    assert corpus.batches[0].order.words.tolist() == [0, 1, 0, 0]
    assert Corpus.read(path, text="lemma", min_df=2).vocabulary.tokens == ["the", "Ann"]
    assert Corpus.read(path, text="who").batches[0].order is None
    with pytest.raises(InputError, match="the modalities are 'who', 'lemma'"):
        Corpus.read(path, text="words")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    arrays(np.int8, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 3)),
    st.sampled_from([np.asarray, np.ndarray.tolist, sparse.csr_matrix, sparse.csc_array, sparse.coo_array]),
)
def test_matrix_is_used_as_given(dense, convert):
    corpus = Corpus.from_matrix(convert(dense))
    assert np.array_equal(corpus.matrix().toarray(), dense)
    assert list(corpus.vocabulary.tokens) == [str(w) for w in range(dense.shape[1])]


def test_repeats_and_stored_zeros_are_merged_without_touching_the_matrix():
    X = sparse.csr_array((np.float32([1, 0, 2]), np.int32([2, 0, 2]), [0, 3]), shape=(1, 3))
    (batch,) = Corpus.from_matrix(X).batches
    assert (batch.words.tolist(), batch.counts.tolist()) == ([2], [3])
    assert (X.indices.tolist(), X.data.tolist()) == ([2, 0, 2], [1, 0, 2])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, -1]], "Negative values in data"),
        ([[np.nan]], "NaN"),
        ([[np.inf]], "inf"),
        ([[1e300]], "too large"),
        ([1, 2], "2D"),
        ([[1, 2], [1]], "numbers"),
        ([["a"]], "numbers"),
        (np.zeros((0, 3)), "empty"),
    ],
)
def test_bad_matrix_is_refused(X, message):
    with pytest.raises(InputError, match=message):
        Corpus.from_matrix(X)


def test_matrix_imports_no_text_libraries():
    code = "import sys, artm_engine; artm_engine.Corpus.from_matrix([[1]]).split(0.1, 0); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"polars", "pymorphy3", "chardet"} & set(modules.split())


@pytest.mark.parametrize("seed", range(5))
def test_split_keeps_identical_documents_together(seed):
    dense = np.random.default_rng(seed).integers(0, 3, (400, 5))
    dense[:50] = 0
    train, held_out = Corpus.from_matrix(dense).split(0.2, seed)
    assert np.array_equal(np.sort(np.concatenate([train, held_out])), np.arange(400))
    assert 60 <= len(held_out) <= 70 and dense[held_out].any(axis=1).all()
    assert not set(map(tuple, dense[train])) & set(map(tuple, dense[held_out]))
    assert np.array_equal(held_out, Corpus.from_matrix(dense).split(0.2, seed)[1])


def build(path, cache, **options):
    hits, text = [], TextSettings(**options)
    tokens = preprocess(path, ReadSettings(**COLUMNS), text, cache, on_hit=lambda: hits.append("tokens"))
    return make_batches(tokens, text, cache, on_hit=lambda: hits.append("batches")), hits


def test_cache_follows_content_and_settings(table, tmp_path):
    cache = tmp_path / "cache"
    first, hits = build(table, cache)
    assert hits == []
    assert build(table.rename(table.with_stem("new")), cache) == (first, ["tokens", "batches"])
    table = table.with_stem("new")
    assert build(table, cache, min_df=2)[1] == ["tokens"]
    assert build(table, cache, stop_words="hum")[1] == []
    table.write_text(table.read_text().replace("hum", "hop"))
    assert build(table, cache)[1] == []


def test_damaged_cache_is_rebuilt(table, tmp_path):
    folder, _ = build(table, tmp_path / "cache")
    next(folder.glob("*.bin")).write_bytes(b"short")
    with pytest.raises(StorageError, match="damaged"):
        Corpus.open(folder)
    assert build(table, tmp_path / "cache") == (folder, ["tokens"])
    assert len(Corpus.open(folder)) == 3


def test_concurrent_builds_do_the_work_once(table, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: build(table, tmp_path / "cache"), range(4)))
    assert len({folder for folder, _ in results}) == 1
    assert sum(len(hits) for _, hits in results) == 6


def test_loaded_encoder_reads_new_input_like_the_training_input(table, tmp_path):
    corpus = Corpus.read(table, **COLUMNS)
    corpus.encoder.save(tmp_path)
    encoder = Encoder.load(tmp_path)
    assert bags(encoder.read(table)) == bags(corpus)
    assert encoder.encode(corpus) is corpus
    assert bags(encoder.encode(["computing кошкой zebra", None])) == [{"computers": 1, "кошка": 1}, {}]
    assert encoder.encode([]).matrix().shape == (0, 5)
    (tmp_path / "new.csv").write_text("Text\nzebra\n")
    assert bags(encoder.read(tmp_path / "new.csv")) == [{}]
    (tmp_path / "new.vw").write_text("d humming comput:2 |tags it |other it")
    assert bags(encoder.read(tmp_path / "new.vw")) == [{"hum": 1, "computers": 2, "it": 1}]


def test_another_corpus_loses_no_word_to_its_own_filter():
    encoder = Corpus.from_texts(["cats dogs"]).encoder
    other = Corpus.from_texts(["cat fish", "dog fish"], ids="xy", min_df=2)
    assert bags(encoder.encode(other)) == [{"cats": 1}, {"dogs": 1}]
    part = encoder.encode(other.subset([1]))
    assert (bags(part), part.documents["id"].to_list()) == ([{"dogs": 1}], ["y"])


def test_raw_text_meets_ready_made_tokens():
    encoder = Corpus.from_matrix([[1] * 5], ["NASA", "running", "comput", "ёлка", "the"]).encoder
    texts = ["the nasa Running computers ёлками"]
    assert encoder.encode(texts).matrix().toarray().tolist() == [[1] * 5]
    assert encoder.encode(Corpus.from_texts(texts)).matrix().toarray().tolist() == [[1, 1, 1, 1, 0]]


def test_unnamed_matrix_takes_only_its_like(tmp_path):
    Corpus.from_matrix([[1, 2]]).encoder.save(tmp_path)
    encoder = Encoder.load(tmp_path)
    assert bags(encoder.encode(Corpus.from_matrix([[0, 3]]))) == [{"1": 3}]
    with pytest.raises(InputError, match="without tokens"):
        encoder.encode(["text"])
    with pytest.raises(InputError, match="has 3 features"):
        encoder.encode(Corpus.from_matrix([[1, 2, 3]]))


@pytest.mark.parametrize(
    ("name", "documents", "modalities", "word"),
    [
        ("mmro", 1061, ["text"], "алгоритм"),
        ("postnauka/postnauka.vw.xz", 1728, ["text", "author"], "клетка"),
        ("ru_lenta_titles/ru_lenta_titles.jsonl.xz", 24_908, ["text"], "россия"),
        ("cranfield/docs.jsonl.xz", 1400, ["text"], "boundary"),
    ],
)
def test_public_corpora_load(corpora, name, documents, modalities, word):
    corpus = Corpus.read(corpora / name)
    assert len(corpus) == corpus.documents.height == documents
    assert list(corpus.vocabulary.modalities) == modalities
    assert word in corpus.vocabulary.labels
