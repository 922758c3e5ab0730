"""Reads calls in order, and decides which failures become lessons and which later calls are their fixes.

A failure with a sure cause is a lesson at once. A doubtful one is a *suspect* until it recurs or a fix
confirms it. Every failed command then stays *open* for a few calls, while its fix is looked for.
"""

from collections.abc import Callable
from datetime import timedelta

from msgspec import Struct, field
from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.lessons import fixes, reimport
from brain._features.lessons.calls import Call, calls_among
from brain._features.lessons.fixes import Fix
from brain._features.lessons.history import History, Trial
from brain._features.lessons.kinds.common import LEAST_SCORE
from brain._features.lessons.kinds.environment import missing_step
from brain._features.lessons.kinds.usage import UNEXPLAINED
from brain._features.lessons.mistake import Cause, Diagnosis
from brain._features.lessons.model import LESSONS, LessonSettings
from brain._features.lessons.writer import LessonWriter, Outcome, narrowed
from brain._senses.shell import programs, safety
from brain._senses.shell.parser import Step
from brain._store.event_index import Event

_MAX_SUSPECTS = 300
_MAX_FAILURES_OF_SUSPECT = 10
_MAX_OPEN_FAILURES = 40
_TRIALS_KEPT = timedelta(days=60)  # After their lesson has finished, since it may come back.
_HIDDEN_PENALTY = 0.35  # An agent may not have seen a hidden failure, so what it did next says less.
_CLEARLY_BETTER = 0.1


class _OpenFailure(Struct, array_like=True):
    event: str
    thread: str
    later: list[str] = []  # The calls that have followed it.


class _State(Struct):
    """What the learner keeps in `local/` between batches."""

    suspects: dict[str, dict[str, str]] = {}  # For each doubtful cause, its failures and their fixes.
    open_failures: list[_OpenFailure] = field(name="waiting", default_factory=list)
    trials: dict[str, list[Trial]] = {}  # By lesson and trigger.
    fix_scores: dict[str, float] = field(name="fits", default_factory=dict)  # By lesson.
    last_approach: dict[str, str] = field(name="runners_up", default_factory=dict)  # By lesson.
    lesson_by_setting: dict[str, str] = field(name="settings", default_factory=dict)  # The first it fixed.
    inherited: reimport.Inherited | None = None


def learn(brain: OpenBrain, events: list[Event], record: Callable[[list[Outcome]], object]) -> None:
    """Learn from a batch. `record` is given each repeat and each fix taken, within the same transaction."""
    if not (calls := calls_among(events)):
        return
    with brain.transaction() as tx:
        state, history = brain.local.read("lessons", _State), History(brain.activity, calls)
        if state == _State():
            state.inherited = reimport.inherited(brain)
        writer = LessonWriter(brain, tx, history, state.trials)
        learner = _Learner(writer, history, state, brain.settings(LessonSettings))
        for call in reimport.not_yet_learned(brain, calls, state.inherited) if state.inherited else calls:
            learner.read(call)
        record(writer.outcomes)
    active, old = {lesson.id for lesson in brain.store.items(LESSONS)}, brain.now() - _TRIALS_KEPT
    state.suspects = dict(list(state.suspects.items())[-_MAX_SUSPECTS:])
    state.trials = {
        key: trials
        for key, trials in state.trials.items()
        if key.partition(" ")[0] in active or any(each.ts > old for each in trials)
    }
    brain.local.write("lessons", state)


