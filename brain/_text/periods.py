"""Find the days, months and years that English prose names: "10 Feb", "in March 2025", "last week"."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

Span = tuple[datetime, datetime]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|{'|'.join(_NUMBERS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_CUE = re.compile(
    r"\b(as of|since|from|starting|effective|after|before|until|till|by|between|and|to|on|in|during|of|for)"
    r"(?: the)?(?: early| late| mid)?[ -]$",
    re.IGNORECASE,
)


class Period:
    """A stretch of time that a text names, with the preposition that leads to it."""

    def __init__(self, span: Span, cue: str, place: tuple[int, int]) -> None:
        self.start, self.end = span
        self.cue = cue
        self.place = place


def find(text: str, now: datetime) -> list[Period]:
    """The periods in a text, in the order written. A date without a year is the latest such date."""
    found: list[Period] = []
    taken = bytearray(len(text))
    for match, span in _readings(text, now):
        start, end = match.span()
        if any(taken[start:end]):
            continue
        cue = _CUE.search(text, max(0, start - 24), start)
        # Alone, "may" is a verb, "June" a person and "2048" a size.
        if cue or match.re not in _NEED_A_CUE:
            taken[start:end] = b"\1" * (end - start)
            found.append(Period(span, cue[1].lower() if cue else "", ((cue or match).start(), end)))
    return sorted(found, key=lambda period: period.place)


def _readings(text: str, now: datetime) -> Iterator[tuple[re.Match[str], Span]]:
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for pattern, read in _FORMS:
        for match in pattern.finditer(text):
            fields = {name: value.casefold() for name, value in match.groupdict().items() if value}
            try:
                yield match, read(fields, today)
            except (ValueError, KeyError):
                continue  # Such as 31 February.


def _dated(fields: dict[str, str], today: datetime) -> Span:
    name = fields.get("month", "1")
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
    day = int(fields.get("day", 1))
    latest_year = today.year if (month, day) <= (today.month, today.day) else today.year - 1
    year = int(fields.get("year", latest_year))
    unit = next(unit for unit in ("day", "month", "year") if unit in fields)
    return _enclosing_span(unit, today.replace(year, month, day))


def _named_day(fields: dict[str, str], today: datetime) -> Span:
    if fields["name"] in _WEEKDAYS:
        back = (today.weekday() - _WEEKDAYS.index(fields["name"])) % 7
        if back == 0 and "last" in fields:
            back = 7
    else:
        back = {"yesterday": 1, "today": 0, "tomorrow": -1}[fields["name"]]
    return _enclosing_span("day", today - timedelta(back))


def _units_ago(fields: dict[str, str], today: datetime) -> Span:
    span = _enclosing_span(fields["unit"], today)
    if "next" in fields:
        return _enclosing_span(fields["unit"], span[1])
    steps = 0 if "this" in fields else _count(fields)
    for _ in range(steps):
        span = _enclosing_span(fields["unit"], span[0] - timedelta(1))
    return span


def _recent(fields: dict[str, str], today: datetime) -> Span:
    return today - timedelta(min(_count(fields) * _DAYS_IN[fields["unit"]], 36_500)), today + timedelta(1)


def _count(fields: dict[str, str]) -> int:
    count = fields.get("count", "a")
    if count in _NUMBERS:
        return _NUMBERS.index(count) + 1
    return int(count) if count.isdigit() else 1


def _enclosing_span(unit: str, day: datetime) -> Span:
    """The day, week, month or year that holds a day."""
    if unit == "year":
        return day.replace(month=1, day=1), day.replace(day.year + 1, 1, 1)
    if unit == "month":
        return day.replace(day=1), (day.replace(day=28) + timedelta(4)).replace(day=1)
    start = day - timedelta(day.weekday() if unit == "week" else 0)
    return start, start + timedelta(_DAYS_IN[unit])


def _form(pattern: str) -> re.Pattern[str]:
    # The guards keep identifiers such as CVE-2024-10 and v1.2024 whole.
    return re.compile(rf"(?<![\w./])(?<!\w-){pattern}(?!\w|[-./]\w)", re.IGNORECASE)


_NEED_A_CUE = (_form(_MONTH), _form(_YEAR))
# The most exact form comes first, and claims its part of the text.
_FORMS: list[tuple[re.Pattern[str], Callable[[dict[str, str], datetime], Span]]] = [
    (_form(rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d)(?:T[\d:]{{5,8}}Z?)?)?"), _dated),
    (_form(rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?"), _dated),
    (_form(rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?"), _dated),
    (_form(rf"{_MONTH},? (?:of )?{_YEAR}"), _dated),
    (_form(r"(?P<name>yesterday|today|tomorrow)"), _named_day),
    (_form(rf"(?:(?P<last>last )|(?<=on )|(?<=since ))(?P<name>{'|'.join(_WEEKDAYS)})"), _named_day),
    (_form(rf"(?:(?:last|past) {_COUNT}|past) {_UNIT}"), _recent),
    (_form(rf"(?:(?P<this>this)|(?<!the )(?P<next>next)|last) {_UNIT}(?! of\b)"), _units_ago),
    (_form(rf"{_COUNT} {_UNIT} ago"), _units_ago),
    *((pattern, _dated) for pattern in _NEED_A_CUE),
]
