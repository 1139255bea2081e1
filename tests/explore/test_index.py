import json
import os
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.explore.collection import Collection, Reading
from artm_engine.explore.search.index import Index
from artm_engine.explore.search.store import INDEX, Store
from tests.explore.library import FRAME, fitted, found
from tests.models import themes


def scores(index, query):
    return {result.id: result.score for result in index.search(query, limit=200).results}


@pytest.mark.parametrize("seed", range(3))
def test_additions_and_replacements_equal_one_build(seed):
    pick, index = random.Random(seed), Index.build(fitted(), FRAME[:60])
    table = FRAME[:60]
    for _ in range(8):
        rows = pick.sample(range(120), pick.randint(1, 12))
        new = FRAME[rows].with_columns(text=FRAME["text"].gather([pick.randrange(120) for _ in rows]))
        kept = table.filter(~pl.col("id").is_in(new["id"].implode()))
        assert index.add(new).replaced == len(table) - len(kept)
        table = pl.concat([kept, new])
        assert index.documents.equals(table.drop("text"))
    whole, reopened = Index.build(fitted(), table), Index.open(index.folder, fitted())
    for query in ("boat", "piano мороз Amundsen"):
        assert scores(reopened, query) == pytest.approx(scores(whole, query), abs=1e-4)
    assert len(list(index.folder.iterdir())) == len(reopened.shelf.lots) + 1 <= 5
    collection, rows = reopened.collection(), [len(table) - 1, 0, 30]
    assert collection.texts(rows) == table["text"].gather(rows).to_list()
    assert (
        collection.corpus(rows).matrix() != fitted().encoder_.encode(collection.texts(rows)).matrix()
    ).nnz == 0
    np.testing.assert_allclose(collection.rows(rows), fitted().transform(table[rows]), atol=1e-3)


def test_row_numbers_never_collide(tmp_path):
    index = Index.build(fitted(), ["boat", "piano", "soil"])
    (tmp_path / "more.txt").write_text("piano\nanchor\nviolin\n")
    added = index.add(tmp_path / "more.txt")
    assert (added.documents, added.skipped, added.replaced) == (2, 1, 0)
    assert index.add(["opera", "ocean"], ids=["1", "70"]).replaced == 0
    index.add(["tractor"])
    assert index.documents["id"].to_list() == ["0", "row 1", "2", "3", "4", "1", "70", "71"]
    assert (found(index, "piano")[0], found(index, "opera")[0]) == ("row 1", "1")


def test_a_split_document_is_replaced_whole():
    index = Index.build(fitted(), ["boat\n\npiano\n\nsoil", "ocean"], ids=["a", "b"], split_into="paragraphs")
    assert index.add(["violin"], ids=["a"], split_into="paragraphs").replaced == 3
    index.add(["tomato\n\nopera"], split_into="paragraphs")
    assert index.documents["id"].to_list() == ["b#1", "a#1", "2#1", "2#2"]
    assert found(index, like="a")[0] == "2#2"


def test_metadata_of_other_shapes_can_be_added():
    index = Index.build(fitted(), FRAME)
    index.add([{"text": "boat", "year": ["a", "b"], "new": 1.5}])
    assert index.documents[[0, 120]].select("year", "new").rows() == [("2000", None), ('["a", "b"]', 1.5)]


def test_concurrent_additions_lose_nothing(tmp_path):
    Index.build(fitted(), FRAME[:4], tmp_path / "index")

    def add(first):
        index = Index.open(tmp_path / "index", fitted())
        index.add(FRAME[first : first + 4])
        return found(index, like=f"d{first}")

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(add, range(4, 44, 4)))
    assert set(Index.open(tmp_path / "index", fitted()).documents["id"]) == set(FRAME["id"][:44])


def test_an_interrupted_addition_changes_nothing_and_can_be_repeated(tmp_path, monkeypatch):
    index = Index.build(fitted(), FRAME[:8], tmp_path / "index")

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, "_publish", interrupt)
        index.add(FRAME[4:20])
    assert len(Index.open(index.folder, fitted())) == 8
    INDEX.check_replaceable(index.folder)
    assert index.add(FRAME[4:20]).replaced == 4 and len(index) == 20


