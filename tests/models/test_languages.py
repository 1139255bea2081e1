"""Models of documents in several languages."""

import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.corpus.languages.pairs import Pairs
from artm_engine.em.translation.probabilities import DICTIONARY, PI, PRIOR_TOKENS, Translator
from artm_engine.errors import ArtmError
from artm_engine.explore.search.index import Index
from artm_engine.models.judging.consensus import fit_consensus
from artm_engine.models.languages.dictionary import read_dictionary
from tests.models import bilingual

ROWS, NEW = bilingual.rows(), bilingual.rows(8, seed=1)
PARALLEL = {"text": "en", "parallel": ["ru", "fr"]}


def fit(corpus, **options):
    return ARTM(4, **{"n_jobs": 1} | options).fit(corpus)


def leading(model, documents):
    return model.transform(documents).argmax(axis=1).tolist()


def is_aligned(model, languages=("en", "ru")):
    first, *others = (leading(model, [row[name] for row in NEW]) for name in languages)
    return len(set(first)) == 4 and all(each == first for each in others)


def tokens(corpus, modality):
    return set(corpus.vocabulary.ids[modality])


@pytest.fixture(scope="module")
def parallel():
    return Corpus.from_texts(ROWS, **PARALLEL)


@pytest.fixture(scope="module")
def model(parallel):
    return fit(parallel)


@pytest.fixture(scope="module")
def unaligned():
    return Corpus.from_texts(bilingual.unaligned(), language_column="lang")


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    path = tmp_path_factory.mktemp("dictionary") / "pairs.tsv"
    path.write_text(bilingual.dictionary() + "zebra\tзебра\nthe\tэтот\nriver boat\tлодка\n", "utf-8")
    return path


def test_each_language_is_counted_as_it_would_be_alone(parallel):
    for column, modality in ("en", "text"), ("ru", "ru"), ("fr", "fr"):
        alone, span = (
            Corpus.from_texts([row[column] for row in ROWS]),
            parallel.vocabulary.modalities[modality],
        )
        assert parallel.vocabulary.tokens[span] == alone.vocabulary.tokens
        assert parallel.vocabulary.labels[span] == alone.vocabulary.labels
        assert (parallel.matrix()[:, span] != alone.matrix()).nnz == 0
    assert "лодка" in tokens(parallel, "ru") and "cheval" in tokens(parallel, "fr")
    assert parallel.documents.columns == ["id"]


def test_the_layouts_of_an_unaligned_collection_agree(unaligned):
    long = bilingual.unaligned()
    wide = Corpus.from_texts(
        [{"en": None, "ru": None, row["lang"]: row["text"]} for row in long], parallel=["en", "ru"]
    )
    spellings = {"en": ["EN", "en-GB", " English"], "ru": ["ru_RU", "Russian", None]}
    typed = [row | {"lang": spellings[row["lang"]][i % 3]} for i, row in enumerate(long)]
    for other in wide, Corpus.from_texts(typed, language_column="LANG"):
        assert [each.name for each in other.encoder.languages.values()] == ["english", "russian"]
        assert other.vocabulary.tokens == unaligned.vocabulary.tokens
        assert (other.matrix() != unaligned.matrix()).nnz == 0


def test_frequency_limits_go_by_a_languages_own_documents_in_updates_too():
    def documents(n, seed):
        rows = bilingual.unaligned(n, seed, ("en", "en", "ru"))
        return [row | {"text": row["text"] + " сегодня" * (row["lang"] == "ru")} for row in rows]

    corpus = Corpus.from_texts(documents(120, 0), language_column="lang")
    assert "сегодня" not in tokens(corpus, "russian")
    assert "сегодня" not in fit(corpus).update(documents(24, 1)).encoder_.vocabulary.ids["russian"]


def test_a_language_without_rules_does_not_get_its_neighbours():
    rows = [{"text": "cats", "lang": "en"}, {"text": "Роки", "lang": "uk"}]
    assert tokens(Corpus.from_texts(rows, language_column="lang"), "uk") == {"роки"}


