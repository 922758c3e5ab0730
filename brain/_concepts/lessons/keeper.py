"""Makes the changes to lessons that learning decides on, each counted once for its event."""

from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from brain._concepts.lessons import editing, refining, tallies
from brain._concepts.lessons.attribution import resolve
from brain._concepts.lessons.calls import Call
from brain._concepts.lessons.cause import PROBE_ONLY, Cause
from brain._concepts.lessons.fixes import Fix
from brain._concepts.lessons.hearing import Hearing
from brain._concepts.lessons.history import History
from brain._concepts.lessons.model import EVIDENCE_LIMIT, LESSONS, Lesson, LessonSettings, Trigger
from brain._concepts.lessons.tallies import Trial
from brain._senses.system import holds
from brain._senses.text import one_line
from brain._store.activity import Event
from brain._store.mind import Mind
from brain._store.mutation import Push
from brain._store.transaction import Transaction

_CONTRADICTED = 3  # Recent successes that rule a trigger out.
_MAX_TRIGGERS = 12
_NEVER_TALLIED = {*PROBE_ONLY.values(), Trigger()}
# These belong to the project, and these to a shell. The rest belong to one system and its shell.
_HOLD_ANYWHERE = {"script", "project", "folder", "path", "ignored", "endpoint", "tool", "first", "schema"}
_HOLD_ON_ANY_SYSTEM = {"glob", "equals", "reserved", "dialect", "refused"}


class Outcome(Struct, frozen=True):
    """A lesson was heeded, or its mistake was made again."""

    lesson: Lesson
    event: Event
    session: str
    heeded: bool