@pytest.mark.parametrize("keep_texts", [True, False])
def test_another_model_is_refused_until_the_index_is_rebuilt(keep_texts):
    other = ARTM(n_topics=3, n_jobs=1).fit(Corpus.from_texts(FRAME, min_df=1, modalities="subject"))
    index = Index.build(fitted(), FRAME, keep_texts=keep_texts, modalities="subject")
    with pytest.raises(ArtmError, match="made with another model"):
        Index.open(index.folder, other)
    rebuilt = Index.rebuild(index.folder, other, index.folder)
    np.testing.assert_allclose(rebuilt.collection().theta, other.transform(FRAME), atol=1e-3)
    assert set(found(rebuilt, "Amundsen", limit=2)) == {"d8", "d13"}
    assert rebuilt.documents.equals(FRAME.drop("text")) and rebuilt.keeps_texts == keep_texts


def test_an_index_without_texts_never_gets_any():
    index = Index.build(fitted(), FRAME, keep_texts=False)
    index.add(["the secret boat of Nansen"])
    stored = b"".join(path.read_bytes() for path in index.folder.iterdir())
    assert b"secret boat" not in stored and b"by Amundsen" not in stored
    [result] = index.search("Nansen", limit=1).results
    assert result.words == ["nansen"] and result.snippet is None and index.collection().texts([0]) is None


def test_damage_and_foreign_folders_are_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ArtmError, match=r"holds notes\.txt"):
        Index.build(fitted(), FRAME, tmp_path)
    Index.build(fitted(), FRAME, tmp_path / "index")
    [segment] = json.loads((tmp_path / "index" / "index.json").read_text())["files"]
    os.truncate(tmp_path / "index" / segment, 100)
    with pytest.raises(ArtmError, match="damaged"):
        Index.open(tmp_path / "index", fitted())


def test_a_corpus_takes_only_its_own_texts(tmp_path):
    FRAME.write_csv(path := tmp_path / "documents.csv")
    collection = Collection.of(fitted(), Corpus.read(path), texts=path)
    assert collection.texts([5, 2, 5]) == FRAME["text"].gather([5, 2, 5]).to_list()
    assert collection.lengths[8] == len(FRAME["text"][8].split()) - 2
    blanked = FRAME.with_columns(text=pl.lit(""))
    for changed in (FRAME.reverse(), FRAME[1:], FRAME[:-1], pl.concat([FRAME, FRAME]), blanked):
        changed.write_csv(path)
        with pytest.raises(ArtmError, match="text"):
            collection.texts([0])


@pytest.mark.parametrize("options", [{"phrase_list": "piano violin"}, {"ngrams": 2}], ids=str)
def test_an_index_without_texts_is_rebuilt_for_a_model_with_phrases(options, tmp_path):
    corpus = Corpus.from_texts(themes.TEXTS, **options)
    first, second = (ARTM(n_topics=4, random_state=seed, n_jobs=1).fit(corpus) for seed in (0, 1))
    Index.build(first, themes.TEXTS, tmp_path / "index", keep_texts=False)
    rebuilt = Index.rebuild(tmp_path / "index", second).collection()
    assert (rebuilt.theta.argmax(axis=1) == second.transform(corpus).argmax(axis=1)).all()
    assert rebuilt.corpus([0]).word_counts.sum() == 30


def test_a_replaced_text_leaves_the_files(tmp_path):
    index = Index.build(fitted(), [*FRAME["text"], "boat zanzibar"], tmp_path / "index", ids=range(121))
    index.add(["boat"], ids=["120"])
    assert not any(b"zanzibar" in path.read_bytes() for path in index.folder.iterdir())
    assert len(index) == 121 and set(found(index, "Amundsen", limit=2)) == {"8", "13"}
    # The same text again is no reason to write the large segment anew.
    largest = index.shelf.lots[0].segment.entry["file"]
    index.add([FRAME["text"][8]], ids=["8"])
    assert index.shelf.lots[0].segment.entry["file"] == largest
    assert set(found(index, "Amundsen", limit=2)) == {"8", "13"}


def test_a_file_is_read_once_and_its_texts_are_kept(tmp_path, monkeypatch):
    texts = ["boat\nснег", "", *FRAME["text"]]
    pl.DataFrame({"text": texts}).write_parquet(path := tmp_path / "posts.parquet")
    monkeypatch.setattr(Reading, "texts", pytest.fail)
    assert Index.build(fitted(), path).shelf.texts(np.arange(len(texts))) == texts
