"""The pulse: pressure that builds with events and leaks with time, until there is reason to wake."""

from typing import Annotated, Literal

from msgspec import Meta

from brain._store.offer import Offer
from brain._store.settings import Settings, about

Mode = Literal["anxious", "balanced", "stoic"]


class PulseSettings(Settings, frozen=True):
    section = "pulse"
    mode: Annotated[Mode, Meta(description="Which threshold holds: anxious, balanced or stoic")] = "balanced"
    anxious: Annotated[float, about("Threshold of that mode, in mV", least=1)] = 30
    balanced: Annotated[float, about("Threshold of that mode, in mV", least=1)] = 60
    stoic: Annotated[float, about("Threshold of that mode, in mV", least=1)] = 100
    failure: Annotated[float, about("Pressure from a failed task, run or recorded outcome")] = 50
    message: Annotated[float, about("Pressure from a message of the user")] = 30
    resonance: Annotated[float, about("Pressure from new evidence on a loop")] = 25
    commit: Annotated[float, about("Pressure from a commit")] = 20
    board: Annotated[float, about("Pressure from a change to the board")] = 15
    half_life_minutes: Annotated[float, about("Time in which pressure halves", least=0.01, most=1e5)] = 12
    lockout_seconds: Annotated[float, about("Time after a firing in which nothing fires", most=1e6)] = 60
    raised_minutes: Annotated[float, about("Time after the lockout with a raised threshold", most=1e6)] = 5
    raised_by: Annotated[float, about("The factor by which it is raised", least=1)] = 2
    quiet_hours: Annotated[float, about("The longest that a ready task waits for a wake-up", most=1e6)] = 6
    late_minutes: Annotated[float, about("An event reported later than this is old history", most=1e6)] = 60

    @property
    def threshold(self) -> float:
        return {"anxious": self.anxious, "balanced": self.balanced, "stoic": self.stoic}[self.mode]


OFFER = Offer(settings=(PulseSettings,))