def test_an_update_in_a_language_of_no_weight_changes_no_topic(parallel):
    model = fit(parallel, modality_weights={"ru": 0})
    before = model.components_
    np.testing.assert_allclose(model.update([row["ru"] for row in NEW]).components_, before, atol=1e-6)


def test_new_documents_may_be_in_any_language(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = ARTM.load(tmp_path / "model")
    assert loaded.languages_ == {"english": "text", "russian": "ru", "french": "fr"}
    assert is_aligned(loaded, bilingual.LANGUAGES)
    for name in bilingual.LANGUAGES:
        texts = [row[name] for row in NEW]
        theta = model.transform([{name: text} for text in texts])
        for same in texts, Corpus.from_texts(texts), [text.split() for text in texts]:
            np.testing.assert_allclose(loaded.transform(same), theta, atol=1e-6)


def test_a_corpus_with_another_main_language_is_matched_by_language(model):
    other = Corpus.from_texts(NEW, text="fr", parallel=["en", "ru"])
    np.testing.assert_allclose(model.transform(other), model.transform(NEW), atol=1e-6)


def test_a_document_in_a_language_that_the_model_lacks_is_reported(unaligned):
    chunks = fit(unaligned)._encoded([{"text": "dances et tambours", "lang": "fr"}])
    assert chunks.word_counts.sum() == 0 and "'french'" in chunks.notes[0]


def test_an_update_learns_one_language_alone(parallel):
    model = fit(parallel)
    texts = [row["ru"] + " скрипки" * (i % 4 == 3) for i, row in enumerate(bilingual.rows(16, seed=2))]
    model.update(texts)
    assert (
        "скрипка" in model.encoder_.vocabulary.ids["ru"]
        and "скрипки" not in model.encoder_.vocabulary.ids["text"]
    )
    assert leading(model, ["скрипка"]) == leading(model, ["songs and harps"])


def test_the_default_number_of_topics_grows_with_the_collection():
    corpus = Corpus.from_texts(bilingual.rows(150), **PARALLEL)
    assert ARTM(max_passes=1, n_jobs=1).fit(corpus).settings_.n_topics == 30


def test_a_weight_needs_a_dictionary(parallel):
    with pytest.raises(ArtmError, match="need bilingual_dictionary"):
        fit(parallel, dictionary_weight=1)


def test_held_out_translations_are_scored(parallel):
    tied = ARTM(12, n_jobs=1).fit(parallel, holdout=[0, 1, 2, 3])
    assert tied.scores_["translation_first"] == 1
    shifted = [row | {"ru": ROWS[i + 1]["ru"], "fr": None} for i, row in enumerate(ROWS[:4])]
    assert tied.evaluate(shifted)["translation_first"] == 0


def test_parallel_documents_give_translations_by_topic(model):
    river, money = leading(model, ["rivers boats", "coins debts"])
    for topic, wanted in (river, ["берег", "rives"]), (money, ["банк", "banques"]):
        best = model.translations("Banks", topic).group_by("into", maintain_order=True).first()
        assert [word[:4] for word in best["translation"]] == [word[:4] for word in wanted]
    assert model.translations("лошадью").filter(into="english")["translation"][0] == "horses"
    words = model.language_words(5).filter(id=river)
    assert words["language"].to_list() == ["english", "russian", "french"] and "лодка" in words["words"][1]


@pytest.mark.parametrize("by_topic", [False, True])
def test_a_dictionary_ties_unaligned_languages(unaligned, pairs, by_topic):
    assert not is_aligned(alone := fit(unaligned)) and any("Too few" in note for note in alone.notes_)
    model = fit(unaligned, bilingual_dictionary=pairs, dictionary_by_topic=by_topic)
    assert is_aligned(model) and not any("Too few" in note for note in model.notes_)
    for text, wanted in ("rivers boats", "берег"), ("coins debts", "банк"):
        assert model.translations("bank", *leading(model, [text]))["translation"][0].startswith(wanted)
    assert model.unknown_pairs()["reason"].to_list() == [
        "zebra: not in the vocabulary; зебра: not in the vocabulary",
        "the: dropped by the rules; этот: dropped by the rules",
        "river boat: several words",
    ]
    assert any("20 of the dictionary's 23 pairs" in note for note in model.notes_)


def test_translation_probabilities_follow_the_dense_recurrence(unaligned, pairs):
    model = fit(unaligned, bilingual_dictionary=pairs, dictionary_by_topic=True, max_passes=3, init="random")
    state, n = model.fitted_.state, len(unaligned.vocabulary)
    listed = Pairs.of(state.learned[DICTIONARY].values, unaligned.vocabulary)
    translator, pi, prior = Translator(listed, state.n_w), np.zeros((n, n, 4)), np.zeros((n, n, 1))
    assert state.learned[PI].values.shape == (40, 4)
    pi[listed.u, listed.w], prior[listed.u, listed.w, 0] = state.learned[PI].values, translator.usual
    np.testing.assert_allclose(prior.sum(axis=0), 1, rtol=1e-5)
    joint = pi * state.phi[None, :, :4]
    counts = state.n_wt[:, None, :4] * joint / joint.sum(axis=1, keepdims=True) + PRIOR_TOKENS * prior
    np.testing.assert_allclose(
        translator.estimated(state), (counts / counts.sum(axis=0))[listed.u, listed.w], atol=1e-5
    )


def test_a_dictionary_model_goes_on_without_its_file(unaligned, pairs, tmp_path):
    (path := tmp_path / "pairs.tsv").write_bytes(pairs.read_bytes())
    options = {"bilingual_dictionary": path, "dictionary_by_topic": True, "tol": 0, "n_background": 1}
    whole = fit(unaligned, max_passes=8, n_jobs=2, **options)
    fit(unaligned, max_passes=5, **options).save(tmp_path / "model")
    path.unlink()
    model = ARTM.load(tmp_path / "model").resume(unaligned, 3)
    np.testing.assert_array_equal(model.phi_, whole.phi_)
    extra = {"en": " zebras", "ru": " зебры"}
    new = bilingual.unaligned(48, seed=3)
    model.update(
        [row | {"text": row["text"] + extra[row["lang"]] * (i % 4 == 2)} for i, row in enumerate(new)]
    )
    assert model.translations("zebra")["translation"][0] == "зебра" and is_aligned(model)
    model.merge_topics([0, 1], unaligned)
    assert model.fitted_.state.learned[PI].values.shape == (42, 4)


@pytest.mark.parametrize(
    "options", [{"algorithm": "online"}, {"n_topics": "auto", "min_topics": 4, "max_topics": 5}]
)
def test_a_dictionary_combines_with_other_options(unaligned, pairs, options):
    assert is_aligned(ARTM(**{"n_topics": 4} | options, n_jobs=1, bilingual_dictionary=pairs).fit(unaligned))


def test_a_consensus_keeps_the_dictionary(unaligned, pairs):
    assert is_aligned(
        fit_consensus(ARTM(4, n_jobs=1, bilingual_dictionary=pairs), unaligned, 2, holdout=0.1).model
    )


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (bilingual.dictionary(" "), "utf-8"),
        (bilingual.dictionary(" — "), "utf-16"),
        (
            "My words;\n\nRussian;English\n"
            + "".join(f"{b};{a}\n" for a, b in map(str.split, bilingual.dictionary().splitlines())),
            "cp1251",
        ),
        ("word,translation,score\n" + bilingual.dictionary(",").upper().replace("\n", ",0.5\n"), "utf-8-sig"),
        (
            bilingual.dictionary().replace("bank\tбанки\n", "").replace("берега", "берега, банки (фин.)"),
            "utf-8",
        ),
    ],
)
def test_a_dictionary_is_read_however_it_is_saved(unaligned, tmp_path, content, encoding):
    def known(name, text, encoding):
        (tmp_path / name).write_text(text, encoding)
        pairs = Pairs.of(read_dictionary(tmp_path / name, unaligned.encoder).pairs, unaligned.vocabulary)
        return pairs.u.tolist(), pairs.w.tolist()

    assert known("typed.txt", content, encoding) == known("clean.tsv", bilingual.dictionary(), "utf-8")


