"""Findings about the week: what fails on one weekday and hardly on the others."""

from collections.abc import Iterator
from datetime import UTC, date, datetime

from brain._features.insights.history import Finding, History, grouped, usual_error
from brain._features.pathways.links import chance_of_overlap

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_LEAST_DAYS = 3
_MOSTLY = 0.75


def weekly_failures(history: History) -> Iterator[Finding]:
    """A finding for each pathway or action that mostly fails on one weekday, in local time.

    Days are counted and not calls, since the failures of one day tend to share a cause.
    """
    pathways = grouped(history.outcomes, lambda each: (each.action,))
    calls = (each for each in history.decided if each.source not in history.jobs)
    subjects = {}
    for name, runs in (pathways | grouped(calls, lambda each: (f"`{each.action}`",))).items():
        days = grouped(runs, lambda each: (datetime.fromtimestamp(each.at, UTC).astimezone().toordinal(),))
        bad = {day for day, found in days.items() if 2 * sum(not each.ok for each in found) >= len(found)}
        if len(bad) >= _LEAST_DAYS:
            subjects[name] = days, bad
    for name, (days, bad) in subjects.items():
        for number, weekday in enumerate(_WEEKDAYS):
            those = {day for day in days if date.fromordinal(day).weekday() == number}
            hits = sorted(those & bad)
            if len(hits) < max(_LEAST_DAYS, _MOSTLY * len(those)) or bad.isdisjoint(sorted(those)[-2:]):
                continue
            if history.is_significant(
                chance_of_overlap(bad, those, len(days)), len(_WEEKDAYS) * len(subjects)
            ):
                found = [each for day in hits for each in days[day] if not each.ok]
                yield Finding(
                    kind="pattern",
                    about=weekday,
                    subject=name,
                    text=f"{name} fails on {weekday}s ({len(hits)} of {len(those)}, against "
                    f"{len(bad - those)} of {len(days) - len(those)} other days){usual_error(found)}",
                    counts={"hits": len(hits), "weekdays": len(those)},
                    events=found,
                    importance=3 * len(hits),
                    confident=True,
                )
