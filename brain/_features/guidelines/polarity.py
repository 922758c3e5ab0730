"""What a statement wants and what it is against, and so whether two oppose each other."""

import re

from msgspec import Struct

from brain._text.reversals import TAKES_BACK, without_reasons
from brain._text.tokens import words

_AGAINST = re.compile(
    r"\b(?:never|not|no|do(?:es)?n'?t|(?:should|must|ca)n'?t|cannot|avoid(?:s|ing)?|stop|quit|dislike|hate"
    r"|despise|detest|loathe|refuse|aversion|allergic|phobia|against|banned|forbidden)\b"
)
_INSTEAD = re.compile(r"\b(?:instead of|rather than|over)\b")
# "Never push without tests" and "don't forget the tests" both agree with "always test before a push".
HEDGED = re.compile(r"\b(?:without|unless|until|except|other than|anything but|forget|hesitate|skip)\b")
_CLAUSE_END = re.compile(r"[,;.!] |(?<!anything) but ")
_SAME_THING = 0.7


# Words that say how strongly or how widely something is meant, and nothing about what.
_EMPHASIS = frozenset(
    words("""
        absolutely actually ahead always anymore anything aversion avoid despise detest dislike due
        enjoy ever find future going forward hate instead interested involve like loathe longer love much
        never now only please prefer preference rather really refuse stand stop strictly strong strongly
        use want codebase project repo team
    """)
)


class Polarity(Struct, frozen=True):
    """The words for what a statement wants, and for what it is against."""

    wanted: frozenset[str]
    shunned: frozenset[str]
    takes_back: bool = False  # It says "after all", or the like.

    def opposes(self, other: "Polarity") -> bool:
        """Whether one wants just what the other shuns. A narrower ban is only an exception."""
        return self._wants_what_is_shunned(other) or other._wants_what_is_shunned(self)

    def _wants_what_is_shunned(self, other: "Polarity") -> bool:
        """Whether this wants what the other is against.

        What both want is only the setting, as in "tabs to indent" and "spaces to indent, never tabs".
        One that takes something back may have any number of other words.
        """
        wanted = self.wanted - other.wanted
        shared = wanted & other.shunned
        return (
            _same(wanted, other.shunned)
            or (self.takes_back and _same(shared, other.shunned))
            or (other.takes_back and _same(shared, wanted))
        )


def subject_words(text: str) -> list[str]:
    """A text's stems, less those that only add emphasis."""
    return [word for word in words(text) if word not in _EMPHASIS]


def polarity_of(text: str) -> Polarity:
    """Sort a text's words into wanted and shunned, by the negations in each clause."""
    wanted: set[str] = set()
    shunned: set[str] = set()
    text = text.lower().replace("’", "'")
    for clause in _CLAUSE_END.split(TAKES_BACK.sub("", without_reasons(text))):
        main, *alternatives = _INSTEAD.split(clause)
        before, *banned = _AGAINST.split(main)
        if len(banned) > 1 or (banned and HEDGED.search(clause)):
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
    return Polarity(frozenset(wanted - shunned), frozenset(shunned - wanted), bool(TAKES_BACK.search(text)))


def _same(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one) and len(one & other) >= _SAME_THING * len(one | other)
