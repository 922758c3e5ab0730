"""Watching a job: its rhythm, and whether it is failing or overdue. Pure functions of its pathway."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise, takewhile
from typing import TypeVar

from brain._features.pathways.model import Pathway, PathwaySettings
from brain._features.pathways.rules import success_rate, with_timezone
from brain._store.mutation import Push

Span = TypeVar("Span", int, timedelta)

_RUNS_KEPT = 15  # Of a job that rests at weekends, these span two.

_DAY = timedelta(days=1)
_LEAST_GAPS = 3
_DRIFT = timedelta(minutes=65)  # Covers a change to summer time.
_WEEKEND = 3 * _DAY
_OVER_A_MONTH = 45 * _DAY
_MINUTE = timedelta(minutes=1)
_MISSED = 3  # Of its longest pauses, which make a frequent job overdue.


def run_at(pathway: Pathway, when: datetime, *, by_exec: bool) -> dict[str, Push]:
    """What an outcome adds to a job's timetable. A job is run by `exec`, or is a reflex that recurs."""
    last = with_timezone(pathway.last_fired or when, when)
    if not (by_exec or pathway.runs or (pathway.kind == "reflex" and last.date() < when.date())):
        return {}
    is_first = all(run.date() != when.date() for run in pathway.runs)
    pushed = {"runs": Push([when], _RUNS_KEPT)} if is_first else {}
    pause = (when - last) // _MINUTE
    if pause > 0 and (is_first or pause > 1.5 * max(pathway.pauses[-1:], default=0)):
        pushed["pauses"] = Push([pause], _RUNS_KEPT)
    return pushed


def rhythm(job: Pathway) -> timedelta | None:
    """The usual time from one day with a run to the next, or None if the job keeps to no schedule."""
    if not job.runs or len(gaps := _gaps(job)) < _LEAST_GAPS:
        return None
    usual = _median(gaps)
    on_time = sum(abs(gap - usual) <= usual / 10 or (gap + _DRIFT) % _DAY <= 2 * _DRIFT for gap in gaps)
    return usual if 3 * on_time >= 2 * len(gaps) else None


def late_by(job: Pathway, now: datetime) -> timedelta | None:
    """How long a job has been overdue, or None if it is not."""
    if (usual := rhythm(job)) is None:
        return None
    gaps = _gaps(job)
    longest = gaps[-2] if len(job.runs) > _RUNS_KEPT - 3 else gaps[-1]  # One outage is no part of a rhythm.
    if job.runs[-1] - job.runs[0] < 7 * _DAY:
        longest = max(longest, _WEEKEND)
    due = job.runs[-1] + longest + min(usual / 2, _WEEKEND)
    if longest < 1.5 * _DAY and job.pauses and job.last_fired:
        silence = max(_MISSED * max(job.pauses) * _MINUTE, 2 * _DRIFT)
        due = min(due, with_timezone(job.last_fired, now) + silence)
    return now - due if now > due else None


def is_between_runs(job: Pathway, now: datetime) -> bool:
    """Whether a job's next run may still come. Until it has a few, it may be a monthly one."""
    if len(job.runs) <= _LEAST_GAPS:
        is_rare = bool(job.runs) and all(gap > _WEEKEND for gap in _gaps(job))
        return is_rare and now - job.runs[-1] < _OVER_A_MONTH
    return rhythm(job) is not None and late_by(job, now) is None


def is_overdue(job: Pathway, settings: PathwaySettings, now: datetime) -> bool:
    """Whether a job is late, and not for so long that it was plainly given up."""
    late = late_by(job, now)
    return late is not None and late < timedelta(days=settings.pruned_scar_days)


def streak(pathway: Pathway) -> int:
    """How many of its latest outcomes failed in a row."""
    return len(list(takewhile(lambda worked: not worked, reversed(pathway.recent))))


def is_failing(job: Pathway, settings: PathwaySettings, now: datetime) -> bool:
    """Whether a job is in a streak of failures, and still being run."""
    if not job.runs or streak(job) < settings.streak:
        return False
    return now - job.runs[-1] < timedelta(days=settings.failed_lately_days) or is_between_runs(job, now)


def has_recovered(job: Pathway, settings: PathwaySettings) -> bool:
    """Whether a job's latest run worked, as most do, so that an earlier failure calls for nothing."""
    return bool(job.runs) and not streak(job) and (success_rate(job, settings) or 0) >= settings.strengthen_at


def schedule(job: Pathway) -> str:
    """A job's rhythm in words, such as `every week`. Empty if it has none."""
    if (usual := rhythm(job)) is None:
        return ""
    if job.pauses and _median(job.pauses) * _MINUTE < _DAY * 0.8:
        return "several times a day"
    days = max(round(usual / _DAY), 1)
    if days == 1 and sum(gap > 1.5 * _DAY for gap in _gaps(job)) > 1:
        return "on weekdays" if all(run.weekday() < 5 for run in job.runs) else "on most days"
    return "every " + {1: "day", 7: "week"}.get(days, "month" if 28 <= days <= 31 else f"{days} days")


def _gaps(job: Pathway) -> list[timedelta]:
    return sorted(later - earlier for earlier, later in pairwise(sorted(job.runs)))


def _median(values: Sequence[Span]) -> Span:
    """The lower median. Every briefing comes here, and `statistics` is slow to import."""
    return sorted(values)[(len(values) - 1) // 2]
