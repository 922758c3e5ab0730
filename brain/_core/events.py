"""Events handed over by a program."""

from collections.abc import Iterable, Mapping
from datetime import UTC
from typing import Any

from brain._core.brain import OpenBrain
from brain._senses.errors import InputError
from brain._senses.events import clean


def observe(brain: OpenBrain, events: Iterable[Mapping[str, Any]]) -> int:
    """Check events and add them to the activity.

    Returns how many were new. If one is invalid, none is added.
    """
    return brain.activity.add(checked_events(brain, events))


def checked_events(brain: OpenBrain, events: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The events as they are stored. Raises InputError, with its number, for the first invalid one."""
    now, cleaned = brain.clock().astimezone(UTC), []
    for number, event in enumerate(events, 1):
        try:
            cleaned.append(clean(dict(event) if isinstance(event, Mapping) else event, now))
        except InputError as error:
            raise InputError(f"Event {number}: {error}") from None
    return cleaned
