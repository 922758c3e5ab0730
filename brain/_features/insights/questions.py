"""The question for a judge: what kind an insight is."""

from collections.abc import Container

from brain._core.brain import OpenBrain
from brain._core.question import Answer, OpenQuestion, Question, Subject, Topic
from brain._features.insights import changes
from brain._features.insights.model import INSIGHTS, Kind

_INSIGHT = """\
Item 1 is a finding about an agent's activity, and the others are examples of it. Say which kind it is: \
a "pattern" is a behaviour that recurs, an "anomaly" is an event unlike its kind, a "correlation" is two \
things that go together, and a "bottleneck" is unusual delay or repeated retries."""


class Classified(Answer, frozen=True):
    kind: Kind


def _unclassified(brain: OpenBrain, answered: Container[str]) -> list[Subject]:
    return [(each.id,) for each in brain.store.items(INSIGHTS)]


def _insight(brain: OpenBrain, subject: Subject) -> OpenQuestion | None:
    insight = brain.store.find(INSIGHTS, subject[0])
    if insight.judged or insight.state != "active":
        return None
    evidence = [insight.text, *(each.quote for each in insight.examples)]
    question = Question("insight", insight.id, _INSIGHT, evidence, Classified(insight.kind))
    return OpenQuestion(question, lambda answer: changes.classify(brain, insight.id, answer.kind))


TOPICS = (Topic("insight", _unclassified, _insight, rank=3),)
