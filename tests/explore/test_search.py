import copy
import json
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.explore.search import candidates, kernels, selection
from artm_engine.explore.search.index import Index
from artm_engine.explore.search.profiles import Profiler
from artm_engine.explore.search.query import MAX_QUERY_CHARACTERS
from artm_engine.explore.search.segment import Postings
from artm_engine.jit import read_only
from tests.explore.library import FRAME, fitted, found, subjects


@pytest.fixture(scope="module")
def index():
    return Index.build(fitted(), FRAME)


def topic_of(word):
    return next(row["id"] for row in fitted().topics(8).to_dicts() if word in row["words"])


def test_words_alone_are_bm25(index):
    whole = Corpus.from_texts(FRAME, min_df=1, max_df=1, drop_boilerplate=False)
    counts, asked = (
        whole.matrix().toarray(),
        whole.encoder.encode(["boats piano Amundsen"]).matrix().toarray()[0],
    )
    lengths, frequencies = counts.sum(axis=1, keepdims=True), (counts > 0).sum(axis=0)
    idf = np.log(1 + (120 - frequencies + 0.5) / (frequencies + 0.5))
    expected = counts / (counts + 1.5 * (0.25 + 0.75 * lengths / lengths.mean())) @ (idf * asked)
    results = index.search("boats piano Amundsen", ranking="words", limit=120).results
    assert {r.row: r.score for r in results} == pytest.approx(
        {row: expected[row] for row in np.flatnonzero(expected)}, abs=1e-4
    )


def test_topics_find_documents_that_lack_the_words(index):
    for way in ("topics", "both"):
        answer = index.search("violin", ranking=way, limit=30)
        assert all(r.metadata["subject"] == "music" or r.words == ["violin"] for r in answer.results)
        assert any(
            not result.words and "violin" not in FRAME["text"][result.row] for result in answer.results
        )


def test_a_name_that_the_model_dropped_is_found_first(index):
    assert fitted().encoder_.word_id("Amundsen") is None
    first, second, third = index.search("amundsen", limit=3).results
    assert {first.id, second.id} == {"d8", "d13"} and second.score > 1 >= third.score
    assert [first.snippet[start:end] for start, end in first.marks] == ["Amundsen"]


def test_a_rare_name_is_not_drowned_by_a_common_word_beside_it(index):
    assert set(found(index, "Amundsen tomato", limit=2)) == {"d8", "d13"}
    only = next(word for word in FRAME["text"][8].split() if word not in FRAME["text"][13])
    assert found(index, f"Amundsen {only}", limit=2) == ["d8", "d13"]


def test_a_filter_that_leaves_only_other_subjects_finds_nothing(index):
    answer = index.search("tomato", filters={"subject": "music"})
    assert not answer.results and answer.notes == ["No document matches."]


def test_a_rejected_document_is_not_replaced_among_those_that_lend(index):
    best = found(index, "violin", ranking="words", limit=120)
    results = index.search("violin", irrelevant=best, limit=30).results
    assert results and not {result.id for result in results} & set(best)
    assert not any(result.related_words for result in results)


def test_the_texts_of_a_corpus_are_read_as_it_was():
    frame = FRAME.rename({"text": "body"}).with_columns(text="subject")
    corpus = Corpus.from_texts(frame, text="body", split_into=6)
    [result] = Index.build(fitted(), corpus, texts=frame).search("Amundsen", limit=1).results
    assert result.snippet.endswith("Amundsen") and len(result.snippet.split()) <= 6


def test_a_documents_own_text_finds_it_first(index):
    assert found(index, FRAME["text"][8])[0] == "d8"


def test_documents_find_others_like_them(index):
    answer = index.search(like="d3", limit=20)
    assert subjects(answer) == {"зима"} and "d3" not in [result.id for result in answer.results]
    assert "d3" not in found(index, relevant="d3")
    assert found(index, like=np.int64(3)) == found(index, like=["d3"])
    assert subjects(index.search(like=["d1", "d2"], limit=40)) == {"music", "farm"}


def test_results_are_grouped_explained_and_point_onwards(index):
    answer = index.search("капитан снега anchor", limit=40)
    assert answer.unknown_words == ["капитан"]
    assert {group.topic for group in answer.groups} == {topic_of("anchor"), topic_of("снег")}
    assert sorted(place for group in answer.groups for place in group.results) == list(range(40))
    assert [r.score for r in answer.results] == sorted((r.score for r in answer.results), reverse=True)
    for result in answer.results:
        assert result.words == [
            word for word in ("anchor", "снег") if word in FRAME["text"][result.row].split()
        ]
        assert result.topics[0].id == result.topic
    assert index.rank("капитан снега anchor", limit=40)["id"].equals(answer.table()["id"])
    assert answer.table()["id"].to_list() == [result["id"] for result in answer.to_dict()["results"]]
    assert [topic.id for topic in index.search("ocean sailor").adjacent] == [topic_of("piano")]
    assert topic_of("ocean") not in [topic.id for topic in index.search("ocean", ranking="words").adjacent]


