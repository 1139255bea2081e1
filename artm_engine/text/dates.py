"""Dates as people write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from dateutil import parser

from artm_engine.errors import InputError

RUSSIAN_MONTHS = "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь"
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([./-])(\d{1,2})\2\d{2,4}(?!\d)")
# What a date leaves out is taken from here, and not from today.
_DEFAULT = datetime(1, 1, 1)


class _Words(parser.parserinfo):
    JUMP = [*parser.parserinfo.JUMP, "г", "года", "в"]  # noqa: RUF012
    MONTHS: Any = [  # noqa: RUF012
        (*english, name, name[:3], name + "а" if name.endswith("т") else name[:-1] + "я")
        for english, name in zip(parser.parserinfo.MONTHS, RUSSIAN_MONTHS.split(), strict=True)
    ]


def read_dates(values: Iterable[str], column: str) -> dict[str, datetime]:
    """Each distinct value's moment, in UTC unless it names a zone. The whole column has one order."""
    distinct = list(dict.fromkeys(values))
    day_first, reader = _is_day_first(distinct, column), parser.parser(_Words())

    def read(value: str) -> datetime:
        try:
            return datetime.fromisoformat(value)
        except ValueError:
            return reader.parse(value, _DEFAULT, dayfirst=day_first and bool(_DAY_AND_MONTH.search(value)))

    moments = {}
    for value in distinct:
        try:
            moment = read(value)
        except (ValueError, OverflowError):
            raise InputError(f"the column '{column}' holds {value!r:.60}, which is not a date") from None
        if moment.year == _DEFAULT.year:
            raise InputError(f"the column '{column}' holds {value!r:.60}, a date with no year")
        moments[value] = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moments


def _is_day_first(values: list[str], column: str) -> bool:
    pairs = {
        value: (int(found[1]), int(found[3])) for value in values if (found := _DAY_AND_MONTH.search(value))
    }
    day_first = next((value for value, (first, _) in pairs.items() if first > 12), None)
    month_first = next((value for value, (_, second) in pairs.items() if second > 12), None)
    fix = "write the dates as YYYY-MM-DD"
    if day_first and month_first:
        raise InputError(
            f"the column '{column}' has both orders of day and month, "
            f"{day_first!r} and {month_first!r}; {fix}"
        )
    if not (day_first or month_first):
        for value, (first, second) in pairs.items():
            if first != second:
                raise InputError(
                    f"the column '{column}' does not show whether {value!r} "
                    f"has the day or the month first; {fix}"
                )
    return bool(day_first)
