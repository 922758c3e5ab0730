"""The pulse: its firings day by day, and the pressure in the hours around the latest."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby, pairwise

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._report import charts
from brain._report.charts import DAY, Chart, Dot, Frame, Tick
from brain._senses.text import count
from brain._work import pulse
from brain._work.pressure import Firing
from brain._work.pulse import Trace

DAYS = 14

_BEFORE, _AFTER, _MARGIN = timedelta(hours=9), timedelta(hours=3), timedelta(minutes=40)
_HEADROOM = 2  # In thresholds. One burst must not flatten the rest.
_MOST_RISES = 80  # On a busy day, fewer hours are shown.
_MOST_COLUMNS = 400
_MOST_DOTS = 100
_SAMPLES_A_HALF_LIFE, _HALF_LIVES_DRAWN = 4, 8

Point = tuple[datetime, float]


class Pressure(Struct, frozen=True):
    trace: Chart
    daily: Chart
    around: datetime
    firings: list[Firing]  # The latest first.
    is_cut: bool  # Whether a peak is above the top of the chart.
    days: int = DAYS


def over_time(brain: OpenBrain) -> Pressure | None:
    """The charts of the pulse over the last days, or None if the pressure never rose."""
    now = brain.now()
    since = now.replace(hour=0, minute=0, second=0) - (DAYS - 1) * DAY
    trace = pulse.trace(brain, since, now)
    if not (rises := [later for earlier, later in pairwise(trace.points) if later[1] > earlier[1]]):
        return None
    # A spike is over within the hour, so on an axis of days it would be a hairline.
    around = trace.firings[-1].at if trace.firings else rises[-1][0]
    near = [(at, level) for at, level in rises if around - _BEFORE <= at <= around + _AFTER][-_MOST_RISES:]
    times = [around, *(at for at, _ in near)]
    start, end = min(times) - _MARGIN, min(max(times) + _MARGIN, now)
    rises = [(at, level) for at, level in rises if start <= at <= end]
    highest = max([trace.threshold, *(level for _, level in rises)])
    frame = charts.frame(start, end, min(highest, _HEADROOM * trace.threshold), ticks=6)
    chart = _chart(trace, frame, rises)
    return Pressure(chart, _daily(trace, since), around, trace.firings[::-1], is_cut=highest > frame.top)


def _chart(trace: Trace, frame: Frame, rises: list[Point]) -> Chart:
    curve = [(at, level) for at, level in _curve(trace) if frame.start <= at <= frame.end]
    # Along the floor at both ends, so that the area under it can be filled.
    outline = [(frame.start, 0.0), *_thinned(curve, frame), (frame.end, 0.0)]
    marks = [("rise", at, level, f"{level:.0f} mV at {at:%H:%M}") for at, level in rises]
    marks += [
        (
            "firing",
            each.at,
            each.pressure,
            f"Fired at {each.at:%H:%M}, at {each.pressure:.0f} mV\n{each.latest}",
        )
        for each in trace.firings
        if each.at >= frame.start
    ]
    # Where several would share a place, a firing wins.
    dots = {
        frame.column(at, _MOST_DOTS): Dot(series, frame.x(at), frame.y(level), tip)
        for series, at, level, tip in marks
    }
    return Chart(
        frame.x_ticks(),
        frame.y_ticks(),
        lines=[frame.line("pressure", outline)],
        dots=list(dots.values()),
        level=Tick(frame.y(trace.threshold), f"Threshold {trace.threshold:g}"),
    )


def _curve(trace: Trace) -> Iterator[Point]:
    """The trace's corners, with the leak between them."""
    step = timedelta(minutes=trace.half_life_minutes) / _SAMPLES_A_HALF_LIFE
    for (start, level), (end, _) in pairwise(trace.points):
        yield start, level
        for n in range(1, min((end - start) // step, _SAMPLES_A_HALF_LIFE * _HALF_LIVES_DRAWN) + 1):
            yield start + n * step, level * 0.5 ** (n / _SAMPLES_A_HALF_LIFE)
    yield trace.points[-1]


def _thinned(points: list[Point], frame: Frame) -> Iterator[Point]:
    """Of each narrow column the ends and the extremes, which draw the same picture as all of it."""
    for _, group in groupby(points, key=lambda point: frame.column(point[0], _MOST_COLUMNS)):
        column = list(group)
        levels = [level for _, level in column]
        kept = {0, levels.index(min(levels)), levels.index(max(levels)), len(column) - 1}
        yield from (column[place] for place in sorted(kept))


def _daily(trace: Trace, since: datetime) -> Chart:
    fired = Counter((each.at - since) // DAY for each in trace.firings)
    tips = [f"{charts.day(since + n * DAY)}\n{count(fired[n], 'firing')}" for n in range(DAYS)]
    return charts.columns(since, DAY, [{"firing": fired[n]} for n in range(DAYS)], tips, ticks=2)
