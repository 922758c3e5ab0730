"""Makes the changes to lessons that learning decides on, each counted once for its event."""

from datetime import datetime
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from brain._concepts.lessons import programs, tallies
from brain._concepts.lessons.attribution import resolve
from brain._concepts.lessons.calls import Call
from brain._concepts.lessons.causes import PROBE_ONLY, Cause
from brain._concepts.lessons.fixes import Fix
from brain._concepts.lessons.model import EVIDENCE_LIMIT, LESSONS, Lesson, LessonSettings, Trigger
from brain._concepts.lessons.tallies import Trial
from brain._senses import told
from brain._senses.shell import Step
from brain._senses.system import holds
from brain._senses.text import one_line
from brain._store.activity import Event
from brain._store.mind import Mind
from brain._store.mutation import Push
from brain._store.transaction import Transaction

_HISTORY = 600  # Calls that a new trigger is tried on.
_CONTRADICTED = 3  # Successes among them that rule it out.
_MAX_TRIGGERS = 12
# These belong to the project. The rest belong to a system or a shell.
_HOLD_ANYWHERE = {"script", "project", "folder", "path", "ignored", "endpoint", "tool", "first"}
_HOLD_ON_ANY_SYSTEM = {"glob", "equals", "reserved", "dialect", "refused"}


class Outcome(Struct, frozen=True):
    """A lesson was heeded, or its mistake was made again."""

    lesson: Lesson
    event: Event
    session: str
    heeded: bool


