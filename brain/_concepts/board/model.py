"""A task, and how long it rests after a failure."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from msgspec import Meta, Struct

from brain._store.collection import Collection, Time
from brain._store.layout import Keyed
from brain._store.settings import Settings, about


class BoardSettings(Settings, frozen=True):
    section = "board"
    rest_minutes: Annotated[
        float, about("A task's rest after one failure; each more doubles it", most=1e6)
    ] = 30
    longest_rest_minutes: Annotated[float, about("The longest that a task rests", most=1e6)] = 240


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

    @property
    def has_ended(self) -> bool:
        return self.state in TASKS.finished

    @property
    def text(self) -> str:
        """All that the agent is asked to do, and so all that the user accepts."""
        return f"{self.title}\n\n{self.notes}" if self.notes else self.title

    def rests(self, now: datetime) -> bool:
        return self.rests_until is not None and self.rests_until > now


def rest_after(failures: int, settings: BoardSettings) -> timedelta:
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
    kept=("failures", "pauses", "episode"),
    routine=("start", "release", "recorded"),
    adopt=lambda fields: {"state": "ready"} | fields,
)