def test_feedback_moves_the_query(index):
    query = {"query": "piano tomato", "limit": 8}
    assert subjects(index.search(**query, relevant=["d1", "d9"], irrelevant=["d6"])) == {"music"}
    assert subjects(index.search(**query, relevant=["d2", "d6"], irrelevant=["d9"])) == {"farm"}
    [best] = index.search("violin tractor", limit=1).results
    assert best.metadata["subject"] not in subjects(
        index.search("violin tractor", irrelevant=best.id, limit=3)
    )


def test_filters_and_topics_narrow_the_results(index):
    answer = index.search("violin", filters={"year": {"min": 2003, "max": 2005}}, limit=50)
    assert {result.metadata["year"] for result in answer.results} <= {2003, 2004, 2005} and answer.results
    assert index.search("violin", filters={"year": 1900}).notes == ["No document passes the filters."]
    assert subjects(index.search(topics=topic_of("soil"), limit=20)) == {"farm"}
    assert all(result.id != "d13" for result in index.search("Amundsen", topics=topic_of("ocean")).results)


def test_hidden_topics_and_banned_words_stay_out_and_names_show(index):
    model, sea, music = copy.deepcopy(fitted()), topic_of("ocean"), topic_of("piano")
    model.edit(hide=[music], rename={sea: "<b>Sea</b>"})
    answer = Index.open(index.folder, model).search("ocean piano", limit=60)
    named = [*answer.topics, *answer.adjacent, *(t for result in answer.results for t in result.topics)]
    assert music not in [topic.id for topic in named] + [group.topic for group in answer.groups]
    assert "<b>Sea</b>" in [group.name for group in answer.groups] and "music" in subjects(answer)
    model.edit(ban=["anchor"])
    banned = Index.rebuild(index.folder, model)
    assert not any("anchor" in r.related_words for r in banned.search("ocean", limit=30).results)
    assert banned.search("anchor").results[0].words == ["anchor"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"query": " \n"}, "the query is empty"),
        ({"query": "a" * (MAX_QUERY_CHARACTERS + 1)}, "limit of 200,000"),
        ({"like": "nobody"}, "no document has the id 'nobody'"),
        ({"like": 120}, "there is no row 120"),
        ({"query": "boat", "relevant": "d0", "irrelevant": 0}, "both relevant and not"),
        ({"query": "boat", "limit": 0}, "limit=0"),
        ({"topics": 99}, "there is no topic 99"),
        ({"query": "boat", "lmit": 3}, "unknown setting 'lmit'"),
    ],
)
def test_a_bad_query_is_refused(index, options, message):
    with pytest.raises(ArtmError, match=message):
        index.search(**options)


@pytest.mark.parametrize("query", ["zebra", "the of 1984", "<script>", "\ud800"])
def test_a_query_with_no_known_word_says_so(index, query):
    answer = json.loads(index.search(query).to_json())
    assert not answer["results"] and len(answer["notes"]) == 1


def test_the_lists_find_what_scoring_every_document_finds(monkeypatch):
    rng = np.random.default_rng(0)
    mixtures = rng.dirichlet(np.full(8, 0.2), 3000) @ rng.dirichlet(np.full(400, 0.1), 8)
    counts = csr_array(rng.multinomial(40, mixtures))
    index = Index.build(ARTM(n_topics=8, recipe="fast", n_jobs=1).fit(counts), counts)
    for postings, way in product((3_000_000, 10_000), ("both", "topics", "words")):
        monkeypatch.setattr(candidates, "WORD_POSTINGS", postings)
        queries = [{"like": row, "limit": 20, "ranking": way} for row in range(10)]
        shared = [
            set(found(index, **query)) & set(found(index, exhaustive=True, **query)) for query in queries
        ]
        assert sum(map(len, shared)) >= 190


@pytest.mark.parametrize("seed", range(3))
def test_the_kernels_agree_with_numpy(seed):
    rng = np.random.default_rng(seed)
    dense = rng.integers(256, size=(5, 3 * kernels.STRETCH), dtype=np.uint8) * (rng.random((5, 1)) < 0.7)
    lists, weights = csr_array(dense), rng.normal(size=5)
    postings = Postings(
        *read_only(lists.indptr.astype(np.int64), lists.indices.astype(np.uint32), lists.data)
    )
    scores, weights[seed] = np.zeros(dense.shape[1], np.float32), 0
    postings.add(np.array([0, 1, 2, 3, 4, -1, -1]), np.append(weights, [1, 0]), scores)
    np.testing.assert_allclose(scores, weights @ dense / 255, atol=1e-5)


