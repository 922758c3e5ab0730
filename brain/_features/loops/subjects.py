"""What a question is about, and when two are the same."""

import math
import re
from functools import lru_cache
from itertools import groupby

from brain._features.loops import phrases
from brain._features.loops.model import Loop
from brain._features.loops.terms import FILLER, Terms, spelled, terms

_QUOTED = re.compile(r"`([^`]{1,80})`")
_CODE = re.compile(r"\w[_./]\w|[a-z][A-Z]|^--\w")
_ANCHOR_WORDS = 2  # More would often take in the verb, as in "does the nightly backup fail".

_terms = lru_cache(maxsize=4096)(terms)  # Every question is compared with every other.


def search_words(question: str) -> tuple[str, ...]:
    """The words of a question that are worth searching for."""
    return tuple(word.lower() for word in spelled(terms(question) - FILLER, question))


def anchor(question: str) -> str:
    """A question's subject: a name from the code if it has one, or else a few of its telling words."""
    if quoted := _QUOTED.search(question):
        return quoted[1]
    words = [word.strip(".,:;!?？。\"'()[]") for word in question.split()]
    if code := [word for word in words if _CODE.search(word)]:
        return code[0]
    runs = [list(run) for telling, run in groupby(words, lambda word: bool(terms(word) - FILLER)) if telling]
    subject = max(runs, key=lambda run: min(len(run), _ANCHOR_WORDS), default=[])
    return " ".join(subject[:_ANCHOR_WORDS])


def given_words(loop: Loop) -> tuple[str, ...]:
    """The search words that the user gave a loop. Empty if they were derived from its question."""
    return () if loop.words == search_words(loop.question) else loop.words


def subject(loop: Loop) -> Terms:
    """The terms of a loop's question and anchor."""
    return _terms(loop.question) | _terms("" if loop.anchor in loop.question else loop.anchor)


def are_same(one: Loop, other: Loop, least: float) -> bool:
    """Whether two loops ask the same question, with a similarity of at least `least`.

    Where each says something that the other does not, they are two questions, however alike.
    """
    ours, theirs = subject(one) - FILLER, subject(other) - FILLER
    if not ours or not theirs or not (ours <= theirs or theirs <= ours):
        return False
    return (
        len(ours & theirs) / math.sqrt(len(ours) * len(theirs)) >= least
        and phrases.question_form(one.question) == phrases.question_form(other.question)
        and not phrases.differ(subject(one), subject(other))
        and not phrases.is_side_work(one.question, theirs)
        and not phrases.is_side_work(other.question, ours)
        and one.id not in other.ruled_out
        and other.id not in one.ruled_out
    )
