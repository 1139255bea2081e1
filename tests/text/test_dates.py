from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artm_engine import ArtmError
from artm_engine.text.dates import dates_of
from artm_engine.text.intervals import NOWHERE, Step, choose_step


def read(values, *order):
    return dates_of(pl.Series("date", values), *order)


@pytest.mark.parametrize(
    "values",
    [
        ["2024-03-02", "2024-03-25"],
        ["2024/3/2", "2024.03.25"],
        ["02.03.2024", " 25.03.2024 "],
        ["2/3/24", "25/3/24"],
        ["3/2/2024", "3/25/2024 12:00\u202fAM"],
        ["2024/03/02", "25-03-2024"],
        ["March 2, 2024", "25-MAR-2024"],
        ["Saturday, 2nd of March 2024", "25-Mar-24"],
        ["2 марта 2024 г.", "25 Мар 2024"],
        ["2 марта 2024 года в 03:00 МСК", "2024年3月25日"],
        ["2024-03-02T03:00:00+03:00", "Mon, 25 Mar 2024 00:00:00 GMT"],
        ["Sat Mar 02 00:00:00 +0000 2024", "24/Mar/2024:20:30:00 -0330"],
        ["20240302T000000Z", "Sun Mar 24 2024 19:00:00 GMT-0500 (EST)"],
        ["45353", "25.03.2024"],
        ["20240302", "1711324800"],
        [45353, 45376],
        [45353.0, 45376.0],
        [20240302, 20240325],
        [20240302000000, 20240325000000],
        *([1709337600 * ticks, 1711324800 * ticks] for ticks in (1, 10**3, 10**6, 10**9)),
        [date(2024, 3, 2), date(2024, 3, 25)],
        [["2024-03-02"], ["2024-03-25"]],
    ],
)
def test_spellings_of_the_same_two_days_agree(values):
    assert read([*values, None]).utc.tolist() == [datetime(2024, 3, 2), datetime(2024, 3, 25), None]


@pytest.mark.parametrize(
    ("values", "step", "label"),
    [
        ([1987, "1987", 1987.0, "1987.0", "1987 г.", "1987-01-01"], "year", "1987"),
        ([198705, "1987-05", "1987.05", "05/1987", "May 1987", "май 1987", "в мае 1987"], "month", "1987-05"),
        (["1987Q2", "Q2 1987", "2 кв. 1987", "II квартал 1987 года"], "quarter", "1987-Q2"),
        (["1987-W02"], "week", "1987-01-05"),
    ],
)
def test_a_longer_period_keeps_its_length(values, step, label):
    for value in values:
        chosen = choose_step(dates := read([value]))
        assert (chosen.name, chosen.labels(chosen.places(dates))) == (step, [label])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["01/02/2024", "03/03/2024"], "whether '01/02/2024' has the day or the month first"),
        (["13/02/2024", "02/13/2024"], "both orders"),
        (["24-03-02", "24-03-25"], "the year first or last"),
        (["2024-03-02", "soon"], "'soon', which is not a date"),
        (["2024-03-02", "2024-02-30"], "'2024-02-30', which is not a date"),
        (["2024-03-02 25:00"], "not a date"),
        (["2 March"], "no year"),
        ([1709337600, 1711324800, 0], "'0', which is not a date"),
        ([2019.5], "'2019.5', which is not a date"),
        (["2019.5"], "'2019.5', which is not a date"),
        ([True], "Boolean"),
    ],
)
def test_an_unclear_date_is_refused_by_name(values, message):
    with pytest.raises(ArtmError, match=f"column 'date' .*{message}"):
        read(values)


def test_an_order_settles_only_what_the_column_leaves_open():
    assert read(["01/02/2024"], "mdy").times.tolist() == [datetime(2024, 1, 2)]
    assert read(["24-03-02"], "ymd").times.tolist() == [datetime(2024, 3, 2)]
    assert read(["01/02/2024", "13/02/2024"], "mdy").order == "dmy"


def test_missing_cells_and_vague_dates_are_in_no_interval():
    places = Step.of("daily").places(read(["2024-03-02", "", "N/A", "2024", "March 2024"]))
    assert (places == NOWHERE).tolist() == [False, True, True, True, True]


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.datetimes(datetime(1700, 1, 1), datetime(2100, 1, 1)), min_size=1, max_size=9),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S.%f", "%B %d, %Y %I:%M:%S.%f %p", "%H:%M:%S,%f %d.%m.%Y"]),
    st.sampled_from(["15 minutes", "hour", "day", "2 weeks", "month", "quarter", "decade"]),
)
def test_a_moment_reads_back_and_so_does_its_interval(moments, pattern, name):
    dates, step = read([each.strftime(pattern) for each in moments], "dmy"), Step.of(name)
    assert dates.times.tolist() == moments
    places = step.places(dates)
    assert ((step.starts(places) <= dates.times) & (dates.times < step.starts(places + 1))).all()
    assert np.array_equal(step.places(read(step.tokens(places))), places)


def test_weeks_start_on_monday():
    days = [date(2024, 3, 3) + timedelta(n) for n in (0, 1, 7)]
    week = Step.of("week")
    assert week.labels(week.places(read(days))) == ["2024-02-26", "2024-03-04", "2024-03-04"]
