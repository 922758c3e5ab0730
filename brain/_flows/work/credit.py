"""The pause after a provider has reported no credit."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from brain._concepts.breakers import RunSettings
from brain._concepts.breakers.session import Stop
from brain._store.mind import Mind

AGENT, FALLBACK = "agent", "fallback"
_NOTE = "credit"


def pause(mind: Mind, role: str) -> None:
    until = mind.now() + timedelta(minutes=mind.settings(RunSettings).credit_minutes)
    with mind.store.locked():
        mind.local.write(_NOTE, paused(mind) | {role: until})


def paused(mind: Mind) -> dict[str, datetime]:
    return {
        role: end for role, end in mind.local.read(_NOTE, dict[str, datetime]).items() if end > mind.now()
    }


def stop(mind: Mind, roles: Iterable[str] = (AGENT,)) -> Stop | None:
    """A stop, if every one of these commands is paused."""
    ends = [paused(mind).get(role) for role in roles]
    return Stop("credit", "the provider reports no credit", min(filter(None, ends))) if all(ends) else None


def resume(mind: Mind) -> None:
    mind.local.write(_NOTE, {})
