"""Each event or to-do of an iCalendar file is an episode."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from io import BufferedReader

from icalendar import Calendar, Event, Todo

from brain._core.json_records import Records
from brain._features.memory.model import Draft
from brain._senses.errors import InputError
from brain._senses.events import digest

_STATES = {"CANCEL": "Cancelled: ", "CANCELLED": "Cancelled: ", "COMPLETED": "Done: "}


def read(file: BufferedReader, name: str, records: Records) -> Iterator[tuple[int, Draft]]:
    """The draft for each entry, with its number. A damaged entry is skipped."""
    # Unfolded as bytes, since a fold may split a character. A space after `VEVENT` would hide its entry.
    unfolded = re.sub(rb"\n[ \t]", b"", b"\n".join(file.read().lstrip().splitlines()))
    try:
        text = "\n".join(line.rstrip() for line in unfolded.decode().split("\n"))
        calendars = Calendar.from_ical(text.encode(), multiple=True)
    except UnicodeDecodeError:
        raise InputError("it is not text in UTF-8") from None
    except ValueError as error:
        raise InputError(f"it is not a calendar ({str(error)[:120]})") from None
    if not calendars:
        raise InputError("it holds no whole calendar, from BEGIN:VCALENDAR to END:VCALENDAR")
    entries = ((one, each) for one in calendars for each in one.walk() if isinstance(each, Event | Todo))
    for number, (calendar, entry) in enumerate(entries, 1):
        try:
            yield number, _draft(entry, str(calendar.get("METHOD")))
        except (ValueError, OverflowError) as error:
            records.skip(number, str(error))


def _draft(entry: Event | Todo, method: str) -> Draft:
    start, end = _time(entry, "DUE") or _time(entry, "DTSTART"), _time(entry, "DTEND")
    if start and isinstance(length := getattr(entry.get("DURATION"), "dt", None), timedelta):
        end = start + length
    status = _STATES.get(method.upper()) or _STATES.get(str(entry.get("STATUS")).upper(), "")
    heading = f"{status}{entry.get('SUMMARY') or 'Untitled'}" + (f": {_span(start, end)}" if start else "")
    details = {
        "Where": str(entry.get("LOCATION", "")),
        "With": ", ".join(str(each.params.get("CN") or each.email) for each in entry.attendees),
        "Repeats": ", ".join(rule.to_ical().decode() for rule in entry.rrules),
        "Except": ", ".join(map(_day, entry.exdates)),
    }
    lines = [heading, *(f"{label}: {value}" for label, value in details.items() if value)]
    return Draft(
        id=digest("calendar", str(entry["UID"]), str(_time(entry, "RECURRENCE-ID")))
        if "UID" in entry
        else "",
        text="\n".join([*lines, "", str(entry.get("DESCRIPTION", ""))]),
        ts=_instant(start) if start else None,
        labels=("calendar", *entry.categories),
    )


def _time(entry: Event | Todo, name: str) -> date | None:
    value = getattr(entry.get(name), "dt", None)
    if name in entry and not isinstance(value, date):
        raise ValueError(f"its {name} is not a date")
    return value


def _instant(when: date) -> datetime:
    """A day begins at midnight, and a time without a zone is taken as UTC."""
    moment = when if isinstance(when, datetime) else datetime.combine(when, time())
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _span(start: date, end: date | None) -> str:
    """The time in words, as the calendar's owner sees it, so that a search for "Tuesday" finds it."""
    if isinstance(start, datetime):
        said = f"{_day(start)} at {start:%H:%M} {start:%Z}".rstrip()
        return f"{said}, until {_day(end)}" if end and _day(end) != _day(start) else said
    last = end and end - timedelta(days=1)  # The end of whole days is the day after them.
    return f"{_day(start)} to {_day(last)}" if last and _instant(last) > _instant(start) else _day(start)


def _day(when: date) -> str:
    return f"{when:%A} {when.day} {when:%B %Y}"
