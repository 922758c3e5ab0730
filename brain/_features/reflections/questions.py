"""The question for a judge: how to word the latest reflection."""

from collections.abc import Container

from brain._core.brain import OpenBrain
from brain._core.question import (
    ONLY_QUOTED_CODE,
    Answer,
    OpenQuestion,
    Question,
    Subject,
    Topic,
    check_cited,
    check_wording,
    was_reworded,
)
from brain._features.reflections import journal
from brain._features.reflections.model import REFLECTIONS, Parts
from brain._senses.errors import InputError

MOST_POINTS = 20
_REFLECTION = f"""\
These are rough notes on a batch of an agent's work. Rewrite them as a few specific points: what worked, \
what failed, the root causes rather than the symptoms, and concrete adjustments for next time. Each \
point is one line, and cites in `evidence` the numbers of the notes that it rests on. {ONLY_QUOTED_CODE}"""
_PARTS = {"worked": "Worked", "failed": "Failed", "root_causes": "Root cause", "adjustments": "Next time"}


class Point(Answer, frozen=True):
    text: str
    evidence: list[int]


class Reflected(Answer, frozen=True):
    worked: list[Point]
    failed: list[Point]
    root_causes: list[Point]
    adjustments: list[Point]


def _latest(brain: OpenBrain, answered: Container[str]) -> list[Subject]:
    """The latest reflection as a subject. Only that one is briefed, so only it is worth a call."""
    return [(latest.id,)] if (latest := journal.latest(brain)) else []


def _reflection(brain: OpenBrain, subject: Subject) -> OpenQuestion | None:
    reflection = brain.store.find(REFLECTIONS, subject[0])
    is_rough = reflection.author == "rules" and not was_reworded(
        brain, REFLECTIONS.name, reflection.id, [*_PARTS]
    )
    if not (is_rough and reflection.failed):
        return None
    notes = [(part, text) for part in _PARTS for text in getattr(reflection, part)]
    evidence = [f"{_PARTS[part]}: {text}" for part, text in notes]

    def check(answer: Reflected) -> None:
        if not answer.failed or any(len(getattr(answer, part)) > MOST_POINTS for part in _PARTS):
            raise InputError(f"A reflection must say what failed, in at most {MOST_POINTS} points a part.")
        for point in (point for part in _PARTS for point in getattr(answer, part)):
            check_wording(point.text, evidence)
            check_cited(point.evidence, evidence)
            if not point.evidence:
                raise InputError("Each point must cite the evidence that it rests on.")

    def apply(answer: Reflected) -> None:
        texts = {part: tuple(point.text.strip() for point in getattr(answer, part)) for part in _PARTS}
        parts = Parts(
            **texts, loop_impact=reflection.loop_impact, confidence_delta=reflection.confidence_delta
        )
        journal.reword(brain, reflection.id, parts, brain.store.actor)

    points = [[Point(text, [n]) for n, (of, text) in enumerate(notes, 1) if of == part] for part in _PARTS]
    return OpenQuestion(
        Question("reflection", reflection.id, _REFLECTION, evidence, Reflected(*points), check), apply
    )


TOPICS = (Topic("reflection", _latest, _reflection, rank=4),)
