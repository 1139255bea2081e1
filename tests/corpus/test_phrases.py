"""Phrases, n-grams and pieces of words, as a user meets them."""

import json

import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.phrases import running_text
from artm_engine.errors import InputError, SettingsError
from artm_engine.text import documents
from artm_engine.text.headwords import headword
from artm_flows.experiment import Experiment

FILLER = [first + second + "ix" for first in ("b", "d", "g", "k", "m", "p", "v", "z") for second in "aeiou"]
PLANTED = ["the United States", "a bill of rights", "long-term", "New York Stock Exchange"]
EVERYTHING = {"phrases": True, "phrase_list": ["vitamin C"], "ngrams": 3, "char_ngrams": 4}


def planted(phrases, n_documents=120, seed=0):
    rng = np.random.default_rng(seed)
    return [
        " ".join([*rng.choice(FILLER, 12), phrases[d % len(phrases)], *rng.choice(FILLER, 12)]) + "."
        for d in range(n_documents)
    ]


def bag(corpus, row=0, modality="text"):
    words, counts = corpus.vocabulary, corpus.matrix()[[row]].toarray()[0]
    ids = range(len(words))[words.modalities[modality]]
    return {words.labels[w]: counts[w] for w in ids if counts[w]}


def real_words(corpus):
    words = corpus.vocabulary
    return set(words.labels[words.modalities["text"]]) - set(FILLER)


def write(path, texts):
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), "utf-8")
    return path


def test_collocations_replace_their_words_and_are_shown_as_written():
    texts = planted(PLANTED)
    corpus = Corpus.from_texts(texts, phrases=True)
    assert real_words(corpus) == {"United States", "bill of rights", "long-term", "New York Stock Exchange"}
    assert any("Found 4 collocations" in note for note in corpus.notes)
    order = corpus.batches[0].order
    first = order.words.tolist().index(corpus.encoder.word_id("Bills of Rights"))
    assert texts[1][order.starts[first] : order.ends[first]] == "bill of rights"
    assert "states" in real_words(Corpus.from_texts(texts))


def test_a_formula_longer_than_the_limit_is_not_kept_in_pieces():
    corpus = Corpus.from_texts(planted(PLANTED), phrases=True, phrase_length=2)
    assert real_words(corpus) >= {"United States", "york", "exchange"}


@pytest.mark.parametrize("between", [", ", ". ", "\n\n", "\n", " - ", " (", " and ", " the ", "\t"])
def test_no_collocation_is_found_across(between):
    corpus = Corpus.from_texts(planted([f"salt{between}pepper", "cat", "dog"]), phrases=True)
    assert real_words(corpus) == {"salt", "pepper", "cat", "dog"}


def test_boilerplate_gives_no_phrases():
    footer = "Acme Widgets disclaims liability. Confidential message, intended recipient."
    texts = [f"{text} {footer * (d % 3 == 0)}" for d, text in enumerate(planted(PLANTED))]
    corpus = Corpus.from_texts(texts, phrases=True)
    assert real_words(corpus) == real_words(Corpus.from_texts(planted(PLANTED), phrases=True))
    assert (corpus.encoder.encode(texts).matrix() != corpus.matrix()).nnz == 0


def test_russian_phrases_match_in_every_case_and_are_shown_in_the_nominative():
    forms = ["искусственного интеллекта"] * 3 + ["искусственным интеллектом", "искусственный интеллект"]
    corpus = Corpus.from_texts(planted(forms), phrases=True, max_df=1)
    assert real_words(corpus) == {"искусственный интеллект"}
    assert corpus.word_counts[corpus.encoder.word_id("искусственному интеллекту")] == 120


@pytest.mark.parametrize(
    ("uses", "shown"),
    [
        ({"точки зрения": 50, "Точка зрения": 5}, "точка зрения"),
        ({"Соединённых Штатов": 50, "Соединённые Штаты": 9}, "Соединённые Штаты"),
        ({"Владимира Путина": 50, "Владимир Путин": 40}, "Владимир Путин"),
        ({"принял участие": 50, "принявший участие": 9}, "принял участие"),
        ({"первую очередь": 500, "первая очередь": 1}, "первую очередь"),
        ({"UNITED STATES": 3, "United States": 9}, "United States"),
    ],
)
def test_the_form_that_is_shown(uses, shown):
    assert headword(uses) == shown


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("bill of rights", "Two Bills of\nRights", {"two": 1, "bill of rights": 1}),
        ("war on terror", "War and terror; war on terror", {"war": 1, "terror": 1, "war on terror": 1}),
        ("hot dog", "Hot-dogs. It is hot. Dogs!", {"hot dog": 1, "hot": 1, "dogs": 1}),
        ("The Who", "I heard the Who", {"heard": 1, "The Who": 1}),
        ("Windows 95", "windows 95 or windows 98", {"Windows 95": 1, "windows": 1}),
        ("St. Louis", "near St. Louis", {"St. Louis": 1}),
        ("нейронная сеть", "с нейронными сетями", {"нейронная сеть": 1}),
        ("борьба с коррупцией", "о борьбе с коррупцией", {"борьба с коррупцией": 1}),
    ],
)
def test_a_listed_phrase_is_matched(phrase, text, expected):
    assert bag(Corpus.from_texts([text], phrase_list=phrase)) == expected


