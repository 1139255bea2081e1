from datetime import date, datetime

import numpy as np
import polars as pl
import pytest

from artm_engine import ArtmError
from artm_engine.explore.search.filters import Filters

TABLE = pl.DataFrame(
    {
        "kind": ["a", "b", None, ".*"],
        "count": [1, 2**60 + 1, 2**60, None],
        "price": ["9", "10.5", "n/a", "100"],
        "flag": [True, False, True, None],
        "tags": [["x", "y"], [], None, ["y"]],
        "day": [date(2020, 1, 31), date(2020, 2, 1), date(2021, 1, 1), None],
        "iso": ["2020-01-31T23:00:00Z", "2020-02-01T01:00:00+03:00", "2020-02-01T00:00:00Z", None],
        "written": ["31.01.2020", "01.02.2020", "", "5.3.2021"],
    }
)


@pytest.mark.parametrize(
    ("filters", "rows"),
    [
        ({"kind": ".*"}, [3]),
        ({"kind": ["b", None]}, [1, 2]),
        ({"kind": []}, []),
        ({"count": [2**60 + 1, 1.0]}, [0, 1]),
        ({"count": {"max": "5"}}, [0]),
        ({"price": {"min": 9.5, "max": 100}}, [1, 3]),
        ({"price": 9}, [0]),
        ({"flag": "True"}, [0, 2]),
        ({"flag": False}, [1]),
        ({"tags": "y"}, [0, 3]),
        ({"tags": "y", "flag": True}, [0]),
        ({"day": ["2020-02", date(2021, 1, 1)]}, [1, 2]),
        ({"day": {"max": 2020}}, [0, 1]),
        ({"iso": {"max": "2020-01-31"}}, [0, 1]),
        ({"iso": {"min": datetime(2020, 1, 31, 22, 30)}}, [0, 2]),
        ({"iso": "2020-01-31"}, [0, 1]),
        ({"written": {"min": "2020-02-01"}}, [1, 3]),
        ({"written": "31.01.2020"}, [0]),
        ({"Written": {"min": "01.02.2020", "max": "1 февраля 2020"}}, [1]),
        ({"written": ["Feb 2020", "05.03.2021"]}, [1, 3]),
        ({"written": {"max": "2020Q1"}}, [0, 1]),
        ({"iso": "31.01.2020"}, [0, 1]),
        ({"day": {"min": "31/01/2020", "max": "January 2020"}}, [0]),
        ({"KIND": ["A", "b"]}, [0, 1]),
    ],
)
def test_documents_that_pass(filters, rows):
    assert np.flatnonzero(Filters(TABLE).mask(filters)).tolist() == rows


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"colour": 1}, "no column 'colour'"),
        ({"kind": {"min": "a"}}, "does not hold dates"),
        ({"kind": {"from": 1}}, "takes min and max"),
        ({"kind": [[1]]}, "flat list"),
        ({"count": "many"}, "holds numbers"),
        ({"price": {"min": [1]}}, "holds numbers"),
        ({"day": {"min": "2020-13"}}, "holds dates"),
        ({"day": {"min": "01/02/2020"}}, "holds dates"),
        ({"day": {"min": "soon"}}, "holds dates"),
    ],
)
def test_a_bad_filter_is_refused(filters, message):
    with pytest.raises(ArtmError, match=message):
        Filters(TABLE).mask(filters)
