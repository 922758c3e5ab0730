"""`brain.lessons`."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from brain._api.namespace import Namespace
from brain._app.tick import write_derived
from brain._core.brain import OpenBrain
from brain._features.costs.model import Cost, by_cost
from brain._features.lessons import edits, model, objections, receipts
from brain._features.lessons.advice import active, compiled
from brain._features.lessons.model import LESSONS, LessonSettings
from brain._features.lessons.receipts import Receipt
from brain._senses.errors import InputError
from brain._senses.shell import triggers

if TYPE_CHECKING:
    from brain._features.lessons.backtest import Backtest


class Advice(Struct, frozen=True):
    """A lesson that a command is about to run into."""

    id: str
    text: str
    stop: bool  # Whether the user has asked for such calls to be refused.


class Lesson(Struct, frozen=True, kw_only=True):
    """A mistake that was learned from, with its fix, triggers and record."""

    id: str
    text: str  # Its line in the briefing.
    state: str
    fix: str
    fixed_by: str | None  # The event that its fix came from.
    triggers: list[str]  # Those that can fire.
    stop: bool
    systems: list[str]  # Where it holds. Empty means anywhere.
    shells: list[str]
    sessions: int
    failures: int
    last_failed: datetime | None
    evidence: list[str]  # The ids of its latest failures.
    receipt: Receipt
    cost: Cost  # From its failures to their recoveries, as of the last tick.
    pathway: str
    merged_into: str | None


class Failure(Struct, frozen=True):
    """One of a lesson's failures that is still in the activity."""

    id: str
    ts: datetime
    call: str


class Lessons(Namespace):
    def get(self, id: str) -> Lesson:
        """One lesson, finished or not."""
        return _shown(self._brain, self._brain.store.find(LESSONS, id))

    def failures(self, id: str) -> builtins.list[Failure]:
        """A lesson's evidence, as far as the activity still holds it."""
        events = filter(None, map(self._brain.activity.get, self._brain.store.find(LESSONS, id).evidence))
        return [Failure(event.id, event.ts, event.command or event.text) for event in events]

    def add(
        self,
        text: str,
        *,
        fix: str | None = None,
        triggers: Sequence[str] | None = None,
        systems: Sequence[str] | None = None,
        shells: Sequence[str] | None = None,
    ) -> Lesson:
        """Write a lesson. Each trigger is a command, such as `git push --force`."""
        added = edits.add(self._brain, text, fix=fix, triggers=triggers, systems=systems, shells=shells)
        write_derived(self._brain)
        return _shown(self._brain, added)

    def edit(
        self,
        id: str,
        *,
        text: str | None = None,
        fix: str | None = None,
        triggers: Sequence[str] | None = None,
        systems: Sequence[str] | None = None,
        shells: Sequence[str] | None = None,
    ) -> Lesson:
        """Replace what is given. No rule changes triggers that were set here."""
        lesson = edits.edit(
            self._brain, id, text=text, fix=fix, triggers=triggers, systems=systems, shells=shells
        )
        return _shown(self._brain, lesson)

    def merge(self, id: str, into: str) -> Lesson:
        """Fold one lesson into another with the same cause, and return that one."""
        return _shown(self._brain, edits.merge(self._brain, id, into))

    def dismiss(self, id: str, reason: str = "") -> Lesson:
        """Drop a lesson for good, however often its mistake recurs."""
        return _shown(self._brain, edits.dismiss(self._brain, id, reason))

    def stop(self, id: str, *, off: bool = False) -> Lesson:
        """Have the hook refuse the calls that meet a lesson's trigger, or with `off` only remind again."""
        return _shown(self._brain, edits.stop(self._brain, id, not off))

    def backtest(self, id: str | None = None, *, trigger: str | None = None) -> builtins.list[Backtest]:
        """Try one lesson, a trigger that is not yet in any, or all lessons on the kept activity."""
        from brain._features.lessons.backtest import backtest

        brain = self._brain
        if id and trigger:
            raise InputError("Give a lesson or a trigger, not both.")
        if trigger is not None:
            tried = [model.Lesson(id="", summary="", triggers=(edits.trigger_from(trigger),), pinned=True)]
        elif id:
            tried = [brain.store.find(LESSONS, id)]
        else:
            tried = [each for each in active(brain) if each.triggers]
        return backtest(brain, tried)

    def list(self, *, finished: bool = False) -> builtins.list[Lesson]:
        """The active lessons or else the retired, dismissed and merged ones, the costliest first."""
        brain = self._brain
        objections.load(brain)
        found = by_cost(brain, brain.store.items(LESSONS, finished=finished))
        return [_shown(brain, lesson, cost) for lesson, cost in found]


def advice(brain: OpenBrain, command: str, cwd: str, shell: str | None) -> list[Advice]:
    """The lessons that a command is about to run into."""
    found = triggers.advise(compiled(brain), command, cwd, shell=shell)
    return [Advice(each["id"], each["text"], each["stop"]) for each in found]


def _shown(brain: OpenBrain, lesson: model.Lesson, cost: Cost | None = None) -> Lesson:
    return Lesson(
        id=lesson.id,
        text=lesson.text,
        state=lesson.state,
        fix=lesson.safe_fix,
        fixed_by=None if lesson.objection else lesson.fixed_by,
        triggers=[each.described for each in lesson.triggers if each.trusted or each.probe],
        stop=bool(lesson.stop),
        systems=list(lesson.systems),
        shells=list(lesson.shells),
        sessions=lesson.sessions,
        failures=lesson.failures,
        last_failed=lesson.last_failed,
        evidence=list(lesson.evidence),
        receipt=receipts.receipt(lesson, brain.settings(LessonSettings)),
        cost=cost or by_cost(brain, [lesson])[0][1],
        pathway=lesson.pathway,
        merged_into=lesson.merged_into,
    )
