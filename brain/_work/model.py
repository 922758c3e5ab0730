"""A task, and the settings of the board, of runs and of the pulse."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from msgspec import Meta, Struct

from brain._core.settings import Settings, about
from brain._store.collection import Collection, Time
from brain._store.layout import Keyed

OWNER = "the user"


class BoardSettings(Settings, frozen=True):
    section = "board"
    rest_minutes: Annotated[
        float, about("A task's rest after one failure; each more doubles it", most=1e6)
    ] = 30
    longest_rest_minutes: Annotated[float, about("The longest that a task rests", most=1e6)] = 240
    most_failures: Annotated[int, about("Failed tries after which a task is handed to you", least=1)] = 5


class Try(Struct, frozen=True):
    """One failed try at a task."""

    at: Time
    reason: str


class Task(Struct, frozen=True, rename="camel"):
    """A piece of work on the board."""

    id: str
    title: Annotated[str, Meta(pattern=r"\S")]
    state: Literal["proposed", "ready", "active", "done", "cancelled"] = "ready"
    notes: str | None = None
    priority: int = 0  # Higher goes first.
    position: int = 0  # Keeps equals in the order in which they came.
    goal: str | None = None
    loop: str | None = None
    insight: str | None = None
    created_at: Time | None = None
    failures: int = 0
    last_failure: str | None = None
    pauses: int = 0  # Tries that ended in a report of no credit, since the last failure.
    rests_until: Time | None = None
    result: str | None = None
    ended_at: Time | None = None
    episode: str | None = None  # Set once its ending has been recorded.
    tries: tuple[Try, ...] | None = None  # The failed ones, since the user last let it go on.
    waits_for: str | None = None  # A person, or `OWNER`.
    waits_until: Time | None = None
    question: str | None = None
    answer: str | None = None

    @property
    def has_ended(self) -> bool:
        return self.state in TASKS.finished

    @property
    def text(self) -> str:
        """The title and notes: all that the agent is asked to do, and so all that the user accepts."""
        return f"{self.title}\n\n{self.notes}" if self.notes else self.title

    def rests(self, now: datetime) -> bool:
        """Whether it is still waiting out its retry delay."""
        return self.rests_until is not None and self.rests_until > now

    def waits(self, now: datetime) -> bool:
        """Whether it is set aside for a person or until a date. With both, the first to come ends that."""
        return self.state == "ready" and (
            self.waits_until > now if self.waits_until else bool(self.waits_for)
        )

    @property
    def wait(self) -> str:
        """What it waits for, such as `for Dana until 9 Mar`."""
        until = f"until {self.waits_until.day} {self.waits_until:%b}" if self.waits_until else ""
        return " ".join(filter(None, [self.waits_for and f"for {self.waits_for}", until]))


def retry_delay(failures: int, settings: BoardSettings) -> timedelta:
    """How long a task waits after this many failures. Each doubles it, up to the longest rest."""
    doublings = min(failures - 1, 32)
    return timedelta(minutes=min(settings.rest_minutes * 2**doublings, settings.longest_rest_minutes))


TASKS = Collection(
    name="tasks",
    noun="task",
    type=Task,
    layout=Keyed("tasks"),
    file="operations/board.json",
    archive="operations/board.archive.json",
    finished=("done", "cancelled"),
    dropped="cancelled",
    kept=("failures", "pauses", "episode", "tries"),
    routine=("start", "release", "recorded"),
    adopt=lambda fields: {"state": "ready"} | fields,
)


class RunSettings(Settings, frozen=True):
    section = "run"
    batch: Annotated[int, about("Tasks in one round, at most", least=1)] = 3
    rounds: Annotated[int, about("Rounds after which a session stops", least=1)] = 5
    failures: Annotated[int, about("A session stops at more failures than this")] = 8
    stop_minutes: Annotated[float, about("How long a tripped breaker holds", most=1e6)] = 30
    credit_minutes: Annotated[float, about("The pause when the provider reports no credit", most=1e6)] = 30
    task_minutes: Annotated[float, about("Time-out of the agent, and of the check", most=1e4)] = 30
    idle_minutes: Annotated[float, about("Time after which an interrupted session is over", most=1e6)] = 120
    person_minutes: Annotated[
        float, about("A person's session is active this long after it stirs", most=1e6)
    ] = 10
    proposals: Annotated[int, about("Tasks proposed for goals and loops that may wait at once")] = 3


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
