"""Repeated mistakes over time: every chance that a lesson counted, by when it happened and how it went."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._features.lessons.model import LESSONS
from brain._report import charts
from brain._report.charts import DAY, MONDAY, Chart
from brain._senses import clock
from brain._store.mutation import Mutation

_SERIES = {"first": "First time", "before": "Repeated, not yet told", "since": "Repeated after being told"}
_RIGHT = "right"
_WEEK = 7 * DAY
_FEWEST_COLUMNS, _MOST_COLUMNS = 7, 60


class Mistakes(Struct, frozen=True):
    failed: Chart
    right: Chart
    legend: list[tuple[str, str, int]]  # Each series, its name and its total.
    went_right: int
    unit: str
    start: datetime
    end: datetime
    older: int  # Failures from before the chart begins.


def over_time(brain: OpenBrain, failures: int) -> Mistakes | None:
    """The charts of repeated mistakes by day or week, or None without any data.

    `failures` is how many there have ever been.
    """
    if not (chances := sorted(_chances(brain))):
        return None
    worked = [event.ts for event in brain.activity.select(until=brain.now(), last=1)]
    first, last = chances[0][0], max([chances[-1][0], *worked])
    unit, width = ("day", DAY) if last - first < (_MOST_COLUMNS - 1) * DAY else ("week", _WEEK)
    starts = _starts(first, last, width)
    tallies = [Counter[str]() for _ in starts]
    for when, series in chances:
        if when >= starts[0]:
            tallies[(when - starts[0]) // width][series] += 1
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


def _chances(brain: OpenBrain) -> Iterator[tuple[datetime, str]]:
    dismissed = {each.id for each in brain.store.items(LESSONS, finished=True) if each.state == "dismissed"}
    logged = brain.store.mutations(collection=LESSONS.name, since=brain.now() - _MOST_COLUMNS * _WEEK)
    mine = [m for m in logged if m.target not in dismissed]
    unmet = {m.target for m in mine if m.type == "learn"}
    # Two machines can both have logged one event, and then the first counts.
    counted = {(m.target, m.once): m for m in reversed(mine) if m.type in ("repeat", "chance")}
    for when, mutation in _dated(brain, sorted(counted.values(), key=lambda m: m.order)):
        if mutation.type == "chance":
            yield when, _RIGHT
        elif mutation.target in unmet:
            unmet.remove(mutation.target)
            yield when, "first"
        else:
            yield when, "since" if "failed_since" in (mutation.add or {}) else "before"


def _dated(brain: OpenBrain, mutations: list[Mutation]) -> Iterator[tuple[datetime, Mutation]]:
    """Each mutation with the time of its event, which an import logs much later.

    Once an event is pruned, the latest failure of its batch stands in: a batch is learned in order of time.
    """
    failed_at: dict[str, datetime] = {}
    now = brain.now()
    for mutation in mutations:
        batch = mutation.batch[0]
        if last_failed := (mutation.set or {}).get("last_failed"):
            failed_at[batch] = clock.parse(last_failed, "last_failed")
        event = brain.activity.get((mutation.once or "").removeprefix("failed "))
        when = event.ts if event else failed_at.get(batch, mutation.timestamp)
        yield min(when if when > MONDAY else mutation.timestamp, now), mutation  # A zero time is no time.


def _starts(first: datetime, last: datetime, width: timedelta) -> list[datetime]:
    latest = last - (last - MONDAY) % width
    needed = 1 - (first - latest) // width
    return [latest - n * width for n in range(min(max(needed, _FEWEST_COLUMNS), _MOST_COLUMNS))][::-1]


def _tip(start: datetime, unit: str, tally: Counter[str]) -> str:
    names = _SERIES | {_RIGHT: "Went right"}
    lines = [f"{name}: {tally[series]:,}" for series, name in names.items() if tally[series]]
    title = charts.day(start) if unit == "day" else f"Week of {charts.day(start)}"
    return "\n".join([title, *(lines or ["No lesson came up"])])