class Keeper:
    def __init__(
        self, mind: Mind, tx: Transaction, trials: dict[str, list[Trial]], calls: list[Call]
    ) -> None:
        self._mind, self._tx, self._trials = mind, tx, trials
        self._calls = {call.event.id: call for call in calls}
        self._marks: dict[str, list[dict[str, str]]] = {}
        self.outcomes: list[Outcome] = []

    def call(self, id: str) -> Call | None:
        if id not in self._calls and (event := self._mind.activity.get(id)):
            self._calls[id] = Call(event)
        return self._calls.get(id)

    def lesson(self, id: str) -> Lesson | None:
        """The lesson that stands for a cause, whatever its state."""
        return self._active.get(id) or resolve(self._mind, id)

    def suspected(self, call: Call) -> Lesson | None:
        """The lesson whose trigger accounts for a failure that is silent or unclear about its cause."""
        found = call.diagnosis
        for lesson in self._holding(call):
            steps = [step for each in lesson.triggers if each.trusted for step in call.matching(each)]
            silent = not call.event.output.strip() and any(step.decisive for step in steps)
            unclear = (
                found and found.step in steps and (found.kind != "unexplained" or not found.step.decisive)
            )
            shown = lesson.symptom and lesson.symptom in call.event.output and not call.event.ok
            if shown or silent or unclear or (steps and lesson.pinned and not call.event.ok):
                return lesson
        return None

    def failure(self, call: Call, cause: Cause) -> None:
        lesson = self.lesson(cause.id) or self._create(call, cause)
        if lesson.state == "dismissed" or call.event.id in lesson.evidence:
            return
        lesson = self.repeat(call, lesson)
        covered = any(each.trusted and call.matching(each) for each in lesson.triggers)
        if not covered and not lesson.pinned and len(lesson.triggers) < _MAX_TRIGGERS:
            self._add_trigger(lesson, call, cause)

    def repeat(self, call: Call, lesson: Lesson) -> Lesson:
        event, repeated = call.event, bool(lesson.failures)
        if lesson.state == "retired" and (lesson.retired is None or event.ts >= lesson.retired):
            reason = "its mistake is back"
            lesson = self._change(
                lesson, "revive", reason, set={"state": "active"}, once=f"revive {event.id}"
            )
        period, new_session = self._period(lesson, call), call.session not in lesson.hurt
        lesson = self._change(
            lesson,
            "repeat",
            f"{one_line(event.command or event.text, 80)} failed",
            set={"last_failed": max(event.ts, lesson.last_failed or event.ts), **_widened(lesson, call)},
            add={f"failed_{period}": 1, f"chances_{period}": 1} | ({"sessions": 1} if new_session else {}),
            push={"evidence": Push([event.id], EVIDENCE_LIMIT)}
            | ({"hurt": Push([call.session], EVIDENCE_LIMIT)} if new_session else {}),
            once=f"failed {event.id}",
        )
        if repeated:
            self.outcomes.append(Outcome(lesson, event, call.session, heeded=False))
        failed = Trial(event.ts, event.id, call.session, failed=True)
        return self._tally(lesson, {each: failed for each in _tallied(lesson) if call.matching(each)})

    def success(self, call: Call) -> None:
        for lesson in self._holding(call):
            met = [each for each in _tallied(lesson) if call.matching(each)]
            trials = {each: trial for each in met if (trial := tallies.trial(call, each, lesson.kind))}
            heeded = lesson.heeded_by and call.matching(lesson.heeded_by) and not (met and not trials)
            if lesson.created and call.event.ts < lesson.created:
                continue
            if heeded or any(each.trusted for each in trials):
                period = self._period(lesson, call)
                reason = "the fix was taken" if heeded else "its trigger worked"
                self._change(lesson, "chance", reason, add={f"chances_{period}": 1}, once=call.event.id)
            if heeded:
                self.outcomes.append(Outcome(lesson, call.event, call.session, heeded=True))
            if trials and not lesson.pinned:
                self._retire_if_cured(self._tally(lesson, trials), call.event.ts)

    def fix(self, id: str, cause: Cause, later: Call, fix: Fix) -> None:
        if (lesson := self._active.get(id)) is not None:
            values = {
                "fix": fix.text,
                "fixed_by": later.event.id,
                "heeded_by": cause.heeded_by or _taking(lesson, fix),
            }
            self._change(
                lesson, "fix", f"{fix.text} worked", set=values, guard=["fix"], once=f"fix {later.event.id}"
            )

    def narrow(self, lesson: Lesson, failed: Call, later: Call, fix: Fix) -> None:
        """Keep a lesson's triggers from firing on its own fix."""
        if failed.diagnosis and not lesson.pinned:
            blamed = failed.diagnosis.step
            change = (
                {"folder": blamed.folder}
                if fix.moved and blamed.folder
                else {"lacks": _added(blamed, fix.step)}
            )
            triggers = [
                replace(each, **change)
                if each.command
                and not each.lacks
                and any(step.simple is fix.step.simple for step in later.matching(each))
                else each
                for each in lesson.triggers
            ]
            self._set_triggers(lesson, triggers, "it fired on the fix")

    def dismissed(self, call: Call) -> bool:
        """Whether a call meets the trigger of a dismissed lesson, which must not return renamed."""
        finished = self._mind.store.items(LESSONS, finished=True)
        triggers = (each for lesson in finished if lesson.state == "dismissed" for each in _tallied(lesson))
        return any(call.matching(each) for each in triggers)

    def never_works(self, call: Call, cause: Cause) -> bool:
        return any(not self._passes(call, each, cause.kind) for each in cause.candidates)

    @cached_property
    def _active(self) -> dict[str, Lesson]:
        return {lesson.id: lesson for lesson in self._mind.store.items(LESSONS)}

    @cached_property
    def _by_program(self) -> dict[str, list[str]]:
        """The lessons that a call of each program could meet. Those under "" could be met by any call."""
        index: dict[str, list[str]] = {"": []}
        for lesson in self._active.values():
            named = filter(None, (*_tallied(lesson), lesson.heeded_by))
            for program in {each.command.partition(" ")[0] for each in named} | (
                {""} if lesson.symptom else set()
            ):
                index.setdefault(program, []).append(lesson.id)
        return index

    def _holding(self, call: Call) -> list[Lesson]:
        programs = dict.fromkeys(["", *(step.program for step in call.steps)])
        ids = dict.fromkeys(id for program in programs for id in self._by_program.get(program, ()))
        return [self._active[id] for id in ids if id in self._active and call.within(self._active[id])]

    def _create(self, call: Call, cause: Cause) -> Lesson:
        by_shell = cause.kind not in _HOLD_ANYWHERE
        by_system = by_shell and cause.kind not in _HOLD_ON_ANY_SYSTEM
        lesson = Lesson(
            id=cause.id,
            summary=cause.summary,
            kind=cause.kind,
            triggers=(PROBE_ONLY[cause.kind],) if cause.kind in PROBE_ONLY else (),
            heeded_by=cause.heeded_by,
            symptom=cause.symptom,
            systems=(call.system,) if by_system and call.system else (),
            shells=(call.event.shell,) if by_shell and call.event.shell else (),
            created=call.event.ts,
        )
        self._active[lesson.id] = self._tx.create(LESSONS, lesson, "learn", cause.summary)
        return self._active[lesson.id]

    def _add_trigger(self, lesson: Lesson, call: Call, cause: Cause) -> None:
        """Adopt the broadest candidate that recent calls do not contradict, or else the narrowest."""
        known = {_key(lesson, each) for each in lesson.triggers}
        chosen, passes = None, []
        for chosen in (each for each in cause.candidates if _key(lesson, each) not in known):
            if not (passes := self._passes(call, chosen, lesson.kind)):
                break
        if chosen and (len(passes) < _CONTRADICTED or lesson.kind in tallies.EXACT):
            trials = tallies.added(passes, Trial(call.event.ts, call.event.id, call.session, failed=True))
            self._trials[_key(lesson, chosen)] = trials
            chosen = replace(chosen, trusted=tallies.trusted(trials, lesson.kind))
            self._set_triggers(lesson, [*lesson.triggers, chosen], f"{chosen} is to blame")

    def _passes(self, call: Call, trigger: Trigger, kind: str) -> list[Trial]:
        """The latest calls before this one that met a trigger and worked."""
        passes: list[Trial] = []
        for event in reversed(
            self._mind.activity.select(until=call.event.ts, kinds=["command"], last=_HISTORY)
        ):
            if event.ok and holds([call.system] if call.system else [], Call(event).system):
                earlier = self._calls.setdefault(event.id, Call(event))
                passes += filter(None, [tallies.trial(earlier, trigger, kind)])
                if len(passes) == tallies.WINDOW:
                    break
        return passes

    def _tally(self, lesson: Lesson, new: dict[Trigger, Trial]) -> Lesson:
        if lesson.pinned or not new:
            return lesson
        triggers = []
        for each in lesson.triggers:
            if each in new:
                key = _key(lesson, each)
                self._trials[key] = tallies.added(self._trials.get(key, ()), new[each])
                each = replace(each, trusted=tallies.trusted(self._trials[key], lesson.kind))
            triggers.append(each)
        failed = any(trial.failed for trial in new.values())
        return self._set_triggers(lesson, triggers, "it fails again" if failed else "it has worked lately")

    def _retire_if_cured(self, lesson: Lesson, when: datetime) -> None:
        needed = self._mind.settings(LessonSettings).retire_after
        records = (self._trials.get(_key(lesson, each), []) for each in _tallied(lesson))
        if all(tallies.cured(trials, lesson.kind, lesson.last_failed, needed) for trials in records):
            values = {"state": "retired", "retired": when}
            self._change(
                lesson, "retire", "its trigger works now", set=values, guard=["state", "last_failed"]
            )

    def _set_triggers(self, lesson: Lesson, triggers: list[Trigger], reason: str) -> Lesson:
        if tuple(triggers) == lesson.triggers:
            return lesson
        return self._change(lesson, "trigger", reason, set={"triggers": triggers}, guard=["triggers"])

    def _change(self, lesson: Lesson, type: str, reason: str, **effect: Any) -> Lesson:
        lesson = self._active[lesson.id] = self._tx.change(LESSONS, lesson.id, type, reason, **effect)
        if lesson.state != "active":
            del self._active[lesson.id]
        if type not in ("chance", "repeat") or (type, lesson.failures) == ("repeat", 1):
            vars(self).pop("_by_program", None)
        return lesson

    def _period(self, lesson: Lesson, call: Call) -> str:
        """Whether a call came `before` its agent was told of a lesson, or `since`."""
        event = call.event
        for session in {event.session, ""}:
            if session not in self._marks:
                self._marks[session] = told.marks(str(self._mind.root), session)
            for mark in self._marks[session]:
                heard = mark["lesson"] == lesson.id and (mark["agent"] or "") == event.agent
                if heard and mark["call"] != event.id and datetime.fromisoformat(mark["ts"]) <= event.ts:
                    return "since"
        return "before"


