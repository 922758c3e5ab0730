"""How a trigger has fared lately on this machine, and what follows from that."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from brain._concepts.lessons.calls import Call
from brain._concepts.lessons.model import Trigger

WINDOW = 10
_LEAST_FAILURE_RATE = 0.3

# The error names the very word at fault, so a success that a pipe may have faked says nothing.
EXACT = {"program", "option", "subcommand", "script", "executable", "in-place"}
# Whether these fail depends on what was done before, so only a fresh session shows that they are cured.
PASSING = {"needs", "setup", "first", "module", "executable", "project"}
# The next call may supply what was lacking, so one failure does not foretell another.
_CURED_AT_ONCE = {"needs", "first", "setup", "arguments"}
# These go wrong only now and then by nature, so no run of successes shows that they are over.
LASTING = {"glob", "folder", "written"}


class Trial(Struct, frozen=True, array_like=True):
    """One call that met a trigger."""

    ts: datetime
    event: str
    session: str
    failed: bool
    proven: bool = False  # The call's status was the step's own.


def trial(call: Call, trigger: Trigger, kind: str) -> Trial | None:
    """A call that passed, as a trial of a trigger, if it is one."""
    steps = call.matching(trigger)
    if not steps or not call.passed:
        return None
    proven = any(step.decisive for step in steps)
    if not proven and (kind in EXACT or any("/dev/null" in step.simple.files for step in steps)):
        return None
    return Trial(call.event.ts, call.event.id, call.session, failed=False, proven=proven)


def failure(call: Call) -> Trial:
    return Trial(call.event.ts, call.event.id, call.session, failed=True)


def added(trials: Iterable[Trial], new: Trial) -> list[Trial]:
    by_event = {each.event: each for each in (*trials, new)}
    return sorted(by_event.values(), key=lambda each: each.ts)[-WINDOW:]


def trusted(trials: list[Trial], kind: str) -> bool:
    """Whether a call that meets the trigger is likely enough to fail for a warning to be worth reading."""
    failures = [each.failed for each in trials]
    if kind in EXACT and failures[-1:] == [True]:
        return True
    if kind in _CURED_AT_ONCE and sum(failures) < 2:
        return False
    return any(failures[-2:]) and sum(failures) >= _LEAST_FAILURE_RATE * len(failures)


def cured(trials: list[Trial], kind: str, last_failed: datetime | None, needed: int) -> bool:
    """Whether a trigger has started to work. One that has failed between successes needs a clean window."""
    failures = [each.failed for each in trials]
    if kind in LASTING or failures != sorted(failures, reverse=True):
        return False
    since = [each for each in trials if each.proven and (last_failed is None or each.ts >= last_failed)]
    if kind in PASSING:
        hurt = {each.session for each in trials if each.failed}
        return len({each.session for each in since} - hurt) >= needed
    return len(since) >= needed
