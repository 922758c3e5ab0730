"""The terms by which a question and the activity are compared, and what each one weighs."""

import math
import re
from collections.abc import Iterable
from itertools import pairwise

from brain._likeness.lexical import Rarity
from brain._likeness.tokens import tokens, words

Terms = frozenset[str]

# Cutting stems lets `config` meet `configuration`, which no stemmer does.
_TERM_LENGTH = 6
_PARTICLES = {"back", "down", "out", "up"}  # So `timed out` meets `timeout`.
_LOG_IN = re.compile(r"\b[Ll]og(?:s|ged|ging)? in\b")  # `in` is too common to be one of them.
_FILLER_WEIGHT = 0.3
_UNSEEN_TEXTS = 20  # Keeps a handful of texts from making their own words look common.


def terms(text: str) -> Terms:
    """Numbers and ids stay whole, since two that begin alike have nothing else in common."""
    found: list[str] = []
    for word in words(_LOG_IN.sub("login", text) if " in" in text else text):
        if found and word in _PARTICLES:
            found[-1] += word
        else:
            found.append(word)
    return frozenset([word[:_TERM_LENGTH] if word.isalpha() else word for word in found])


# Words that say nothing of the subject. A new brain has too few texts to learn that.
FILLER = terms(
    "add bug change chore correct feat fix implement issue make new patch refactor remove support update use "
    "actually always keep really sometimes still"
)


def spelled(wanted: Terms, text: str) -> list[str]:
    """These terms in the words of a text, as they were written."""
    written, missing = [], set(wanted)
    for token, following in pairwise([*tokens(text), ""]):
        phrase = f"{token} {following}" if following.lower() in _PARTICLES else token
        if found := terms(phrase) & missing:
            written.append(phrase)
            missing -= found
    return written


class Weights(dict[str, float]):
    """Each term's rarity among recent texts, worked out when first asked for."""

    def __init__(self, rarity: Rarity) -> None:
        self._rarity = rarity

    def __missing__(self, term: str) -> float:
        rare = math.log((self._rarity.documents + _UNSEEN_TEXTS) / (self._rarity.holding[term] + 1))
        self[term] = rare * (_FILLER_WEIGHT if term in FILLER else 1)
        return self[term]

    def total(self, some: Iterable[str]) -> float:
        return math.fsum(map(self.__getitem__, some))