def test_a_bag_of_words_names_its_languages_as_modalities(tmp_path):
    lines = (f"{row['id']} |en {row['en']} |ru {row['ru']}\n" for row in ROWS)
    (tmp_path / "bag.vw").write_text("".join(lines), "utf-8")
    corpus = Corpus.read(tmp_path / "bag.vw", parallel="ru", drop_function_words=True)
    model = fit(corpus)
    assert model.languages_ == {"en": "en", "ru": "ru"} and is_aligned(model)
    assert model.translations("лошади")["translation"][0] == "horses"
    assert "лошади" in Index.build(model, corpus).search("лошади").results[0].words


@pytest.mark.parametrize("keep_texts", [True, False])
def test_a_query_finds_documents_in_the_other_languages(model, keep_texts):
    texts = [row["text"] for row in bilingual.unaligned(24, 5, bilingual.LANGUAGES)]
    index = Index.build(model, texts, keep_texts=keep_texts)
    edited = ARTM(**model.get_params()).fit(Corpus.from_texts(ROWS[:60], **PARALLEL))
    for each in index, Index.rebuild(index.folder, edited):
        for query in "лошадь и собака", "horses, dogs", "chevaux et chiens":
            assert {result.row for result in each.search(query, limit=6).results} == set(range(2, 24, 4))
    answer = Index.build(model, [row["en"] for row in ROWS]).search("лошадью")
    assert "horses" in answer.results[0].words and not answer.unknown_words


