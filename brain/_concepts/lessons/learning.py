"""Follows the calls in order: failures become lessons, and later calls their fixes and their record."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from brain._concepts.lessons import causes, fixes, programs
from brain._concepts.lessons.attribution import explain
from brain._concepts.lessons.calls import Call, calls_among
from brain._concepts.lessons.causes import Cause
from brain._concepts.lessons.diagnosis import path_named
from brain._concepts.lessons.keeper import Keeper, Outcome
from brain._concepts.lessons.model import LessonSettings
from brain._concepts.lessons.tallies import Trial
from brain._senses.shell import Step
from brain._store.activity import Event
from brain._store.mind import Mind

_MAX_SUSPECTS = 300
_MAX_WAITING = 40
_HIDDEN_PENALTY = 0.35
_MARGIN = 0.1


class _Waiting(Struct, array_like=True):
    """A failure whose fix may still come."""

    event: str
    thread: str
    later: list[str] = []


class _Notes(Struct):
    """What is not yet worth a place in the brain."""

    suspects: dict[str, dict[str, str]] = {}  # For each doubtful cause, its failures and their fixes.
    waiting: list[_Waiting] = []
    trials: dict[str, list[Trial]] = {}
    fits: dict[str, float] = {}  # How good each lesson's fix is, so that a better one can replace it.


def learn(mind: Mind, events: list[Event], record: Callable[[list[Outcome]], object]) -> None:
    """Learn from a batch. `record` is given each repeat and each fix taken, within the same transaction."""
    if not (calls := calls_among(events)):
        return
    with mind.transaction() as tx:
        notes = mind.local.read("lessons", _Notes)
        keeper = Keeper(mind, tx, notes.trials, calls)
        learner = _Learner(keeper, notes, mind.settings(LessonSettings))
        for call in calls:
            learner.take(call)
        record(keeper.outcomes)
    notes.suspects = dict(list(notes.suspects.items())[-_MAX_SUSPECTS:])
    mind.local.write("lessons", notes)


class _Learner:
    def __init__(self, keeper: Keeper, notes: _Notes, settings: LessonSettings) -> None:
        self.keeper, self.notes, self.settings = keeper, notes, settings

    def take(self, call: Call) -> None:
        if call.event.kind == "command":
            self._look_for_fixes(call)
        if not call.passed:
            self._failure(call)
        elif call.event.kind == "command":
            self.keeper.success(call)

    def _failure(self, call: Call) -> None:
        cause = explain(call)
        if cause and (cause.sure or self.keeper.lesson(cause.id)):
            self.keeper.failure(call, cause)
        elif lesson := self.keeper.suspected(call):
            self.keeper.repeat(call, lesson)
        elif cause and not _needs_a_fix(call, cause):
            self._suspect(call, cause)
        if call.event.kind == "command" and all(each.event != call.event.id for each in self.notes.waiting):
            self.notes.waiting = [*self.notes.waiting, _Waiting(call.event.id, _thread(call))][-_MAX_WAITING:]

    def _suspect(self, call: Call, cause: Cause, fixed_by: str = "") -> None:
        """Note a doubtful failure, and make a lesson of its cause once that has recurred."""
        seen = self.notes.suspects.pop(cause.id, {})
        seen[call.event.id] = fixed_by or seen.get(call.event.id, "")
        calls = list(self._calls(list(seen)))
        if not self.keeper.lesson(cause.id) and (
            not self._recurs(cause, calls, any(seen.values())) or self.keeper.dismissed(call)
        ):
            self.notes.suspects[cause.id] = dict(list(seen.items())[-10:])
            return
        for failed in calls:
            self.keeper.failure(failed, cause)
        for failed in calls:
            for later in self._calls([seen[failed.event.id]]):
                if failed.diagnosis and (fix := fixes.replacement(failed, failed.diagnosis, later)):
                    self._fixed(failed, cause, later, fix)

    def _recurs(self, cause: Cause, calls: list[Call], fixed: bool) -> bool:
        sessions, needed = len({call.session for call in calls}), self.settings.doubtful_sessions
        if cause.kind == "unexplained":
            return sessions >= needed + (not fixed) and self.keeper.never_works(calls[-1], cause)
        by_calls = (
            cause.kind not in ("path", "first", "syntax") and len(calls) >= self.settings.doubtful_calls
        )
        return sessions >= needed or by_calls

    def _look_for_fixes(self, call: Call) -> None:
        for waiting in [each for each in self.notes.waiting if each.thread == _thread(call)]:
            failed = self.keeper.call(waiting.event)
            if failed and (
                call.event.id in (waiting.event, *waiting.later) or call.event.ts < failed.event.ts
            ):
                continue
            waiting.later.append(call.event.id)
            settled = not failed or self._settles(failed, call, waiting.later)
            if settled or len(waiting.later) >= self.settings.fix_calls:
                self.notes.waiting.remove(waiting)

    def _settles(self, failed: Call, later: Call, between: list[str]) -> bool:
        """Whether a call ends the wait: by doing the job another way, or by showing that it now works."""
        found, cause = failed.diagnosis, explain(failed)
        fix = fixes.replacement(failed, found, later) if found else None
        blamed = [found.step] if found and cause and cause.sure else programs.workers(failed.steps)
        if not (fix and fix.moved) and (retry := fixes.retried(blamed, later)):
            self._worked_unchanged(failed, cause, later, retry, between)
            return True
        if not (found and cause and fix):
            return False
        if cause.kind == "path" and fix.moved:
            cause = causes.wrong_folder(
                found.step, (path_named(found.step, found.word) or "").removeprefix("./")
            )
            self.keeper.failure(failed, cause)
        elif cause.kind == "module" and fix.step.words[1:] == found.step.words[1:]:
            self.keeper.failure(failed, cause)  # Only the environment changed, so the code was not at fault.
        if self.keeper.lesson(cause.id):
            self._fixed(failed, cause, later, fix)
        elif failed.event.ok is False and not (
            cause.kind == "unexplained" and _same_job(found.step, fix.step)
        ):
            self._suspect(failed, cause, later.event.id)
        return True

    def _worked_unchanged(
        self, failed: Call, cause: Cause | None, later: Call, retry: Step, between: list[str]
    ) -> None:
        if cause and cause.kind == "unexplained":
            self.notes.suspects.pop(cause.id, None)
        if prepared := fixes.preparation(failed, retry, list(self._calls(between))):
            step, removed = prepared
            if not (cause and cause.sure):
                self.notes.suspects.get(cause.id if cause else "", {}).pop(failed.event.id, None)
                cause = causes.step_first(retry, step, removed)
                self._suspect(failed, cause)
            self._fixed(
                failed,
                cause,
                later,
                fixes.Fix(f"{programs.shown(step, 60)} && {programs.head(retry)}", step, 0.9),
            )

    def _fixed(self, failed: Call, cause: Cause, later: Call, fix: fixes.Fix) -> None:
        lesson = self.keeper.lesson(cause.id)
        if lesson is None:
            return
        self.keeper.narrow(lesson, failed, later, fix)
        # An agent may not have seen a hidden failure, so what it did next says less.
        fit = fix.fit - _HIDDEN_PENALTY * bool(failed.event.ok)
        to_beat = self.notes.fits.get(lesson.id, 1) + _MARGIN if lesson.fix else fixes.GOOD_ENOUGH
        if fit >= to_beat and (lesson.fixed_by or not lesson.fix):  # A person's own fix stays.
            self.keeper.fix(lesson.id, cause, later, fix)
            self.notes.fits[lesson.id] = fit

    def _calls(self, ids: list[str]) -> Iterator[Call]:
        return (call for id in ids if (call := self.keeper.call(id)))


def _needs_a_fix(call: Call, cause: Cause) -> bool:
    """Whether a failure is so like feedback that only a different call succeeding makes it a suspect."""
    if call.event.ok and cause.kind == "path":
        return True
    found = call.diagnosis
    return bool(found and found.kind == "unexplained" and programs.judges_code(found.step, found.line))


def _same_job(blamed: Step, step: Step) -> bool:
    return programs.head(blamed) == programs.head(step) and programs.flags(blamed) == programs.flags(step)


def _thread(call: Call) -> str:
    return f"{call.session} {call.event.agent}"