def _tallied(lesson: Lesson) -> list[Trigger]:
    return [each for each in lesson.triggers if each not in PROBE_ONLY.values()]


def _key(lesson: Lesson, trigger: Trigger) -> str:
    return f"{lesson.id} {replace(trigger, lacks=())}"


def _widened(lesson: Lesson, call: Call) -> dict[str, tuple[str, ...]]:
    scopes = {"systems": (lesson.systems, call.system), "shells": (lesson.shells, call.event.shell)}
    return {name: (*scope, here) for name, (scope, here) in scopes.items() if not holds(scope, here)}


def _added(blamed: Step, step: Step) -> tuple[str, ...]:
    """What a fix put in front of a step, such as `uv` or `PYTHONPATH=`, or else the options it added."""
    first = step.simple.words[0]
    if first != blamed.simple.words[0]:
        return ("".join(first.partition("=")[:2]),)
    return tuple(flag for flag in programs.flags(step) if flag not in programs.flags(blamed))[:3]


def _taking(lesson: Lesson, fix: Fix) -> Trigger:
    """What a call that takes a fix looks like."""
    lacked = tuple(
        flag for each in lesson.triggers for flag in each.lacks if flag in programs.flags(fix.step)
    )
    if fix.step.runner:
        return Trigger(command=fix.step.runner, mentions=fix.step.program)
    return Trigger(
        command=programs.head(fix.step), has=lacked[:1], folder=(fix.step.folder or "") * fix.moved
    )
