"""Breakers: the limits that stop unattended work when it goes badly or the provider has no credit."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._senses.text import count
from brain._work.model import RunSettings

NOTE = "session"  # Its name in `local/`.

AGENT, FALLBACK = "agent", "fallback"
_CREDIT_NOTE = "credit"

Breaker = Literal["batch", "failures", "rounds", "credit", "person", "busy", "pulse", "idle"]


class Stop(Struct, frozen=True):
    """Why no task is handed out, and when that lifts, if it lifts by time."""

    breaker: Breaker
    reason: str
    until: datetime | None = None


class Assignment(Struct, frozen=True):
    """The task that an agent is working on."""

    task: str
    failures: int  # The task's count when it was handed out.
    due: datetime
    by_run: bool


class Session(Struct):
    """The counts of one session of unattended work, as saved in `local/`."""

    rounds: int = 0
    failures: int = 0
    batch: list[str] = []  # What is left of this round.
    results: list[bool] = []  # Of this round.
    hand: Assignment | None = None
    round_starts: list[datetime] = []
    touched_at: datetime | None = None
    stop: Stop | None = None

    def count(self, *, ok: bool) -> None:
        self.results.append(ok)
        if not ok:
            self.failures += 1

    def is_over(self, settings: RunSettings, now: datetime) -> bool:
        """Whether its breaker has lifted, or it has been left idle for too long."""
        if self.stop and self.stop.until:
            return now >= self.stop.until
        idle_limit = timedelta(minutes=settings.idle_minutes + 2 * settings.task_minutes)
        return self.touched_at is not None and now - self.touched_at > idle_limit


def tripped(session: Session, settings: RunSettings, now: datetime, *, more_work: bool) -> Stop | None:
    """The stop for the first breaker that the session has tripped, if any."""
    until = now + timedelta(minutes=settings.stop_minutes)
    if session.failures > settings.failures:
        return Stop("failures", f"the session has had {count(session.failures, 'failure')}", until)
    if session.batch:
        return None
    if session.results and not any(session.results):
        return Stop("batch", f"every task of round {session.rounds} failed", until)
    if more_work and session.rounds >= settings.rounds:
        return Stop("rounds", f"the session has had its {count(session.rounds, 'round')}", until)
    return None


def pause_for_credit(brain: OpenBrain, role: str) -> None:
    """Pause the agent or the fallback command for `credit_minutes`."""
    until = brain.now() + timedelta(minutes=brain.settings(RunSettings).credit_minutes)
    with brain.store.locked():
        brain.local.write(_CREDIT_NOTE, paused_for_credit(brain) | {role: until})


def paused_for_credit(brain: OpenBrain) -> dict[str, datetime]:
    """When the pause ends, for each command that is paused now."""
    return {
        role: end
        for role, end in brain.local.read(_CREDIT_NOTE, dict[str, datetime]).items()
        if end > brain.now()
    }


def credit_stop(brain: OpenBrain, roles: Iterable[str] = (AGENT,)) -> Stop | None:
    """A stop, if every one of these commands is paused."""
    ends = [paused_for_credit(brain).get(role) for role in roles]
    return Stop("credit", "the provider reports no credit", min(filter(None, ends))) if all(ends) else None


def resume_after_credit(brain: OpenBrain) -> None:
    """Lift every pause."""
    brain.local.write(_CREDIT_NOTE, {})
