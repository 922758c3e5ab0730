"""Repeated mistakes over time: every chance that a lesson counted, by when it happened and how it went."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec import Struct

from brain._app import changes
from brain._core.brain import OpenBrain
from brain._features.lessons.attribution import resolve
from brain._features.lessons.calls import Call
from brain._features.lessons.model import LESSONS
from brain._report import charts
from brain._report.charts import DAY, MONDAY, Chart
from brain._store.mutation import Mutation

_SERIES = {"first": "First time", "before": "Repeated, not yet told", "since": "Repeated after being told"}
_RIGHT = "right"
_WEEK = 7 * DAY
_FEWEST_COLUMNS, _MOST_COLUMNS = 7, 60
_MOST_FAILURES = 10


class Chance(Struct, frozen=True):
    at: datetime
    series: str
    lesson: str
    mutation: Mutation


class Failure(Struct, frozen=True):
    at: datetime
    call: str
    error: str = ""


class Mistakes(Struct, frozen=True):
    failed: Chart
    right: Chart
    legend: list[tuple[str, str, int]]  # Each series, its name and its total.
    went_right: int
    unit: str
    start: datetime
    end: datetime
    older: int  # Failures from before the chart begins.


def over_time(brain: OpenBrain, chances: list[Chance], failures: int) -> Mistakes | None:
    """The charts of repeated mistakes by day or week, or None without any data.

    `failures` is how many there have ever been.
    """
    if not chances:
        return None
    first = chances[0].at
    last = max(chances[-1].at, brain.activity.latest() or first)
    unit, width = ("day", DAY) if last - first < (_MOST_COLUMNS - 1) * DAY else ("week", _WEEK)
    starts = _starts(first, last, width)
    tallies = [Counter[str]() for _ in starts]
    for chance in chances:
        if chance.at >= starts[0]:
            tallies[(chance.at - starts[0]) // width][chance.series] += 1
    totals = sum(tallies, Counter[str]())
    tips = [_tip(start, unit, tally) for start, tally in zip(starts, tallies, strict=True)]
    return Mistakes(
        failed=charts.columns(starts[0], width, [{s: each[s] for s in _SERIES} for each in tallies], tips),
        right=charts.columns(starts[0], width, [{_RIGHT: each[_RIGHT]} for each in tallies], tips, ticks=2),
        legend=[(series, name, totals[series]) for series, name in _SERIES.items()],
        went_right=totals[_RIGHT],
        unit=unit,
        start=max(first, starts[0]),
        end=last,
        older=max(failures - sum(totals[series] for series in _SERIES), 0),
    )


def chances_of(brain: OpenBrain) -> list[Chance]:
    """The chances that the active lessons have counted, oldest first."""
    return sorted(_chances(brain), key=lambda each: each.at)


def latest_failures(brain: OpenBrain, chances: list[Chance]) -> dict[str, list[Failure]]:
    """The latest failed calls of each lesson, newest first."""
    found = defaultdict[str, list[Failure]](list)
    for chance in reversed(chances):
        if chance.series != _RIGHT and len(found[chance.lesson]) < _MOST_FAILURES:
            found[chance.lesson].append(_failure(brain, chance))
    return found


def _failure(brain: OpenBrain, chance: Chance) -> Failure:
    if not (event := changes.cause(brain, chance.mutation)):  # The log still has how the call began.
        return Failure(chance.at, chance.mutation.reason.removesuffix(" failed"))
    call = Call(event)
    error = call.diagnosis.line if call.diagnosis else call.output.complaint
    return Failure(chance.at, event.command or event.text, error)


def _chances(brain: OpenBrain) -> Iterator[Chance]:
    logged = brain.store.mutations(collection=LESSONS.name, since=brain.now() - _MOST_COLUMNS * _WEEK)
    lessons = {id: resolve(brain, id) for id in {m.target for m in logged}}
    active = {id: lesson.id for id, lesson in lessons.items() if lesson and lesson.state == "active"}
    unmet = {m.target for m in logged if m.type == "learn" and active.get(m.target) == m.target}
    # Two machines can both have logged one event, and then the first counts.
    counted = {(m.target, m.once): m for m in reversed(logged) if m.type in ("repeat", "chance")}
    for when, mutation in changes.dated(brain, sorted(counted.values(), key=lambda m: m.order)):
        if mutation.type == "chance":
            series = _RIGHT
        elif mutation.target in unmet:
            unmet.remove(mutation.target)
            series = "first"
        else:
            series = "since" if "failed_since" in (mutation.add or {}) else "before"
        if mutation.target in active:
            yield Chance(when, series, active[mutation.target], mutation)


def _starts(first: datetime, last: datetime, width: timedelta) -> list[datetime]:
    latest = last - (last - MONDAY) % width
    needed = 1 - (first - latest) // width
    return [latest - n * width for n in range(min(max(needed, _FEWEST_COLUMNS), _MOST_COLUMNS))][::-1]


def _tip(start: datetime, unit: str, tally: Counter[str]) -> str:
    names = _SERIES | {_RIGHT: "Went right"}
    lines = [f"{name}: {tally[series]:,}" for series, name in names.items() if tally[series]]
    title = charts.day(start) if unit == "day" else f"Week of {charts.day(start)}"
    return "\n".join([title, *(lines or ["No lesson came up"])])
