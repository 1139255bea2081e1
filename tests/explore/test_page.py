"""What the explorer's file holds, and what it does not."""

import numpy as np
import polars as pl

from artm_engine import ARTM, Corpus
from artm_engine.explore.collection import Collection
from artm_engine.explore.page import Explorer, explorer_html
from artm_engine.explore.settings import ExploreSettings
from artm_engine.explore.views import atlas
from tests.explore.marked_up import FRAME, MARKUP, SECRET, collection, values_in
from tests.models.themes import TEXTS


def test_the_file_is_the_same_every_time_and_allows_no_request(tmp_path):
    Explorer(collection(), title=MARKUP).save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_bytes().decode()
    assert page == explorer_html(collection(), title=MARKUP)
    assert "default-src 'none'" in page and "connect-src" not in page and "unsafe" not in page
    assert page.count("<script") == page.count("</script") == 2 and "<img" not in page
    assert values_in(page)["documents"][0]["text"] == FRAME["text"][0]


def test_without_excerpts_there_is_no_text_title_or_phrase():
    private = SECRET, "Report 3 from afar", FRAME["text"][7][8:40]
    assert all(text in explorer_html(collection()) for text in private)
    page = explorer_html(collection(), ExploreSettings(excerpts=False))
    assert not any(text in page for text in private)
    assert [each["name"] for each in values_in(page)["modalities"]] == ["text", "tags"]
    document = values_in(page)["documents"][7]
    assert set(document) == {"row", "id", "title", "metadata", "length", "topics"}
    assert document["id"] == "d7" and ["desk", "farm"] in document["metadata"]


def test_ids_that_are_titles_are_left_out_with_the_excerpts():
    ids = [f"The {n}th letter to my uncle" for n in range(len(FRAME))]
    frame = FRAME.with_columns(id=pl.Series(ids))
    assert "uncle" in Explorer.of(collection().model, frame).html
    assert "uncle" not in Explorer.of(collection().model, frame, excerpts=False).html


def test_hidden_topics_and_banned_words_show_nowhere():
    model = ARTM(4, n_jobs=1).fit(TEXTS)
    before = values_in(Explorer.of(model, TEXTS, excerpts=False).html)
    [sea] = [topic["id"] for topic in before["topics"] if "boat" in topic["words"]]
    model.hide_topics(sea)
    model.ban_words("piano")
    values = values_in(Explorer.of(model, TEXTS).html)
    named = [topic["id"] for topic in values["topics"]] + values["maps"][0]["ids"]
    named += [t for topic in values["topics"] for t in topic["similar"][::2] + topic["together"][::2]]
    named += [t for each in values["documents"] for t in each["topics"][::2] + each["marks"][3::5]]
    named += [t for word in values["modalities"][0]["words"] for t in word[-1][::2]]
    assert set(named) == {-1, 0, 1, 2, 3} - {sea}
    labels = [word[1] for modality in values["modalities"] for word in modality["words"]]
    assert "violin" in labels and not any("piano" in label for label in labels)


def test_the_size_does_not_grow_with_the_documents():
    model = ARTM(4, n_jobs=1).fit(TEXTS)
    random, words = np.random.default_rng(0), np.array(" ".join(TEXTS[:4]).split())

    def size(n):
        texts = [", ".join(row) for row in random.choice(words, (n, 12))]
        frame = pl.DataFrame({"text": texts, "author": [f"a{d // 2}" for d in range(n)], "n": range(n)})
        return len(Explorer.of(model, frame).html)

    assert size(20_000) < 1.05 * size(2_000)


def test_excerpts_keep_to_their_budget_in_any_script(monkeypatch):
    monkeypatch.setattr(atlas, "EXCERPT_BYTES", 200_000)
    texts = [text * 40 for text in FRAME["text"][4:100:5]] * 4
    short, long = (Explorer.of(collection().model, [text[:n] for text in texts]).html for n in (1, None))
    assert 100_000 < len(long.encode()) - len(short.encode()) < 260_000


def test_text_that_is_not_valid_unicode_can_be_saved(tmp_path):
    texts = [f"\ud83d\x00 {text}" for text in TEXTS]
    corpus = Corpus.from_texts(texts)
    documents = Collection.of(ARTM(2, max_passes=2, n_jobs=1).fit(corpus), corpus, texts=texts)
    Explorer(documents).save(tmp_path / "page.html")
    first = values_in((tmp_path / "page.html").read_text("utf-8"))["documents"][0]
    assert first["text"][first["marks"][0] :] == TEXTS[0]
