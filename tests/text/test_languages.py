import pytest
import Stemmer

from artm_engine import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.errors import SettingsError
from artm_engine.text.languages import LANGUAGES
from artm_engine.text.stop_words import function_words

ENGLISH = "The children were playing in the gardens of their houses, and they would not come in."
GERMAN = "Die Kinder spielten in den Gärten der Häuser, und sie wollten nicht mit uns kommen."
RUSSIAN = "Дети играли в садах у своих домов, и они не хотели идти к нам."
SAMPLES = {
    "english": (ENGLISH, "garden"),
    "german": (GERMAN, "Garten"),
    "russian": (RUSSIAN, "сад"),
    "french": ("L'enfant jouait dans les jardins de la maison, et il ne voulait pas venir.", "enfants"),
    "spanish": ("Los niños jugaban en los jardines de sus casas, pero no querían venir con ella.", "niño"),
    "swedish": ("Barnen lekte i trädgårdarna och de ville inte komma till oss för att äta.", "trädgård"),
    "turkish": ("Bu çocuklar için IŞIKLAR çok güzel ama onlar bir bahçede ve evde değil.", "ışıkları"),
    "greek": ("Τα παιδιά έπαιζαν στους κήπους και δεν ήθελαν να έρθουν.", "κήπος"),
    "chinese": ("孩子们在花园里玩，他们不想回到学校。", "学校"),
}


def labels(texts, **options):
    return set(Corpus.from_texts(texts, **options).vocabulary.labels)


@pytest.mark.parametrize("language", SAMPLES)
def test_language_is_detected_said_and_saved(language, tmp_path):
    text, other_form = SAMPLES[language]
    corpus = Corpus.from_texts([text])
    assert corpus.notes == [f"Detected the language: {language}."]
    assert not function_words(language) & set(corpus.vocabulary.labels)
    corpus.encoder.save(tmp_path)
    encoder = Encoder.load(tmp_path)
    assert encoder.text_settings.language == language
    assert encoder.encode([f"and of the with {other_form}"]).matrix().sum() == 1


def test_every_snowball_language_has_rules():
    assert set(LANGUAGES) == set(Stemmer.algorithms()) - {"porter", "dutch_porter"} | {"chinese"}
    for language in LANGUAGES:
        listed = sorted(word for word in function_words(language) if word.isalpha() or language != "english")
        assert len(listed) > 80
        assert labels([" ".join([*listed, "zebrax"])], language=language) == {"zebrax"}


def test_a_script_that_comes_late_gets_its_language():
    corpus = Corpus.from_texts([GERMAN] * 50_000 + [RUSSIAN] * 5_000, max_df=1)
    assert corpus.encoder.text_settings.language == "german+russian"
    assert {"сад", "gärten"} <= set(corpus.vocabulary.labels)


def test_a_second_language_in_one_script_is_named_and_can_be_set():
    texts = [ENGLISH * 30 + " ".join(function_words("english")), " ".join(function_words("german"))]
    assert "set language to english+german" in Corpus.from_texts(texts).notes[1]
    assert not {"the", "und"} & labels([ENGLISH, GERMAN], language="EN, de")


def test_a_language_without_rules_is_left_as_written():
    corpus = Corpus.from_texts(["Діти гралися в садах біля своїх будинків, і вони не хотіли йти."] * 5)
    assert "no rules" in corpus.notes[0]
    assert "садах" in corpus.vocabulary.labels


def test_unknown_language_lists_the_known():
    with pytest.raises(SettingsError, match=r"no rules for 'elvish'.*finnish"):
        Corpus.from_texts(["a"], language="elvish")


def test_topics_show_words_as_people_write_them():
    text = (
        "AI helps the EU and the U.S. fight COVID-19. Computers run C++ for us; computing computers, iPhone"
    )
    shown = {"AI", "EU", "US", "COVID-19", "C++", "iPhone", "computers", "helps", "fight", "run"}
    assert labels([text]) == shown
    assert labels(["STOCKS FELL SHARPLY " * 50]) == {"stocks", "fell", "sharply"}


def test_function_words_can_be_kept():
    assert labels(["the cats of Rome"], drop_function_words=False) == {"the", "cats", "of", "rome"}


def test_crowded_bag_of_words_names_the_settings(tmp_path):
    path = tmp_path / "a.vw"
    path.write_text("".join(f"d{d} the of and said w{d} |by the\n" for d in range(30)))
    first, second = Corpus.read(path).notes
    assert "3 function words" in first and "set drop_function_words" in first
    assert "4 words" in second and "set max_df" in second
    corpus = Corpus.read(path, drop_function_words=True, max_df=1)
    assert corpus.notes == []
    assert corpus.vocabulary.tokens == ["said", *(f"w{d}" for d in range(30)), "the"]
