"""Holding back after the clock has jumped, since a wrong clock looks just like a long absence.

A jump is believed once the clock has run on from it into another day.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta

from msgspec import Struct

from brain._core.brain import OpenBrain

JUMP = timedelta(days=14)
JUMP_WHEN_ASKED = timedelta(days=360)  # Whoever runs `brain prune` after months away means it.
_SKEW = timedelta(hours=1)  # A clock is put back by this much without being wrong.
_RUNS_ON_FOR = timedelta(days=45)  # So that a brain which ticks once a month still ages.
_NOTE = "clock"


class _Seen(Struct, frozen=True):
    believed: datetime | None = None  # The last tick whose clock was believed.
    doubted: date | None = None  # The day of the last tick since then.


def may_age(brain: OpenBrain) -> bool:
    """Whether anything may decay, expire or be deleted for its age now."""
    jump = JUMP_WHEN_ASKED if brain.store.actor == "user" else JUMP
    return not brain.clock_is_held and _is_believable(brain, brain.local.read(_NOTE, _Seen), jump)


@contextmanager
def held_after_a_jump(brain: OpenBrain) -> Iterator[None]:
    """Run a tick. After a jump it runs at the time of the brain's last use, and nothing ages."""
    seen, now, clock = brain.local.read(_NOTE, _Seen), brain.now(), brain.clock
    if _is_believable(brain, seen, JUMP):
        brain.local.write(_NOTE, _Seen(now))
    else:
        brain.local.write(_NOTE, _Seen(seen.believed, now.date()))
        last_use = _last_use(brain, seen)
        brain.clock, brain.clock_is_held = (lambda: last_use), True
    try:
        yield
    finally:
        brain.clock, brain.clock_is_held = clock, False


def _is_believable(brain: OpenBrain, seen: _Seen, jump: timedelta) -> bool:
    now = brain.now()
    today = now.date()
    if seen.doubted and seen.doubted < today <= seen.doubted + _RUNS_ON_FOR:
        return True
    if seen.believed and now <= seen.believed + jump:
        return now >= seen.believed - _SKEW
    if any(day < today for day in brain.active_days(now - jump)):
        return True
    return not seen.believed and brain.active_days(datetime.fromtimestamp(0, UTC)) <= {today}  # A new brain.


def _last_use(brain: OpenBrain, seen: _Seen) -> datetime:
    now = brain.now()
    if seen.believed and now < seen.believed:
        return seen.believed
    events = brain.activity.select(until=now + timedelta(seconds=1), last=1) or brain.activity.select(last=1)
    logged = brain.store.mutations(after=brain.store.index().last_seq() - 1)
    times = [
        *(each.ts for each in events),
        *(each.timestamp for each in logged),
        *filter(None, [seen.believed]),
    ]
    past = [each for each in times if each.replace(microsecond=0) <= now]
    return max(past or times, default=now)
