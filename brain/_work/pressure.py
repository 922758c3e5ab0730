"""When the pulse fires: a pure function of the events' times, whenever and however often it is asked."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import groupby
from typing import Literal

from msgspec import Struct

from brain._work.model import PulseSettings

Cause = Literal["failure", "message", "resonance", "commit", "board"]

_FELT = 0.02  # An event with less than this share of its pressure left is not named as a cause.


class Stimulus(Struct, frozen=True, order=True):
    """An event that adds pressure."""

    at: datetime
    cause: Cause
    id: str
    text: str = ""


class Firing(Struct, frozen=True):
    """A moment at which the pressure reached the threshold, and what built it up."""

    at: datetime
    pressure: float
    threshold: float
    causes: dict[str, int]  # How many events of each kind built the pressure.
    latest: str  # The text of the last of them.


class PressureModel:
    """Simulates the pressure over time. `points` are its corners: from one to the next, it only leaks."""

    def __init__(self, settings: PulseSettings, start: datetime, fired_at: datetime | None = None) -> None:
        self.settings, self.at, self.fired_at = settings, start, fired_at
        self.pressure = 0.0
        self.firings: list[Firing] = []
        self.points: list[tuple[datetime, float]] = [(start, 0.0)]
        self._held: list[Stimulus] = []

    def play(self, stimuli: Iterable[Stimulus], until: datetime) -> "PressureModel":
        """Advance to `until` through these stimuli, firing wherever the threshold is reached."""
        within = sorted(each for each in stimuli if self.at <= each.at <= until)
        for at, together in groupby(within, key=lambda each: each.at):
            self._wait(at)
            self._take(list(together))
            self._fire_if_due()
        self._wait(until)
        self._fire_if_due()
        return self

    @property
    def threshold(self) -> float | None:
        """The threshold in force, which is raised after a firing. None during the lockout."""
        if self.fired_at is None:
            return self.settings.threshold
        unlocked, recovered = self._recovery()
        if self.at < unlocked:
            return None
        return self.settings.threshold * (self.settings.raised_by if self.at < recovered else 1)

    def _recovery(self) -> list[datetime]:
        """When the lockout ends, and when the threshold is back to normal."""
        if self.fired_at is None:
            return []
        unlocked = self.fired_at + timedelta(seconds=self.settings.lockout_seconds)
        return [unlocked, unlocked + timedelta(minutes=self.settings.raised_minutes)]

    def _wait(self, until: datetime) -> None:
        # Between events, pressure can only cross a threshold at a moment when the threshold drops.
        while drop := next((end for end in self._recovery() if self.at < end < until), None):
            self._leak(drop)
            self._fire_if_due()
        self._leak(until)

    def _leak(self, until: datetime) -> None:
        self.pressure *= self._left_after(until - self.at)
        self.at = until
        self.points.append((until, self.pressure))

    def _left_after(self, span: timedelta) -> float:
        return float(0.5 ** (span / timedelta(minutes=self.settings.half_life_minutes)))

    def _take(self, stimuli: list[Stimulus]) -> None:
        self.pressure += sum(getattr(self.settings, each.cause) for each in stimuli)
        self._held += stimuli
        self.points.append((self.at, self.pressure))

    def _fire_if_due(self) -> None:
        threshold = self.threshold
        # In whole millivolts, as shown: two messages a moment apart make 60, and not 59.97.
        if threshold is None or round(self.pressure) < threshold:
            return
        felt = [each for each in self._held if self._left_after(self.at - each.at) > _FELT] or self._held
        causes = Counter[str](each.cause for each in felt)
        self.firings.append(Firing(self.at, round(self.pressure, 1), threshold, dict(causes), felt[-1].text))
        self.pressure, self.fired_at, self._held = 0.0, self.at, []
        self.points.append((self.at, 0.0))
