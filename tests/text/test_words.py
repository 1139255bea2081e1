import unicodedata

import pymorphy3
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artm_engine.errors import SettingsError
from artm_engine.schema import validate
from artm_engine.text.normaliser import Normaliser
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.scanner import scan
from artm_engine.text.settings import TextSettings


def forms(text):
    found = scan([text])
    return [found.forms[i] for i in found.form_ids]


def tokens(text, **options):
    return [word[0] for word in map(Normaliser(TextSettings(**options)), forms(text)) if word]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AI, EU and COVID-19; C++ or C#", "AI EU and COVID-19 C++ or C#"),
        ("long-term e-mail 5-year из-за Санкт-Петербург", "long term e-mail 5 year из-за Санкт-Петербург"),
        ("don't 'quote' snake_case _under_", "don't quote snake_case under"),
        ("see https://a.org/x?y=z, WWW.Site.com/p or <ftp://host>now", "see or now"),
        ("ask john.doe+tag@mail.my-host.org. Later @team", "ask Later team"),
        ("\x1b[1;31mred\x1b[0m text\x1b[", "red text"),
        ("тут https://ru.wikipedia.org/wiki/Россия там", "тут там"),
    ],
)
def test_scanner_finds_words_and_leaves_out_addresses(text, expected):
    assert forms(text) == expected.split()


def test_sentences_end_at_stops_and_blank_lines_but_not_at_initials():
    found = scan(['Ask J. Smith. "Why?" Pi is 3.14 or\nso\n\nTitle', "Anew"])
    assert found.sentences.tolist() == [0, 0, 0, 1, 2, 2, 2, 2, 2, 2, 3, 0]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.text(st.sampled_from("aw.@:/+#-'_ \nя1\u0301") | st.characters(), max_size=30), max_size=4)
)
def test_offsets_point_at_the_forms_and_texts_do_not_affect_each_other(texts):
    found = scan(texts)
    assert len(set(found.forms)) == len(found.forms)
    for d, text in enumerate(texts):
        own = range(found.indptr[d], found.indptr[d + 1])
        assert [text[found.starts[i] : found.ends[i]] for i in own] == forms(text)
        assert [found.forms[found.form_ids[i]] for i in own] == forms(text)
        assert found.sentences[list(own)].tolist() == scan([text]).sentences.tolist()


def test_each_word_is_reduced_by_its_own_script():
    assert tokens("The computers' owners и их кошками in 1990s") == ["comput", "owner", "кошка"]


def test_spellings_of_one_word_give_one_token():
    assert set(tokens("ёлки елки ЁЛКАМИ е\u0308лка е\u0301лка")) == {"елка"}
    assert len(set(tokens(f"café {unicodedata.normalize('NFD', 'Café')} ca\u00adfé"))) == 1
    assert tokens("NASA’s ﬁres") == tokens("nasa fire")


def test_content_words_are_not_stop_words():
    text = "computer research bill fire system россия война год человек"
    assert len(tokens(text)) == len(text.split())
    assert tokens("it's what they wouldn’t do, которыми они были бы") == []


def test_users_add_and_keep_words():
    text = "Cats and dogs use R, IT and 5G"
    assert tokens(text, stop_words=["cat"], keep_words=["r", "it", "5g"]) == ["dog", "use", "r", "it", "5g"]


def test_language_limits_what_is_reduced():
    assert tokens("the cats кошки", language="ru") == ["the", "cats", "кошка"]
    assert tokens("the cats кошки", language="none") == ["the", "cats", "кошки"]


def test_lemmas_are_those_of_a_full_parse():
    analyser = pymorphy3.MorphAnalyzer()
    words = ["стали", "людьми", "лучшие", "белки", "шел", "бутявками", "интернет-магазинов", "слезы"]
    assert tokens(" ".join(words)) == [analyser.parse(w)[0].normal_form.replace("ё", "е") for w in words]


@pytest.mark.parametrize("values", [{"encoding": "klingon"}, {"encoding": "hex"}, {"separator": ";;"}])
def test_bad_read_settings_are_named(values):
    with pytest.raises(SettingsError, match=next(iter(values))):
        validate(ReadSettings, values)
