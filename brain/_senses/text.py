"""Fitting text and numbers into a line."""

from __future__ import annotations

import re

TYPE_CHECKING = False

_INVISIBLE = r"\x1b\[[0-?]{0,32}[ -/]{0,4}[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


CHARACTERS_A_TOKEN = 4
if TYPE_CHECKING:
    from datetime import datetime
    from typing import Any


def visible(text: str) -> str:
    """The text without colour codes and control characters, which could rewrite a terminal."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_INVISIBLE, "", text.replace("\r\n", "\n").replace("\r", "\n"))


def visible_all(value: Any) -> Any:
    """A JSON value with every text in it made visible."""
    if isinstance(value, dict):
        return {visible_all(key): visible_all(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [visible_all(item) for item in value]
    return visible(value) if isinstance(value, str) else value


def one_line(text: str, limit: int = 200) -> str:
    """The text on one line, without control characters, and cut to `limit` characters."""
    line = " ".join(visible(text[: limit * 8]).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def quote(text: str, limit: int = 120) -> str:
    """Untrusted text as one short quoted line, which it cannot break out of."""
    return '"' + one_line(text, limit).replace('"', "'") + '"'


def clip(text: str, limit: int) -> str:
    """Cut a long text to its two ends, since a program names its error first or last."""
    if len(text) <= limit:
        return text
    half = (limit - 5) // 2
    return f"{text[:half]}\n[…]\n{text[-half:]}"


def ago(then: datetime | None, now: datetime) -> str:
    if then is None:
        return "never"
    seconds = now.timestamp() - then.timestamp()
    for unit, size in (("d", 86_400), ("h", 3_600), ("m", 60)):
        if seconds >= size:
            return f"{seconds // size:.0f}{unit} ago"
    return "just now"


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, such as `1 file` or `1,200 files`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def diff(before: str, after: str) -> str:
    """The lines that differ between two texts, as a unified diff without its two headers."""
    from difflib import unified_diff

    return "\n".join([*unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm="")][2:])
