"""Reads calls in order, and decides which failures become lessons and which later calls are their fixes.

A failure with a sure cause is a lesson at once. A doubtful one is a *suspect* until it recurs or a fix
confirms it. Every failed call then stays *open* for a few calls, while its fix is looked for. If its error
explains nothing, the *correction* that made it work is the suspect.
"""

import re
from collections.abc import Callable
from datetime import timedelta

from msgspec import Struct, field
from msgspec.structs import replace

from brain._core.brain import OpenBrain, project_of
from brain._features.lessons import corrections, fixes, reimport
from brain._features.lessons.calls import Call, calls_among
from brain._features.lessons.corrections import Correction
from brain._features.lessons.fixes import PYTHON_ENVIRONMENT, Fix
from brain._features.lessons.history import History, Trial
from brain._features.lessons.kinds.common import LEAST_SCORE
from brain._features.lessons.kinds.environment import (
    FIRST,
    MODULE,
    PROGRAM,
    inactive_environment,
    missing_step,
)
from brain._features.lessons.kinds.host import was_only_slow
from brain._features.lessons.kinds.usage import UNEXPLAINED
from brain._features.lessons.mistake import Cause, Diagnosis, Trigger, lesson_id
from brain._features.lessons.model import LESSONS, Lesson, LessonSettings
from brain._features.lessons.suspects import Suspects
from brain._features.lessons.trigger_rules import narrowed
from brain._features.lessons.writer import LessonWriter, Outcome
from brain._senses.shell import programs, safety
from brain._senses.shell.parser import Step, place
from brain._senses.shell.pitfalls import outside_environment
from brain._store.event import Event

_MAX_SUSPECTS = 300
_MAX_OPEN_FAILURES = 40
_TRIALS_KEPT = timedelta(days=60)  # After their lesson has finished, since it may come back.
_HIDDEN_PENALTY = 0.35  # An agent may not have seen a hidden failure, so what it did next says less.
_CLEARLY_BETTER = 0.1
_ANY_PACKAGE = Trigger(shape="import-and-no-environment")
_EDITS_FILES = re.compile(r"(?i)edit|write|patch|replace|create_file")


