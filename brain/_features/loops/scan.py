"""A scan: what it has to do, found out cheaply. The matching itself is imported only if there is news."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from brain._core import feed
from brain._core.brain import OpenBrain
from brain._core.clock_jumps import may_age
from brain._features.loops import changes
from brain._features.loops.model import LOOPS, Loop, LoopSettings
from brain._senses.text import count

_READER = "loops"


def scan(brain: OpenBrain) -> None:
    """Put the activity since the last scan to the loops."""
    for loop in brain.store.items(LOOPS):
        if loop.ended_at:  # Its state was put back by hand.
            changes.reopen(brain, loop.id)
    _follow_rewordings(brain)
    _merge_new_loops(brain)
    if brain.activity.has_unread(_READER):
        _read(brain)


def _follow_rewordings(brain: OpenBrain) -> None:
    """Derive the anchor and search words again for questions that were edited by hand."""
    with feed.unread(brain, LOOPS, "loops-followed") as changed:
        for loop in brain.store.items(LOOPS):
            if loop.id in changed and (earlier := _earlier_questions(brain, loop)):
                from brain._features.loops.creation import derive_again

                derive_again(brain, loop, earlier)


def _earlier_questions(brain: OpenBrain, loop: Loop) -> set[str]:
    history = brain.store.mutations(collection=LOOPS.name, target=loop.id)
    effects = (each.create or each.set or {} for each in history)
    return {effect["question"] for effect in effects if "question" in effect} - {loop.question}


def _merge_new_loops(brain: OpenBrain) -> None:
    """Merge duplicates among the loops that were written by hand or pulled from another machine."""
    ids = [loop.id for loop in brain.store.items(LOOPS)]
    if len(ids) > 1 and (new := set(ids) - set(brain.local.read("loops", list[str]))):
        from brain._features.loops.creation import merge_alike

        merge_alike(brain, new)
        brain.local.write("loops", ids)


def _read(brain: OpenBrain) -> None:
    end = brain.activity.end()
    if not (brain.store.items(LOOPS) or any(loop.resolved_by for loop in changes.lately_ended(brain))):
        brain.activity.advance(_READER, end)
        return
    from brain._features.loops import evidence

    for events in brain.activity.unread(_READER):
        evidence.read(brain, events)


def archive_quiet(brain: OpenBrain) -> None:
    """Archive the loops that have gone quiet or expired. Whatever could answer them is read first."""
    settings, now = brain.settings(LoopSettings), brain.now()
    soonest = timedelta(days=settings.quiet_days)
    old = [
        loop
        for loop in brain.store.items(LOOPS)
        if now >= loop.expires_at or now - loop.renewed_at >= soonest
    ]
    days = brain.active_days(min(loop.renewed_at for loop in old)) if old else set()
    if not any(_why_over(loop, days, now, settings) for loop in old) or not may_age(brain):
        return
    with brain.transaction():
        for loop in brain.store.items(LOOPS):
            if why := _why_over(loop, days, now, settings):
                changes.archive(brain, loop, why)


def _why_over(loop: Loop, active: Iterable[date], now: datetime, settings: LoopSettings) -> str:
    """The reason to archive a loop, or an empty string.

    Only days on which something happened count, unless the user named the expiry.
    """
    if loop.deadline:
        return "expired unanswered" if now >= loop.expires_at else ""
    quiet = sum(loop.renewed_at.date() < day <= now.date() for day in active)
    if quiet >= settings.quiet_days and now - loop.renewed_at >= timedelta(days=settings.quiet_days):
        return f"nothing bore on it in {count(quiet, 'day')} of activity"
    return "expired unanswered" if now >= loop.expires_at and quiet >= settings.life_days else ""
