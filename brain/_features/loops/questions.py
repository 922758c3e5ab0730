"""The question for a judge: whether an event answers a loop."""

from collections.abc import Container
from typing import Literal

from brain._core.brain import OpenBrain
from brain._core.question import Answer, OpenQuestion, Question, Subject, Topic
from brain._features.loops import changes, queries

_LOOP = """\
Item 1 is an open question, and item 2 is something that happened later. The verdict is "answer" only if \
item 2 plainly settles the question: unfinished work, a revert or the question asked again does not. It \
is "related" if it bears on the question or you are unsure, and otherwise "unrelated"."""


class Resolved(Answer, frozen=True):
    verdict: Literal["answer", "related", "unrelated"]


def _doubts(brain: OpenBrain, answered: Container[str]) -> list[Subject]:
    return [(f"{loop.id} {match.event}",) for loop, match in queries.doubts(brain)]


def _loop(brain: OpenBrain, subject: Subject) -> OpenQuestion | None:
    asked = [(loop, match) for loop, match in queries.doubts(brain) if f"{loop.id} {match.event}" in subject]
    if not asked:
        return None
    loop, match = asked[0]
    event = brain.activity.get(match.event)
    evidence = [loop.question, f"{match.kind}: {(event and event.text) or match.quote}"]
    question = Question("loop", loop.id, _LOOP, evidence, Resolved("related"))
    return OpenQuestion(question, lambda answer: changes.decide(brain, loop.id, match.event, answer.verdict))


TOPICS = (Topic("loop", _doubts, _loop, rank=2),)
