"""What a question is about, and when two are the same."""

import math
import re
from functools import lru_cache
from itertools import groupby

from brain._concepts.loops import wording
from brain._concepts.loops.model import Loop
from brain._concepts.loops.terms import FILLER, Terms, spelled, terms

_QUOTED = re.compile(r"`([^`]{1,80})`")
_CODE = re.compile(r"\w[_./]\w|[a-z][A-Z]|^--\w")
_ANCHOR_WORDS = 2  # More would often take in the verb, as in "does the nightly backup fail".

_terms = lru_cache(maxsize=4096)(terms)  # Every question is compared with every other.


def search_words(question: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in spelled(terms(question) - FILLER, question))


def anchor(question: str) -> str:
    """The subject: a name from the code if there is one, or else the first words that tell something."""
    if quoted := _QUOTED.search(question):
        return quoted[1]
    words = [word.strip(".,:;!?？。\"'()[]") for word in question.split()]
    if code := [word for word in words if _CODE.search(word)]:
        return code[0]
    runs = [list(run) for telling, run in groupby(words, lambda word: bool(terms(word) - FILLER)) if telling]
    subject = max(runs, key=lambda run: min(len(run), _ANCHOR_WORDS), default=[])
    return " ".join(subject[:_ANCHOR_WORDS])


def given_words(loop: Loop) -> tuple[str, ...]:
    """Its search words, unless they merely follow from its question."""
    return () if loop.words == search_words(loop.question) else loop.words


def subject(loop: Loop) -> Terms:
    return _terms(loop.question) | _terms("" if loop.anchor in loop.question else loop.anchor)


def are_same(one: Loop, other: Loop, least: float) -> bool:
    """Where each says something that the other does not, they are two questions, however alike."""
    ours, theirs = subject(one) - FILLER, subject(other) - FILLER
    if not ours or not theirs or not (ours <= theirs or theirs <= ours):
        return False
    return (
        len(ours & theirs) / math.sqrt(len(ours) * len(theirs)) >= least
        and wording.gist(one.question) == wording.gist(other.question)
        and not wording.differ(subject(one), subject(other))
        and not wording.is_side_work(one.question, theirs)
        and not wording.is_side_work(other.question, ours)
        and one.id not in other.ruled_out
        and other.id not in one.ruled_out
    )
