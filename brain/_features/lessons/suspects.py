"""Keeps doubtful causes with their failures, and decides when one has recurred enough to be a lesson."""

from msgspec import Struct

from brain._features.lessons.calls import Call
from brain._features.lessons.corrections import narrowed_to
from brain._features.lessons.error_patterns import TRANSIENT
from brain._features.lessons.history import History
from brain._features.lessons.kinds.common import likeliest_step
from brain._features.lessons.kinds.environment import broken_program
from brain._features.lessons.kinds.shell import PIPED
from brain._features.lessons.kinds.usage import UNEXPLAINED
from brain._features.lessons.mistake import Cause, Trigger
from brain._features.lessons.model import LessonSettings
from brain._features.lessons.writer import LessonWriter
from brain._senses.shell import programs

_MAX_FAILURES = 10  # Of one suspect.
_SHORT_OUTPUT = 5  # Lines. A program that says more has got as far as doing some work.


class Suspects(Struct):
    noted: dict[str, dict[str, str]]  # For each cause, the ids of its failures and of their fixes.
    lessons: LessonWriter
    history: History
    settings: LessonSettings

    def add(self, call: Call, cause: Cause, fixed_by: str = "") -> list[tuple[Call, Call | None]]:
        """Note a doubtful failure. If its cause has now recurred, returns each failure with its fix."""
        failures = self._note(call, cause, fixed_by)
        fix_ids = self.noted[cause.id]
        if not (self.lessons.get(cause.id) or self._has_recurred(cause, failures)):
            return []
        del self.noted[cause.id]
        return [(failed, self.history.get(fix_ids[failed.event.id])) for failed in failures]

    def add_corrected(self, failed: Call, cause: Cause, evident: bool) -> None:
        """Note a failure that an edit cured.

        It is a lesson at once if `evident`, in a second session with the same error, or else in a third.
        """
        self.clear(failed)
        failures = self._note(failed, cause)
        if cause.kind is not PIPED and not self._in_enough_sessions(failures, more=1):
            failures = [each for each in failures if each.failed_like(failed)]
        recurred = self.lessons.get(cause.id) is not None or self._in_enough_sessions(failures)
        if not (recurred or evident):
            return
        candidates = self.never_worked(cause.candidates, failed)
        if recurred and not candidates:  # The project may have moved on.
            candidates = self.never_worked(cause.candidates, failed, since=failures[0])
        if recurred and cause.kind is PIPED:  # Its calls often report success with nothing in hand.
            candidates = candidates or cause.candidates[-1:]
        if candidates or not cause.candidates:
            self._make_lesson(narrowed_to(cause, candidates), failures)

    def add_program(self, call: Call) -> None:
        """Note a failure against its program, which is broken if it says the same however it is called."""
        line = "" if call.event.ok or call.was_called_off else call.output.complaint
        step = likeliest_step(call.steps, "", line) if line else None
        if not step or " " not in programs.head(step) or step.program in programs.INTERPRETERS:
            return
        if programs.is_checker(step) or len(call.output.lines) > _SHORT_OUTPUT:
            return
        cause = broken_program(step, line)
        failures = [each for each in self._note(call, cause) if each.symptom == call.symptom]
        workers = (programs.main_steps(each.steps) for each in failures)
        ways = {tuple(steps[0].simple.words) for steps in workers if len(steps) == 1}
        lasting = not call.output.shows(TRANSIENT) or self._in_enough_sessions(failures)
        often = len(ways) >= self.settings.doubtful_calls
        if often and lasting and self.never_worked(cause.candidates, call, since=failures[0]):
            self._make_lesson(cause, failures)

    def clear(self, call: Call) -> None:
        """Take a failure off the suspect of its own cause."""
        if call.cause:
            self.noted.get(call.cause.id, {}).pop(call.event.id, None)

    def never_worked(self, triggers: list[Trigger], call: Call, since: Call | None = None) -> list[Trigger]:
        """The triggers that no call has met with success lately, or since an earlier call."""

        def worked(trigger: Trigger) -> bool:
            trials = self.history.successes(trigger, call)
            return any(since is None or each.ts >= since.event.ts for each in trials)

        return [trigger for trigger in triggers if not worked(trigger)]

    def _note(self, call: Call, cause: Cause, fixed_by: str = "") -> list[Call]:
        """Add a failure to a suspect. Returns those of its failures that no lesson has taken."""
        fix_ids = self.noted.pop(cause.id, {})
        fix_ids[call.event.id] = fixed_by or fix_ids.get(call.event.id, "")
        self.noted[cause.id] = kept = dict(list(fix_ids.items())[-_MAX_FAILURES:])
        return [each for each in self.history.calls(kept) if each is call or not self.lessons.holding(each)]

    def _make_lesson(self, cause: Cause, failures: list[Call]) -> None:
        if not self.lessons.matches_dismissed(failures[-1]):
            del self.noted[cause.id]
            for failed in failures:
                self.lessons.add_failure(failed, cause)

    def _in_enough_sessions(self, failures: list[Call], more: int = 0) -> bool:
        return len({call.session for call in failures}) >= self.settings.doubtful_sessions + more

    def _has_recurred(self, cause: Cause, failures: list[Call]) -> bool:
        if cause.kind is UNEXPLAINED:  # It also needs a trigger that its failures share and that never works.
            least = min(2, len(failures))
            shared = [t for t in cause.candidates if sum(bool(c.matching(t)) for c in failures) >= least]
            spread = self._in_enough_sessions(failures, more=1)
            recurred = spread and bool(self.never_worked(shared, failures[-1]))
        else:
            often = not cause.kind.needs_sessions and len(failures) >= self.settings.doubtful_calls
            recurred = often or self._in_enough_sessions(failures)
        return recurred and not self.lessons.matches_dismissed(failures[-1])
