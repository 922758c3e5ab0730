"""Turns the learner's decisions into mutations: a lesson's counts, triggers, fix and retirement."""

import re
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.lessons import edits, history
from brain._features.lessons.attribution import resolve
from brain._features.lessons.calls import Call
from brain._features.lessons.fixes import Fix
from brain._features.lessons.history import History, Trial
from brain._features.lessons.mistake import Cause, Trigger
from brain._features.lessons.model import EVIDENCE_LIMIT, LESSONS, Lesson, LessonSettings
from brain._features.lessons.receipts import Deliveries
from brain._features.lessons.trigger_rules import (
    explains,
    fires_on_fix,
    heeding_trigger,
    narrowed,
    tracked,
    triggers_met,
)
from brain._senses.shell import programs
from brain._senses.system import in_scope
from brain._senses.text import one_line
from brain._store.event import Event
from brain._store.mutation import Push
from brain._store.transaction import Transaction

_CONTRADICTED = 3  # Recent successes that rule a trigger out.
_MAX_TRIGGERS = 12


class Outcome(Struct, frozen=True):
    """An agent that had been given a lesson heeded it, or made its mistake again."""

    lesson: Lesson
    event: Event
    session: str
    heeded: bool


class LessonWriter:
    """The lessons within one transaction. A change that an event causes is counted once for that event."""

    def __init__(
        self, brain: OpenBrain, tx: Transaction, past: History, trials: dict[str, list[Trial]]
    ) -> None:
        self._brain, self._tx, self._past, self._trials = brain, tx, past, trials
        self._active = {lesson.id: lesson for lesson in brain.store.items(LESSONS)}
        self._deliveries = Deliveries(brain.root)
        self.outcomes: list[Outcome] = []

    def get(self, id: str) -> Lesson | None:
        """The lesson that stands for a cause, whatever its state."""
        return self._active.get(id) or resolve(self._brain, id)

    def explaining(self, call: Call) -> Lesson | None:
        """The lesson that accounts for a failure which is silent or unclear about its cause."""
        return next((lesson for lesson in self._relevant_to(call) if explains(lesson, call)), None)

    def holding(self, call: Call) -> Lesson | None:
        """The active lesson that a failure has been counted under."""
        return next((each for each in self._active.values() if call.event.id in each.evidence), None)

    def matches_dismissed(self, call: Call) -> bool:
        """Whether a call meets the trigger of a dismissed lesson, which must not return renamed."""
        finished = self._brain.store.items(LESSONS, finished=True)
        return any(triggers_met(lesson, call) for lesson in finished if lesson.state == "dismissed")

    def add_failure(self, call: Call, cause: Cause, under: Lesson | None = None) -> None:
        """Count a failure under its cause's lesson, creating the lesson and a trigger where needed."""
        lesson = under or self.get(cause.id) or self._create(call, cause)
        if lesson.state == "dismissed" or call.event.id in lesson.evidence:
            return
        if lesson.fixed_by and call.diagnosis and call.diagnosis.step.simple.text == lesson.fix:
            values: dict[str, Any] = {"fix": "", "fixed_by": None, "heeded_by": cause.heeded_by}
            lesson = self._change(lesson, "fix", "its fix failed in the same way", set=values, guard=["fix"])
        if lesson.objection:  # An earlier release learned it. Without its fix it can be briefed again.
            values = {"summary": cause.summary, "fix": "", "fixed_by": None, "heeded_by": cause.heeded_by}
            lesson = self._change(lesson, "fix", f"its fix {lesson.objection}", set=values, guard=["fix"])
        self._add_trigger(self.add_repeat(call, lesson), call, cause.candidates)

    def add_repeat(self, call: Call, lesson: Lesson) -> Lesson:
        """Count a failure under a lesson, which comes back if it had retired."""
        event, known = call.event, bool(lesson.failures) or lesson.kind == "written"
        if lesson.state == "retired" and event.ts >= (lesson.retired or event.ts):
            back, once = {"state": "active"}, f"revive {event.id}"
            lesson = self._change(lesson, "revive", lesson.summary, set=back, guard=["state"], once=once)
        period = self._period(lesson, call)
        add = {f"failed_{period}": 1, f"chances_{period}": 1}
        add |= {"hidden": 1} if event.ok else {}
        push = {"evidence": Push([event.id], EVIDENCE_LIMIT)}
        if call.session not in lesson.hurt:
            add["sessions"], push["hurt"] = 1, Push([call.session], EVIDENCE_LIMIT)
        latest = {"last_failed": max(event.ts, lesson.last_failed or event.ts), **_wider_scope(lesson, call)}
        reason, once = f"{one_line(event.command or event.text, 80)} failed", f"failed {event.id}"
        lesson = self._change(lesson, "repeat", reason, set=latest, add=add, push=push, once=once)
        if known and period == "since":
            self.outcomes.append(Outcome(lesson, event, call.session, heeded=False))
        return self._add_trials(lesson, dict.fromkeys(triggers_met(lesson, call), history.failed_trial(call)))

    def add_success(self, call: Call) -> None:
        """Count a call that worked for each lesson whose fix it took or whose trigger it met."""
        for lesson in self._relevant_to(call):
            too_early = lesson.created and call.event.ts < lesson.created
            if too_early or lesson.objection or lesson.id in call.event.prevented:
                continue
            if lesson.rules.always_fails and call.complains and triggers_met(lesson, call):
                continue  # It may be the same mistake behind a pipe, in other words.
            met = [each for each in triggers_met(lesson, call) if not self._is_cured(each, call)]
            trials = {
                each: new for each in met if (new := history.passed_trial(call, each, lesson.rules.exact))
            }
            heeded = not met and lesson.heeded_by is not None and bool(call.matching(lesson.heeded_by))
            period = self._period(lesson, call) if heeded or trials else ""
            if heeded or any(each.trusted for each in trials):
                avoided = "the fix was taken" if period == "since" else "done right without being told"
                reason = avoided if heeded else "its trigger worked"
                self._change(lesson, "chance", reason, add={f"chances_{period}": 1}, once=call.event.id)
            if heeded and period == "since":
                self.outcomes.append(Outcome(lesson, call.event, call.session, heeded=True))
            if trials and not lesson.pinned:
                self._retire_if_working(self._add_trials(lesson, trials), call)

    def add_prevented(self, call: Call) -> None:
        """Count a call for each lesson whose mistake a cure or a repair kept it from making."""
        for lesson in filter(None, map(self._active.get, call.event.prevented)):
            if call.event.id not in lesson.evidence:
                once = f"prevented {call.event.id}"
                self._change(lesson, "prevent", "the call was put right", add={"prevented": 1}, once=once)

    def set_tool_fix(self, id: str, later: Call, added: list[str]) -> None:
        """Give the arguments that worked to a lesson on a tool, unless it already says what to do."""
        if (lesson := self._active.get(id)) and not lesson.fix and lesson.summary.endswith('".'):
            fix = f"{one_line(later.event.tool, 60)}({', '.join(f'{name}=…' for name in added)})"
            values, once = {"fix": fix, "fixed_by": later.event.id}, f"fix {later.event.id}"
            self._change(lesson, "fix", f"{fix} worked", set=values, guard=["fix"], once=once)

    def set_fix(self, id: str, cause: Cause, later: Call, fix: Fix) -> None:
        lesson = self._active.get(id)
        if lesson and not replace(lesson, fix=fix.text, fixed_by=later.event.id).objection:
            heeded_by, once = cause.heeded_by or heeding_trigger(lesson, fix), f"fix {later.event.id}"
            values = {"fix": fix.text, "fixed_by": later.event.id, "heeded_by": heeded_by}
            if fix.moved:  # Hosts do not always report the right folder, and many may lack a script.
                values["summary"] = re.sub(r"(?<=not defined in )`[^`]*`", "every folder", lesson.summary)
            self._change(lesson, "fix", f"{fix.text} worked", set=values, guard=["fix", "summary"], once=once)

    def narrow_triggers(self, lesson: Lesson, cause: Cause, failed: Call, later: Call, fix: Fix) -> None:
        """Replace the triggers that fire on a fix by one that blames what the fix changed."""
        if lesson.pinned or not failed.diagnosis or lesson.rules.by_correction:
            return
        if fix.prepares:
            cure = programs.head(fix.step)
            cured = [
                replace(t, unless_after=cure) if t.command and not (t.probe or t.shape) else t
                for t in lesson.triggers
            ]
            self._set_triggers(lesson, cured, f"it is cured by {cure}")
            return
        too_broad = [each for each in lesson.triggers if fires_on_fix(each, later, fix)]
        kept = [each for each in lesson.triggers if each not in too_broad]
        candidates = narrowed([*too_broad, *cause.candidates], failed.diagnosis.step, later, fix)
        self._add_trigger(self._set_triggers(lesson, kept, "it fires on the fix"), failed, candidates)
        self.confirm_triggers(lesson.id)

    def widen(self, id: str, trigger: Trigger) -> None:
        """Add a trigger for calls that have not failed yet, but would for the same cause."""
        lesson = self._active.get(id)
        if lesson and not lesson.pinned and str(trigger) not in map(str, lesson.triggers):
            self._set_triggers(lesson, [*lesson.triggers, trigger], f"{trigger} has the same cause")

    def confirm_triggers(self, id: str) -> None:
        """Trust the triggers that have only ever failed, now that a call was changed or given up."""
        if (lesson := self._active.get(id)) and not lesson.pinned:
            failed = {each: [one.failed for one in self._trials_of(lesson, each)] for each in lesson.triggers}
            judged = [replace(t, trusted=t.trusted or set(failed[t]) == {True}) for t in lesson.triggers]
            self._set_triggers(lesson, judged, "the same call was not made to work")

    def merge(self, id: str, into: str) -> None:
        """Merge two lessons, unless a person has had a hand in either."""
        pair = [self._active[each] for each in (id, into) if each in self._active and id != into]
        if len(pair) == 2 and all(each.fixed_by and not each.pinned and each.stop is None for each in pair):
            del self._active[id]
            self._cache(edits.fold(self._tx, *pair))

    def _is_cured(self, trigger: Trigger, call: Call) -> bool:
        """Whether a call worked because it took the fix, in a call of its own just before."""
        return bool(trigger.unless_after) and self._past.was_prepared(trigger, call)

    @cached_property
    def _by_program(self) -> dict[str, list[str]]:
        """The lessons that a call of each program could meet. Those under "" could be met by any call."""
        index: dict[str, list[str]] = {}
        for lesson in self._active.values():
            names = [each.program for each in (*tracked(lesson), lesson.heeded_by) if each]
            for program in dict.fromkeys([*names, ""] if lesson.symptom else names):
                index.setdefault(program, []).append(lesson.id)
        return index

    def _relevant_to(self, call: Call) -> list[Lesson]:
        names = ["", *(step.program for step in call.steps)]
        ids = dict.fromkeys(id for program in names for id in self._by_program.get(program, ()))
        return [self._active[id] for id in ids if id in self._active and call.in_scope_of(self._active[id])]

    def _create(self, call: Call, cause: Cause) -> Lesson:
        kind = cause.kind
        lesson = Lesson(
            id=cause.id,
            summary=cause.summary,
            kind=kind.name,
            triggers=(kind.probe_trigger,) if kind.probe_trigger else (),
            heeded_by=cause.heeded_by,
            symptom=cause.symptom,
            systems=(call.system,) if kind.scope == "machine" and call.system else (),
            shells=(call.shell,) if kind.scope != "project" and call.shell else (),
            created=call.event.ts,
        )
        return self._cache(self._tx.create(LESSONS, lesson, "learn", cause.summary))

    def _add_trigger(self, lesson: Lesson, call: Call, candidates: list[Trigger]) -> None:
        """If no trigger warns of a call, adopt the broadest candidate that never worked, or the narrowest."""
        covered = any(each.trusted and call.matching(each) for each in lesson.triggers)
        if covered or lesson.pinned or len(lesson.triggers) >= _MAX_TRIGGERS:
            return
        chosen, successes = None, []
        for chosen in filter(call.matching, candidates):
            if not (successes := self._past.successes(chosen, call, lesson.rules.exact)):
                break
        if lesson.rules.by_correction:  # It has been tried on the calls since the first failure.
            successes = []
        contradicted = len(successes) >= _CONTRADICTED and not lesson.rules.exact
        if chosen and not contradicted and str(chosen) not in map(str, lesson.triggers):
            chosen = self._judge(lesson, chosen, [*successes, history.failed_trial(call)])
            self._set_triggers(lesson, [*lesson.triggers, chosen], f"{chosen} is to blame")

    def _add_trials(self, lesson: Lesson, new: dict[Trigger, Trial]) -> Lesson:
        """Add a trial to each of some triggers, and trust or distrust them accordingly."""
        if lesson.pinned or not new:
            return lesson
        judged = {
            each: self._judge(lesson, each, [*self._trials_of(lesson, each), new[each]]) for each in new
        }
        reason = "it fails again" if any(trial.failed for trial in new.values()) else "it has worked lately"
        return self._set_triggers(lesson, [judged.get(each, each) for each in lesson.triggers], reason)

    def _judge(self, lesson: Lesson, trigger: Trigger, trials: list[Trial]) -> Trigger:
        """Store a trigger's trials, and return the trigger with the trust that they earn it."""
        trials = self._trials[f"{lesson.id} {trigger}"] = history.latest_trials(trials)
        return replace(trigger, trusted=history.is_trusted(trigger, trials, lesson.rules))

    def _trials_of(self, lesson: Lesson, trigger: Trigger) -> list[Trial]:
        return self._trials.get(f"{lesson.id} {trigger}", [])

    def _retire_if_working(self, lesson: Lesson, call: Call) -> None:
        needed = self._brain.settings(LessonSettings).retire_after
        records = (self._trials_of(lesson, each) for each in tracked(lesson))
        if all(history.works_now(trials, lesson.rules, lesson.last_failed, needed) for trials in records):
            values = {"state": "retired", "retired": call.event.ts}
            reason = f"{tracked(lesson)[0]} works now"
            self._change(lesson, "retire", reason, set=values, guard=["state", "last_failed"])

    def _set_triggers(self, lesson: Lesson, triggers: list[Trigger], reason: str) -> Lesson:
        if tuple(triggers) == lesson.triggers:
            return lesson
        return self._change(lesson, "trigger", reason, set={"triggers": triggers}, guard=["triggers"])

    def _change(self, lesson: Lesson, type: str, reason: str, **effect: Any) -> Lesson:
        return self._cache(self._tx.change(LESSONS, lesson.id, type, reason, **effect))

    def _cache(self, lesson: Lesson) -> Lesson:
        """Bring the active lessons and their index up to date with a changed lesson."""
        before = self._active.pop(lesson.id, None)
        if lesson.state == "active":
            self._active[lesson.id] = lesson
        if not before or (before.triggers, before.heeded_by) != (lesson.triggers, lesson.heeded_by):
            vars(self).pop("_by_program", None)
        return lesson

    def _period(self, lesson: Lesson, call: Call) -> str:
        return "since" if self._deliveries.was_told(lesson.id, call.event) else "before"


def _wider_scope(lesson: Lesson, call: Call) -> dict[str, tuple[str, ...]]:
    """The lesson's systems and shells, where they must grow to take in a call."""
    scopes = {"systems": (lesson.systems, call.system), "shells": (lesson.shells, call.shell)}
    return {name: (*scope, here) for name, (scope, here) in scopes.items() if not in_scope(scope, here)}
