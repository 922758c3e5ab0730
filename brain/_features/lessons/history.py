"""The calls that learning looks back on, and what they say of a trigger: whether to trust or retire it."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from brain._features.lessons.calls import Call
from brain._features.lessons.mistake import Kind, Trigger
from brain._features.lessons.refusals import was_refused
from brain._senses.shell import triggers
from brain._senses.shell.parser import Step
from brain._senses.system import in_scope
from brain._store.activity import Activity
from brain._store.event import Event

_LOOK_BACK = 600  # Calls that a new trigger is tried on.
_WINDOW = 10  # Trials kept for each trigger.
_LEAST_FAILURE_RATE = 0.3


class Trial(Struct, frozen=True, array_like=True):
    """One call that met a trigger."""

    ts: datetime
    event: str
    session: str
    failed: bool
    proven: bool = False


class History:
    """The batch that is being learned from, and the activity before it."""

    def __init__(self, activity: Activity, batch: list[Call]) -> None:
        self._activity = activity
        self._calls = {call.event.id: call for call in batch}

    def get(self, id: str) -> Call | None:
        if id not in self._calls and (event := self._activity.get(id)):
            self._calls[id] = Call(event)
        return self._calls.get(id)

    def calls(self, ids: Iterable[str]) -> list[Call]:
        """The calls with these ids that the activity still holds."""
        return [call for id in ids if (call := self.get(id))]

    def successes(self, trigger: Trigger, before: Call, exact: bool = False) -> list[Trial]:
        """The latest calls on the same system that met a trigger and worked."""
        words = [*trigger.command.split(), trigger.path, trigger.mentions]
        scope = [before.system] if before.system else []
        trials: list[Trial] = []
        for event in reversed(self._before(before.event)):
            if event.ok and all(word in event.command for word in words):
                call = self._calls.setdefault(event.id, Call(event))
                comparable = in_scope(scope, call.system) and not call.repeats_error_of(before)
                if comparable and (trial := passed_trial(call, trigger, exact)):
                    trials.append(trial)
            if len(trials) == _WINDOW:
                break
        return trials

    def was_prepared(self, trigger: Trigger, call: Call) -> bool:
        """Whether the step that cures a trigger was run in the call's session since it was last met."""
        for event in reversed(self._before(call.event)):
            if event.session == call.event.session and event.ok:
                earlier = self._calls.setdefault(event.id, Call(event))
                if any(triggers.is_step(step, trigger.unless_after) for step in earlier.steps):
                    return True
                if earlier.matching(trigger):
                    break
        return False

    def refusals(self, before: Call) -> list[tuple[str, str]]:
        """The commands that a person or a rule refused earlier in a call's session, each with the refusal."""
        ours = (event for event in self._before(before.event) if event.session == before.event.session)
        return [(each.command, each.output) for each in ours if was_refused(each)]

    def _before(self, event: Event) -> list[Event]:
        """The commands before an event. Among those of the same time, the order of arrival decides."""
        recent = self._activity.select(until=event.ts, kinds=["command"], last=_LOOK_BACK)
        ids = [each.id for each in recent]
        if event.id in ids:
            return recent[: ids.index(event.id)]
        return [each for each in recent if each.ts < event.ts]


def passed_trial(call: Call, trigger: Trigger, exact: bool) -> Trial | None:
    """The trial that a successful call makes of a trigger, or None if it proves nothing."""
    steps = call.matching(trigger)
    if not steps or not call.passed or call.is_doubtful or call.event.prevented:
        return None
    proven = any(step.decisive for step in steps)
    if not proven and not any(_error_would_show(step, call, trigger, exact) for step in steps):
        return None
    return Trial(call.event.ts, call.event.id, call.session, failed=False, proven=proven)


def _error_would_show(step: Step, call: Call, trigger: Trigger, exact: bool) -> bool:
    """Whether a step whose status was hidden would have given itself away, had it failed."""
    if step.simple.after == "&":
        return True  # The agent goes on to use what it started.
    if "/dev/null" in step.simple.files or ((exact or trigger.probe) and len(call.output.lines) < 2):
        return False
    after = [each for each in call.steps[call.steps.index(step) :] if each.simple is not step.simple]
    return not trigger.probe or all(each.program in ("head", "tail") for each in after)


def failed_trial(call: Call) -> Trial:
    return Trial(call.event.ts, call.event.id, call.session, failed=True)


def latest_trials(trials: Iterable[Trial]) -> list[Trial]:
    """The trials that are worth keeping, oldest first and one for each event."""
    return sorted({each.event: each for each in trials}.values(), key=lambda each: each.ts)[-_WINDOW:]


def is_trusted(trigger: Trigger, trials: list[Trial], kind: Kind) -> bool:
    """Whether a call that meets the trigger is likely enough to fail for a warning to be worth reading."""
    failures = [each.failed for each in trials]
    if kind.exact and trials and (trials[-1].failed or trials[-1].proven):
        return trials[-1].failed
    if kind.often_cured and not trigger.mentions and sum(failures) < 2:
        return False
    if kind.always_fails:
        return all(failures[-2:])
    if failures == [True, False] and trials[-1].proven and not trigger.shape:
        return False  # As far as is known, the same call works now.
    return any(failures[-2:]) and sum(failures) >= _LEAST_FAILURE_RATE * len(failures)


def works_now(trials: list[Trial], kind: Kind, last_failed: datetime | None, needed: int) -> bool:
    """Whether a trigger has started to work. One that has failed between successes needs a clean window."""
    failures = [each.failed for each in trials]
    if kind.retires_by == "never" or failures != sorted(failures, reverse=True):
        return False
    since = [each for each in trials if each.proven and (last_failed is None or each.ts >= last_failed)]
    if kind.retires_by == "sessions":
        hurt = {each.session for each in trials if each.failed}
        return len({each.session for each in since} - hurt) >= needed
    return len(since) >= needed
