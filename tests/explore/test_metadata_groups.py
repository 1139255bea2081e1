"""Any metadata column becomes periods, ranges or values, or is passed over with a reason."""

from datetime import date, datetime, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artm_engine.explore.views.columns import MOST_GROUPS, groupings
from artm_engine.text.metadata import _series

DAYS = [date(2021, 3, 10) + timedelta(day) for day in range(8)]
MONTHS = "января февраля марта апреля мая июня июля августа"


def grouped(values, name="x", prose=True):
    found, unused = groupings(pl.DataFrame({"id": range(len(values)), name: values}), prose)
    return found[0] if found else unused[name]


@pytest.mark.parametrize(
    "write",
    [
        lambda day: day,
        lambda day: datetime(*day.timetuple()[:3]),
        str,
        lambda day: f"{day}T23:30:00-08:00",
        lambda day: f"{day:%d.%m.%Y}",
        lambda day: f"{day:%m/%d/%Y} 5:10 PM",
        lambda day: f"{day:%d-%b-%Y} 15:01:01.79".upper(),
        lambda day: f"{day:%B} {day.day}, 2021",
        lambda day: f"{day.day} марта 2021 г.",
        lambda day: int(f"{day:%Y%m%d}"),
        lambda day: (day - date(1970, 1, 1)).days * 86400,
        lambda day: (day - date(1970, 1, 1)).days * 86400_000,
    ],
)
def test_dates_are_found_however_they_are_written(write):
    found = grouped([*map(write, DAYS), None], "created")
    assert (found.kind, found.labels) == ("time", list(map(str, DAYS)))
    assert found.rows.tolist() == found.groups.tolist() == list(range(8))


def test_a_few_bad_dates_are_left_out_and_an_unclear_order_is_not_guessed():
    found = grouped([*(f"{day:%d/%m/%Y}" for day in DAYS * 4), "unknown", "45/45/2021"])
    assert found.labels == list(map(str, DAYS)) and len(found.rows) == 32
    assert grouped(["01/02/2021", "03/04/2021"] * 5).kind == "category"


@pytest.mark.parametrize(
    ("values", "period", "first"),
    [
        (list(range(1790, 2026)) * 9, "5 years", "1790–1794"),
        ([str(year) for year in range(2001, 2009)], "year", "2001"),
        ([f"2021-{month:02}" for month in range(1, 9)], "month", "2021-01"),
        ([f"{month} 2021" for month in MONTHS.split()], "month", "2021-01"),
        ([DAYS[0] + timedelta(day) for day in range(200)] * 3, "week", "2021-03-08"),
        (
            [f"2021-03-10 {hour:02}:{minute:02}" for hour in range(9) for minute in (5, 35)],
            "hour",
            "2021-03-10 00:00",
        ),
    ],
)
def test_the_period_suits_the_span(values, period, first):
    found = grouped(values)
    assert (found.details["period"], found.labels[0]) == (period, first)


def test_numbers_become_ranges_and_are_not_taken_for_years():
    assert grouped([1, 5, 3, 3], "stars").labels == ["1", "3", "5"]
    assert grouped([1200, 1500, 1999, 1100], "price").kind == "number"
    assert grouped([str(n) for n in range(100)]).labels[:2] == ["0 to 8", "9 to 18"]
    assert grouped([0] * 70 + list(range(1, 31))).labels[:2] == ["0", "1 to 9"]
    assert grouped([0.5, float("nan"), float("inf"), 1.5]).rows.tolist() == [0, 3]
    assert grouped(["007", "012"] * 3).labels == ["007", "012"]


def test_a_document_is_once_in_each_group_of_its_list():
    found = grouped([["a", "b", "a"], [], None, ["b", None], ["a"], ["b"]])
    pairs = [(row, found.labels[group]) for row, group in zip(found.rows, found.groups, strict=True)]
    assert pairs == [(0, "a"), (0, "b"), (3, "b"), (4, "a"), (5, "b")]


def test_of_many_values_the_commonest_are_kept():
    found = grouped([f"author{n % 3000}" for n in range(6000)] + ["zed"] * 5)
    assert (len(found.labels), found.labels[0], found.details["values"]) == (MOST_GROUPS, "zed", 3001)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ([None, None], "fewer than two"),
        (["same", "same", ""], "fewer than two"),
        ([f"url{n}" for n in range(50)], "hardly repeat"),
        ([b"\xff", b"\xfe"] * 3, "cannot be grouped"),
        ([[[1]], [[2]]] * 3, "cannot be grouped"),
    ],
)
def test_a_useless_column_has_a_reason(values, reason):
    assert reason in grouped(values)


def test_repeated_titles_are_still_text():
    for name, values in (
        ("title", ["War", "Peace"]),
        ("x", ["What we did last summer", "What we will do next"]),
    ):
        assert grouped(values * 9, name).kind == "category"
        assert "reads as text" in grouped(values * 9, name, prose=False)


VALUES = st.integers(), st.floats(), st.text(max_size=9), st.dates(), st.datetimes(), st.booleans()
KINDS = [*VALUES, st.dates().map(str), st.integers(900, 2300), st.lists(st.integers(0, 3), max_size=3)]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(KINDS).flatmap(lambda kind: st.lists(st.none() | kind, max_size=40)),
    st.sampled_from(["x", "date"]),
)
def test_every_column_that_a_reader_can_make_is_understood(values, name):
    found = grouped(_series(values), name)
    if isinstance(found, str):
        assert "cannot be grouped" not in found
    else:
        assert set(found.groups) == set(range(len(found.labels))) and len(set(found.labels)) == len(
            found.labels
        )


def test_a_topic_does_not_open_with_the_documents_serial_numbers():
    table = pl.DataFrame({"id": range(60), "No": map(str, range(60)), "desk": ["home", "sport"] * 30})
    assert [each.name for each in groupings(table, True)[0]] == ["desk", "No"]