@pytest.mark.parametrize("size", [1, 7, 64, 1000, 20_000])
def test_the_best_are_those_that_a_sort_puts_first(size):
    rng = np.random.default_rng(size)
    scores, keys = rng.integers(-20, 200, size) / 8, np.empty(size + 1, np.int64)
    for limit, n_first in (1, 0), (7, 0), (100, 1), (5, size // 2):
        rows, own = np.arange(size), scores.copy()
        n = selection.put_in_order(rows, own, n_first, limit, keys)
        order = np.lexsort((-scores.clip(0), np.arange(size) >= n_first))
        expected = order[(scores[order] > 0) | (order < n_first)][:limit]
        assert rows[:n].tolist() == expected.tolist()
        assert own[:n] == pytest.approx(scores[expected].clip(0), abs=1e-8)
        floor = selection.nearly_kth(scores.astype(np.float32).view(np.int32), limit, keys)
        assert not floor or (scores >= floor).sum() >= limit
        assert size < 1000 or (scores > floor).sum() < 1.5 * limit


@pytest.mark.parametrize("seed", range(3))
def test_lists_have_in_common_what_sets_have(seed):
    rng = np.random.default_rng(seed)
    dense = rng.random((4, 3000)) < [[0.02], [0.9], [0.5], [0.99]]
    lists = csr_array(dense)
    postings = Postings(*read_only(lists.indptr.astype(np.int64), lists.indices.astype(np.uint32)), None)
    for chosen in [2], [1, 3], [3, 1, 0, 2]:
        assert (
            postings.common(np.array(chosen)).tolist() == np.flatnonzero(dense[chosen].all(axis=0)).tolist()
        )
    assert not len(postings.common(np.array([1, -1])))


def test_profiles_are_roots_of_the_subjects_shares():
    theta = np.random.default_rng(0).dirichlet(np.full(37, 0.1), 50).astype(np.float16)
    theta[:10] = theta[:10] / 2 + 1 / 74
    subjects, lengths, empty = np.arange(37) % 9 > 0, np.arange(50, dtype=np.float32), np.arange(50) == 7
    shares = theta.astype(float)
    shares -= np.minimum(shares[:, subjects].min(axis=1), 0.02 / (lengths + 0.02 * 37))[:, None]
    shares *= subjects
    expected = np.sqrt(shares / shares.sum(axis=1, keepdims=True)) * ~empty[:, None]
    np.testing.assert_allclose(Profiler(subjects, 0.02)(theta, lengths, empty), expected, atol=1e-4)


def test_stored_profiles_are_those_of_the_stored_theta(index):
    shelf, rows = index.shelf, np.arange(120)[::-7].copy()
    expected = shelf.profiler(*(shelf.stacked(name)[rows] for name in ("theta", "lengths", "empty")))
    np.testing.assert_allclose(shelf.profiles(rows), expected, atol=1e-6)


@pytest.mark.parametrize("size", [1, 3, 100])
def test_scores_move_towards_those_of_the_nearest_neighbours(index, size):
    vectors, n_terms = index.shelf.vectors(np.arange(size)), len(index.shelf.glossary)
    dense = csr_array((vectors.weights, vectors.terms, [0, *vectors.ends]), (size, n_terms)).toarray()
    products, scores = dense @ dense.T - np.eye(size), np.random.default_rng(0).random(size)
    np.testing.assert_allclose(products.diagonal(), 0, atol=1e-5)
    nearest = np.argsort(-products, kind="stable")[:, :5]
    pulls = 0.7 * np.take_along_axis(products, nearest, axis=1)
    changes = (pulls * (scores[nearest] - scores[:, None])).sum(axis=1) / (1 + pulls.sum(axis=1))
    expected = scores + np.where(changes < 0, changes / 2, changes)
    vectors.smooth(scores, n_terms)
    np.testing.assert_allclose(scores, expected, atol=1e-5)


def test_an_index_with_no_word_at_all_finds_nothing():
    index = Index.build(fitted(), ["", "the of"])
    assert not index.search("boat").results and not index.search(like=0).results
    assert index.rank("boat").is_empty()


def test_a_snippet_comes_from_where_the_words_are_densest():
    text = (
        "river, " * 9000
        + "Amundsen alone. "
        + "soil\n" * 90
        + "<i>x</i> Amundsen\n\nplayed violins "
        + "soil " * 90
    )
    [result] = Index.build(fitted(), [text]).search("Amundsen violin").results
    assert [result.snippet[start:end] for start, end in result.marks] == ["Amundsen", "violins"]
    assert result.snippet[0] == result.snippet[-1] == "…" and "</i> Amundsen played" in result.snippet


@pytest.mark.parametrize(
    ("documents", "query"),
    [
        (["北京大学的学生在图书馆学习", "股票市场今天上涨", "", "足球比赛非常精彩"], "股票"),
        (["北京大学的学生", "股票上涨", "", "足球比赛非常精彩"], "股票市场"),
        ([["New_York", "city"], ["Stock", "market"], [], ["goal"]], "stock"),
        (["", "only a stone"], "stones"),
    ],
)
@pytest.mark.parametrize(
    "options", [{"n_topics": 1}, {"n_topics": 2, "n_background": 1}, {"n_topics": 2, "algorithm": "gibbs"}]
)
def test_chinese_tokens_and_tiny_collections(documents, query, options):
    index = Index.build(ARTM(**options, n_jobs=1).fit(documents), documents)
    assert found(index, query)[0] == "1"
    index.add(["Nansen"], ids=["new"])
    assert found(Index.rebuild(index.folder, index.model), "nansen")[0] == "new"
