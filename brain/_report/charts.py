"""The geometry of a chart. Positions are percentages, so that it fits any width with legible labels."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import count
from math import ceil

from msgspec import Struct

DAY = timedelta(days=1)
MONDAY = datetime(2001, 1, 1, tzinfo=UTC)  # Steps of time are counted from here.

_BAR = 0.6  # A bar's share of its column.
_MOST_TICKS = 7
_SHORT_STEPS = [timedelta(minutes=n) for n in (10, 30, 60, 120, 180, 360, 720)]
_LONG_STEPS = [n * DAY for n in (1, 2, 4, 7, 14, 28, 56, 91, 182, 364)]


class Tick(Struct, frozen=True):
    at: float
    label: str


class Bar(Struct, frozen=True):
    series: str
    x: float
    y: float
    width: float
    height: float


class Line(Struct, frozen=True):
    series: str
    points: str


class Dot(Struct, frozen=True):
    series: str
    x: float
    y: float
    tip: str


class Band(Struct, frozen=True):
    """A stretch of time with a tooltip."""

    x: float
    width: float
    tip: str


class Chart(Struct, frozen=True):
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    bars: Sequence[Bar] = ()
    lines: Sequence[Line] = ()
    dots: Sequence[Dot] = ()
    bands: Sequence[Band] = ()
    level: Tick | None = None  # A dashed line across it, with its name.


class Frame(Struct, frozen=True):
    """Maps times and values to positions. Time runs from left to right, and values from 0 up to `top`."""

    start: datetime
    end: datetime
    top: float
    step: float

    def x(self, when: datetime) -> float:
        return 100 * (when - self.start) / (self.end - self.start)

    def y(self, value: float) -> float:
        return 100 - 100 * min(value / self.top, 1)

    def column(self, when: datetime, columns: int) -> int:
        """Which of so many equal columns a time falls in."""
        return int(self.x(when) * columns / 100)

    def line(self, series: str, points: Iterable[tuple[datetime, float]]) -> Line:
        return Line(series, " ".join(f"{self.x(when):.2f},{self.y(value):.1f}" for when, value in points))

    def y_ticks(self, form: str = "{:,.0f}") -> list[Tick]:
        values = (n * self.step for n in range(round(self.top / self.step) + 1))
        return [Tick(self.y(value), form.format(value)) for value in values]

    def x_ticks(self, width: timedelta = timedelta()) -> list[Tick]:
        """The ticks of the time axis: at round times, or under the middle of the columns of this width."""
        least = max((self.end - self.start) / _MOST_TICKS, width)
        step = next((each for each in _SHORT_STEPS + _LONG_STEPS if each >= least), least)
        first = self.start + (MONDAY - self.start) % step
        times = (first + n * step for n in range(ceil((self.end - first) / step)))
        return [Tick(self.x(when + width / 2), _label(when)) for when in times]


def frame(start: datetime, end: datetime, highest: float, ticks: int = 4) -> Frame:
    """A frame that reaches `highest` in at most `ticks` round, whole steps."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(each for each in steps if each * ticks >= highest)
    return Frame(start, end, step * max(ceil(highest / step), 1), step)


def columns(
    start: datetime, width: timedelta, stacks: list[dict[str, int]], tips: list[str], ticks: int = 4
) -> Chart:
    """A stacked bar chart with a column for each stack, which gives its heights from the bottom up."""
    area = frame(start, start + len(stacks) * width, max(sum(each.values()) for each in stacks), ticks)
    room, bars = 100 / len(stacks), []
    for place, stack in enumerate(stacks):
        level = 0
        for series, value in stack.items():
            if value:
                level += value
                bars.append(
                    Bar(
                        series,
                        (place + (1 - _BAR) / 2) * room,
                        area.y(level),
                        _BAR * room,
                        100 - area.y(value),
                    )
                )
    bands = [Band(place * room, room, tip) for place, tip in enumerate(tips)]
    return Chart(area.x_ticks(width), area.y_ticks(), bars=bars, bands=bands)


def day(when: datetime, year: bool = True) -> str:
    when = when.astimezone(UTC)
    return f"{when.day} {when:%b} {when.year}" if year else f"{when.day} {when:%b}"


def hour(when: datetime) -> str:
    return f"{when.astimezone(UTC):%H:%M}"


def _label(when: datetime) -> str:
    return hour(when) if when.hour or when.minute else day(when, year=False)