class _OpenFailure(Struct, array_like=True):
    event: str
    thread: str
    later: list[str] = []  # The calls that have followed it.
    changed: bool = False  # Something has been changed since, so an edit of the call proves nothing.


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
        suspects = Suspects(state.suspects, writer, history, brain.settings(LessonSettings))
        learner = _Learner(writer, suspects, history, state, place(str(project_of(brain.root) or brain.root)))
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
    suspects: Suspects
    history: History
    state: _State
    project: str | None

    def read(self, call: Call) -> None:
        """Try a call as the fix of each open failure, and then count its own outcome."""
        self._try_as_fix(call)
        if call.complains and (lesson := self.lessons.explaining(call)) and lesson.symptom == call.symptom:
            self.lessons.add_repeat(call, lesson)
        elif call.passed and call.event.kind == "command":
            self.lessons.add_success(call)
        may_have_failed = not call.passed or call.is_doubtful or call.complains
        if may_have_failed and not call.is_about_scratch(self.project):
            if all(each.event != call.event.id for each in self.state.open_failures):
                self.state.open_failures.append(_OpenFailure(call.event.id, call.thread))
                del self.state.open_failures[:-_MAX_OPEN_FAILURES]
            if not call.passed:
                self._file_failure(call)
        self.lessons.add_prevented(call)

    def _file_failure(self, call: Call) -> None:
        """Put a failure under its own lesson, a lesson that explains it, or a suspect."""
        cause, found = call.cause, call.diagnosis
        if cause and cause.unless and self.history.successes(cause.unless, call):
            cause = None  # Its fix may yet confirm it.
        if cause and found and (environment := self._environment_lacked(found, cause)):
            self.lessons.add_failure(call, cause, under=environment)
        elif cause and cause.sure and (namesake := self._missing_namesake(call, cause)):
            self.lessons.add_failure(call, cause, under=namesake)
        elif cause and self._is_established(cause):
            self.lessons.add_failure(call, cause)
        elif lesson := self.lessons.explaining(call):
            self.lessons.add_repeat(call, lesson)
        elif cause and not (found and found.kind.is_feedback(found)):
            self._add_suspect(call, cause)
        if not self.lessons.holding(call):
            self.suspects.add_program(call)

    def _environment_lacked(self, found: Diagnosis, cause: Cause) -> Lesson | None:
        """The lesson on the project's Python environment, if a new module was missed outside it."""
        is_new = cause.kind is MODULE and "named" in found.pattern and not self.lessons.get(cause.id)
        if is_new and outside_environment(found.step) and not found.kind.is_feedback(found):
            return self.lessons.get(self.state.lesson_by_setting.get(PYTHON_ENVIRONMENT, ""))
        return None

    def _missing_namesake(self, call: Call, cause: Cause) -> Lesson | None:
        """The lesson on a missing program, if this one is its other name, as `gtimeout` or `pip3` is."""
        if cause.kind is not PROGRAM or self.lessons.get(cause.id):
            return None
        plain = self.lessons.get(lesson_id(PROGRAM.name, re.sub(r"^g|[\d.]+$", "", cause.subject, count=1)))
        holds = plain and plain.state == "active" and not plain.pinned and call.in_scope_of(plain)
        return plain if plain and holds and cause.subject not in plain.fix else None

    def _is_established(self, cause: Cause) -> bool:
        return cause.sure or self.lessons.get(cause.id) is not None

    def _add_suspect(self, call: Call, cause: Cause, fixed_by: str = "") -> None:
        """Note a doubtful failure. Once its cause has recurred, make a lesson of all that was noted."""
        for failed, later in self.suspects.add(call, cause, fixed_by):
            self.lessons.add_failure(failed, cause)
            if later and failed.diagnosis and (fix := fixes.find_replacement(failed.diagnosis, later)):
                self._consider_fix(failed, cause, later, fix)

    def _try_as_fix(self, call: Call) -> None:
        """Close each open failure of the call's thread that it resolves, or that has waited long enough."""
        for entry in [each for each in self.state.open_failures if each.thread == call.thread]:
            failed = self.history.get(entry.event)
            if call.event.id in (entry.event, *entry.later) or (failed and call.event.ts < failed.event.ts):
                continue
            if failed and failed.event.kind != call.event.kind:
                entry.changed |= bool(call.event.ok and _EDITS_FILES.search(call.event.tool))
                continue
            entry.later.append(call.event.id)
            if not failed or self._resolve(failed, call, entry):
                self.state.open_failures.remove(entry)
            elif len(entry.later) >= self.suspects.settings.fix_calls:
                self.state.open_failures.remove(entry)
                if failed.cause:
                    self.lessons.confirm_triggers(failed.cause.id)
            else:
                entry.changed |= call.passed and not all(map(programs.only_looks, call.steps))

    def _resolve(self, failed: Call, later: Call, entry: _OpenFailure) -> bool:
        """Learn from a call that retries a failure, corrects it or replaces it. Returns whether it did."""
        if failed.event.kind == "tool":
            return self._resolve_tool(failed, later)
        if later.repeats_error_of(failed):
            return False
        found, cause, holder = failed.diagnosis, failed.cause, self.lessons.holding(failed)
        unexplained = not found or found.kind.correctable
        correction = corrections.find(failed, later) if unexplained and not entry.changed else None
        if correction and not holder:
            self._on_correction(failed, later, correction)
            return True
        fix = correction.fix if correction else fixes.find_replacement(found, later) if found else None
        blamed = [found.step] if found and cause and cause.sure else programs.main_steps(failed.steps)
        retry = None if fix and (correction or fix.moved) else fixes.find_retry(blamed, later)
        if holder and (not cause or holder != self.lessons.get(cause.id)):
            return bool(fix or retry)  # It must not become a second lesson.
        if retry:
            self._on_retry(failed, later, retry, self.history.calls(entry.later))
        elif found and cause and fix:
            self._on_replacement(failed, found, cause, later, fix)
        return bool(fix or retry)

    def _resolve_tool(self, failed: Call, later: Call) -> bool:
        """Learn from a call of another tool than the shell that supplies what a failed one lacked."""
        if not (added := corrections.added_arguments(failed, later)):
            return bool(later.event.ok) and later.event.text == failed.event.text
        as_options = " ".join(["tool", *(f"--{name}" for name in added)])
        if not safety.objection(as_options, "tool", failed.event.output):
            cause, holder = corrections.missing_arguments(failed, added), self.lessons.holding(failed)
            if not holder:
                self.suspects.add_corrected(failed, cause, all(name in failed.event.output for name in added))
            self.lessons.set_tool_fix(holder.id if holder else cause.id, later, added)
        return True

    def _on_correction(self, failed: Call, later: Call, correction: Correction) -> None:
        """Learn from a small edit that made a call work."""
        cause, fix = correction.cause, correction.fix
        if self._is_unsafe(fix.command, failed, correction.blamed, later):
            self.suspects.clear(failed)
            return
        self.suspects.add_corrected(failed, cause, correction.evident)
        if (lesson := self.lessons.get(cause.id)) and not lesson.fix:
            self._set_fix(lesson, cause, later, fix)

    def _on_replacement(self, failed: Call, found: Diagnosis, cause: Cause, later: Call, fix: Fix) -> None:
        """Learn from a different step that did the job. It may show that a doubtful failure was a mistake."""
        if self._is_unsafe(fix.command, failed, found.step, later):
            self.suspects.clear(failed)
            self.lessons.confirm_triggers(cause.id)
            return
        if fix.moved and cause.kind.cause_if_moved:
            cause = cause.kind.cause_if_moved(found)
            self.lessons.add_failure(failed, cause)
        elif cause.kind.setting_confirms and not cause.sure:
            if not fix.setting and not (fix.moved and fix.step.folder != found.step.folder):
                return
            self.lessons.add_failure(failed, inactive_environment(found, cause) if fix.setting else cause)

        if self.lessons.get(cause.id):
            self._consider_fix(failed, cause, later, fix)
        elif fixes.work_was_at_fault(found, fix):
            self.suspects.clear(failed)
        elif not found.hidden and not was_only_slow(found):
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
        unsafe = self._is_unsafe(f"{fix.command} && {retry.simple.text}", failed, retry, later)
        if unsafe and not removed:
            return
        if cause and failed.diagnosis and cause.kind.setting_confirms and fix.setting:
            self.lessons.add_failure(failed, inactive_environment(failed.diagnosis, cause))
        if not (cause and self._is_established(cause)):
            self.suspects.clear(failed)
            cause = missing_step(retry, fix.step, removed, failed.output.as_reason)
            asked_for = fixes.suggested(failed.event.output, tuple(programs.head(fix.step).split()))
            if cause.sure or (asked_for and self.suspects.never_worked(cause.candidates, failed)):
                self.lessons.add_failure(failed, cause)
            else:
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
        looks_the_same = failed.diagnosis and fix.text == programs.shown(failed.diagnosis.step)
        by_a_person = lesson.fix and not lesson.fixed_by
        if by_a_person or (looks_the_same and not lesson.rules.says_remedy):
            return
        best = state.fix_scores.get(lesson.id, 1) if lesson.fix else 0
        twice = state.last_approach.get(lesson.id) == fix.approach and fix.approach not in lesson.fix
        state.last_approach[lesson.id] = fix.approach
        if score < LEAST_SCORE and (lesson.sessions < 2 or fix.step.program in programs.READ_ONLY_PROGRAMS):
            return  # It may only be what the agent did next.
        takes_over = twice and score >= best and not lesson.fix.startswith("cd ")
        confirmed = twice or not failed.event.ok or (cause.kind is FIRST and lesson.sessions > 1)
        if (takes_over or score >= best + _CLEARLY_BETTER) and confirmed:
            state.fix_scores[lesson.id] = score
            self._set_fix(lesson, cause, later, fix)

    def _set_fix(self, lesson: Lesson, cause: Cause, later: Call, fix: Fix) -> None:
        """Set a fix. Lessons that one setting fixes, such as `uv run`, have one cause and are merged."""
        self.lessons.set_fix(lesson.id, cause, later, fix)
        if fix.setting:
            first = self.state.lesson_by_setting.setdefault(fix.setting, lesson.id)
            self.lessons.merge(lesson.id, first)
            if fix.setting == PYTHON_ENVIRONMENT and self.suspects.never_worked([_ANY_PACKAGE], later):
                self.lessons.widen(first, _ANY_PACKAGE)
