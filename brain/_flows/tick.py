"""A tick: every step that is due, then pruning, the derived files and a commit."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, datetime
from time import monotonic

from msgspec import Struct

from brain._flows import changes
from brain._flows.changes import Change
from brain._flows.history import committing
from brain._flows.opening import steps_of
from brain._senses.errors import BrainError, warn
from brain._store import clock_jumps, database, lock
from brain._store.mind import Mind


class Report(Struct):
    """What a tick, or a pruning, did."""

    changes: list[Change] = []
    cleared: list[str] = []  # What was pruned without a mutation.
    errors: list[str] = []  # One for each step that failed.


class LastTick(Struct):
    at: str = ""
    errors: list[str] = []
    pruned_on: date | None = None


def tick(mind: Mind, *, seconds: float | None = None) -> Report:
    """With `seconds`, as from a hook: no slow step, no waiting for another tick, and no step begun late."""
    if mind.store.read_only:
        return Report(errors=[f"tick: {mind.root} is read-only, so nothing can be learned."])
    report = Report()
    with ExitStack() as stack:
        try:
            if not mind.dry:
                stack.enter_context(lock.held(mind.root, "tick.lock", 0 if seconds else mind.lock_seconds()))
        except lock.BusyError:
            return report  # The other tick is doing this work.
        mind.expire()
        mind.store.index()  # What no step could get past, such as a newer format, stops the tick here.
        now = mind.now()
        with mind.acting_as("tick"), clock_jumps.held_after_a_jump(mind), mind.store.watching() as logged:
            _run(mind, report, seconds, now)
    report.changes = changes.news(mind, logged)
    return report


def prune(mind: Mind) -> Report:
    if not clock_jumps.may_age(mind):
        warn(f"Nothing is pruned today, for the clock has jumped. It says {mind.now():%Y-%m-%d}.")
        return Report()
    with mind.store.watching() as logged:
        cleared = [line for offer in mind.offers() for line in offer.prune(mind) or ()]
    return Report(changes.news(mind, logged), cleared)


def settle(mind: Mind) -> None:
    """Rewrite the files that are derived from items."""
    if not mind.dry:
        for offer in mind.offers():
            offer.settle(mind)


def _run(mind: Mind, report: Report, seconds: float | None, now: datetime) -> None:
    """`now` is what the clock says, whether or not the tick believes it."""
    last, today = mind.local.read("tick", LastTick), now.date()
    in_time = _run_steps(mind, report, seconds)
    if in_time and not report.errors:
        mind.activity.mark_learned(now)
    if in_time and not mind.clock_is_held and last.pruned_on != today:
        with _noting_failure(report, "prune"):
            report.cleared = prune(mind).cleared
            last.pruned_on = today
    with _noting_failure(report, "settle"):
        settle(mind)
    with _noting_failure(report, "commit"):
        committing.commit(mind)
    mind.local.write("tick", LastTick(mind.now().isoformat(), report.errors, last.pruned_on))


def _run_steps(mind: Mind, report: Report, seconds: float | None) -> bool:
    """Returns whether every step had its turn."""
    started = monotonic()
    for step in steps_of(mind):
        if seconds and monotonic() - started > seconds:
            return False
        if not (step.slow and (seconds or mind.dry)):
            with _noting_failure(report, step.name):
                step.run(mind)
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
