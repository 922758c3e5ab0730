"""Events handed over by a program."""

from collections.abc import Iterable, Mapping
from datetime import UTC
from typing import Any

from brain._senses.errors import InputError
from brain._senses.events import clean
from brain._store.mind import Mind


def observe(mind: Mind, events: Iterable[Mapping[str, Any]]) -> int:
    now, cleaned = mind.clock().astimezone(UTC), []
    for number, event in enumerate(events, 1):
        try:
            cleaned.append(clean(dict(event) if isinstance(event, Mapping) else event, now))
        except InputError as error:
            raise InputError(f"Event {number}: {error}") from None
    return mind.activity.add(cleaned)
