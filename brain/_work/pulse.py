"""Whether to wake the agent now. The firings follow from event times; this remembers which were passed on."""

from datetime import UTC, datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.pathways import jobs
from brain._features.pathways.model import PATHWAYS, PathwaySettings, named
from brain._senses.text import count, quote
from brain._work import board, stimuli
from brain._work.model import Mode, PulseSettings
from brain._work.pressure import Firing, PressureModel

_NOTE = "pulse"
_NOUNS = {"message": "user message", "resonance": "loop resonance", "board": "board change"}


class Reading(Struct, frozen=True):
    """Whether to wake the agent and why, with the present pressure."""

    wake: bool
    reason: str
    mode: str
    pressure: float  # Now, in mV.
    threshold: float | None  # None during the lockout.
    firings: list[Firing]  # The crossings that this wake-up stands for.
    failing: tuple[str, ...] = ()  # What it has to say of each job that has begun to keep failing.


class Trace(Struct, frozen=True):
    """Pressure over a period, in mV. From one point to the next it only leaks, or jumps at one instant."""

    threshold: float
    half_life_minutes: float
    points: list[tuple[datetime, float]]
    firings: list[Firing]


class _PulseState(Struct, frozen=True):
    asked_at: datetime | None = None
    woke_at: datetime | None = None
    fired_at: datetime | None = None
    spent: frozenset[str] = frozenset()  # What the last firing took in at its very instant.
    streaks: frozenset[str] = frozenset()  # The jobs' streaks of failures that have had their wake-up.


def fire(brain: OpenBrain, mode: Mode | None = None) -> Reading:
    """Read the pulse, and use up its wake-up so that no other caller gets it."""
    with brain.store.locked():
        brain.activity.expire()
        reading, memory = _read(brain, brain.local.read(_NOTE, _PulseState), mode)
        brain.local.write(_NOTE, memory)
    return reading


def peek(brain: OpenBrain, mode: Mode | None = None) -> Reading:
    """Read the pulse without using up a wake-up."""
    return _read(brain, brain.local.read(_NOTE, _PulseState), mode)[0]


def peek_recent(brain: OpenBrain) -> Reading:
    """Read the pulse from the last hours alone, without using up a wake-up.

    Its cost does not grow with the time since the last call.
    """
    return _read(brain, replace(brain.local.read(_NOTE, _PulseState), asked_at=None), None)[0]


def trace(brain: OpenBrain, since: datetime, until: datetime) -> Trace:
    """The pressure over a period, from the kept events and today's settings."""
    settings = brain.settings(PulseSettings)
    membrane = PressureModel(settings, since).play(stimuli.between(brain, since, until), until)
    points = list(dict.fromkeys((at, round(pressure, 1)) for at, pressure in membrane.points))
    return Trace(settings.threshold, settings.half_life_minutes, points, membrane.firings)


def _read(brain: OpenBrain, memory: _PulseState, mode: Mode | None) -> tuple[Reading, _PulseState]:
    settings, now = brain.settings(PulseSettings), brain.clock().astimezone(UTC)
    settings = replace(settings, mode=mode or settings.mode)
    if (memory.asked_at and memory.asked_at > now) or (memory.fired_at and memory.fired_at > now):
        memory = _PulseState()  # The clock was put back.
    horizon = (memory.asked_at or now) - timedelta(minutes=settings.late_minutes)
    start = horizon - 10 * timedelta(minutes=settings.half_life_minutes)
    start = max(start, memory.fired_at or start)
    found = stimuli.between(brain, start, now)
    membrane = PressureModel(settings, start, memory.fired_at)
    membrane.play((each for each in found if each.id not in memory.spent), now)
    firings = [each for each in membrane.firings if each.at >= horizon]
    if memory.woke_at and now < memory.woke_at + timedelta(seconds=settings.lockout_seconds):
        # A late wake-up has a lockout of its own. What crossed meanwhile waits for the next call.
        return _reading(membrane, None, [], ""), memory
    streaks = _streaks(brain)
    failing = tuple(said for key, said in streaks.items() if key not in memory.streaks)
    reasons = [*failing, _crossing(firings, now)] if firings else failing
    reason = "; ".join(reasons) or _ready_task(brain, memory, settings)
    fired_at = now if reason and not firings else membrane.fired_at
    spent = frozenset(each.id for each in found if each.at == fired_at)
    after = _PulseState(now, now if reason else memory.woke_at, fired_at, spent, frozenset(streaks))
    return replace(_reading(membrane, membrane.threshold, firings, reason), failing=failing), after


def _reading(membrane: PressureModel, threshold: float | None, firings: list[Firing], reason: str) -> Reading:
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


def _streaks(brain: OpenBrain) -> dict[str, str]:
    """A reason for each job that keeps failing, under a key that changes only once the job has worked."""
    settings, now = brain.settings(PathwaySettings), brain.now()
    return {
        f"{job.id} {job.successes}": f"the job {named(job.id)} has failed its last "
        f"{count(jobs.streak(job), 'run')}: {quote(job.failure_note or '', 120)}"
        for job in brain.store.items(PATHWAYS)
        if jobs.is_failing(job, settings, now)
    }


def _ready_task(brain: OpenBrain, memory: _PulseState, settings: PulseSettings) -> str:
    quiet_since = brain.now() - timedelta(hours=settings.quiet_hours)
    if memory.woke_at and memory.woke_at.replace(microsecond=0) > quiet_since:
        return ""
    waiting = [task for task in board.runnable(brain) if (task.created_at or quiet_since) <= quiet_since]
    if not waiting:
        return ""
    return f"a task is ready after {settings.quiet_hours:g} quiet hours: {quote(waiting[0].title, 80)}"
