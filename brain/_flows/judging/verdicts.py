"""Questions with one word for an answer: whether a loop is answered, and what kind an insight is."""

from collections.abc import Container
from typing import Literal

from brain._concepts import insights, loops
from brain._concepts.insights import INSIGHTS
from brain._concepts.insights.model import Kind
from brain._flows.judging.matter import Matter, Subject, Topic
from brain._judge.question import Answer, Question
from brain._store.mind import Mind

_LOOP = """\
Item 1 is an open question, and item 2 is something that happened later. The verdict is "answer" only if \
item 2 plainly settles the question: unfinished work, a revert or the question asked again does not. It \
is "related" if it bears on the question or you are unsure, and otherwise "unrelated"."""
_INSIGHT = """\
Item 1 is a finding about an agent's activity, and the others are examples of it. Say which kind it is: \
a "pattern" is a behaviour that recurs, an "anomaly" is an event unlike its kind, a "correlation" is two \
things that go together, and a "bottleneck" is unusual delay or repeated retries."""


class Resolved(Answer, frozen=True):
    verdict: Literal["answer", "related", "unrelated"]


class Classified(Answer, frozen=True):
    kind: Kind


def _doubts(mind: Mind, answered: Container[str]) -> list[Subject]:
    return [(f"{loop.id} {match.event}",) for loop, match in loops.doubts(mind)]


def _loop(mind: Mind, subject: Subject) -> Matter | None:
    asked = [(loop, match) for loop, match in loops.doubts(mind) if f"{loop.id} {match.event}" in subject]
    if not asked:
        return None
    loop, match = asked[0]
    event = mind.activity.get(match.event)
    evidence = [loop.question, f"{match.kind}: {(event and event.text) or match.quote}"]
    question = Question("loop", loop.id, _LOOP, evidence, Resolved("related"))
    return Matter(question, lambda answer: loops.decide(mind, loop.id, match.event, answer.verdict))


def _unclassified(mind: Mind, answered: Container[str]) -> list[Subject]:
    return [(each.id,) for each in mind.store.items(INSIGHTS)]


def _insight(mind: Mind, subject: Subject) -> Matter | None:
    insight = mind.store.find(INSIGHTS, subject[0])
    if insight.judged or insight.state != "active":
        return None
    evidence = [insight.text, *(each.quote for each in insight.examples)]
    question = Question("insight", insight.id, _INSIGHT, evidence, Classified(insight.kind))
    return Matter(question, lambda answer: insights.classify(mind, insight.id, answer.kind))


TOPICS = (Topic("loop", _doubts, _loop), Topic("insight", _unclassified, _insight))
