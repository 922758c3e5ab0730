"""Follows the calls in order: failures become lessons, and later calls their fixes and their record."""

from collections.abc import Callable
from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from brain._concepts.lessons import fixes, places, refining, reimport, signs
from brain._concepts.lessons.attribution import explain
from brain._concepts.lessons.calls import Call, calls_among
from brain._concepts.lessons.cause import Cause
from brain._concepts.lessons.diagnosis import Diagnosis
from brain._concepts.lessons.fit import GOOD_ENOUGH
from brain._concepts.lessons.fixes import Fix
from brain._concepts.lessons.history import History
from brain._concepts.lessons.keeper import Keeper, Outcome
from brain._concepts.lessons.model import LESSONS, LessonSettings, Trigger
from brain._concepts.lessons.tallies import Trial
from brain._senses import programs, safety
from brain._senses.shell import Step
from brain._store.activity import Event
from brain._store.mind import Mind

_MAX_SUSPECTS = 300
_MAX_SIGHTINGS = 10
_MAX_WAITING = 40
_TRIALS_KEPT = timedelta(days=60)
_HIDDEN_PENALTY = 0.35  # An agent may not have seen a hidden failure, so what it did next says less.
_MARGIN = 0.1
# Trying these again and again is ordinary work, so only another session shows that they recur.
_RECUR_ACROSS_SESSIONS = {"path", "first", "syntax", "module", "schema"}
# Lessons of these kinds that one setting cures, such as `uv run`, have one cause.
_OUT_OF_REACH = {"program", "module"}


class _Waiting(Struct, array_like=True):
    """A failure whose fix may still come."""

    event: str
    thread: str
    later: list[str] = []


class _Notes(Struct):
    """What is not worth a place in the brain, or not yet."""

    suspects: dict[str, dict[str, str]] = {}  # For each doubtful cause, its failures and their fixes.
    waiting: list[_Waiting] = []
    trials: dict[str, list[Trial]] = {}
    fits: dict[str, float] = {}  # How good each lesson's fix is, so that a better one can replace it.
    runners_up: dict[str, str] = {}  # The latest fix that did not.
    settings: dict[str, str] = {}  # The first lesson that each setting cured.
    inherited: reimport.Inherited | None = None


def learn(mind: Mind, events: list[Event], record: Callable[[list[Outcome]], object]) -> None:
    """Learn from a batch. `record` is given each repeat and each fix taken, within the same transaction."""
    if not (calls := calls_among(events)):
        return
    with mind.transaction() as tx:
        notes, history = mind.local.read("lessons", _Notes), History(mind.activity, calls)
        if notes == _Notes():
            notes.inherited = reimport.inherited(mind)
        if notes.inherited:
            calls = reimport.not_yet_learned(mind, calls, notes.inherited)
        keeper = Keeper(mind, tx, history, notes.trials)
        learner = _Learner(keeper, history, notes, mind.settings(LessonSettings))
        for call in calls:
            learner.take(call)
        record(keeper.outcomes)
    notes.suspects = dict(list(notes.suspects.items())[-_MAX_SUSPECTS:])
    _drop_old_trials(mind, notes)
    mind.local.write("lessons", notes)


def _drop_old_trials(mind: Mind, notes: _Notes) -> None:
    """Those of a finished lesson are kept for a while, since it may come back."""
    active, old = {lesson.id for lesson in mind.store.items(LESSONS)}, mind.now() - _TRIALS_KEPT
    notes.trials = {
        key: trials
        for key, trials in notes.trials.items()
        if key.partition(" ")[0] in active or any(each.ts > old for each in trials)
    }


