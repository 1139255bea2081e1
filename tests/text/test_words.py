import json
import lzma
import re
import unicodedata
from itertools import islice

import pymorphy3
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from artm_engine import Corpus
from artm_engine.errors import SettingsError
from artm_engine.schema import validate
from artm_engine.text.lexicon import Lexicon
from artm_engine.text.normaliser import FEW_FORMS, Normaliser, columns
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.russian import lemma
from artm_engine.text.scanning.forms import Forms
from artm_engine.text.scanning.markup import blank_markup
from artm_engine.text.scanning.markup_signs import with_signs
from artm_engine.text.scanning.points import Points
from artm_engine.text.scanning.scanner import scan
from artm_engine.text.settings import TextSettings
from artm_engine.text.spelling import fold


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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at example.com, my-site.org/a/b?c=d or bit.ly/3xYz now", "at or now"),
        ("Node.js/React, file.txt and/or end.Next", "Node js React file txt and or end Next"),
        ("write mailto:ann@x.org?subject=Hi soon", "write soon"),
        ('<p class="x">Hot<br/>tea</p><a href="/menu" hidden>menu</a>', "Hot tea menu"),
        ("<style>p {color: red}</style>a<script>if (x<y) go()</script>b<!-- note -->c", "a b c"),
        ("use the <script> tag, List<String> and x <y and z> w", "use the tag List String and x y and z w"),
        ("<recipe>soup</recipe> of <Standard Oil Co>", "soup of Standard Oil Co"),
        ("salt&nbsp;&amp; pepper &lt;br /&gt; &amp;quot;R&D;", "salt pepper R D"),
        ("**bold** [a link](docs/page.md) ![cat](img/cat_(1).png) [b]yes[/b]", "bold a link cat yes"),
        ("# Title\n```python\ncode\n```\n[text][ref] [it](a/b.md) [url=x]up[/url]", "Title code text it up"),
        (r"one\x20two\u00a0\ud83d\ude00 \xe2\x80\x94 C:\users \xi", "one two C users xi"),
        (r"C:\Program Files\x64\Release bin\x86", "C Program Files x64 Release bin x86"),
        (r"C:\php\xdebug D:\data\u2024 $\sum\xbar$", "C php xdebug D data u2024 sum xbar"),
        (r"left\xe2\x86\x92right\t\u00a0", "left right t"),
        ("the U.S. and U.S.A., J. Smith", "the U.S and U.S.A J Smith"),
        ("我们学习COVID-19疫苗。见http://a.cn/x然后", "我们 学习 COVID-19 疫苗 见 然后"),
    ],
)
def test_markup_and_bare_addresses_are_not_words(text, expected):
    assert forms(text) == expected.split()


def test_entities_are_the_letters_that_they_stand_for():
    assert tokens("caf&eacute;s &Eacute;cole don&#39;t &#1082;&#x43e;т") == tokens("cafés école кот")


WORDS = st.text("abcxyzЖдя", min_size=2, max_size=8)
NOISE = st.sampled_from(
    [
        "https://a.org/b?c=d&e",
        "www.site.net",
        "some-host.com/path",
        "a.b+c@d-e.org",
        '<div id="a b" data-x=y>',
        "</span>",
        "<!-- c -->",
        "&nbsp;",
        "&#8212;",
        "\x1b[0m",
        "[b]",
    ]
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.tuples(WORDS, st.lists(NOISE, max_size=3), st.sampled_from([" ", "\n", " , "])), max_size=8)
)
def test_noise_between_words_changes_nothing(parts):
    text = "".join(gap.join([word, *noise, ""]) for word, noise, gap in parts)
    assert forms(text) == [word for word, _, _ in parts]


PIECES = ["<", ">", "</", "p", "script", "&", "#", ";", "amp", "39", "](", ")", "[", "=", '"', " ", "."]
PIECES += ["com", "www", "@", "://", "-", "U", "中", "国人", "。", "é", "\ud800", "\0", "<!--", "```"]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=3))
def test_any_text_gives_ordered_spans_inside_it(texts):
    found = scan(texts)
    assert found.uses.tolist() == [found.form_ids.tolist().count(i) for i in range(len(found.forms))]
    for d, text in enumerate(texts):
        own = range(found.indptr[d], found.indptr[d + 1])
        edges = [0, *(edge for i in own for edge in (found.starts[i], found.ends[i])), len(text)]
        assert edges == sorted(edges)
        assert [found.ends[i] - found.starts[i] for i in own] == list(map(len, forms(text)))


def test_more_forms_than_the_first_table_holds():
    words = [f"w{i}" for i in range(140_000)]
    assert scan([" ".join(words * 2)]).forms == words


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(
        st.text("aIsT1'-.éёкотКО", min_size=1, max_size=4) | st.sampled_from(["cats", "US", "Ими", "коты"])
    ),
    st.sampled_from(["auto", "none", "french", "russian", "turkish"]),
)
def test_forms_are_judged_in_bulk_as_they_are_one_by_one(written, language):
    normaliser = Normaliser(
        TextSettings(language=language, stop_words=["cat", "кот"], keep_words=["as", "1"])
    )
    written *= FEW_FORMS
    bulk, single = normaliser.judge_all(Forms.of(written)), columns(normaliser.judge, written)
    assert list(map(list, bulk)) == list(map(list, single))


SIGNS = [*"&<>/bſ!\\[]()=`\n", "amp;", "lt;", "#65;", "--", "u0041", "x41", "url", "```"]


@given(st.lists(st.lists(st.sampled_from([*SIGNS, " "]), max_size=8).map("".join), max_size=40))
@example(["&lt;", "a<b>", "</i>", "<!---->", "\\x41", "\\u0041", "[B]", "[/b]", "](a)", "][]", "```c\n"])
def test_no_text_with_markup_is_passed_over(texts):
    changed = {place for place, text in enumerate(texts) if blank_markup(text)[0] != text}
    assert changed <= set(with_signs(Points(texts)))


def test_lemmas_of_real_headlines_are_those_of_a_full_parse(corpora):
    with lzma.open(corpora / "ru_lenta_titles/ru_lenta_titles.jsonl.xz", "rt", encoding="utf-8") as lines:
        text = " ".join(json.loads(line)["text"] for line in islice(lines, 3000))
    words, analyser = sorted(set(re.findall("[а-я]{2,}", fold(text)))), pymorphy3.MorphAnalyzer()
    assert list(map(lemma, words)) == [fold(analyser.parse(word)[0].normal_form) for word in words]


def test_forms_keep_their_tokens_from_chunk_to_chunk():
    lexicon = Lexicon(TextSettings(language="none"))
    for text in ("ab cd", "扡 CD ef ab", "ef 扡 gh cd"):
        found = scan([text])
        numbers = lexicon.number(found)
        assert [list(lexicon.tokens)[i] for i in numbers] == text.lower().split()


def test_escaped_letters_are_the_letters():
    escaped = Corpus.from_texts([r"\u041A\u043E\u0448\u043A\u0438\x20сидели, don\u2019t caf\u00e9"])
    assert escaped.vocabulary.labels == Corpus.from_texts(["Кошки сидели, don’t café"]).vocabulary.labels
