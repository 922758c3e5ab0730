"""A reflection: the six-part analysis of a finished batch of work. And the adjustments that outlive it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from brain._core.settings import Settings, about
from brain._store.collection import Collection, Time, changing
from brain._store.layout import Lines
from brain._store.mutation import Fields

Points = Annotated[tuple[Annotated[str, Meta(max_length=1_000)], ...], Meta(max_length=20)]
Delta = Annotated[float, Meta(ge=-1, le=1)]


class ReflectionSettings(Settings, frozen=True):
    section = "reflections"
    quiet_minutes: Annotated[
        float, about("Minutes without activity before tick takes a batch as finished", most=1e6)
    ] = 30
    longest_hours: Annotated[
        float, about("Hours after which tick reflects even if work goes on", most=1e6)
    ] = 24
    least_events: Annotated[int, about("Events and outcomes that tick needs if none of them failed")] = 20
    briefed_days: Annotated[float, about("Days for which its root causes are briefed", most=1e5)] = 14
    keep: Annotated[int, about("Reflections in the live file; older ones are archived", least=1)] = 50


class Parts(Struct, frozen=True, forbid_unknown_fields=True):
    """The six parts, as rules, a judge or the agent write them."""

    worked: Points = ()
    failed: Points = ()
    root_causes: Points = ()
    loop_impact: Points = ()
    adjustments: Points = ()
    confidence_delta: Delta = 0


class Reflection(Struct, frozen=True):
    id: str
    at: Time
    author: str = "rules"
    worked: Points = ()
    failed: Points = ()
    root_causes: Points = ()
    loop_impact: Points = ()
    adjustments: Points = ()
    confidence_delta: Delta = 0
    events: int = 0
    outcomes: int = 0
    success_rate: float | None = None
    lessons: tuple[str, ...] = ()  # By the rules, the first root causes and adjustments are these lessons'.
    seq: int = 0  # How far the log went, which is where the next batch starts.
    state: Literal["active", "archived"] = "active"


REFLECTIONS = Collection(
    name="reflections",
    noun="reflection",
    type=Reflection,
    layout=Lines(),
    file="memory/reflections.jsonl",
    archive="memory/reflections.archive.jsonl",
    kept=("events", "outcomes", "success_rate", "lessons", "seq"),
    routine=("archive",),
)


class Adjustment(Struct, frozen=True):
    """Something to do differently, with the outcomes of its kind of work since."""

    id: str
    text: str
    at: Time
    about: str = ""  # The task or pathway whose failure led to it.
    author: str = "agent"
    state: Literal["active", "disproved", "superseded", "dismissed", "archived"] = "active"
    approved: str | None = None  # The words in which the user made it an instruction.
    successes: int = 0
    failures: int = 0
    recent: tuple[int, ...] = ()
    reflection: str = ""
    event: str | None = None  # The task's ending that it quotes.
    seq: int = 0  # Outcomes later in the log count for it.


def _is_the_users(type: str, before: Fields, after: Fields) -> bool:
    """Whether a change approves an adjustment, or retires one that was approved."""
    guarded = ("approved", "state") if before.get("approved") else ("approved",)
    return changing(*guarded)(type, before, after)


ADJUSTMENTS = Collection(
    name="adjustments",
    noun="adjustment",
    type=Adjustment,
    layout=Lines(),
    file="memory/adjustments.jsonl",
    archive="memory/adjustments.archive.jsonl",
    finished=("disproved", "superseded", "dismissed", "archived"),
    kept=("successes", "failures", "recent", "reflection", "event", "seq"),
    routine=("outcome",),
    reserved=_is_the_users,
)
