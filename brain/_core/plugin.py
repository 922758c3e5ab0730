"""What a feature gives back: its part of a tick, the briefing, the inbox, status and pruning."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from brain._core.settings import Settings
from brain._store.collection import Collection

if TYPE_CHECKING:
    from brain._core.brain import OpenBrain
    from brain._core.question import Topic


class Stage(IntEnum):
    """The stages of a tick. Within one, steps run in the order of the list of plugins."""

    SENSE = 1  # Bring in new events.
    READ = 2  # Read their text for answers and preferences.
    LEARN = 3  # Learn from their outcomes, and raise tasks.
    REVIEW = 4  # Move items by rule and by time.
    REFLECT = 5  # Generalise what the earlier stages left.
    JUDGE = 6  # Put what the rules did roughly to the user's model.


class Step(Struct, frozen=True):
    """A part of a tick. It finds out cheaply whether it is due, and speaks through its mutations."""

    name: str
    stage: Stage
    run: Callable[["OpenBrain"], object]
    # Whether it may call a model or take seconds. Hooks and dry runs then leave it out.
    slow: bool | Callable[["OpenBrain"], bool] = False
    # Whether the next briefing depends on it. A session that starts waits for these steps alone.
    urgent: bool = False

    def is_slow(self, brain: "OpenBrain") -> bool:
        return self.slow(brain) if callable(self.slow) else self.slow


class Section(IntEnum):
    """The order of a briefing. Only the first section speaks for the user."""

    INSTRUCTIONS = 1
    RECIPES = 2
    LESSONS = 3
    SCARS = 4
    ADJUSTMENTS = 5
    LOOPS = 6
    UNAPPROVED = 7  # What would be an instruction, had the user approved it.
    PROVEN = 8
    BACKGROUND = 9  # What memory holds on the task at hand.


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
    approve: Callable[["OpenBrain"], object]
    reject: Callable[["OpenBrain"], object]
    edit: Callable[["OpenBrain", str], object] | None = None  # Approves it with the user's own wording.
    notice: str = ""  # What to tell the user of it at a session's start, if it is news.
    deferred: bool = False  # It can be decided by its id, but is not listed until better ones are.
    # Adds what takes seconds to work out. It is called only when the decision is shown whole, or made.
    complete: "Callable[[Decision], Decision] | None" = None


class Gauge(Struct, frozen=True):
    """One line of `status`, and the figures behind it."""

    name: str
    text: str
    figures: dict[str, Any]


def _nothing(brain: "OpenBrain") -> tuple[()]:
    return ()


class Plugin(Struct, frozen=True, kw_only=True):
    """All that a feature adds to the application. Each part is optional."""

    settings: tuple[type[Settings], ...] = ()
    collections: tuple[Collection[Any], ...] = ()
    steps: tuple[Step, ...] = ()
    brief: Callable[["OpenBrain"], Iterable[Line]] = _nothing
    inbox: Callable[["OpenBrain"], Iterable[Decision]] = _nothing
    status: Callable[["OpenBrain"], Iterable[Gauge]] = _nothing
    topics: Callable[[], Sequence["Topic"]] = tuple  # Its kinds of question for a judge.
    # Clears what has outlived its use. It yields a line for whatever it clears without a mutation.
    prune: Callable[["OpenBrain"], Iterable[str] | None] = _nothing
    # Rewrites files that are derived from items. Called after a tick, an undo, a sync and a rebuild.
    write_derived: Callable[["OpenBrain"], object] = _nothing
