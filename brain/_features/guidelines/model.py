"""A guideline, a contradiction, and the numbers behind drafting."""

import platform
import re
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from brain._core.brain import OpenBrain
from brain._core.settings import Settings, about
from brain._senses.errors import InputError
from brain._senses.events import digest
from brain._senses.secrets.mask import mask
from brain._store.collection import Collection, Time, changing
from brain._store.layout import Keyed
from brain._store.mutation import Fields

if TYPE_CHECKING:
    from brain._store.event import Event

RULES, USER = "rules", "user"
LONGEST_TEXT = 1000
SUGGESTED = "suggested-checks"  # The name of a note in `local/`.


class GuidelineSettings(Settings, frozen=True):
    section = "guidelines"
    from_prompts: Annotated[bool, Meta(description="Learn preferences and repeated rules from prompts")] = (
        True
    )
    drafted_on: Annotated[
        str, Meta(description="Host name of the one machine that drafts; empty for any")
    ] = ""
    largest_group: Annotated[int, about("Statements behind one draft, at most", least=2)] = 12
    close_by_words: Annotated[float, about("Likeness at which a statement joins a guideline", most=1)] = 0.45
    group_by_words: Annotated[float, about("Likeness at which statements form a group", most=1)] = 0.24
    close_by_meaning: Annotated[float, about("close_by_words, with embeddings", most=1)] = 0.7
    group_by_meaning: Annotated[float, about("group_by_words, with embeddings", most=1)] = 0.58


class Check(Struct, frozen=True, rename="camel", omit_defaults=True):
    """The part of a guideline that the hook enforces. In the file, one command needs no list around it."""

    never: tuple[str, ...] | str = ()
    before: tuple[str, ...] | str = ()
    needs: tuple[str, ...] | str = ()
    at_finish: bool = False
    paused: bool = False

    def commands(self) -> list[tuple[str, ...]]:
        """`never`, `before` and `needs`, each as a tuple."""
        return [(each,) if isinstance(each, str) else each for each in (self.never, self.before, self.needs)]

    def __str__(self) -> str:
        never, before, needs = ([f"`{command}`" for command in each] for each in self.commands())
        parts = [f"never {' or '.join(never)}"] if never else []
        if occasions := " or ".join(before + ["finishing"] * self.at_finish):
            duty = f"{' and '.join(needs)} must pass" if needs else "stop to read this"
            parts.append(f"{duty} before {occasions}")
        return "; ".join(parts)


class Guideline(Struct, frozen=True, rename="camel"):
    """An instruction that generalises statements. Only an active one is briefed."""

    id: str
    text: Annotated[str, Meta(min_length=1)]
    state: Literal["proposed", "active", "rejected", "retired", "withdrawn"] = "active"
    worded_by: str = USER  # Or "rules", for a statement taken as it is, or a judge.
    amends: str | None = None
    statements: tuple[str, ...] = ()
    unjudged: tuple[str, ...] = ()  # Those of its statements that only likeness put here.
    unrelated: tuple[str, ...] = ()  # Statements that a judge took out again.
    created: Time | None = None
    prompts: tuple[str, ...] = ()  # The ids of the latest messages in which the user said it.
    merged_into: str | None = None  # The proposal that a judge found to say the same.
    check: Check | None = None
    fired: int = 0  # How often its check refused, as of the last tick.

    @property
    def is_draft(self) -> bool:
        """Whether it is a new rule that waits in the words that the rules gave it."""
        return (self.state, self.worded_by, self.amends) == ("proposed", RULES, None)


class Contradiction(Struct, frozen=True):
    """Statements that cannot all be followed, on two sides."""

    id: str
    earlier: tuple[str, ...]
    later: tuple[str, ...]
    state: Literal["open", "settled", "withdrawn"] = "open"
    kept: Literal["earlier", "later", "both"] | None = None


def id_of(text: str, amends: str | None = None) -> str:
    """An id made from a guideline's words, so that a rejected draft is known when it comes again."""
    return digest(re.findall(r"[\w+#]+", mask(text).casefold()), amends)


def _decided(guideline: Fields) -> tuple[object, ...] | None:
    """The state, the text and the check, once the user has decided on them."""
    state = guideline.get("state", "active")
    is_decided = guideline and state not in ("proposed", "withdrawn")
    return (state, guideline["text"], guideline.get("check")) if is_decided else None


GUIDELINES = Collection(
    name="guidelines",
    noun="guideline",
    type=Guideline,
    layout=Keyed("guidelines"),
    file="habits/guidelines.json",
    archive="habits/guidelines.archive.json",
    finished=("rejected", "retired", "withdrawn"),
    dropped="retired",
    kept=("fired", "unjudged", "unrelated"),
    routine=("fire", "support", "weigh"),
    reserved=lambda _, before, after: _decided(before) != _decided(after),
)

CONTRADICTIONS = Collection(
    name="contradictions",
    noun="contradiction",
    type=Contradiction,
    layout=Keyed("contradictions"),
    file="habits/contradictions.json",
    archive="habits/contradictions.archive.json",
    finished=("settled", "withdrawn"),
    dropped="withdrawn",
    reserved=changing("kept"),
)


def drafts_here(brain: OpenBrain) -> bool:
    """Whether this machine drafts guidelines, according to `drafted_on`."""
    named = brain.settings(GuidelineSettings).drafted_on.strip().lower()
    here = platform.node().lower() if named else ""
    return named in (here, here.partition(".")[0])


def is_prompt(event: "Event") -> bool:
    """Whether the user typed it. What a subagent takes for its user is the agent."""
    return (event.kind, event.speaker, event.agent) == ("message", "user", "")


def in_state(brain: OpenBrain, state: str) -> list[Guideline]:
    """The active guidelines, or the proposed ones, oldest first."""
    found = [each for each in brain.store.items(GUIDELINES) if each.state == state]
    return sorted(found, key=lambda each: each.created.timestamp() if each.created else 0)


def find_in_state(brain: OpenBrain, id: str, state: str) -> Guideline:
    """The guideline with this id or prefix. Raises InputError unless it is in that state."""
    guideline = brain.store.find(GUIDELINES, id)
    if guideline.state != state:
        raise InputError(f"Guideline {guideline.id} is {guideline.state}, not {state}.")
    return guideline
