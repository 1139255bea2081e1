"""The day, month or year that a piece of text names. Its clock has been taken off by `dates`."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple

from artm_engine.errors import InputError

Order = Literal["dmy", "mdy", "ymd"]

# The fewest days in what a date may name.
YEAR, QUARTER, MONTH, WEEK, DAY = 365, 90, 28, 7, 1
# A year of two digits is in this century if it is below this.
PIVOT = 50
_ENGLISH = "january february march april may june july august september october november december"
_RUSSIAN = "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь"
_MONTHS = {
    form[:length]: number
    for number, (english, name) in enumerate(zip(_ENGLISH.split(), _RUSSIAN.split(), strict=True), 1)
    for stem in [name.rstrip("ьй")]
    for form in (english, name, stem + "е", stem + ("а" if stem == name else "я"))
    for length in (3, 4, 5, None)
}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DAYS_IN_RUSSIAN = "понедельник вторник среда четверг пятница суббота воскресенье пн вт ср чт пт сб вс"
_FILLERS = {
    *(day[:length] for day in _WEEKDAYS.split() for length in (3, 4, 5, None)),
    *f"{_DAYS_IN_RUSSIAN} st nd rd th of the at on г год года году в го й 年 月 日".split(),
}
_PIECE = re.compile(r"[0-9]+|[^\W0-9_]+")
_QUARTER = re.compile(r"q([1-4])(?![0-9])|(?<![0-9])([1-4])(?:-?й)? ?(?:q|кв(?:артал)?)")
_ROMAN = {"iv ": "4 ", "iii ": "3 ", "ii ": "2 ", "i ": "1 "}
_WEEK = re.compile(r"([0-9]{4})[- ]?w([0-9]{1,2})")


class Day(NamedTuple):
    first: date
    length: int


class Numbers(NamedTuple):
    """Three numbers that may come in more than one order."""

    values: tuple[int, int, int]
    short_year: bool

    def day(self, order: Order) -> Day | None:
        if order == "ymd" and not self.short_year:
            return None
        year, month, day = (self.values[order.index(part)] for part in "ymd")
        return _day(_in_full(year) if self.short_year else year, month, day)


def read_day(spelling: str) -> Day | Numbers | str | None:
    """A day, numbers whose order the column must show, what the date lacks, or None if it is no date."""
    text = re.sub(r"^(iv|i{1,3}) ", lambda found: _ROMAN[found[0]], spelling.lower())
    if week := _WEEK.fullmatch(text):
        try:
            return Day(date.fromisocalendar(int(week[1]), int(week[2]), 1), WEEK)
        except ValueError:
            return None
    # This may be half a year, or an October that a spreadsheet has shortened.
    if re.fullmatch(r"[0-9]{4}[.,][0-9]", text):
        return None
    quarter = _QUARTER.search(text)
    pieces = [
        each for each in _PIECE.findall(_QUARTER.sub(" ", text) if quarter else text) if each not in _FILLERS
    ]
    digits = [each for each in pieces if "0" <= each[0] <= "9"]
    months = [_MONTHS.get(each) for each in pieces if each not in digits]
    if None in months or len(months) > 1:
        return None
    numbers, shape = list(map(int, digits)), [max(2, len(each)) for each in digits]
    if quarter:
        month = 3 * int(quarter[1] or quarter[2]) - 2
        return _day(numbers[0], month, 1, QUARTER) if shape == [4] and not months else None
    if months:
        return _with_a_name(months[0] or 0, numbers, shape)
    match shape:
        case [4]:
            return _day(numbers[0], 1, 1, YEAR)
        case [4, 2] | [2, 4]:
            return _day(max(numbers), min(numbers), 1, MONTH)
        case [4, 2, 2]:
            return _day(*numbers)
        case [8]:
            return _day(numbers[0] // 10000, numbers[0] // 100 % 100, numbers[0] % 100)
        case [2, 2, size] if size in (2, 4):
            return Numbers((numbers[0], numbers[1], numbers[2]), size == 2)
    return None


def order_of(spelled: dict[str, Numbers], column: str, usual: Order | None) -> Order | None:
    """The one order that suits a column, or None if any would do. `usual` settles what it leaves open."""

    def refusal(fault: str, otherwise: str = ", or set date_order") -> InputError:
        return InputError(f"the column '{column}' {fault}; write the dates as YYYY-MM-DD{otherwise}")

    orders: Sequence[Order] = "dmy", "mdy", "ymd"
    days = {order: {text: each.day(order) for text, each in spelled.items()} for order in orders}
    dates = [text for text in spelled if any(days[order][text] for order in orders)]
    fitting = [order for order in orders if all(days[order][text] for text in dates)]
    if not dates or usual in fitting:
        return usual
    if not fitting:
        one = next(text for text in dates if not days["mdy"][text])
        other = next(text for text in dates if not days["dmy"][text])
        raise refusal(f"has both orders of day and month, {one!r} and {other!r}", "")
    if len(fitting) > 1 and "ymd" in fitting:
        # Few people put a short year first, so that is suspected only if the last number moves like a day.
        first, _, last = (
            len(set(each)) for each in zip(*(spelled[text].values for text in dates), strict=True)
        )
        if last > first:
            raise refusal(f"does not show whether {dates[0]!r} has the year first or last")
        fitting.remove("ymd")
    if len(fitting) == 1:
        return fitting[0]
    if unclear := next((text for text in dates if days["dmy"][text] != days["mdy"][text]), None):
        raise refusal(f"does not show whether {unclear!r} has the day or the month first")
    return None


def _with_a_name(month: int, numbers: list[int], shape: list[int]) -> Day | str | None:
    match shape:
        case [] | [2]:
            return "a date with no year"
        case [4]:
            return _day(numbers[0], month, 1, MONTH)
        case [4, 2] | [2, 4]:
            return _day(max(numbers), month, min(numbers))
        case [2, 2]:
            return _day(_in_full(numbers[1]), month, numbers[0])
    return None


def _in_full(year: int) -> int:
    return year + (2000 if year < PIVOT else 1900)


def _day(year: int, month: int, day: int, length: int = DAY) -> Day | None:
    try:
        return Day(date(year, month, day), length)
    except ValueError:
        return None
