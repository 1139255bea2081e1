from datetime import UTC, datetime

import pytest

from artm_engine import ArtmError
from artm_engine.text.dates import read_dates


@pytest.mark.parametrize(
    "values",
    [
        ["2024-03-02", "2024-03-25"],
        ["2024/3/2", "2024.03.25"],
        ["02.03.2024", "25.03.2024"],
        ["2/3/24", "25/3/24"],
        ["3/2/2024", "3/25/2024 12:00 AM"],
        ["2024/03/02", "25-03-2024"],
        ["March 2, 2024", "25-MAR-2024"],
        ["2 марта 2024 г.", "25 Мар 2024"],
        ["2024-03-02T03:00:00+03:00", "Mon, 25 Mar 2024 00:00:00 GMT"],
    ],
)
def test_spellings_of_the_same_two_days_agree(values):
    assert list(read_dates(values, "date").values()) == [
        datetime(2024, 3, day, tzinfo=UTC) for day in (2, 25)
    ]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["01/02/2024", "03/03/2024"], "whether '01/02/2024' has the day or the month first"),
        (["13/02/2024", "02/13/2024"], "both orders"),
        (["2024-03-02", "soon"], "'soon', which is not a date"),
        (["2 March"], "no year"),
    ],
)
def test_an_unclear_date_is_refused_by_name(values, message):
    with pytest.raises(ArtmError, match=message):
        read_dates(values, "date")