class _Learner(Struct):
    lessons: LessonWriter
    history: History
    state: _State
    settings: LessonSettings

    def read(self, call: Call) -> None:
        """Try a call as the fix of each open failure, and then count its own outcome."""
        if call.event.kind == "command":
            self._try_as_fix(call)
            if call.passed:
                self.lessons.add_success(call)
            elif all(each.event != call.event.id for each in self.state.open_failures):
                self.state.open_failures.append(_OpenFailure(call.event.id, call.thread))
                del self.state.open_failures[:-_MAX_OPEN_FAILURES]
        if not call.passed:
            self._file_failure(call)

    def _file_failure(self, call: Call) -> None:
        """Put a failure under its own lesson, a lesson that explains it, or a suspect."""
        cause, found = call.cause, call.diagnosis
        if cause and cause.unless and self.history.successes(cause.unless, call):
            cause = None  # Its fix may yet confirm it.
        if cause and self._is_established(cause):
            self.lessons.add_failure(call, cause)
        elif lesson := self.lessons.explaining(call):
            self.lessons.add_repeat(call, lesson)
        elif cause and not (found and found.kind.is_feedback(found)):
            self._add_suspect(call, cause)

    def _is_established(self, cause: Cause) -> bool:
        return cause.sure or self.lessons.get(cause.id) is not None

    def _add_suspect(self, call: Call, cause: Cause, fixed_by: str = "") -> None:
        """Note a doubtful failure. Once its cause has recurred, make a lesson of all that was noted."""
        fix_ids = self.state.suspects.pop(cause.id, {})
        fix_ids[call.event.id] = fixed_by or fix_ids.get(call.event.id, "")
        failures = self.history.calls(fix_ids)
        if not (self.lessons.get(cause.id) or self._has_recurred(cause, failures, any(fix_ids.values()))):
            self.state.suspects[cause.id] = dict(list(fix_ids.items())[-_MAX_FAILURES_OF_SUSPECT:])
            return
        for failed in failures:
            self.lessons.add_failure(failed, cause)
            later = self.history.get(fix_ids[failed.event.id])
            if later and failed.diagnosis and (fix := fixes.find_replacement(failed.diagnosis, later)):
                self._consider_fix(failed, cause, later, fix)

    def _clear_suspect(self, call: Call) -> None:
        if call.cause:
            self.state.suspects.get(call.cause.id, {}).pop(call.event.id, None)

    def _has_recurred(self, cause: Cause, failures: list[Call], fixed: bool) -> bool:
        sessions, needed = len({call.session for call in failures}), self.settings.doubtful_sessions
        if cause.kind is UNEXPLAINED:  # It also needs a trigger that its failures share and that never works.
            recurred = sessions >= (needed if fixed else needed + 1) and any(
                sum(bool(call.matching(trigger)) for call in failures) >= min(2, len(failures))
                and not self.history.successes(trigger, failures[-1])
                for trigger in cause.candidates
            )
        else:
            often = not cause.kind.needs_sessions and len(failures) >= self.settings.doubtful_calls
            recurred = sessions >= needed or often
        return recurred and not self.lessons.matches_dismissed(failures[-1])

    def _try_as_fix(self, call: Call) -> None:
        """Close each open failure of the call's thread that it resolves, or that has waited long enough."""
        for entry in [each for each in self.state.open_failures if each.thread == call.thread]:
            failed = self.history.get(entry.event)
            if call.event.id in (entry.event, *entry.later) or (failed and call.event.ts < failed.event.ts):
                continue
            entry.later.append(call.event.id)
            if not failed or self._resolve(failed, call, entry.later):
                self.state.open_failures.remove(entry)
            elif len(entry.later) >= self.settings.fix_calls:
                self.state.open_failures.remove(entry)
                if failed.cause:
                    self.lessons.confirm_triggers(failed.cause.id)

    def _resolve(self, failed: Call, later: Call, between: list[str]) -> bool:
        """Learn from a call that retries a failure or replaces it. Returns whether it did either."""
        found, cause = failed.diagnosis, failed.cause
        fix = fixes.find_replacement(found, later) if found else None
        blamed = [found.step] if found and cause and cause.sure else programs.main_steps(failed.steps)
        if not (fix and fix.moved) and (retry := fixes.find_retry(blamed, later)):
            self._on_retry(failed, later, retry, self.history.calls(between))
            return True
        if found and cause and fix:
            self._on_replacement(failed, found, cause, later, fix)
        return fix is not None

    def _on_replacement(self, failed: Call, found: Diagnosis, cause: Cause, later: Call, fix: Fix) -> None:
        """Learn from a different step that did the job. It may show that a doubtful failure was a mistake."""
        if self._is_unsafe(fix.step.simple.text, failed, found.step, later):
            self._clear_suspect(failed)
            self.lessons.confirm_triggers(cause.id)
            return
        if fix.moved and cause.kind.cause_if_moved:
            cause = cause.kind.cause_if_moved(found)
            self.lessons.add_failure(failed, cause)
        elif cause.kind.setting_confirms and not cause.sure:
            if not fix.setting and not (fix.moved and fix.step.folder != found.step.folder):
                return
            self.lessons.add_failure(failed, cause)
        elif later.event.ok and not found.hidden and fixes.call_was_at_fault(found, fix):
            self.lessons.add_failure(failed, cause)

        if self.lessons.get(cause.id):
            self._consider_fix(failed, cause, later, fix)
        elif fixes.work_was_at_fault(found, fix):
            self._clear_suspect(failed)
        elif not found.hidden:
            candidates = narrowed(cause.candidates, found.step, later, fix)
            self._add_suspect(failed, replace(cause, candidates=candidates), later.event.id)

    def _on_retry(self, failed: Call, later: Call, retry: Step, between: list[Call]) -> None:
        """Learn from a failed step that worked unchanged: a step in between may be what it needed."""
        cause = failed.cause
        if cause and cause.kind is UNEXPLAINED:
            self.state.suspects.pop(cause.id, None)
        if not (preparation := fixes.find_preparation(failed, retry, between)):
            return
        fix, removed = preparation
        unsafe = self._is_unsafe(f"{fix.step.simple.text} && {retry.simple.text}", failed, retry, later)
        if unsafe and (not removed or safety.is_refusal(failed.event.output)):
            return
        if cause and cause.kind.setting_confirms and fix.setting:
            self.lessons.add_failure(failed, cause)
        if not (cause and self._is_established(cause)):
            self._clear_suspect(failed)
            cause = missing_step(retry, fix.step, removed)
            self._add_suspect(failed, cause)
        if not unsafe:  # What was in the way is worth knowing, though removing it is not ours to advise.
            self._consider_fix(failed, cause, later, fix)

    def _is_unsafe(self, command: str, failed: Call, blamed: Step, later: Call) -> bool:
        refusals = self.history.refusals(later)
        return bool(safety.objection(command, blamed.simple.text, failed.event.output, refusals))

    def _consider_fix(self, failed: Call, cause: Cause, later: Call, fix: Fix) -> None:
        """Give a lesson a fix if it is the first, scores clearly better, or is found twice running."""
        if (lesson := self.lessons.get(cause.id)) is None:
            return
        self.lessons.narrow_triggers(lesson, cause, failed, later, fix)
        state, score = self.state, fix.score - _HIDDEN_PENALTY * bool(failed.event.ok)
        if score < LEAST_SCORE or (lesson.fix and not lesson.fixed_by):  # A person's own fix stays.
            return
        best = state.fix_scores.get(lesson.id, 1) if lesson.fix else 0
        found_twice = state.last_approach.get(lesson.id) == fix.approach and fix.approach not in lesson.fix
        state.last_approach[lesson.id] = fix.approach
        if score >= best + _CLEARLY_BETTER or (found_twice and score >= best):
            self.lessons.set_fix(lesson.id, cause, later, fix)
            state.fix_scores[lesson.id] = score
            if fix.setting and lesson.rules.setting_merges:
                self.lessons.merge(lesson.id, state.lesson_by_setting.setdefault(fix.setting, lesson.id))
