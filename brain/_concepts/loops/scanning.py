"""A scan: what it has to do, found out cheaply. The matching itself is imported only if there is news."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from brain._concepts.loops import changes
from brain._concepts.loops.model import LOOPS, Loop, LoopSettings
from brain._likeness.embeddings import SemanticSettings
from brain._senses.text import count
from brain._store import arrivals
from brain._store.clock_jumps import may_age
from brain._store.mind import Mind

_READER = "loops"


def scan(mind: Mind) -> None:
    """Read the activity since the last scan, and then archive what has gone quiet."""
    for loop in mind.store.items(LOOPS):
        if loop.ended_at:  # Its state was put back by hand.
            changes.reopen(mind, loop.id)
    _follow_rewordings(mind)
    _merge_arrivals(mind)
    if mind.activity.has_unread(_READER):
        _read(mind)
    _archive(mind)


def scan_by_words(mind: Mind) -> None:
    if not mind.settings(SemanticSettings).enabled:
        scan(mind)


def scan_by_meaning(mind: Mind) -> None:
    """A step of its own, so that a hook never waits for a model."""
    if mind.settings(SemanticSettings).enabled:
        scan(mind)


def close_by_task(mind: Mind, task: str, title: str, result: str = "") -> list[Loop]:
    """Close the loops that a task, just done, clearly answers. Each names the task in `resolved_by`."""
    if not mind.store.items(LOOPS):
        return []
    from brain._concepts.loops import reading

    return reading.read_task(mind, task, f"{title}\n{result}")


def _follow_rewordings(mind: Mind) -> None:
    """For questions that were edited by hand."""
    with arrivals.unread(mind, LOOPS, "loops-followed") as changed:
        for loop in mind.store.items(LOOPS):
            if loop.id in changed and (earlier := _earlier_questions(mind, loop)):
                from brain._concepts.loops.opening import derive_again

                derive_again(mind, loop, earlier)


def _earlier_questions(mind: Mind, loop: Loop) -> set[str]:
    history = mind.store.mutations(collection=LOOPS.name, target=loop.id)
    effects = (each.create or each.set or {} for each in history)
    return {effect["question"] for effect in effects if "question" in effect} - {loop.question}


def _merge_arrivals(mind: Mind) -> None:
    """For loops that were written by hand or pulled from another machine."""
    ids = [loop.id for loop in mind.store.items(LOOPS)]
    if len(ids) > 1 and (new := set(ids) - set(mind.local.read("loops", list[str]))):
        from brain._concepts.loops.opening import merge_alike

        merge_alike(mind, new)
        mind.local.write("loops", ids)


def _read(mind: Mind) -> None:
    end = mind.activity.end()
    if not (mind.store.items(LOOPS) or any(loop.resolved_by for loop in changes.lately_ended(mind))):
        mind.activity.advance(_READER, end)
        return
    from brain._concepts.loops import reading

    for events in mind.activity.unread(_READER):
        reading.read(mind, events)


def _archive(mind: Mind) -> None:
    settings, now = mind.settings(LoopSettings), mind.now()
    soonest = timedelta(days=settings.quiet_days)
    old = [
        loop for loop in mind.store.items(LOOPS) if now >= loop.expires_at or now - loop.renewed_at >= soonest
    ]
    days = mind.active_days(min(loop.renewed_at for loop in old)) if old else set()
    if not any(_why_over(loop, days, now, settings) for loop in old) or not may_age(mind):
        return
    with mind.transaction():
        for loop in mind.store.items(LOOPS):
            if why := _why_over(loop, days, now, settings):
                changes.archive(mind, loop, why)


def _why_over(loop: Loop, active: Iterable[date], now: datetime, settings: LoopSettings) -> str:
    """Only days on which something happened count, unless the user named the expiry."""
    if loop.deadline:
        return "expired unanswered" if now >= loop.expires_at else ""
    quiet = sum(loop.renewed_at.date() < day <= now.date() for day in active)
    if quiet >= settings.quiet_days and now - loop.renewed_at >= timedelta(days=settings.quiet_days):
        return f"nothing bore on it in {count(quiet, 'day')} of activity"
    return "expired unanswered" if now >= loop.expires_at and quiet >= settings.life_days else ""
