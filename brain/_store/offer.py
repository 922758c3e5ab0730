"""The one shape in which a concept or a flow plugs into tick, the briefing, the inbox, pruning and status."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from brain._store.collection import Collection
from brain._store.settings import Settings

if TYPE_CHECKING:
    from brain._store.mind import Mind


class Stage(IntEnum):
    """The order of a tick."""

    SENSE = 1  # Bring in new events.
    LEARN = 2  # Turn events into items.
    LINK = 3  # Carry what one concept learned over to another.
    REVIEW = 4  # Move items by rule and by time.
    REFLECT = 5
    JUDGE = 6


class Step(Struct, frozen=True):
    """A part of a tick. It finds out cheaply whether it is due, and speaks through its mutations."""

    name: str
    stage: Stage
    run: Callable[["Mind"], object]
    slow: bool = False  # It may call a model or take seconds, so hooks and dry runs leave it out.


class Section(IntEnum):
    """The order of a briefing. Only the first section speaks for the user."""

    INSTRUCTIONS = 1
    LESSONS = 2
    SCARS = 3
    REFLECTION = 4
    LOOPS = 5
    UNAPPROVED = 6  # What would be an instruction, had the user approved it.
    PROVEN = 7


class Line(Struct, frozen=True):
    """One item of a briefing, which is shown whole or not at all."""

    section: Section
    text: str
    kind: str  # The design's word for it: "lesson", "guideline", "goal"...
    id: str = ""
    rank: float = 0  # Higher comes first within its section and kind.


class Decision(Struct, frozen=True, kw_only=True):
    """Something that waits for the user."""

    id: str
    kind: str
    title: str
    evidence: tuple[str, ...] = ()
    approve: Callable[["Mind"], object]
    reject: Callable[["Mind"], object]
    edit: Callable[["Mind", str], object] | None = None  # Approves it with the user's own wording.


class Gauge(Struct, frozen=True):
    """One line of `status`, and the figures behind it."""

    name: str
    text: str
    figures: dict[str, Any]


def _nothing(mind: "Mind") -> tuple[()]:
    return ()


class Offer(Struct, frozen=True, kw_only=True):
    """What a module offers, under the name `OFFER`."""

    settings: tuple[type[Settings], ...] = ()
    collections: tuple[Collection[Any], ...] = ()
    steps: tuple[Step, ...] = ()
    brief: Callable[["Mind"], Iterable[Line]] = _nothing
    inbox: Callable[["Mind"], Iterable[Decision]] = _nothing
    status: Callable[["Mind"], Iterable[Gauge]] = _nothing
    # Clears what has outlived its use. It yields a line for whatever it clears without a mutation.
    prune: Callable[["Mind"], Iterable[str] | None] = _nothing
    # Rewrites files that are derived from items. Called after a tick, an undo, a sync and a rebuild.
    settle: Callable[["Mind"], object] = _nothing
