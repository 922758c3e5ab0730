"""A lesson, its triggers, and the settings that govern both."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Literal

from msgspec import Meta, Struct

from brain._senses import safety
from brain._senses.events import digest
from brain._senses.text import one_line
from brain._store.collection import Collection
from brain._store.layout import Keyed
from brain._store.mutation import Fields
from brain._store.settings import Settings, about

EVIDENCE_LIMIT = 20

Time = Annotated[datetime, Meta(tz=True)]

# Their summaries say what to do, so only a short example adds anything.
_SELF_EXPLAINING = {
    "equals",
    "backslash",
    "escaping",
    "quoting",
    "first",
    "folder",
    "glob",
    "ignored",
    "in-place",
    "shim",
    "translation",
}
_SHORT_FIX = 60
_LONGEST_LINE = 1200
_PROBED = {
    "program": ", while it is not on PATH",
    "executable": ", while it is not executable",
    "path": ", if it is not there",
    "glob": ", if it matches nothing",
}


class LessonSettings(Settings, frozen=True):
    section = "lessons"
    doubtful_sessions: Annotated[int, about("Sessions in which a doubtful mistake must occur", least=1)] = 2
    doubtful_calls: Annotated[int, about("Or calls, where the error reads as misuse", least=1)] = 3
    fix_calls: Annotated[int, about("How many calls after a failure are searched for its fix")] = 6
    retire_after: Annotated[int, about("Successes in a row that retire a lesson", least=1, most=10)] = 3
    half_life_days: Annotated[float, about("Days without a failure that halve a rank", least=1)] = 30
    stale_days: Annotated[int, about("Days unmet after which prune retires a lesson", least=1)] = 180
    stop_after: Annotated[int, about("Repeats after telling before stopping is proposed", least=1)] = 3
    stop_above: Annotated[float, about("And the failure rate that they must prove", most=1)] = 0.2
    enough_chances: Annotated[int, about("Chances before and since that a receipt needs", least=1)] = 5


class Trigger(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The part of a command that is to blame. One step must meet every condition."""

    command: str = ""  # The program and its subcommands.
    has: tuple[str, ...] = ()  # Words among its arguments; `*` stands for any text in one part of a path.
    lacks: tuple[str, ...] = ()
    mentions: str = ""  # A word in its inline script.
    shape: str = ""  # A name in `senses.shapes`.
    folder: str = ""
    path: str = ""  # The first part of a relative path.
    probe: Literal["", "program", "executable", "path", "glob"] = ""
    trusted: bool = True  # Whether history says to warn when no probe answers.

    def __str__(self) -> str:
        shape = "" if self.shape == "implied-project" else self.shape  # Its folder says as much.
        parts = {
            "": " ".join([self.command, *self.has]).strip(),
            "without ": " ".join(self.lacks),
            "mentioning ": self.mentions,
            "with " if self.command else "any ": shape.replace("-", " "),
            "a path under ": self.path,
            "in ": self.folder,
        }
        return " ".join(f"{label}{value}" for label, value in parts.items() if value)

    @property
    def program(self) -> str:
        return self.command.partition(" ")[0]

    @property
    def described(self) -> str:
        return f"{self}{_PROBED.get(self.probe, '')}"


class Lesson(Struct, frozen=True, kw_only=True):
    """The root cause behind a group of failures."""

    id: str
    summary: str
    state: Literal["active", "retired", "dismissed", "merged"] = "active"
    kind: str = "written"  # The kind of mistake, unless a person wrote the lesson.
    fix: str = ""  # What did the job instead.
    fixed_by: str | None = None
    triggers: tuple[Trigger, ...] = ()
    heeded_by: Trigger | None = None  # What taking the fix looks like.
    symptom: str = ""  # Text by which the output of a failed call gives it away.
    pinned: bool = False  # A person chose the triggers, so no rule changes them.
    stop: bool | None = None  # None until the user has decided.
    systems: tuple[str, ...] = ()
    shells: tuple[str, ...] = ()
    merged_into: str | None = None
    created: Time | None = None
    retired: Time | None = None
    last_failed: Time | None = None
    sessions: int = 0  # How many it has hurt.
    failed_before: int = 0
    chances_before: int = 0
    failed_since: int = 0
    chances_since: int = 0
    evidence: tuple[str, ...] = ()
    hurt: tuple[str, ...] = ()  # The latest of those sessions.

    @property
    def text(self) -> str:
        """Its line in the briefing."""
        parts = [self.summary + "." if self.summary[-1:].isalnum() else self.summary]
        if self.kind in ("option", "program", "module") and (others := self._others()):
            parts.append(f"Likewise {', '.join(f'`{each}`' for each in others[:5])}.")
        return one_line(" ".join([*parts, self.remedy]), _LONGEST_LINE)

    @property
    def objection(self) -> str:
        """Why the fix that it learned must not be passed on, or "". What a person wrote is theirs to say."""
        return _objection(self.fix, self.kind, self.summary) if self.fixed_by else ""

    @property
    def safe_fix(self) -> str:
        return "" if self.objection else self.fix

    @property
    def remedy(self) -> str:
        crowds = self.kind in _SELF_EXPLAINING and (len(self.fix) > _SHORT_FIX or "…" in self.fix)
        if not self.safe_fix or (self.fixed_by and crowds):
            return ""
        return f"{'What worked' if self.fixed_by else 'Instead'}: `{self.fix}`."

    def _others(self) -> list[str]:
        """What its later triggers blame that the summary does not name."""
        first, *later = self.triggers or [Trigger()]
        alike = [each for each in later if self.kind != "option" or each.program == first.program]
        names = (each.mentions or " ".join([each.command, *each.has]) for each in alike)
        return [name for name in dict.fromkeys(names) if name and f"`{name}`" not in self.summary]

    @property
    def failures(self) -> int:
        return self.failed_before + self.failed_since

    @property
    def pathway(self) -> str:
        return f"habit:{self.id}"


@lru_cache(maxsize=4096)
def _objection(fix: str, kind: str, summary: str) -> str:
    """The failed call is gone by now, so this goes by what the summary quotes of it and of its error."""
    quotes = re.match(r'(?:The host refuses )?`([^`]+)`(?: fails)?: (".*)', summary)
    failed, error = quotes.groups() if quotes else ("", "")
    return safety.objection(fix, failed, f"The host refuses: {error}" if kind == "refused" else error)


def lesson_id(kind: str, subject: str) -> str:
    """Readable, and the same on every machine that meets the cause."""
    words = re.findall(r"[a-z0-9]{1,16}", subject.lower())[: 4 if kind == "written" else 3]
    return "-".join([*words, *([kind] if kind != "written" or not words else []), digest(kind, subject)[:4]])


def _touches_a_stop(type: str, before: Fields, after: Fields) -> bool:
    """Whether a change decides on a stop, or edits a lesson that stops calls. Learning may still count."""
    is_edit = type in ("add", "edit", "dismiss", "merge", "reword", "undo")
    return before.get("stop") != after.get("stop") or (is_edit and bool(before.get("stop")))


LESSONS = Collection(
    name="lessons",
    noun="lesson",
    type=Lesson,
    layout=Keyed("lessons"),
    file="weights/lessons.json",
    archive="weights/lessons.archive.json",
    finished=("retired", "dismissed", "merged"),
    dropped="dismissed",
    kept=(
        *("created", "retired", "last_failed", "sessions", "evidence", "hurt"),
        *("failed_before", "chances_before", "failed_since", "chances_since"),
    ),
    routine=("chance", "repeat", "trigger"),
    reserved=_touches_a_stop,
)
