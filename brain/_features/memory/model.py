"""Episodes and statements as they are stored, and the settings of memory."""

import re
from collections.abc import Container
from datetime import datetime
from itertools import count
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from brain._core.brain import OpenBrain
from brain._core.settings import Settings, about
from brain._senses import clock
from brain._senses.events import digest
from brain._senses.text import one_line
from brain._store.collection import Collection, Time
from brain._store.layout import Keyed, Lines
from brain._store.mutation import Fields

FOLDER = "memory/episodes"
TEXT_LIMIT = 1_000_000
FIELD_LIMIT = 500
FRONT_MATTER = r"(?s)--- {0,80}\n(\s{0,80}[\w-]{1,80}:.{0,4000}?)\n--- {0,80}(?:\n|$)"
NOTE_SUFFIXES = (".md", ".markdown", ".txt")
STATEMENT_SOURCE = "statement"  # The source of an episode that is only a statement's own wording.
SUMMARY_SOURCE = "session summary"
NOTE_SOURCE = "note"


_SINGLE_VALUED = (
    *("lives in", "based in", "works at", "works for", "reports to", "owned by", "led by"),
    *("runs on", "hosted on", "deploys to", "owner", "role", "status", "version", "deadline", "api style"),
)


class RecallSettings(Settings, frozen=True):
    section = "recall"
    limit: Annotated[int, about("Hits in one answer, at most", least=1)] = 10
    tokens: Annotated[int, about("Budget of one answer, at four characters a token", least=1)] = 3000


class Draft(Struct, frozen=True, kw_only=True):
    """An episode before it is checked and stored. Without an `id` it gets one from its content."""

    text: str
    id: str = ""
    ts: datetime | None = None
    session: str = ""
    speaker: str = ""
    agent: str = ""
    source: str = ""
    labels: tuple[str, ...] = ()
    given_labels: tuple[str, ...] = ()  # From the user, and not from the source.
    saved_at: datetime | None = None  # Stands in for `ts`, but saving a file again does not change it.


class Episode(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel", gc=False):
    """A piece of source text, kept whole."""

    id: str
    ts: Time
    session: str = ""
    speaker: str = ""
    agent: str = ""
    source: str = ""
    labels: tuple[str, ...] = ()
    given_labels: tuple[str, ...] = ()  # Those of its labels that the user gave. A new version keeps them.
    text: str
    recorded_at: Time
    hash: str

    def digest(self, *, dated: bool) -> str:
        """What `hash` should be. The time counts only if the source gave it, or each reading would differ."""
        ts = self.ts if dated else None
        return digest(self.text, ts, self.session, self.speaker, self.agent, sorted(self.labels))

    @property
    def is_note(self) -> bool:
        return self.source.lower().endswith(NOTE_SUFFIXES)

    @property
    def body(self) -> str:
        """The text without a note's front matter."""
        if self.text.startswith("---") and (front := re.match(FRONT_MATTER, self.text)):
            return self.text[front.end() :].strip() or self.text
        return self.text


class Entry(Struct, frozen=True, omit_defaults=True, gc=False):
    """What the log says of an episode: which of its lines counts, if any."""

    id: str
    hash: str
    state: Literal["kept", "forgotten", "archived"] = "kept"
    texts: tuple[str, ...] = ()  # Hashes of the forgotten texts, to know them under another name.


EPISODES = Collection(
    name="episodes", noun="episode", type=Entry, finished=("forgotten", "archived"), routine=("remember",)
)


SplitAspect = Literal["identity", "knowledge", "decision", "event", "problem", "relationship"]
WholeAspect = Literal["directive", "preference", "habit", "belief", "goal", "task"]
SPLIT_ASPECTS: tuple[str, ...] = get_args(SplitAspect)
ASPECTS: tuple[str, ...] = (*SPLIT_ASPECTS, *get_args(WholeAspect))


class StatementSettings(Settings, frozen=True):
    section = "statements"
    single_valued: Annotated[
        tuple[str, ...], Meta(description="Predicates with one object at a time: a new one ends the old")
    ] = _SINGLE_VALUED


class Claim(Struct, frozen=True, kw_only=True):
    """A statement before it is checked and stored.

    It needs a text, or a subject, a predicate and an object.
    """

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
    state: Literal["current", "superseded", "archived", "retired", "rejected"]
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
        """Whether it was true at that time."""
        ended = self.invalid_at <= when if self.invalid_at else self.state != "current"
        return self.was_true and self.valid_at <= when and not ended

    @property
    def episodes(self) -> list[str]:
        """The ids of the episodes in which it was said. An episode from a prompt has the prompt's id."""
        return [self.episode, *(repeat.episode for repeat in self.repeats)]

    @property
    def is_superseded(self) -> bool:
        """Whether another has taken over. Those of long ago are `archived`."""
        return self.state in ("superseded", "archived")

    @property
    def was_true(self) -> bool:
        """Whether it is neither rejected nor forgotten."""
        return self.state != "rejected" and not self.forgotten


class Alias(Struct, frozen=True, rename="camel"):
    """A name and the one that it stands for. One that stands for itself is never taken for a longer one."""

    id: str
    name: str
    same_as: str
    state: Literal["active", "archived"] = "active"


EntityType = Literal[
    "person",
    "organization",
    "place",
    "event",
    "project",
    "task",
    "technology",
    "product",
    "standard",
    "concept",
]


class Entity(Struct, frozen=True, omit_defaults=True):
    """Something that statements are about. Only a type that a judge gave is stored, and without the name."""

    id: str
    name: str = ""
    type: EntityType | None = None


ENTITIES = Collection(name="entities", noun="entity", type=Entity, routine=("classify",))


def _adopt(fields: Fields) -> Fields:
    """Complete a statement that was written by hand, as confirmed by the user.

    It needs only an id and its text.
    """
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
    finished=("archived", "retired", "rejected"),
    dropped="retired",
    kept=("recorded_at", "repeats", "forgotten"),
    routine=("repeat", "archive"),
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


def is_forgotten(brain: OpenBrain, id: str) -> bool:
    entry = brain.store.get(EPISODES, id)
    return entry is not None and entry.state == "forgotten"


def summary_id(brain: OpenBrain, session: str) -> str:
    """The id of a session's summary. After one is forgotten, the next has another."""
    ids = (digest(SUMMARY_SOURCE, session, number) for number in count())
    return next(id for id in ids if not is_forgotten(brain, id))


def current(brain: OpenBrain, aspects: Container[str] = ASPECTS) -> list[Statement]:
    """What holds now, oldest first."""
    now = brain.now()
    holding = [each for each in brain.store.items(STATEMENTS) if each.aspect in aspects and each.holds(now)]
    return sorted(holding, key=lambda each: (each.valid_at, each.recorded_at))


def cited(statement: Statement) -> str:
    """A statement as a line of evidence: when, who, how often, and its text."""
    times = f", {len(statement.repeats) + 1} times" if statement.repeats else ""
    return f'{statement.valid_at:%Y-%m-%d} {one_line(statement.asserted_by, 40)}{times}: "{statement.text}"'
