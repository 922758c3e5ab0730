"""A tick: every step that is due, then pruning, the derived files and a commit."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, datetime
from time import monotonic

from msgspec import Struct

from brain._app import changes
from brain._app.changes import Change
from brain._core import clock_jumps
from brain._core.brain import OpenBrain, steps_of
from brain._core.plugin import Stage, Step
from brain._senses.errors import BrainError, warn
from brain._store import database, lock

_QUICK_SECONDS = 10
_READER = "tick"  # How far into the activity every step has read.


class Report(Struct):
    """What a tick, or a pruning, did."""

    changes: list[Change] = []
    cleared: list[str] = []  # What was pruned without a mutation.
    errors: list[str] = []  # One for each step that failed.


class LastTick(Struct):
    at: str = ""
    errors: list[str] = []
    pruned_on: date | None = None
    seq: int = 0  # Where it left the log, if every step had its turn.


def tick(brain: OpenBrain, *, seconds: float | None = None, hurried: bool = False) -> Report:
    """Run every step, prune once a day, write the derived files and commit.

    With `seconds`, as from a hook: no slow step, no waiting for another tick, and no step begun late.
    With `hurried`, only the urgent steps run, unless events wait and no whole tick has run today.
    """
    if brain.store.read_only:
        return Report(errors=[f"tick: {brain.root} is read-only, so nothing can be learned."])
    report = Report()
    with ExitStack() as stack:
        try:
            if not brain.dry:
                stack.enter_context(
                    lock.held(brain.root, "tick.lock", 0 if seconds else brain.lock_seconds())
                )
        except lock.BusyError:
            return report  # The other tick is doing this work.
        brain.expire()
        brain.store.index()  # What no step could get past, such as a newer format, stops the tick here.
        now = brain.now()
        with (
            brain.acting_as("tick"),
            clock_jumps.held_after_a_jump(brain),
            brain.store.collect_mutations() as logged,
        ):
            if hurried and not _is_overdue(brain, now):
                _run_steps(brain, report, seconds, _urgent_steps(brain))
            else:
                _run(brain, report, seconds, now)
    report.changes = changes.notable_changes(brain, logged)
    return report


def prune(brain: OpenBrain) -> Report:
    """Have every plugin clear what has outlived its use."""
    if not clock_jumps.may_age(brain):
        warn(f"Nothing is pruned today, for the clock has jumped. It says {brain.now():%Y-%m-%d}.")
        return Report()
    with brain.store.collect_mutations() as logged:
        cleared = [line for plugin in brain.plugins() for line in plugin.prune(brain) or ()]
    return Report(changes.notable_changes(brain, logged), cleared)


def write_derived(brain: OpenBrain) -> None:
    """Rewrite the files that are derived from items."""
    if not brain.dry:
        for plugin in brain.plugins():
            plugin.write_derived(brain)


def _urgent_steps(brain: OpenBrain) -> Iterator[Step]:
    """Those that sense, and the others only if anything has happened since the last whole tick."""
    seq = brain.local.read("tick", LastTick).seq
    for step in (each for each in steps_of(brain) if each.urgent):
        has_news = brain.activity.has_unread(_READER) or brain.store.index().last_seq() != seq
        if step.stage == Stage.SENSE or has_news:
            yield step


def _is_overdue(brain: OpenBrain, now: datetime) -> bool:
    """Whether events wait for a whole tick that may never come, as when a host kills its sessions."""
    return brain.local.read("tick", LastTick).pruned_on != now.date() and brain.activity.has_unread(_READER)


def _run(brain: OpenBrain, report: Report, seconds: float | None, now: datetime) -> None:
    """`now` is what the clock says, whether or not the tick believes it."""
    from brain._app.history import commits

    last, today = brain.local.read("tick", LastTick), now.date()
    in_time = _run_steps(brain, report, seconds, steps_of(brain))
    if in_time and not report.errors:
        brain.activity.advance(_READER, brain.activity.end())
        brain.activity.mark_learned(now)
    if in_time and not brain.clock_is_held and last.pruned_on != today:
        with _noting_failure(report, "prune"):
            report.cleared = prune(brain).cleared
            last.pruned_on = today
    with _noting_failure(report, "derived files"):
        write_derived(brain)
    with _noting_failure(report, "commit"):
        commits.commit(brain)
    seq = brain.store.index().last_seq() if in_time else 0
    brain.local.write("tick", LastTick(brain.now().isoformat(), report.errors, last.pruned_on, seq))


def _run_steps(brain: OpenBrain, report: Report, seconds: float | None, steps: Iterable[Step]) -> bool:
    """Run the steps in order, noting any that fail. Returns whether every step had its turn."""
    started = monotonic()
    for step in steps:
        if seconds and monotonic() - started > seconds:
            return False
        if not (step.is_slow(brain) and (seconds or brain.dry)):
            with _noting_failure(report, step.name):
                step.run(brain)
    return True


@contextmanager
def _noting_failure(report: Report, name: str) -> Iterator[None]:
    try:
        yield
    except lock.BusyError:
        raise  # Every later step would wait as long, and fail alike.
    except Exception as error:
        if database.is_damage(error):
            raise
        said = str(error) if isinstance(error, BrainError | OSError) else repr(error)
        if not any(known.endswith(said) for known in report.errors):
            report.errors.append(f"{name}: {said}")


def quick_tick(brain: OpenBrain) -> None:
    """Run a short tick without a model, so that new commits and evidence count with no other cron job."""
    tick(brain, seconds=_QUICK_SECONDS)
