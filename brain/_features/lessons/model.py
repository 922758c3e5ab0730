"""A lesson as it is stored, and the settings of the feature."""

from functools import cache
from typing import Annotated, Literal

from msgspec import Struct

from brain._core.settings import Settings, about
from brain._features.lessons import objections
from brain._features.lessons.mistake import SETS_UP_THE_SHELL, Kind, Trigger
from brain._senses.text import one_line
from brain._store.collection import Collection, Time
from brain._store.layout import Keyed
from brain._store.mutation import Fields

EVIDENCE_LIMIT = 20


_LONGEST_LINE = 1200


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
    hidden: int = 0  # Failures in calls that reported success, as behind a pipe.
    prevented: int = 0  # Calls in which a cure or a repair kept the mistake from happening.
    evidence: tuple[str, ...] = ()
    hurt: tuple[str, ...] = ()  # The latest of those sessions.

    @property
    def rules(self) -> Kind:
        """The record of its kind. A kind that this release does not know has the defaults."""
        return _kind_named(self.kind)

    @property
    def text(self) -> str:
        """Its line in the briefing."""
        parts = [self.summary + "." if self.summary[-1:].isalnum() else self.summary]
        alike, missing = self._others()
        if self.rules.lists_others and alike:
            parts.append(f"Likewise {alike}.")
        if missing:
            parts.append(f"Also missing: {missing}.")
        return one_line(" ".join([*parts, self.remedy]), _LONGEST_LINE)

    @property
    def objection(self) -> str:
        """Why the fix that it learned must not be passed on, or "". What a person wrote is theirs to say."""
        return objections.objection(self.fix, self.kind, self.summary) if self.fixed_by else ""

    @property
    def safe_fix(self) -> str:
        return "" if self.objection else self.fix

    @property
    def remedy(self) -> str:
        """The sentence that gives its fix, or "" if there is none worth showing."""
        if not self.safe_fix or (self.fixed_by and self.rules.says_remedy):  # One instance adds nothing.
            return ""
        return f"{'What worked' if self.fixed_by else 'Instead'}: `{self.fix}`."

    def _others(self) -> tuple[str, str]:
        """What its later triggers blame that the summary does not name: its like, and missing things."""
        first, *later = self.triggers or [Trigger()]
        alike, missing = [], []
        for each in later:
            name = f"`{each.mentions or ' '.join([each.command, *each.has])}`"
            if name == "``" or name in self.summary or each.shape.startswith("script") or not each.trusted:
                continue
            if _form(each) != _form(first):
                is_missing = each.probe == "program" or (each.mentions and each.shape == "no-environment")
                missing += [name] if is_missing else []
            elif self.rules.lists_others == "any" or each.program == first.program:
                alike.append(name)
        return _listed(alike), _listed(missing)

    @property
    def is_worth_briefing(self) -> bool:
        """Whether its line gives a fix or a clear cause that still holds. If not, it is only a reminder."""
        if self.kind == "written" or self.pinned or self.stop:
            return not self.objection
        rules, recurred = self.rules, self.sessions > 1
        advises = rules.says_remedy or bool(self.fix) or not self.summary.endswith('".')
        explains = rules.names_cause and (recurred or not rules.often_cured)  # Once, it may have passed.
        # An agent may never notice a hidden failure, and the call often does what was wanted all the same.
        unmistakable = self.about_machine and (recurred or not rules.blames)
        fires = any(each.trusted or each.probe for each in self.triggers)
        confirmed = recurred and bool(self.fix) and (fires or not rules.says_remedy)
        mattered = self.failures > self.hidden or unmistakable or confirmed
        holds = not self._is_refuted and (recurred or not self._was_supplied)
        return (advises or explains) and mattered and holds and not self.objection

    @property
    def _was_supplied(self) -> bool:
        """Whether a missing program, module or plugin was then installed, as it may have been for good."""
        first, then, _ = self.fix.partition(" && ")
        lasts = "activate" not in first and first.partition(" ")[0] not in {"cd", *SETS_UP_THE_SHELL}
        return self.kind in ("needs", "module", "subcommand") and bool(self.fixed_by and then) and lasts

    @property
    def _is_refuted(self) -> bool:
        """Whether it says that calls fail, and they have worked since."""
        rules = self.rules
        if rules.says_remedy or rules.often_cured or rules.scope == "shell" or self.kind == "tool":
            return False
        return not any(each.trusted for each in self.triggers) and (bool(self.triggers) or not self.fix)

    @property
    def about_machine(self) -> bool:
        """Whether it would hold in any other project on the same system and shell."""
        about = self.rules.about_machine
        return about(self.triggers, self.fix) if callable(about) else about

    @property
    def failures(self) -> int:
        return self.failed_before + self.failed_since

    @property
    def pathway(self) -> str:
        return f"habit:{self.id}"


@cache
def _kind_named(name: str) -> Kind:
    from brain._features.lessons.kinds import BY_NAME  # Most commands never need the kinds.

    return BY_NAME.get(name) or Kind(name)


def _form(trigger: Trigger) -> tuple[object, ...]:
    return trigger.probe, bool(trigger.mentions), bool(trigger.has), trigger.lacks


def _listed(names: list[str]) -> str:
    return ", ".join(list(dict.fromkeys(names))[:5])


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
        *("failed_before", "chances_before", "failed_since", "chances_since", "hidden", "prevented"),
    ),
    routine=("chance", "prevent", "repeat", "trigger"),
    reserved=_touches_a_stop,
)
