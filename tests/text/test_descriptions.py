import csv
import io

import pytest

from experiments.sample_files import xlsx_of

ANSWERS = ["cats purr all day", "dogs bark at night", "birds sing at dawn"]
NOTE = "of descriptions or units under the header"
IMPORT_IDS = ['{"ImportId":"startDate","timeZone":"UTC"}', '{"ImportId":"_recordId"}', '{"ImportId":"QID1"}']
QUESTION = "What do your pets do, and when do they do it?"
QUALTRICS = [["StartDate", "ResponseId", "Q1"], ["Start Date", "Response ID", QUESTION]]
DATED = ["2024-05-0{} 10:00:00", "R_{}x", "{text}"]
NUMBERED = ["{}", "{text}", "{}5"]


def table(head, row, separator=","):
    rows = [[cell.format(n, text=text) for cell in row] for n, text in enumerate(ANSWERS, 1)]
    csv.writer(out := io.StringIO(), delimiter=separator).writerows([*head, *rows])
    return out.getvalue()


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ([*QUALTRICS, IMPORT_IDS], DATED),
        (QUALTRICS, DATED),
        ([[*QUALTRICS[0], "wave"], [*QUALTRICS[1], "1"], [*IMPORT_IDS, "1"]], [*DATED, "1"]),
        ([["Q1"], [QUESTION], IMPORT_IDS[2:]], ["{text}"]),
        ([["ResponseId", "Q1"], ["Response ID", QUESTION]], DATED[1:]),
        ([["V1", "V8", "Q1"], ["ResponseID", "StartDate", QUESTION]], ["R_{}x", "5/{}/2014", "{text}"]),
        (
            [["Respondent ID", "Why?", "Pets", ""], ["", "Open-Ended Response", "Cat", "Dog"]],
            [*NUMBERED[:2], "", "Dog"],
        ),
        ([["Respondent ID", "Name", "Pet?"], ["", "Open-Ended Response", "Other"]], ["{}", "Ann", "{text}"]),
        ([["id", "text", "weight"], ["", "", "kg"]], NUMBERED),
        ([["id", "text", "pressure"], ["", "", "(kPa)"]], NUMBERED),
        ([["id", "text", "цена"], ["", "", "тыс. руб."]], NUMBERED),
        ([["id", "text", "weight"], ["int", "string", "float"]], NUMBERED),
        ([["id", "text", "weight"], ["ID", "What was said", "How heavy"], ["", "", "[kg]"]], NUMBERED),
    ],
)
def test_rows_that_describe_the_columns_are_no_documents(load, head, row):
    for separator in ",\t":
        found = load("survey.csv", table(head, row, separator))
        assert found.texts == ANSWERS
        assert f"Skipped {len(head) - 1} row{'s' * (len(head) > 2)} {NOTE}" in found.notes


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ([["id", "text", "age"], ["first", "no pets at home", "prefer not to say"]], NUMBERED),
        ([["id", "text", "age"], ["", "no pets at home", "years"]], NUMBERED),
        ([["id", "text", "age"], ["0", "", "(none)"]], NUMBERED),
        ([["id", "text", "age"], ["", "", "unknown"]], NUMBERED),
        ([["id", "text", "age"], ["0", "Text", "7"]], NUMBERED),
        ([["text", "score"], ["[deleted]", "[hidden]"]], NUMBERED[1:]),
        ([["text"], ["Text"]], ["{text}"]),
        ([["id", "text"], ["ID", "Idaho grows potatoes"]], ["{text}", "{text}"]),
        ([["text"], [QUESTION]], ["{text}"]),
        ([["Email", "Phone", "text"], ["Email", "Phone", "call me"]], ["0", "", "{text}"]),
        ([["title", "paid", "text"], ["Title", "Paid", "call me"]], ["Title {}", "no", "{text}"]),
        ([["id", "text", "kind"], ["0", "call me", "Open-Ended Response"]], [*NUMBERED[:2], "Choice"]),
        ([["id", "text", "kind"], ["", "hi", "Open-Ended Response"]], [*NUMBERED[:2], "Open-Ended Response"]),
        ([["text"], ["Response ID"]], ["{text}"]),
        (
            [["at", "text", "like"], ["2024-05-09T10:00:00", "hi", "Like"]],
            ["2024-05-0{}T09:00", *NUMBERED[1:]],
        ),
        ([["user", "text", "like"], ["u17", "call me", "Like"]], ["u{}", *NUMBERED[1:]]),
    ],
)
def test_an_unusual_first_document_is_kept(load, head, row):
    found = load("survey.csv", table(head, row))
    assert found.texts == [head[1][head[0].index("text")], *ANSWERS] and NOTE not in found.notes


def test_a_value_that_looks_like_a_unit_and_a_response_above_the_import_ids_are_kept(load):
    assert load("a.csv", "text,size\n,L\ntoo big,42\ntoo small,L\n").texts == ["", "too big", "too small"]
    head = [QUALTRICS[0], ["2024-04-30 09:00:00", "R_0x", "fish swim"], IMPORT_IDS]
    assert load("b.csv", table(head, DATED)).texts == ["fish swim", *ANSWERS]


def test_a_survey_is_read_by_either_row_of_names_from_a_workbook_or_joined_files(load):
    content = table([*QUALTRICS, IMPORT_IDS], DATED)
    assert load("a.csv", content, text="Q1").texts == load("a.csv", text=QUESTION).texts == ANSWERS
    assert load("twice.csv", content * 2, id="ResponseId").ids == ["R_1x", "R_2x", "R_3x"] * 2
    assert load("again.csv", table(QUALTRICS, DATED) * 2).texts == ANSWERS * 2
    rows = list(csv.reader(io.StringIO(table(QUALTRICS, DATED))))
    assert load("a.xlsx", xlsx_of(Sheet0=rows)).texts == ANSWERS
