"""A lesson's record before and since the agent was told of it, claiming no more than the counts show."""

from datetime import datetime, timedelta
from math import sqrt
from pathlib import Path

from msgspec import Struct

from brain._features.lessons.model import Lesson, LessonSettings
from brain._senses.hook import deliveries
from brain._senses.text import count
from brain._store.event import Event

CAVEAT = "Before and after flatters: a lesson is born from a bad run, which tends to end by itself."
_Z = 1.96
_PRINTED_LASTS = timedelta(hours=12)  # A printed briefing names no session, so it stands for one working day.
_Marks = dict[tuple[str, str], list[tuple[datetime, str | None]]]


class Rate(Struct, frozen=True):
    """Failures among chances, with the 95% Wilson interval of their share."""

    failed: int
    chances: int
    low: float
    high: float


class Receipt(Struct, frozen=True):
    before: Rate
    since: Rate
    verdict: str
    text: str
    prevented: int = 0  # Calls that a cure or a repair put right. They are not among the chances.


class Deliveries:
    """When each session was given each lesson."""

    def __init__(self, root: Path) -> None:
        self._root = str(root)
        self._sessions: dict[str, _Marks] = {}

    def was_told(self, lesson: str, event: Event) -> bool:
        """Whether the agent had a lesson before a call. A reminder that came with the call was too late."""
        key = (lesson, event.agent)
        given = self._marks(event.session).get(key, ()) if event.session else ()
        printed = self._marks("").get(key, ())
        return any(when <= event.ts and call != event.id for when, call in given) or any(
            when <= event.ts <= when + _PRINTED_LASTS for when, _ in printed
        )

    def _marks(self, session: str) -> _Marks:
        if session not in self._sessions:
            marks = self._sessions[session] = {}
            for mark in deliveries.marks(self._root, session):
                given = (datetime.fromisoformat(mark["ts"]), mark["call"])
                marks.setdefault((mark["lesson"], mark["agent"] or ""), []).append(given)
        return self._sessions[session]


def receipt(lesson: Lesson, settings: LessonSettings) -> Receipt:
    before = _rate(lesson.failed_before, lesson.chances_before)
    since = _rate(lesson.failed_since, lesson.chances_since)
    verdict = _verdict(before, since, settings.enough_chances)
    unmet = "none left to the agent since" if lesson.prevented else "no chance since"
    later = f"{since.failed} of {since.chances} since{interval(since)}" if since.chances else unmet
    text = (
        f"failed {before.failed} of {count(before.chances, 'chance')} before the agent was told"
        f"{interval(before)}, {later}: {verdict}"
    )
    prevented = f"; prevented {count(lesson.prevented, 'time')}" if lesson.prevented else ""
    return Receipt(before, since, verdict, text + prevented, lesson.prevented)


def _rate(failed: int, chances: int) -> Rate:
    middle = failed + _Z**2 / 2
    spread = _Z * sqrt(max(failed * (chances - failed), 0) / max(chances, 1) + _Z**2 / 4)
    low, high = (round(abs(middle + side * spread) / (chances + _Z**2), 3) for side in (-1, 1))
    return Rate(failed, chances, low, high)


def _verdict(before: Rate, since: Rate, enough: int) -> str:
    if since.chances >= enough and since.high < before.low:
        return "rarer since"
    if since.chances >= enough and since.low > before.high:
        return "more common since"
    return "no clear change" if min(before.chances, since.chances) >= enough else "too early to tell"


def interval(rate: Rate) -> str:
    return f" ({rate.low:.0%} to {rate.high:.0%})" if rate.chances else ""