class _Learner(Struct):
    keeper: Keeper
    history: History
    notes: _Notes
    settings: LessonSettings

    def take(self, call: Call) -> None:
        is_command = call.event.kind == "command"
        if is_command:
            self._look_for_fixes(call)
        if not call.passed:
            self._failure(call)
        elif is_command:
            self.keeper.success(call)

    def _failure(self, call: Call) -> None:
        cause = explain(call)
        if cause and cause.unless and self.history.passes(cause.unless, "", call):
            cause = None  # Its fix may yet confirm it.
        if cause and (cause.sure or self.keeper.lesson(cause.id)):
            self.keeper.failure(call, cause)
        elif lesson := self.keeper.suspected(call):
            self.keeper.repeat(call, lesson)
        elif cause and not (call.diagnosis and _like_feedback(call.diagnosis)):
            self._suspect(call, cause)
        if call.event.kind == "command" and all(each.event != call.event.id for each in self.notes.waiting):
            self.notes.waiting = [*self.notes.waiting, _Waiting(call.event.id, call.thread)][-_MAX_WAITING:]

    def _suspect(self, call: Call, cause: Cause, fixed_by: str = "") -> None:
        """Note a doubtful failure, and make a lesson of its cause once that has recurred."""
        seen = self.notes.suspects.pop(cause.id, {})
        seen[call.event.id] = fixed_by or seen.get(call.event.id, "")
        calls = self.history.calls(seen)
        if not (self.keeper.lesson(cause.id) or self._recurs(cause, calls, fixed=any(seen.values()))):
            self.notes.suspects[cause.id] = dict(list(seen.items())[-_MAX_SIGHTINGS:])
            return
        for failed in calls:
            self.keeper.failure(failed, cause)
            for later in self.history.calls([seen[failed.event.id]]):
                if failed.diagnosis and (fix := fixes.replacement(failed, failed.diagnosis, later)):
                    self._fixed(failed, cause, later, fix)

    def _acquit(self, call: Call, cause: Cause | None) -> None:
        self.notes.suspects.get(cause.id if cause else "", {}).pop(call.event.id, None)

    def _recurs(self, cause: Cause, calls: list[Call], fixed: bool) -> bool:
        sessions, needed = len({call.session for call in calls}), self.settings.doubtful_sessions
        if cause.kind == "unexplained":
            shared = (each for each in cause.candidates if len(_meeting(each, calls)) >= min(2, len(calls)))
            never_works = (not self.history.passes(each, cause.kind, calls[-1]) for each in shared)
            recurs = sessions >= (needed if fixed else needed + 1) and any(never_works)
        else:
            often = cause.kind not in _RECUR_ACROSS_SESSIONS and len(calls) >= self.settings.doubtful_calls
            recurs = sessions >= needed or often
        return recurs and not self.keeper.dismissed(calls[-1])

    def _look_for_fixes(self, call: Call) -> None:
        for waiting in [each for each in self.notes.waiting if each.thread == call.thread]:
            failed = next(iter(self.history.calls([waiting.event])), None)
            if call.event.id in (waiting.event, *waiting.later) or (
                failed and call.event.ts < failed.event.ts
            ):
                continue
            waiting.later.append(call.event.id)
            if not failed or self._settles(failed, call, waiting.later):
                self.notes.waiting.remove(waiting)
            elif len(waiting.later) >= self.settings.fix_calls:
                self.notes.waiting.remove(waiting)
                if cause := explain(failed):
                    self.keeper.confirm(cause.id)

    def _settles(self, failed: Call, later: Call, between: list[str]) -> bool:
        """Whether a call ends the wait: by doing the job another way, or by showing that it now works."""
        found, cause = failed.diagnosis, explain(failed)
        fix = fixes.replacement(failed, found, later) if found else None
        blamed = [found.step] if found and cause and cause.sure else programs.workers(failed.steps)
        if not (fix and fix.moved) and (retry := fixes.retried(blamed, later)):
            self._worked_unchanged(failed, cause, later, retry, self.history.calls(between))
            return True
        if found and cause and fix and self._is_unsafe(failed, found.step, later, fix.step.simple.text):
            self._acquit(failed, cause)
            self.keeper.confirm(cause.id)
        elif found and cause and fix:
            self._replaced(failed, found, cause, later, fix)
        return fix is not None

    def _is_unsafe(self, failed: Call, blamed: Step, later: Call, command: str) -> bool:
        refusals = self.history.refusals(later)
        return bool(safety.objection(command, blamed.simple.text, failed.event.output, refusals))

    def _replaced(self, failed: Call, found: Diagnosis, cause: Cause, later: Call, fix: Fix) -> None:
        if cause.kind in ("path", "folder") and fix.moved:
            cause = places.wrong_folder(found)
            self.keeper.failure(failed, cause)
        elif cause.kind == "module" and not cause.sure:
            if not fix.setting and not (fix.moved and fix.step.folder != found.step.folder):
                return
            self.keeper.failure(failed, cause)  # So the code was not at fault.
        elif later.event.ok and not found.hidden and fixes.completes(found, fix):
            self.keeper.failure(failed, cause)
        if self.keeper.lesson(cause.id):
            self._fixed(failed, cause, later, fix)
        elif fixes.mended(found, fix):
            self._acquit(failed, cause)
        elif not found.hidden:
            candidates = refining.sparing(cause.candidates, found.step, later, fix)
            self._suspect(failed, replace(cause, candidates=candidates), later.event.id)

    def _worked_unchanged(
        self, failed: Call, cause: Cause | None, later: Call, retry: Step, between: list[Call]
    ) -> None:
        if cause and cause.kind == "unexplained":
            self.notes.suspects.pop(cause.id, None)
        if not (prepared := fixes.preparation(failed, retry, between)):
            return
        step, removed = prepared
        fix = fixes.first(step, retry)
        unsafe = self._is_unsafe(failed, retry, later, f"{step.simple.text} && {retry.simple.text}")
        if unsafe and (not removed or safety.is_refusal(failed.event.output)):
            return
        if cause and cause.kind == "module" and fix.setting:
            self.keeper.failure(failed, cause)
        if not (cause and (cause.sure or self.keeper.lesson(cause.id))):
            self._acquit(failed, cause)
            cause = places.step_first(retry, step, removed)
            self._suspect(failed, cause)
        if not unsafe:  # What was in the way is worth knowing, though removing it is not ours to advise.
            self._fixed(failed, cause, later, fix)

    def _fixed(self, failed: Call, cause: Cause, later: Call, fix: Fix) -> None:
        """A fix replaces an earlier one if it fits clearly better, or is found twice running."""
        if (lesson := self.keeper.lesson(cause.id)) is None:
            return
        self.keeper.narrow(lesson, cause, failed, later, fix)
        fit = fix.fit - _HIDDEN_PENALTY * bool(failed.event.ok)
        if fit < GOOD_ENOUGH or (lesson.fix and not lesson.fixed_by):  # A person's own fix stays.
            return
        best = self.notes.fits.get(lesson.id, 1) if lesson.fix else 0
        seconded = (
            self.notes.runners_up.get(lesson.id) == fix.way and fit >= best and fix.way not in lesson.fix
        )
        self.notes.runners_up[lesson.id] = fix.way
        if fit >= best + _MARGIN or seconded:
            self.keeper.fix(lesson.id, cause, later, fix)
            self.notes.fits[lesson.id] = fit
            if fix.setting and lesson.kind in _OUT_OF_REACH:
                self.keeper.unite(lesson.id, self.notes.settings.setdefault(fix.setting, lesson.id))


def _meeting(trigger: Trigger, calls: list[Call]) -> list[Call]:
    return [call for call in calls if call.matching(trigger)]


def _like_feedback(found: Diagnosis) -> bool:
    """Whether a failure is so ordinary that only a different call succeeding makes it a suspect."""
    if found.kind == "path":
        return found.hidden or "/dev/null" in found.step.simple.files
    if found.kind == "module":
        return programs.checks(found.step) or found.output.shows(signs.REPORT)
    return found.kind == "unexplained" and programs.judges_code(found.step, found.output.text)
