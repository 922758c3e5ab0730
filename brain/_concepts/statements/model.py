"""A statement, the names that a person set by hand, and the settings."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from brain._senses import clock
from brain._store.collection import Collection, Time
from brain._store.layout import Keyed, Lines
from brain._store.mutation import Fields
from brain._store.settings import Settings

SplitAspect = Literal["identity", "knowledge", "decision", "event", "problem", "relationship"]
WholeAspect = Literal["directive", "preference", "habit", "belief", "goal", "task"]
SPLIT_ASPECTS: tuple[str, ...] = get_args(SplitAspect)
ASPECTS: tuple[str, ...] = (*SPLIT_ASPECTS, *get_args(WholeAspect))


_SINGLE_VALUED = (
    *("lives in", "based in", "works at", "works for", "reports to", "owned by", "led by"),
    *("runs on", "hosted on", "deploys to", "owner", "role", "status", "version", "deadline", "api style"),
)


class StatementSettings(Settings, frozen=True):
    section = "statements"
    single_valued: Annotated[
        tuple[str, ...], Meta(description="Predicates with one object at a time: a new one ends the old")
    ] = _SINGLE_VALUED


class Claim(Struct, frozen=True, kw_only=True):
    """A statement to be. It needs a text, or a subject, a predicate and an object."""

    text: str = ""
    aspect: str = "knowledge"
    subject: str = ""
    predicate: str = ""
    object: str = ""
    episode: str = ""
    asserted_by: str = "user"
    confirmed: bool = False
    valid_at: datetime | None = None  # Otherwise what the text says, or else when it was said.
    replaces: tuple[str, ...] = ()
    single_valued: bool = False


class Repeat(Struct, frozen=True):
    """A later time at which the same was said."""

    at: Time
    episode: str


class Statement(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel"):
    """One fact or preference, with the time it held and the episode it came from."""

    id: str
    aspect: Literal[SplitAspect, WholeAspect]
    text: str
    subject: str = ""
    predicate: str = ""
    object: str = ""
    single_valued: bool = False
    state: Literal["current", "superseded", "retired", "rejected"]
    valid_at: Time
    invalid_at: Time | None = None
    invalidated_by: str | None = None
    replaces: tuple[str, ...] = ()  # What it ended on request, as opposed to by rule.
    episode: str
    asserted_by: str
    confirmed: bool
    recorded_at: Time
    repeats: tuple[Repeat, ...] = ()
    forgotten: bool = False  # Its episode was forgotten.

    def holds(self, when: datetime) -> bool:
        ended = self.invalid_at <= when if self.invalid_at else self.state != "current"
        return self.was_true and self.valid_at <= when and not ended

    @property
    def was_true(self) -> bool:
        """Whether it has a place in history."""
        return self.state != "rejected" and not self.forgotten


class Alias(Struct, frozen=True, rename="camel"):
    """A name and the one that it stands for. One that stands for itself is never taken for a longer one."""

    id: str
    name: str
    same_as: str
    state: Literal["active", "archived"] = "active"


def _adopt(fields: Fields) -> Fields:
    """A statement that is written by hand needs only an id and its text. It is the user's own word."""
    now = clock.iso(clock.now())
    given = {
        "aspect": "knowledge",
        "state": "current",
        "episode": "",
        "assertedBy": "user",
        "confirmed": True,
    }
    return given | {"validAt": now, "recordedAt": now} | fields


STATEMENTS = Collection(
    name="statements",
    noun="statement",
    type=Statement,
    layout=Lines(),
    file="memory/statements.jsonl",
    archive="memory/statements.archive.jsonl",
    finished=("retired", "rejected"),
    dropped="retired",
    kept=("recorded_at", "repeats", "forgotten"),
    routine=("repeat",),
    adopt=_adopt,
    reserved=lambda _, before, after: bool(before.get("confirmed")) != bool(after.get("confirmed")),
)
ALIASES = Collection(
    name="aliases",
    noun="alias",
    type=Alias,
    layout=Keyed("aliases"),
    file="memory/aliases.json",
    archive="memory/aliases.archive.json",
)