def test_listed_phrases_beat_collocations_and_the_frequency_limits():
    texts = [*planted(PLANTED), "a rare bird"]
    corpus = Corpus.from_texts(
        texts, phrases=True, phrase_list=["york stock", "rare birds", "no such", "one"]
    )
    assert real_words(corpus) >= {"york stock", "new", "exchange", "rare birds", "United States"}
    assert "Did not find 1 listed phrase: 'no such'." in corpus.notes
    assert "Ignored 1 listed phrase of one word: 'one'." in corpus.notes


def test_a_phrase_does_not_span_two_documents():
    corpus = Corpus.from_texts(["very hot", "", "dog days"], phrase_list=["hot dog"])
    assert real_words(corpus) == {"hot", "dog", "days"}


def test_phrases_can_be_modalities_beside_their_words():
    corpus = Corpus.from_texts(planted(PLANTED), phrases=True, phrase_modalities=True)
    assert list(corpus.vocabulary.modalities) == ["text", "phrases_2", "phrases_4"]
    assert bag(corpus, 1, "phrases_2") == {"bill of rights": 1}
    assert real_words(corpus) == real_words(Corpus.from_texts(planted(PLANTED)))


def test_ngrams_overlap_and_obey_min_df():
    texts = ["Red wine glass, red wine", "red wine glasses", "glass bottle"]
    corpus = Corpus.from_texts(texts, ngrams=4, min_df=2)
    assert bag(corpus, 0, "ngrams_2") == {"red wine": 2, "wine glass": 1}
    assert bag(corpus, 1, "ngrams_3") == {"Red wine glass": 1}
    assert list(corpus.vocabulary.modalities) == ["text", "ngrams_2", "ngrams_3"]
    assert any("ngrams_4" in note for note in corpus.notes)


def test_pieces_of_words_count_even_for_unknown_words():
    corpus = Corpus.from_texts(["banana ox", "the band"], char_ngrams=3)
    pieces = {"_ba": 1, "ban": 1, "ana": 2, "nan": 1, "na_": 1, "_ox": 1, "ox_": 1}
    assert bag(corpus, 0, "char_ngrams") == pieces
    assert bag(corpus.encoder.encode(["bank"]), 0, "char_ngrams") == {"_ba": 1, "ban": 1}


@pytest.mark.parametrize("apart", [False, True])
def test_a_saved_model_treats_new_text_as_it_did_its_own(tmp_path, apart):
    texts = [*planted(PLANTED), "Vitamin C", None]
    (tmp_path / "list.txt").write_text("\ufeffstock exchanges\r\n\r\n", "utf-8")
    options = EVERYTHING | {"phrase_file": tmp_path / "list.txt", "phrase_modalities": apart}
    corpus = Corpus.from_texts(texts, **options)
    model = ARTM(4, random_state=0, max_passes=5).fit(corpus)
    model.save(tmp_path / "model")
    other = Corpus.from_texts([*texts[:9], "more words"], ngrams=2, stop_words=["states"])
    (tmp_path / "list.txt").unlink()

    encoder = ARTM.load(tmp_path / "model").encoder_
    for again in encoder.encode(texts), encoder.read(write(tmp_path / "new.jsonl", texts)):
        assert (again.matrix() != corpus.matrix()).nnz == 0
    assert (encoder.encode(texts[1:2]).matrix() != corpus.matrix()[[1]]).nnz == 0
    ngrams = corpus.vocabulary.modalities["ngrams_2"]
    assert (encoder.encode(other).matrix()[:9, ngrams] != corpus.matrix()[:9, ngrams]).nnz == 0
    shown = model.topics(1000, "phrases_2" if apart else None)["words"].explode()
    assert {"United States", "stock exchanges"} <= set(shown)