def test_a_snippet_marks_the_words_of_a_translation(model):
    result = Index.build(model, [row | {"en": "and " * 99} for row in ROWS]).search("козами").results[0]
    assert "козы" in {result.snippet[start:end] for start, end in result.marks}


@pytest.mark.parametrize(
    ("reading", "content", "message"),
    [
        ({"text": "en", "parallel": "de"}, None, "no column 'de'; set parallel"),
        ({"text": "en", "parallel": "ru=klingon"}, None, "no rules for 'klingon'"),
        ({"text": "en", "parallel": "id"}, None, "given as parallel, has no words|both a language"),
        ({"text": "en", "language_column": "lang"}, None, "no column 'lang'; set language_column"),
        (PARALLEL | {"split_into": 5}, None, "split_into cannot go with parallel"),
        ({"text": "en"}, "a\tb\n", "needs documents in several languages"),
        (PARALLEL, "", "has no rows"),
        (PARALLEL, "english\tgerman\nhorse\tPferd\n", "a column of words in each of two"),
        (PARALLEL, "horse\tволшебник\nwizard\tсобака\ncow\tмаг\n", "none of the 3 pairs"),
    ],
)
def test_bad_input_is_refused(tmp_path, reading, content, message):
    (path := tmp_path / "pairs.tsv").write_text(content or "", "utf-8")
    with pytest.raises(ArtmError, match=message):
        corpus = Corpus.from_texts([row | {"id": i} for i, row in enumerate(ROWS)], **reading)
        fit(corpus, bilingual_dictionary=None if content is None else path)


def test_a_topic_of_another_language_alone_is_named_and_judged_in_it():
    model = ARTM(8, n_jobs=1).fit(Corpus.from_texts(bilingual.unaligned(240), language_column="lang"))
    songs = {"песня", "арфа", "танец", "хор", "лютня"}
    [own] = (row for row in model.topics(5).iter_rows(named=True) if set(row["words"]) == songs)
    assert set(own["name"].split(", ")) <= songs
    assert set(model.topics(5, "text")["words"].explode()).isdisjoint(songs)
    assert model.health()["status"].to_list() == ["ok"] * 8
    npmi = model.topic_scores()["npmi"]
    assert model.scores_["npmi"] == pytest.approx(npmi.mean())
    assert model.health()["cohesion"].min() > 0.3


def test_seed_words_of_another_language_are_refused_with_the_cause():
    with pytest.raises(ArtmError, match="must be in the main language, english"):
        fit(Corpus.from_texts(ROWS, **PARALLEL), guides={"Sea": "лодки, волны"})
