"""The only place that reads the time."""

import os
import sys

from brain._senses.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING or sys.version_info >= (3, 12) or sys.implementation.name != "cpython":
    from datetime import UTC, datetime
else:
    # In 3.11 `datetime` defines every class in Python, and then takes these. Each hook would wait for that.
    from _datetime import UTC, datetime


def now() -> datetime:
    """The present, or the time in `BRAIN_NOW`."""
    fixed = os.environ.get("BRAIN_NOW")
    return parse(fixed, "BRAIN_NOW") if fixed else datetime.now(UTC)


def parse(text: str, what: str) -> datetime:
    """An ISO 8601 date or time, in UTC. One without a zone is taken to be in UTC already."""
    try:
        when = datetime.fromisoformat(text.strip())
        return when.astimezone(UTC) if when.tzinfo else when.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise InputError(f"{what} is {text[:40]!r}, not a time such as 2026-03-02T09:00:00Z.") from None


def iso(when: datetime) -> str:
    precision = "milliseconds" if when.microsecond >= 1000 else "seconds"
    return when.astimezone(UTC).isoformat(timespec=precision).replace("+00:00", "Z")
