"""What a statement is for and what it is against, as far as its words show."""

import re
from typing import NamedTuple

from brain._likeness import words

# Words that say how strongly something is meant, and nothing about what.
_EMPHASIS = frozenset(
    words("""
        absolutely always anymore anything aversion avoid despise detest dislike due enjoy ever find future
        going forward hate instead interested involve like loathe longer love much never now only please
        prefer preference rather really refuse stand stop strictly strong strongly use want
    """)
)
_AGAINST = re.compile(
    r"\b(never|not|no|do(?:es)?n'?t|(?:should|must|ca)n'?t|cannot|avoid|stop|quit|dislike|hate|despise|detest"
    r"|loathe|refuse|aversion|instead of|rather than|over)\b"
)
_CLAUSE_END = re.compile(r"[,;.!] | but ")
_SAME_THING = 0.7


class Stance(NamedTuple):
    wanted: frozenset[str]
    shunned: frozenset[str]

    def opposes(self, other: "Stance") -> bool:
        """Whether one wants just what the other shuns. A narrower ban is only an exception."""
        return _same(self.wanted, other.shunned) or _same(self.shunned, other.wanted)


def subject_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in _EMPHASIS]


def stance(text: str) -> Stance:
    wanted: set[str] = set()
    shunned: set[str] = set()
    for clause in _CLAUSE_END.split(text.lower().replace("’", "'")):
        before, *after = _AGAINST.split(clause)
        wanted.update(subject_words(before))
        # A second negation turns the first round: "never use tabs instead of spaces".
        for turn, part in enumerate(after[1::2]):
            (wanted if turn % 2 else shunned).update(subject_words(part))
    return Stance(frozenset(wanted - shunned), frozenset(shunned - wanted))


def _same(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one) and len(one & other) >= _SAME_THING * len(one | other)
