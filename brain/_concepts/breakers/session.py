"""A session's counts, and the rules that read them."""

from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from brain._concepts.breakers import RunSettings
from brain._senses.text import count

NOTE = "session"  # Its name in `local/`.

Breaker = Literal["batch", "failures", "rounds", "credit", "person", "busy", "pulse", "idle"]


class Stop(Struct, frozen=True):
    """Why no task is handed out, and when that lifts, if it lifts by time."""

    breaker: Breaker
    reason: str
    until: datetime | None = None


class Hand(Struct, frozen=True):
    """The task that an agent is working on."""

    task: str
    failures: int  # The task's count when it was handed out.
    due: datetime
    by_run: bool


class Session(Struct):
    rounds: int = 0
    failures: int = 0
    batch: list[str] = []  # What is left of this round.
    results: list[bool] = []  # Of this round.
    hand: Hand | None = None
    round_starts: list[datetime] = []
    touched_at: datetime | None = None
    stop: Stop | None = None

    def count(self, *, ok: bool) -> None:
        self.results.append(ok)
        if not ok:
            self.failures += 1

    def is_over(self, settings: RunSettings, now: datetime) -> bool:
        if self.stop and self.stop.until:
            return now >= self.stop.until
        patience = timedelta(minutes=settings.idle_minutes + 2 * settings.task_minutes)
        return self.touched_at is not None and now - self.touched_at > patience


def tripped(session: Session, settings: RunSettings, now: datetime, *, more_work: bool) -> Stop | None:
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
