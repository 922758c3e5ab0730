"""What every use of a judge provides."""

from collections.abc import Callable, Container, Iterable
from typing import Any

from msgspec import Struct

from brain._judge.question import Question
from brain._store.mind import Mind

Subject = tuple[str, ...]  # The ids of what one question is about.


class Matter(Struct, frozen=True):
    """A question, and what to do with a checked answer to it."""

    question: Question[Any]
    apply: Callable[[Any], object]


class Topic(Struct, frozen=True):
    """One kind of question."""

    name: str
    # What might be asked about, given the ids that were answered for. A subject of only those is left out.
    subjects: Callable[[Mind, Container[str]], Iterable[Subject]]
    # None if there is nothing to ask any more.
    matter: Callable[[Mind, Subject], Matter | None]
