"""Finds the signs in a tool's output."""

import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property

from msgspec import Struct

from brain._senses.safety import without_unsafe_advice
from brain._senses.text import quote

_MAX_LINE = 300
_QUOTES = re.compile("['\"`‘’“”]")
_NOISE = re.compile(
    r"</?tool_use_error>|^\S+ hook error: (\[[^]]*\]: )?|^│ |^\(eval\):(\w+:)?\d+: |^\S*sh: (line )?\d+: "
)
_WORD = re.compile(r"\w+")
_WILDCARDS = {"{}": r"(?<![^\s(])(\S+)", "…": ".{0,120}?", "^": r"^\s*", "$": r"\s*$"}
_WILDCARD = re.compile(r"(\{\}|…|\^|\$)")


class Sighting(Struct, frozen=True):
    sign: str
    line: str
    word: str  # What the line complains of.


class Output:
    """Text to look for signs in."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._words = set(_WORD.findall(self.text.lower().replace("'", "").replace("’", "")))

    @cached_property
    def lines(self) -> list[str]:
        return [line.strip()[:_MAX_LINE] for line in self.text.splitlines() if line.strip()]

    @cached_property
    def _unquoted(self) -> list[str]:
        return [_QUOTES.sub("", line) for line in self.lines]

    def shows(self, signs: str) -> bool:
        return next(self.find(signs), None) is not None

    def find(self, signs: str) -> Iterator[Sighting]:
        """Each line that shows one of the signs."""
        # Comparing words first spares compiling hundreds of patterns that cannot match.
        for words, sign in () if _longest_words(signs).isdisjoint(self._words) else _parsed(signs):
            if words <= self._words:
                for line, unquoted in zip(self.lines, self._unquoted, strict=True):
                    if found := _pattern(sign).search(unquoted):
                        yield Sighting(sign, line, _trimmed(found[1]) if found.groups() else "")


def quoted(line: str, limit: int = 100) -> str:
    """An error as a lesson quotes it: without the shell's prefix, or a hint at how to get round a guard."""
    return quote(without_unsafe_advice(_NOISE.sub("", line)).rstrip(". "), limit)


def signature(line: str, operands: Collection[str] = ()) -> str:
    """An error less what varies from one occurrence to the next: numbers, folders, and what it was given."""
    given = {_last_part(word) for word in operands}
    words = (
        word for word in map(_last_part, _NOISE.sub("", line).split()) if word.strip("'\"`:,.") not in given
    )
    return re.sub(r"\b[0-9a-f]{7,}\b|\d+", "0", " ".join(words))[:120]


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/"))[-1].lower()


def _trimmed(word: str) -> str:
    word = word.rstrip(",:;")
    return word[:-1] if word.endswith(".") and not word.endswith("..") else word


@cache
def _parsed(signs: str) -> list[tuple[frozenset[str], str]]:
    each = (sign.strip() for line in signs.splitlines() for sign in line.split(" | "))
    return [(frozenset(_WORD.findall(sign)), sign) for sign in each if sign]


@cache
def _longest_words(signs: str) -> frozenset[str]:
    return frozenset(max(words, key=len) for words, _ in _parsed(signs))


@cache
def _pattern(sign: str) -> re.Pattern[str]:
    pieces = (_WILDCARDS.get(piece) or re.escape(piece) for piece in _WILDCARD.split(sign))
    return re.compile("".join(pieces), re.IGNORECASE)
