"""An insight, and the settings for finding them."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from brain._core.settings import Settings, about
from brain._store.collection import Collection, Time
from brain._store.layout import Keyed

ACTIONABLE_KINDS = ("anomaly", "bottleneck")  # The kinds that can raise a task.

_ROUTINE = (
    *("git status", "git diff", "git log", "git show", "git add"),
    *("heartbeat", "health?check", "healthcheck"),
)

READER = "insights"


Kind = Literal["pattern", "anomaly", "correlation", "bottleneck"]


class Example(Struct, frozen=True):
    """An event behind an insight. It holds a quote because events are not kept for long."""

    event: str
    ts: Time
    quote: str


class Insight(Struct, frozen=True, kw_only=True):
    """Something seen across the activity that no single event shows."""

    id: str
    kind: Kind
    text: str
    state: Literal["active", "faded", "settled"] = "active"
    subject: str = ""
    counts: dict[str, int] = {}
    examples: tuple[Example, ...] = ()
    confident: bool = False  # Strong enough to act on.
    importance: float = 0
    judged: bool = False  # A judge or the user gave the kind, so the rules leave it.
    task: str | None = None

    @property
    def calls_for_work(self) -> bool:
        return self.confident and self.kind in ACTIONABLE_KINDS


class InsightSettings(Settings, frozen=True):
    section = "insights"
    every_minutes: Annotated[float, about("The least time between two searches by tick", most=1e6)] = 10
    window: Annotated[int, about("How many of the latest events are searched", least=1)] = 4000
    chain_minutes: Annotated[float, about("Events of one source this close are one chain", most=1e6)] = 5
    routine: Annotated[
        tuple[str, ...],
        Meta(description="How the commands, texts or sources to leave out begin; * is a wildcard"),
    ] = _ROUTINE
    chance: Annotated[float, about("The accepted chance that a search reports a coincidence", most=1)] = 0.01
    retries: Annotated[int, about("Failures in a row that count as being stuck", least=2)] = 3
    slow_factor: Annotated[float, about("How many times the usual duration is unusual", least=1)] = 4
    most: Annotated[int, about("How many insights a search keeps")] = 20
    most_tasks: Annotated[int, about("How many tasks from insights may be open at once")] = 3
    stale_days: Annotated[float, about("An insight last seen this long ago raises no task", most=3650)] = 30


INSIGHTS = Collection(
    name="insights",
    noun="insight",
    type=Insight,
    layout=Keyed("insights"),
    file="operations/insights.json",
    archive="operations/insights.archive.json",
    finished=("faded", "settled"),
    dropped="settled",
    kept=("counts", "examples", "importance"),
    routine=("recount", "fade"),
)


class LastSearch(Struct):
    at: datetime | None = None
    oldest: str = ""  # The first event that the search still holds an observation of.