class Keeper:
    def __init__(self, mind: Mind, tx: Transaction, history: History, trials: dict[str, list[Trial]]) -> None:
        self._mind, self._tx, self._history, self._trials = mind, tx, history, trials
        self._active = {lesson.id: lesson for lesson in mind.store.items(LESSONS)}
        self._hearing = Hearing(mind.root)
        self.outcomes: list[Outcome] = []

    def lesson(self, id: str) -> Lesson | None:
        """The lesson that stands for a cause, whatever its state."""
        return self._active.get(id) or resolve(self._mind, id)

    def suspected(self, call: Call) -> Lesson | None:
        """The lesson that accounts for a failure which is silent or unclear about its cause."""
        return next((lesson for lesson in self._concerned(call) if _accounts_for(lesson, call)), None)

    def dismissed(self, call: Call) -> bool:
        """Whether a call meets the trigger of a dismissed lesson, which must not return renamed."""
        dismissed = [
            each for each in self._mind.store.items(LESSONS, finished=True) if each.state == "dismissed"
        ]
        return any(call.matching(trigger) for lesson in dismissed for trigger in _tallied(lesson))

    def failure(self, call: Call, cause: Cause) -> None:
        lesson = self.lesson(cause.id) or self._create(call, cause)
        if lesson.state == "dismissed" or call.event.id in lesson.evidence:
            return
        if lesson.objection:  # An earlier release learned it. Without its fix it can be briefed again.
            values = {"summary": cause.summary, "fix": "", "fixed_by": None, "heeded_by": cause.heeded_by}
            lesson = self._change(lesson, "fix", f"its fix {lesson.objection}", set=values, guard=["fix"])
        self._cover(self.repeat(call, lesson), call, cause.candidates)

    def repeat(self, call: Call, lesson: Lesson) -> Lesson:
        event, known = call.event, bool(lesson.failures) or lesson.kind == "written"
        if lesson.state == "retired" and event.ts >= (lesson.retired or event.ts):
            back = {"state": "active"}
            lesson = self._change(
                lesson, "revive", lesson.summary, set=back, guard=["state"], once=f"revive {event.id}"
            )
        period = self._period(lesson, call)
        add = {f"failed_{period}": 1, f"chances_{period}": 1}
        push = {"evidence": Push([event.id], EVIDENCE_LIMIT)}
        if call.session not in lesson.hurt:
            add["sessions"], push["hurt"] = 1, Push([call.session], EVIDENCE_LIMIT)
        latest = {"last_failed": max(event.ts, lesson.last_failed or event.ts), **_widened(lesson, call)}
        reason = f"{one_line(event.command or event.text, 80)} failed"
        lesson = self._change(
            lesson, "repeat", reason, set=latest, add=add, push=push, once=f"failed {event.id}"
        )
        if known:
            self.outcomes.append(Outcome(lesson, event, call.session, heeded=False))
        return self._tally(
            lesson, {each: tallies.failure(call) for each in _tallied(lesson) if call.matching(each)}
        )

    def success(self, call: Call) -> None:
        for lesson in self._concerned(call):
            if (lesson.created and call.event.ts < lesson.created) or lesson.objection:
                continue
            met = [each for each in _tallied(lesson) if call.matching(each)]
            trials = {each: trial for each in met if (trial := tallies.trial(call, each, lesson.kind))}
            heeded = not met and lesson.heeded_by is not None and bool(call.matching(lesson.heeded_by))
            if heeded or any(each.trusted for each in trials):
                chance = {f"chances_{self._period(lesson, call)}": 1}
                reason = "the fix was taken" if heeded else "its trigger worked"
                self._change(lesson, "chance", reason, add=chance, once=call.event.id)
            if heeded:
                self.outcomes.append(Outcome(lesson, call.event, call.session, heeded=True))
            if trials and not lesson.pinned:
                self._retire_if_cured(self._tally(lesson, trials), call)

    def fix(self, id: str, cause: Cause, later: Call, fix: Fix) -> None:
        lesson = self._active.get(id)
        if lesson and not replace(lesson, fix=fix.text, fixed_by=later.event.id).objection:
            heeded_by = cause.heeded_by or refining.taking(lesson, fix)
            values = {"fix": fix.text, "fixed_by": later.event.id, "heeded_by": heeded_by}
            self._change(
                lesson, "fix", f"{fix.text} worked", set=values, guard=["fix"], once=f"fix {later.event.id}"
            )

    def narrow(self, lesson: Lesson, cause: Cause, failed: Call, later: Call, fix: Fix) -> None:
        """A trigger must not fire on its own fix, and what the fix changed shows what is to blame."""
        if lesson.pinned or fix.prepares or not failed.diagnosis:
            return
        spoiled = [each for each in lesson.triggers if refining.fires_on_fix(each, later, fix)]
        kept = [each for each in lesson.triggers if each not in spoiled]
        candidates = refining.sparing([*spoiled, *cause.candidates], failed.diagnosis.step, later, fix)
        self._cover(self._set_triggers(lesson, kept, "it fires on the fix"), failed, candidates)
        self.confirm(lesson.id)

    def confirm(self, id: str) -> None:
        """A call was changed or given up, so a trigger that has never been seen to work would fail again."""
        if (lesson := self._active.get(id)) and not lesson.pinned:
            judged = [
                replace(each, trusted=each.trusted or self._only_failed(lesson, each))
                for each in lesson.triggers
            ]
            self._set_triggers(lesson, judged, "the same call was not made to work")

    def unite(self, id: str, into: str) -> None:
        """Merge two lessons, unless a person has had a hand in either."""
        pair = [each for each in map(self._active.get, {id: None, into: None}) if each]
        if len(pair) == 2 and all(each.fixed_by and not each.pinned and each.stop is None for each in pair):
            del self._active[id]
            self._keep(editing.fold(self._tx, *pair))

    @cached_property
    def _by_program(self) -> dict[str, list[str]]:
        """The lessons that a call of each program could meet. Those under "" could be met by any call."""
        index: dict[str, list[str]] = {}
        for lesson in self._active.values():
            programs = [each.program for each in (*_tallied(lesson), lesson.heeded_by) if each]
            for program in dict.fromkeys([*programs, ""] if lesson.symptom else programs):
                index.setdefault(program, []).append(lesson.id)
        return index

    def _concerned(self, call: Call) -> list[Lesson]:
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
            shells=(call.shell,) if by_shell and call.shell else (),
            created=call.event.ts,
        )
        return self._keep(self._tx.create(LESSONS, lesson, "learn", cause.summary))

    def _cover(self, lesson: Lesson, call: Call, candidates: list[Trigger]) -> None:
        """If no trigger warns of a call, adopt the broadest uncontradicted candidate, or the narrowest."""
        covered = any(each.trusted and call.matching(each) for each in lesson.triggers)
        if covered or lesson.pinned or len(lesson.triggers) >= _MAX_TRIGGERS:
            return
        known = {str(each) for each in lesson.triggers}
        chosen, passes = None, []
        for chosen in filter(call.matching, candidates):
            if not (passes := self._history.passes(chosen, lesson.kind, call)):
                break
        contradicted = len(passes) >= _CONTRADICTED and lesson.kind not in tallies.EXACT
        if not chosen or contradicted or str(chosen) in known:
            return
        trials = self._trials[_key(lesson, chosen)] = tallies.added(passes, tallies.failure(call))
        chosen = replace(chosen, trusted=tallies.trusted(trials, lesson.kind))
        self._set_triggers(lesson, [*lesson.triggers, chosen], f"{chosen} is to blame")

    def _only_failed(self, lesson: Lesson, trigger: Trigger) -> bool:
        return {each.failed for each in self._trials.get(_key(lesson, trigger), ())} == {True}

    def _tally(self, lesson: Lesson, new: dict[Trigger, Trial]) -> Lesson:
        if lesson.pinned or not new:
            return lesson
        judged = {}
        for trigger, trial in new.items():
            key = _key(lesson, trigger)
            self._trials[key] = tallies.added(self._trials.get(key, ()), trial)
            judged[trigger] = replace(trigger, trusted=tallies.trusted(self._trials[key], lesson.kind))
        reason = "it fails again" if any(trial.failed for trial in new.values()) else "it has worked lately"
        return self._set_triggers(lesson, [judged.get(each, each) for each in lesson.triggers], reason)

    def _retire_if_cured(self, lesson: Lesson, call: Call) -> None:
        needed = self._mind.settings(LessonSettings).retire_after
        records = (self._trials.get(_key(lesson, each), []) for each in _tallied(lesson))
        if all(tallies.cured(trials, lesson.kind, lesson.last_failed, needed) for trials in records):
            values = {"state": "retired", "retired": call.event.ts}
            reason = f"{_tallied(lesson)[0]} works now"
            self._change(lesson, "retire", reason, set=values, guard=["state", "last_failed"])

    def _set_triggers(self, lesson: Lesson, triggers: list[Trigger], reason: str) -> Lesson:
        if tuple(triggers) == lesson.triggers:
            return lesson
        return self._change(lesson, "trigger", reason, set={"triggers": triggers}, guard=["triggers"])

    def _change(self, lesson: Lesson, type: str, reason: str, **effect: Any) -> Lesson:
        return self._keep(self._tx.change(LESSONS, lesson.id, type, reason, **effect))

    def _keep(self, lesson: Lesson) -> Lesson:
        before = self._active.pop(lesson.id, None)
        if lesson.state == "active":
            self._active[lesson.id] = lesson
        if not before or (before.triggers, before.heeded_by) != (lesson.triggers, lesson.heeded_by):
            vars(self).pop("_by_program", None)
        return lesson

    def _period(self, lesson: Lesson, call: Call) -> str:
        return "since" if self._hearing.was_told(lesson.id, call.event) else "before"


def _accounts_for(lesson: Lesson, call: Call) -> bool:
    found, failed = call.diagnosis, not call.event.ok
    if failed and lesson.symptom and lesson.symptom in call.event.output:
        return True
    steps = [step for each in lesson.triggers if each.trusted for step in call.matching(each)]
    if lesson.pinned or not call.event.output.strip():
        return failed and any(step.decisive for step in steps)
    return found is not None and found.step in steps and found.kind != "unexplained"


def _tallied(lesson: Lesson) -> list[Trigger]:
    return [each for each in lesson.triggers if each not in _NEVER_TALLIED]


def _key(lesson: Lesson, trigger: Trigger) -> str:
    return f"{lesson.id} {trigger}"


def _widened(lesson: Lesson, call: Call) -> dict[str, tuple[str, ...]]:
    scopes = {"systems": (lesson.systems, call.system), "shells": (lesson.shells, call.shell)}
    return {name: (*scope, here) for name, (scope, here) in scopes.items() if not holds(scope, here)}
