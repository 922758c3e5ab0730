"""Whether to wake the agent now. The firings follow from event times; this remembers which were passed on."""

from datetime import UTC, datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from brain._concepts.board import changes
from brain._concepts.pulse import Mode, PulseSettings
from brain._concepts.pulse.rules import Firing, Membrane
from brain._flows.work import stimuli
from brain._senses.text import count, quote
from brain._store.mind import Mind

_NOTE = "pulse"
_TICK_SECONDS = 10
_NOUNS = {"message": "user message", "resonance": "loop resonance", "board": "board change"}


class Reading(Struct, frozen=True):
    wake: bool
    reason: str
    mode: str
    pressure: float  # Now, in mV.
    threshold: float | None  # None during the lockout.
    firings: list[Firing]  # The crossings that this wake-up stands for.


class Trace(Struct, frozen=True):
    """Pressure over a period, in mV. From one point to the next it only leaks, or jumps at one instant."""

    threshold: float
    half_life_minutes: float
    points: list[tuple[datetime, float]]
    firings: list[Firing]


class _Memory(Struct, frozen=True):
    asked_at: datetime | None = None
    woke_at: datetime | None = None
    fired_at: datetime | None = None
    spent: frozenset[str] = frozenset()  # What the last firing took in at its very instant.


def sense(mind: Mind) -> None:
    """A tick without a model, so that new commits and resonances count with nothing else in the crontab."""
    from brain._flows.tick import tick

    tick(mind, seconds=_TICK_SECONDS)


def fire(mind: Mind, mode: Mode | None = None) -> Reading:
    with mind.store.locked():
        mind.activity.expire()
        reading, memory = _read(mind, mind.local.read(_NOTE, _Memory), mode)
        mind.local.write(_NOTE, memory)
    return reading


def peek(mind: Mind, mode: Mode | None = None) -> Reading:
    return _read(mind, mind.local.read(_NOTE, _Memory), mode)[0]


def glance(mind: Mind) -> Reading:
    """A peek at the last hours alone, whose cost does not grow with the time since the last call."""
    return _read(mind, replace(mind.local.read(_NOTE, _Memory), asked_at=None), None)[0]


def trace(mind: Mind, since: datetime, until: datetime) -> Trace:
    """What the kept events give under today's settings, whether or not anybody asked at the time."""
    settings = mind.settings(PulseSettings)
    membrane = Membrane(settings, since).play(stimuli.between(mind, since, until), until)
    points = list(dict.fromkeys((at, round(pressure, 1)) for at, pressure in membrane.points))
    return Trace(settings.threshold, settings.half_life_minutes, points, membrane.firings)


def _read(mind: Mind, memory: _Memory, mode: Mode | None) -> tuple[Reading, _Memory]:
    settings, now = mind.settings(PulseSettings), mind.clock().astimezone(UTC)
    settings = replace(settings, mode=mode or settings.mode)
    if (memory.asked_at and memory.asked_at > now) or (memory.fired_at and memory.fired_at > now):
        memory = _Memory()  # The clock was put back.
    horizon = (memory.asked_at or now) - timedelta(minutes=settings.late_minutes)
    start = horizon - 10 * timedelta(minutes=settings.half_life_minutes)
    start = max(start, memory.fired_at or start)
    found = stimuli.between(mind, start, now)
    membrane = Membrane(settings, start, memory.fired_at)
    membrane.play((each for each in found if each.id not in memory.spent), now)
    firings = [each for each in membrane.firings if each.at >= horizon]
    if memory.woke_at and now < memory.woke_at + timedelta(seconds=settings.lockout_seconds):
        # A late wake-up has a lockout of its own. What crossed meanwhile waits for the next call.
        return _reading(membrane, None, [], ""), memory
    reason = _crossing(firings, now) if firings else _ready_task(mind, memory, settings)
    fired_at = now if reason and not firings else membrane.fired_at
    spent = frozenset(each.id for each in found if each.at == fired_at)
    after = _Memory(now, now if reason else memory.woke_at, fired_at, spent)
    return _reading(membrane, membrane.threshold, firings, reason), after


def _reading(membrane: Membrane, threshold: float | None, firings: list[Firing], reason: str) -> Reading:
    level = "in the lockout after a firing" if threshold is None else f"of {threshold:g}"
    if threshold and threshold != membrane.settings.threshold:
        level += ", raised after a firing"
    said = reason or f"{membrane.pressure:.0f} mV {level}"
    return Reading(
        bool(reason), said, membrane.settings.mode, round(membrane.pressure, 1), threshold, firings
    )


def _crossing(firings: list[Firing], now: datetime) -> str:
    last = firings[-1]
    day = "" if last.at.date() == now.date() else f" on {last.at:%d %b}"
    causes = ", ".join(count(number, _NOUNS.get(cause, cause)) for cause, number in last.causes.items())
    earlier = f" (and {count(len(firings) - 1, 'earlier crossing')})" if len(firings) > 1 else ""
    return (
        f"{last.pressure:.0f} mV reached the threshold of {last.threshold:g} at {last.at:%H:%M} UTC"
        f"{day}{earlier}, from {causes}. The latest: {quote(last.latest, 80)}"
    )


def _ready_task(mind: Mind, memory: _Memory, settings: PulseSettings) -> str:
    quiet_since = mind.now() - timedelta(hours=settings.quiet_hours)
    if memory.woke_at and memory.woke_at.replace(microsecond=0) > quiet_since:
        return ""
    waiting = [task for task in changes.runnable(mind) if (task.created_at or quiet_since) <= quiet_since]
    if not waiting:
        return ""
    return f"a task is ready after {settings.quiet_hours:g} quiet hours: {quote(waiting[0].title, 80)}"
