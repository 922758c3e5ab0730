"""A pathway, and the numbers that move it."""

import re
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from brain._core.settings import Settings, about
from brain._senses.text import quote
from brain._store.collection import Collection, Time, changing
from brain._store.layout import Keyed
from brain._store.mutation import Fields

BY_JOB = "exec"  # The actor of a job's outcome. Its event has the pathway's id as `source`.
BOARD_TASKS = "skill:board-tasks"  # Counts the results of `brain run`.

_EDITABLE = {"weight", "notes", "failure_note", "success_note", "floor", "state", "approved", "rejected"}


Weight = Annotated[float, Meta(ge=0, le=1)]


class PathwaySettings(Settings, frozen=True):
    section = "pathways"
    start: Annotated[float, about("Weight of a new or revived pathway", most=1)] = 0.3
    instinct_start: Annotated[float, about("The same, for an instinct:", most=1)] = 0.85
    min_outcomes: Annotated[int, about("Outcomes needed before review moves a pathway")] = 3
    window: Annotated[int, about("How many of the latest outcomes give the success rate", least=1)] = 20
    strengthen_at: Annotated[float, about("Success rate from which it is strengthened", most=1)] = 0.8
    strengthen_by: Annotated[float, about("Size of a step up", most=1)] = 0.05
    weaken_below: Annotated[float, about("Success rate under which it is weakened", most=1)] = 0.5
    weaken_by: Annotated[float, about("Size of a step down", most=1)] = 0.1
    decay_after_days: Annotated[float, about("Unused days before it decays", most=1e5)] = 7
    decay_by: Annotated[float, about("Weight lost on each day of decay", most=1)] = 0.02
    rest_after_days: Annotated[
        float, about("Days without any activity after which decay rests", most=1e5)
    ] = 14
    instinct_floor: Annotated[float, about("Lowest weight of an instinct:", most=1)] = 0.8
    reflex_floor: Annotated[float, about("Lowest weight of a reflex:", most=1)] = 0.2
    skill_floor: Annotated[float, about("Lowest weight of a skill:", most=1)] = 0.1
    other_floor: Annotated[float, about("Lowest weight of any other pathway", most=1)] = 0
    proven_at: Annotated[float, about("Weight from which it is briefed as proven", most=1)] = 0.8
    weak_below: Annotated[float, about("Weight under which one that has failed is a scar", most=1)] = 0.3
    failed_lately_days: Annotated[float, about("Days for which a failure makes a scar", most=1e5)] = 7
    pruned_scar_days: Annotated[
        float, about("Days for which a weak or pruned one stays a scar", most=1e5)
    ] = 30
    streak: Annotated[int, about("Failures in a row at which a job wakes the agent", least=1, most=20)] = 3
    link_chance: Annotated[float, about("The accepted chance that a search links by accident", most=1)] = 0.01
    link_half_life_days: Annotated[float, about("Unused days in which a link's weight halves", least=1)] = 30


class Pathway(Struct, frozen=True, rename="camel"):
    """A behaviour with a weight from 0 to 1 and a count of outcomes."""

    id: str
    weight: Weight = 0.3
    fires: int = 0
    successes: int = 0
    failures: int = 0
    last_fired: datetime | None = None
    notes: str | None = None
    failure_note: str | None = None
    success_note: str | None = None
    floor: Weight | None = None
    state: Literal["active", "pruned", "archived"] = "active"
    lesson: str | None = None  # While a lesson is active, its pathway neither decays nor is pruned.
    created: datetime | None = None
    recent: tuple[int, ...] = ()  # 1 for a success and 0 for a failure, the latest last.
    last_failed: datetime | None = None
    reviewed_successes: int = 0
    reviewed_failures: int = 0
    last_step: float | None = None
    last_decay_at: datetime | None = None
    pruned_at: datetime | None = None
    approved: str | None = None  # The note with which the user approved an instinct, which may be empty.
    rejected: bool | None = None
    runs: tuple[Time, ...] = ()  # Of a job: its first run on each of the latest days that had one.
    pauses: tuple[int, ...] = ()  # Of a job: the longest pauses between runs on those days, in minutes.
    task: str | None = None  # The last task of a run in which it had an outcome.

    @property
    def kind(self) -> str:
        return self.id.partition(":")[0] if ":" in self.id else ""

    @property
    def good_note(self) -> str | None:
        """The last note that is not of a failure."""
        return self.success_note if self.notes == self.failure_note else self.notes


def _adopt(fields: Fields) -> Fields:
    """Complete a pathway from brainmd or a person, and mark its counts as already reviewed.

    Those from brainmd may lack `failures`.
    """
    fires, successes = fields.get("fires", 0), fields.get("successes", 0)
    if not (isinstance(fires, int) and isinstance(successes, int)):
        return fields
    failures = fields.get("failures", max(fires - successes, 0))
    counts = {"fires": fires, "successes": successes, "failures": failures}
    return {"weight": 0.3} | fields | counts | {"reviewedSuccesses": successes, "reviewedFailures": failures}


PATHWAYS = Collection(
    name="pathways",
    noun="pathway",
    type=Pathway,
    layout=Keyed("pathways"),
    file="weights/pathways.json",
    archive="weights/pruned.json",
    finished=("pruned", "archived"),
    kept=tuple(name for name in Pathway.__struct_fields__ if name not in _EDITABLE),
    routine=("outcome", "hold"),
    adopt=_adopt,
    reserved=changing("approved", "rejected"),
)


LinkKind = Literal["helps", "work", "fail"]


class Link(Struct, frozen=True):
    """Two pathways that work or fail together, or of which the second helps the first to work."""

    id: str
    kind: LinkKind
    pathways: tuple[str, str]
    text: str
    strength: Weight  # Of the sessions that showed either, the share that showed both.
    seen: Time
    state: Literal["active", "faded", "dismissed"] = "active"


LINKS = Collection(
    name="links",
    noun="link",
    type=Link,
    layout=Keyed("links"),
    file="weights/links.json",
    archive="weights/links.archive.json",
    finished=("faded", "dismissed"),
    dropped="dismissed",
    kept=("kind", "pathways", "text", "strength", "seen"),
    routine=("recount", "fade"),
)


def named(id: str) -> str:
    """An id for an agent to read. Any agent can choose one, so all but a short, plain name is quoted."""
    return id if re.fullmatch(r"(\w+:)?[^\W_]{1,24}([-_./][^\W_]{1,24}){0,3}", id) else quote(id, 200)