def test_a_corpus_read_without_phrases_is_refused_and_not_miscounted():
    encoder = Corpus.from_texts(planted(PLANTED), phrases=True).encoder
    with pytest.raises(InputError, match="without the model's phrases"):
        encoder.encode(Corpus.from_texts(["the United States"]))


def test_streaming_small_batches_through_the_cache_changes_nothing(tmp_path, monkeypatch):
    texts = planted(PLANTED)
    whole = Corpus.from_texts(texts, **EVERYTHING)
    monkeypatch.setattr(documents, "CHUNK_DOCUMENTS", 17)
    monkeypatch.setattr(running_text, "KEPT_WORDS", 1000)
    streamed = Corpus.read(write(tmp_path / "in.jsonl", texts), cache=tmp_path / "cache", **EVERYTHING)
    assert len(streamed.unfiltered.batches) > 1
    assert streamed.vocabulary.labels == whole.vocabulary.labels
    assert (streamed.matrix() != whole.matrix()).nnz == 0
    rows = [40, 3, 18]
    narrow = Corpus.from_texts(texts, phrases=True).encoder
    assert (narrow.encode(streamed.subset(rows)).matrix() != narrow.encode(texts).matrix()[rows]).nnz == 0


def test_editing_the_phrase_file_makes_a_new_corpus_from_the_same_tokens(tmp_path):
    source, listed = write(tmp_path / "in.jsonl", ["red wine glass"]), tmp_path / "list.txt"
    for phrase, rest in ("red wine", "glass"), ("wine glass", "red"):
        listed.write_text(phrase)
        assert real_words(Corpus.read(source, cache=tmp_path / "cache", phrase_file=listed)) == {phrase, rest}
    assert len([path for path in tmp_path.glob("cache/tokens-*") if path.is_dir()]) == 1
    assert real_words(Corpus.read(source, cache=tmp_path / "cache")) == {"red", "wine", "glass"}


def test_ready_made_tokens_in_order_have_phrases(tmp_path):
    lines = [f"d{d} {text[:-1]} |author Ann\n" for d, text in enumerate(planted(PLANTED))]
    (tmp_path / "in.vw").write_text("".join(lines))
    corpus = Corpus.read(tmp_path / "in.vw", phrases=True)
    assert {"United States", "bill of rights"} <= real_words(corpus)
    assert not {"United", "rights"} & real_words(corpus)
    assert bag(corpus, 0, "author") == {"Ann": 1}
    corpus.encoder.save(tmp_path)
    assert bag(Encoder.load(tmp_path).encode(["In the united states."]))["United States"] == 1


@pytest.mark.parametrize("options", [{"phrases": True}, {"phrase_list": ["a b"]}, {"ngrams": 2}])
def test_a_bag_of_words_says_that_it_has_no_order(tmp_path, options):
    (tmp_path / "in.vw").write_text("d1 red:2 wine\nd2 wine:3\n")
    with pytest.raises(InputError, match="need the words in order"):
        Corpus.read(tmp_path / "in.vw", **options)
    assert bag(Corpus.read(tmp_path / "in.vw", char_ngrams=5), 0, "char_ngrams")["_red_"] == 2


def test_a_users_tokenizer_has_phrases():
    corpus = Corpus.from_texts(["Red wines here"], tokenizer=str.split, phrase_list=["Red wines"])
    assert bag(corpus) == {"Red wines": 1, "here": 1}


def test_an_experiment_file_finds_its_phrase_file_beside_itself(tmp_path):
    (tmp_path / "run.yaml").write_text("input: in.jsonl\nphrase_file: list.txt\nphrase_list: red wine\n")
    (tmp_path / "list.txt").write_text("# Drinks\ngreen tea\n")
    settings = Experiment.load(tmp_path / "run.yaml").preprocessing
    corpus = Corpus.from_texts(["Red wines and green teas"], **dict(settings))
    assert bag(corpus) == {"red wine": 1, "green tea": 1}


def test_bad_settings_are_named(tmp_path):
    (tmp_path / "old.txt").write_bytes("нейронная сеть".encode("cp1251"))
    for name, message in ("gone.txt", "cannot read the phrase_file"), ("old.txt", "is not UTF-8"):
        with pytest.raises(InputError, match=message):
            Corpus.from_texts(["a cat"], phrase_file=tmp_path / name)
    with pytest.raises(SettingsError, match="phrase_modalities needs"):
        Corpus.from_texts(["a cat"], phrase_modalities=True)
    with pytest.raises(SettingsError, match="made from the text"):
        Corpus.read(write(tmp_path / "in.jsonl", ["a cat"]), ngrams=2, modalities=["ngrams_2"])
