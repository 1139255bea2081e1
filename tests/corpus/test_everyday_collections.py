"""Small collections of the kinds that people have, where a rule made for long articles could do harm."""

import numpy as np
import pytest

from artm_engine import ArtmError, Corpus

SUBJECTS = [
    "The printer shows paper jam in tray two.",
    "Password reset fails and account stays locked.",
    "VPN connection drops on the home network.",
    "Laptop battery drains quickly despite new charger.",
]
REMARKS = [
    "Started yesterday after lunch.",
    "Please call my mobile.",
    "Second time this month.",
    "Colleague sees same thing.",
    "Tried restarting twice already.",
    "Manager asked for quick update.",
]
FILLER = [a + b + "x" for a in "bcdfghjk" for b in "lmnpqrtv"]
RNG = np.random.default_rng(0)


def words(texts, **options):
    return set(Corpus.from_texts(texts, **options).vocabulary.labels)


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_text(content, "utf-8")
    return Corpus.read(tmp_path / name, **options)


@pytest.mark.parametrize("n_subjects", [2, 4])
def test_tickets_made_of_stock_sentences_keep_their_subjects(n_subjects):
    texts = [f"{SUBJECTS[d % n_subjects]} {RNG.choice(REMARKS)}" for d in range(200)]
    assert {"printer", "password"} <= words(texts)


def test_stock_subjects_stay_beside_short_free_text_and_a_shared_disclaimer_goes():
    disclaimer = "This message contains confidential information intended solely for named recipients."
    texts = [
        f"{SUBJECTS[d % 4]} {' '.join(RNG.choice(FILLER, 5))}. {disclaimer * (d % 3 > 0)}" for d in range(200)
    ]
    corpus = Corpus.from_texts(texts, max_df=1)
    assert {"printer", "password", "battery"} <= set(corpus.vocabulary.labels)
    assert "confidential" not in corpus.vocabulary.labels
    assert any("% of the words" in note for note in corpus.notes)


def test_a_dominant_theme_is_not_taken_for_common_words():
    themes = ["river boat harbour sailor anchor"] * 3 + ["piano violin orchestra concert melody"] * 2
    corpus = Corpus.from_texts([f"{theme} {RNG.choice(FILLER[:4])} hello" for theme in themes * 20])
    assert {"boat", "piano"} <= set(corpus.vocabulary.labels)
    assert "Dropped 1 word in over 90% of the documents (max_df): 'hello'." in corpus.notes


@pytest.mark.parametrize(("n_spanish", "language"), [(5, "english"), (95, "spanish")])
def test_a_few_foreign_comments_do_not_decide_the_language(n_spanish, language):
    spanish = (
        "El pedido de la tienda no ha llegado y los precios son muy altos para una familia con sus hijos"
    )
    texts = [spanish] * n_spanish + ["late delivery again", "staff was rude"] * ((100 - n_spanish) // 2)
    assert Corpus.from_texts(texts).encoder.text_settings.language == language


def test_place_names_do_not_decide_the_language():
    assert "flights" in words(
        ["Los Angeles flights", "Las Vegas flights", "El Paso flight", "La Jolla flight"]
    )
    assert "flight" not in words(
        ["Los Angeles flights", "Las Vegas flights", "El Paso flight", "La Jolla flights"]
    )


def test_russian_acronyms_are_not_lemmatised():
    found = words(
        ["ИИ меняет рынок", "МОК отстранил", "Укажите ИНН", "Инна пришла", "ПО сломалось", "НА НИХ"]
    )
    assert {"ИИ", "МОК", "ИНН", "инна", "ПО"} <= found
    assert not {"НА", "НИХ", "мокнуть"} & found


@pytest.mark.parametrize("stop_words", ["customer, bills", ["customer,bills"], ["customer bills"]])
def test_a_word_list_may_be_typed_in_one_piece(stop_words):
    assert words(["customers pay bills"], stop_words=stop_words) == {"pay"}


def test_a_stray_quote_in_raw_tsv_swallows_no_rows(tmp_path):
    table = 'id\ttext\na\t"Best shop\nb\tmonitor broke\nc\tbought the 27"\nd\tgood cable\n'
    with pytest.raises(ArtmError, match="line 2: a quoted cell holds what look like the next rows"):
        read(tmp_path, "raw.tsv", table)
    assert [len(read(tmp_path, "raw.tsv", table, quotes=quotes)) for quotes in (False, True)] == [4, 2]


def test_a_category_is_not_taken_for_the_text_when_few_rows_have_a_comment(tmp_path):
    def table(teams):
        rows = (
            f"{d},{teams[d % len(teams)]},{REMARKS[d // 10 % 6] if d % 10 == 0 else ''}" for d in range(100)
        )
        return "\n".join(["id,team,comment", *rows])

    for teams in (["Customer Support"], ["Customer Support", "Field Sales", "Back Office"]):
        with pytest.raises(ArtmError, match="one or more of 'team', 'comment'"):
            read(tmp_path, "survey.csv", table(teams))


def test_a_missing_id_never_becomes_anothers(tmp_path):
    corpus = read(tmp_path, "ids.csv", "id,text\n0,cats\n,dogs\n1,mice\n")
    assert corpus.documents["id"].to_list() == ["0", "row 1", "1"]


def test_a_header_may_hold_a_series_of_years(tmp_path):
    rows = (f"r{d},{d},{d + 3},{REMARKS[d]}" for d in range(6))
    corpus = read(tmp_path, "survey.csv", "\n".join(["Respondent,2023,2024,Comment", *rows]))
    assert (len(corpus), corpus.documents.columns) == (6, ["id", "Respondent", "2023", "2024"])
