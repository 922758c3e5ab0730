"""An episode as a connector writes it: a JSON object, of which only `text` is required."""

from collections.abc import Mapping
from datetime import UTC, datetime

from brain._features.memory.model import Draft
from brain._senses import clock
from brain._senses.errors import InputError

_NAMES = ("id", "session", "speaker", "agent", "source")
_SECONDS_SINCE_1970 = (1e8, 1e10)  # Outside this, a number is rather 20260302, or milliseconds.


def read(record: Mapping[str, object]) -> Draft:
    """The draft for one JSON record. Raises InputError if a field is missing or of the wrong type."""
    if not isinstance(record, Mapping) or not isinstance(text := record.get("text"), str):
        raise InputError("an episode needs `text`")
    id, session, speaker, agent, source = (_name(name, record.get(name)) for name in _NAMES)
    return Draft(
        text=text,
        id=id,
        ts=_time(record.get("ts")),
        session=session,
        speaker=speaker,
        agent=agent,
        source=source,
        labels=_labels(record.get("labels")),
    )


def _name(field: str, value: object) -> str:
    if not isinstance(value, str | int | None):
        raise InputError(f"`{field}` must be text")
    return "" if value is None else str(value)


def _time(value: object) -> datetime | None:
    if isinstance(value, int | float) and _SECONDS_SINCE_1970[0] <= value < _SECONDS_SINCE_1970[1]:
        return datetime.fromtimestamp(value, UTC)
    return None if value in (None, "") else clock.parse(str(value), "`ts`")


def _labels(value: object) -> tuple[str, ...]:
    labels = value.split(",") if isinstance(value, str) else value or ()
    if not isinstance(labels, list | tuple):
        raise InputError("`labels` must be a list")
    return tuple(_name("labels", label) for label in labels)
