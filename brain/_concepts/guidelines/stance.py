"""What a statement is for and what it is against, as far as its words show."""

import re

from msgspec import Struct

from brain._likeness.tokens import words

# Words that say how strongly or how widely something is meant, and nothing about what.
_EMPHASIS = frozenset(
    words("""
        absolutely always anymore anything aversion avoid despise detest dislike due enjoy ever find future
        going forward hate instead interested involve like loathe longer love much never now only please
        prefer preference rather really refuse stand stop strictly strong strongly use want
        codebase project repo team
    """)
)
_AGAINST = re.compile(
    r"\b(?:never|not|no|do(?:es)?n'?t|(?:should|must|ca)n'?t|cannot|avoid(?:s|ing)?|stop|quit|dislike|hate"
    r"|despise|detest|loathe|refuse|aversion|allergic|phobia|against|banned|forbidden)\b"
)
_INSTEAD = re.compile(r"\b(?:instead of|rather than|over)\b")
# "Never push without tests" and "don't forget the tests" both agree with "always test before a push".
_HEDGED = re.compile(r"\b(?:without|unless|until|except|other than|anything but|forget|hesitate|skip)\b")
_CLAUSE_END = re.compile(r"[,;.!] |(?<!anything) but ")
_SAME_THING = 0.7


class Stance(Struct, frozen=True):
    wanted: frozenset[str]
    shunned: frozenset[str]

    def opposes(self, other: "Stance") -> bool:
        """Whether one wants just what the other shuns. A narrower ban is only an exception."""
        return self._wants_what_is_shunned(other) or other._wants_what_is_shunned(self)

    def _wants_what_is_shunned(self, other: "Stance") -> bool:
        """What both want is only the setting, as in "tabs to indent" and "spaces to indent, never tabs"."""
        return _same(self.wanted - other.wanted, other.shunned)


def subject_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in _EMPHASIS]


def stance(text: str) -> Stance:
    wanted: set[str] = set()
    shunned: set[str] = set()
    for clause in _CLAUSE_END.split(text.lower().replace("’", "'")):
        main, *alternatives = _INSTEAD.split(clause)
        before, *banned = _AGAINST.split(main)
        if len(banned) > 1 or (banned and _HEDGED.search(clause)):
            continue  # Two negations may cancel out.
        after = subject_words("".join(banned))
        instead = subject_words(" ".join(alternatives))
        if not banned:
            wanted.update(subject_words(before))
            shunned.update(instead)
        elif after:
            wanted.update(subject_words(before), instead)
            shunned.update(after)
        else:  # With nothing after it, the word judges what came before: "mocks are banned".
            wanted.update(instead)
            shunned.update(subject_words(before))
    return Stance(frozenset(wanted - shunned), frozenset(shunned - wanted))


def _same(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one) and len(one & other) >= _SAME_THING * len(one | other)
