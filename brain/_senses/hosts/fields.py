"""Reading a host's JSON, in which any field may be missing or of another type tomorrow."""

from __future__ import annotations

from brain._senses import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Record = dict[str, Any]


def text(record: Record, *keys: str) -> str:
    """The first of these fields that holds some text."""
    for key in keys:
        value = record.get(key)
        if value and isinstance(value, str):
            return value
    return ""


def number(record: Record, key: str) -> int | None:
    value = record.get(key)
    return value if type(value) is int else None


def total(record: Record, *keys: str) -> int:
    """The sum of those of these fields that hold a whole number."""
    return sum(number(record, key) or 0 for key in keys)


def part(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def parts(record: Record, key: str) -> list[Record]:
    value = record.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def prose(record: Record, key: str) -> str:
    """A field that is either a string or a list of blocks, some of them text."""
    return text(record, key) or "\n".join(filter(None, (text(block, "text") for block in parts(record, key))))


def parsed(source: str | bytes) -> Record:
    """The JSON object in `source`, or an empty one."""
    try:
        value = quick_json.loads(source) if source else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def number_after(label: str, lines: str) -> int | None:
    """The number on the last line that reads `<label><number>`."""
    _, found, rest = f"\n{lines}".rpartition(f"\n{label}")
    digits = rest[:16].partition("\n")[0].strip()
    return int(digits) if found and digits.removeprefix("-").isdecimal() else None
