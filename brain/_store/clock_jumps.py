"""Holding back after the clock has jumped, since a wrong clock looks just like a long absence.

A jump is believed once the clock has run on from it into another day.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta

from msgspec import Struct

from brain._store.mind import Mind

JUMP = timedelta(days=14)
JUMP_WHEN_ASKED = timedelta(days=360)  # Whoever runs `brain prune` after months away means it.
_SKEW = timedelta(hours=1)  # A clock is put back by this much without being wrong.
_RUNS_ON_FOR = timedelta(days=45)  # So that a brain which ticks once a month still ages.
_NOTE = "clock"


class _Seen(Struct, frozen=True):
    believed: datetime | None = None  # The last tick whose clock was believed.
    doubted: date | None = None  # The day of the last tick since then.


def may_age(mind: Mind) -> bool:
    """Whether anything may decay, expire or be deleted for its age now."""
    jump = JUMP_WHEN_ASKED if mind.store.actor == "user" else JUMP
    return not mind.clock_is_held and _is_believable(mind, mind.local.read(_NOTE, _Seen), jump)


@contextmanager
def held_after_a_jump(mind: Mind) -> Iterator[None]:
    """Run a tick. After a jump it runs at the time of the brain's last use, and nothing ages."""
    seen, now, clock = mind.local.read(_NOTE, _Seen), mind.now(), mind.clock
    if _is_believable(mind, seen, JUMP):
        mind.local.write(_NOTE, _Seen(now))
    else:
        mind.local.write(_NOTE, _Seen(seen.believed, now.date()))
        last_use = _last_use(mind, seen)
        mind.clock, mind.clock_is_held = (lambda: last_use), True
    try:
        yield
    finally:
        mind.clock, mind.clock_is_held = clock, False


def _is_believable(mind: Mind, seen: _Seen, jump: timedelta) -> bool:
    now = mind.now()
    today = now.date()
    if seen.doubted and seen.doubted < today <= seen.doubted + _RUNS_ON_FOR:
        return True
    if seen.believed and now <= seen.believed + jump:
        return now >= seen.believed - _SKEW
    if any(day < today for day in mind.active_days(now - jump)):
        return True
    return not seen.believed and mind.active_days(datetime.fromtimestamp(0, UTC)) <= {today}  # A new brain.


def _last_use(mind: Mind, seen: _Seen) -> datetime:
    now = mind.now()
    if seen.believed and now < seen.believed:
        return seen.believed
    events = mind.activity.select(until=now + timedelta(seconds=1), last=1) or mind.activity.select(last=1)
    logged = mind.store.mutations(after=mind.store.index().last_seq() - 1)
    times = [
        *(each.ts for each in events),
        *(each.timestamp for each in logged),
        *filter(None, [seen.believed]),
    ]
    past = [each for each in times if each.replace(microsecond=0) <= now]
    return max(past or times, default=now)
