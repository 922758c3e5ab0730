"""Where a value that may be a secret ends, and whether it only stands for one."""

from __future__ import annotations

import re
from itertools import pairwise

LOOKED_AT = 200  # A value is judged by its start, so that refusing many long ones takes linear time.

# Punctuation ends a bare value only where it could part it from what follows.
_BARE = r"""(?:[^\s\0"'`&;,|)}\]\\]|[&;,|)}\]"'](?=[\w!@#$%^*])(?![\w .-]{1,30}=[^=\s])|\\[^\n\0nrt"'\\])*+"""
_STAND_IN = (
    r"""\[masked\]|\\?\$(?:[{(]|[A-Z_][A-Z\d_]*\b|\d\b|env:)|\{\{|#\{|\{[\w.]*\}|%\(|"""
    r"""(?:<[A-Za-z_ .-]+|<[\w .-]+>|%\w+%|%[sv]|[*.…x_?-]+|\[[A-Za-z_ ]+\]?)$"""
)


def value_at(text: str, start: int, limit: int | None = None) -> tuple[int, int, str]:
    """Where the value starts and ends, inside its quotes, and the quote as it was written."""
    stop = min(len(text), start + limit) if limit else len(text)
    head = text[start : start + 8]
    slashes = len(head) - len(head.lstrip("\\"))
    if head[slashes : slashes + 1] not in ('"', "'"):
        bare = re.compile(_BARE).match(text, start, stop)
        return start, bare.end() if bare else start, ""
    quote = head[: slashes + 1]
    end = start = start + len(quote)
    while end < stop and text[end] not in "\n\0":
        if text.startswith(("'\"'\"'", "'\\''"), end):  # A shell's ways to write a quote between quotes.
            end += 5 if text[end + 1] == '"' else 4
        elif text.startswith(quote, end):
            if not (quote == "'" and text.startswith("''", end) and end > start):
                break
            end += 2
        else:
            end += 2 if text.startswith(("\\\\", f"\\{quote[-1]}"), end) else 1
    return start, min(end, stop), quote


def stands_in(value: str, quote: str) -> bool:
    """Whether it is empty, a variable or a placeholder, or what follows a quote that was a closing one."""
    if not value or value[0].isspace() or (quote and value[0] in ",;)]}|" and not looks_random(value)):
        return True
    is_variable = value[0] == "$" and quote != "'" and value[1:].replace("_", "").replace(".", "").isalpha()
    return is_variable or bool(re.match(_STAND_IN, value))


def is_path(value: str) -> bool:
    """Whether it starts as a path does. So may a key, but that has a long run of digits and both cases."""
    if not value.startswith(("/", "./", "~")):
        return False
    runs = re.findall(r"[A-Za-z\d+]{16,}", value)
    return not any(all(re.search(kind, run) for kind in ("[A-Z]", "[a-z]", r"\d")) for run in runs)


def looks_random(value: str, shortest: int = 8) -> bool:
    """Whether it is one word that mixes letters with digits, or changes case too often to be a name."""
    if len(value) < shortest or " " in value or is_path(value) or value.startswith(("http:", "https:")):
        return False
    if not value.isalpha():
        return not set("0123456789").isdisjoint(value) and value.lower() != value.upper()
    return sum(a.islower() and b.isupper() for a, b in pairwise(value)) > max(2, len(value) / 5)
