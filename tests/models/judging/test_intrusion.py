"""Word intrusion. Every answer here is made up for the test."""

import csv

import pytest

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.models.judging.intrusion_answers import OUTCOMES, score_intrusion
from artm_engine.models.judging.intrusion_tasks import intrusion_tasks
from artm_engine.models.sheets import write_sheet
from tests.models import themes
from tests.planted import counts


@pytest.fixture(scope="module")
def model():
    return themes.fit()


@pytest.fixture
def tasks(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = intrusion_tasks(model)
    write_sheet(made.key, tmp_path / "key.csv")
    return made


def fill(tasks, answers, name="sheet.csv", encoding="utf-8", **dialect):
    rows = [[*row[:-2], answer, ""] for row, answer in zip(tasks.sheet.rows(), answers, strict=False)]
    with open(name, "w", encoding=encoding, newline="") as file:  # noqa: PTH123
        csv.writer(file, **dialect).writerows([tasks.sheet.columns, *rows])
    return name


def test_a_task_is_a_topics_top_words_and_one_from_another_theme(model, tasks):
    assert sorted(tasks.key["topic"]) == [0, 1, 2, 3]
    assert tasks.sheet.columns == ["task", *(f"word_{n}" for n in range(1, 7)), "answer", "comment"]
    for shown, key in zip(tasks.sheet.rows(), tasks.key.to_dicts(), strict=True):
        words = list(shown[1:7])
        assert words.pop(key["position"] - 1) == key["intruder"]
        top = model.topics(8)["words"][key["topic"]].to_list()
        assert {*words} == {*top[:5]} and key["intruder"] not in top
    assert intrusion_tasks(model).key.equals(tasks.key)
    assert {n for seed in range(12) for n in intrusion_tasks(model, seed=seed).key["position"]} == {
        *range(1, 7)
    }


@pytest.mark.parametrize(
    "form",
    ["{word}", " {upper} ", "«{word}».", "{n}", "{n},0", "{n}.", "#{n}", "№ {n}", "Word {n}", "{n} - {word}"],
)
def test_an_answer_is_a_word_or_its_number_however_typed(tasks, form):
    key = tasks.key.select("intruder", "position").rows()
    answers = [form.format(word=word, upper=word.upper().replace("Ё", "Е"), n=n) for word, n in key]
    assert score_intrusion("key.csv", fill(tasks, answers)).sheets.select(OUTCOMES).row(0) == (4, 0, 0, 0)


@pytest.mark.parametrize(("encoding", "separator"), [("cp1251", ";"), ("utf-16", "\t"), ("utf-8-sig", ",")])
def test_sheets_are_read_as_spreadsheets_save_them(tasks, encoding, separator):
    sheet = fill(tasks, tasks.key["intruder"], encoding=encoding, delimiter=separator)
    assert score_intrusion("key.csv", sheet).sheets["correct"].to_list() == [4]


def test_several_sheets_are_scored_overall_and_by_topic(tasks):
    right = tasks.key["position"].to_list()
    wrong = [n % 6 + 1 for n in right]
    first = fill(tasks, [right[0], right[1], wrong[2], ""], "a.csv")
    second = fill(tasks, [right[0], wrong[1], "1 or 2"], "b.csv")
    scores = score_intrusion("key.csv", [first, second])
    assert (scores.precision, scores.chance) == (3 / 5, 1 / 6)
    assert scores.sheets.rows() == [("a.csv", 2, 1, 1, 0, 2 / 3), ("b.csv", 1, 1, 1, 1, 1 / 2)]
    by_topic = dict(scores.topics.select("topic", "precision").rows())
    assert [by_topic[t] for t in tasks.key["topic"]] == [1, 0.5, 0, None]
    assert "b.csv, line 4" in scores.notes[0] and "1 or 2" in scores.notes[0]


def test_a_number_that_could_be_a_word_or_a_place_is_not_guessed(tmp_path):
    (tmp_path / "key.csv").write_text(
        "task,word_1,word_2,word_3,intruder,position,topic\n1,2,a,b,2,1,0\n2,a,1990,b,1990,2,1\n3,a,b,c,a,1,2"
    )
    (tmp_path / "sheet.csv").write_text("Answer;Task\n1990;2\n2;1\n-1;3")
    scores = score_intrusion(tmp_path / "key.csv", tmp_path / "sheet.csv")
    assert scores.topics["unreadable"].to_list() == [1, 0, 1] and scores.precision == 1


def test_words_like_formulas_stay_text_and_can_be_answered(tmp_path):
    model = ARTM(n_topics=4).fit(Corpus.from_matrix(counts(), [f"=w{w}" for w in range(90)]))
    tasks = intrusion_tasks(model)
    write_sheet(tasks.key, tmp_path / "key.csv")
    write_sheet(tasks.sheet.with_columns(answer=tasks.key["intruder"]), tmp_path / "sheet.csv")
    assert ",=" not in (tmp_path / "sheet.csv").read_text("utf-8")
    assert score_intrusion(tmp_path / "key.csv", tmp_path / "sheet.csv").sheets["correct"].to_list() == [4]


def test_mix_ups_are_refused(model, tasks, tmp_path):
    good = fill(tasks, [1] * 4)
    (tmp_path / "twice.csv").write_text("task,answer\n1,1\n1,2")
    (tmp_path / "other.csv").write_text("task,answer\n9,1")
    for key, sheets, message in [
        ("key.csv", fill(intrusion_tasks(model, seed=1), [1] * 4, "new.csv"), "other words in the key"),
        ("key.csv", fill(tasks, [""] * 4, "blank.csv"), "no sheet has"),
        ("key.csv", [good, f"./{good}"], "given twice"),
        ("key.csv", "twice.csv", "line 3: task 1 comes twice"),
        ("key.csv", "other.csv", "no task '9'"),
        ("key.csv", "key.csv", "'task' and 'answer'"),
        ("key.csv", "sheet.xlsx", "save it as CSV"),
        ("key.csv", "absent.csv", "cannot read"),
        (good, good, "'task' and 'intruder'"),
    ]:
        with pytest.raises(ArtmError, match=message):
            score_intrusion(key, sheets)
    with pytest.raises(ArtmError, match="no task can be made"):
        intrusion_tasks(ARTM(n_topics=1).fit(themes.TEXTS))
